/* The tool that hands the user a plan, whose acceptance ends plan mode. */
#include <string.h>

#include "agent/tools/asking.h"
#include "base/text.h"

#define MAX_PLAN (256 * KIB)

static const char *refusal(const struct context *context)
{
    return context->config->settings.mode == MODE_PLAN
               ? NULL
               : "present_plan works only in plan mode, which is not on";
}

static void accept_plan(struct tool_use *use, const char *mode)
{
    struct tool_result *result = &use->result;
    AUTO(error) error = {0};
    AUTO_JSON json_t *change = json_pack("{ss}", "mode", mode);
    if (!config_set(use->context->config, change, &error)) {
        result->failed = true;
        result->summary = xformat("the mode could not be changed: %s", error.message);
        buffer_format(&result->text, "Error: %s", result->summary);
        return;
    }
    result->summary = xformat("accepted, in %s mode", mode);
    buffer_format(&result->text,
                  "The user approved the plan. Plan mode has ended, and the permission mode is now "
                  "%s. Carry out the plan.",
                  mode);
}

/* Such a remark means acceptance, but does not say in which mode. */
static bool is_bare_assent(const char *words)
{
    AUTO_FREE char *lowered = text_lowered(words);
    return text_in(lowered, (const char *const[]){"y", "yes", "ok", "okay", "accept", NULL});
}

static void offer_modes(struct tool_use *use, const char *question);

static void after_pick(struct tool_use *use, const struct pick *pick)
{
    if (pick && is_bare_assent(pick->words)) {
        offer_modes(use, "To accept the plan, pick the mode to carry it out in.");
        return;
    }
    const struct asking *asking = use->state;
    const struct strings *modes = &asking->choice.labels;
    size_t index = 0;
    while (pick && index < modes->count && !pick->chosen[index])
        index++;
    if (!pick) {
        use->result.summary = xstrdup("not accepted; plan mode stays on");
        buffer_add_text(&use->result.text, "The user did not accept the plan, and gave no reason. "
                                           "Plan mode stays on. Stop, and wait for their word.");
    } else if (index == modes->count) {
        use->result.summary = xformat("sent back: %s", pick->words);
        buffer_format(&use->result.text,
                      "The user sent the plan back. Plan mode stays on. Revise the plan, and "
                      "present it again. Their remark:\n%s",
                      pick->words);
    } else {
        accept_plan(use, modes->items[index]);
    }
    use->finished(use->data);
}

static void offer_modes(struct tool_use *use, const char *question)
{
    const struct sandbox *sandbox = use->context->sandbox;
    const struct policy *policy = sandbox_policy(sandbox);
    struct choice_list choice = {question, .own_label = "Send it back with a remark",
                                 .needs_enter = true};
    for (enum permission_mode mode = MODE_DEFAULT; mode < MODE_COUNT; mode++) {
        if (mode == MODE_CONFINED && permissions_obstacle_to_confined(sandbox))
            continue;
        strings_add(&choice.labels, permission_mode_name(mode));
        strings_add(&choice.descriptions, mode == MODE_AUTO && policy->mode == SANDBOX_OFF
                                              ? "edits and runs commands freely, NOT SANDBOXED"
                                              : permission_mode_meaning(mode));
    }
    asking_start(use, choice, after_pick);
}

static enum tool_progress start(struct tool_use *use, struct error *error)
{
    const struct context *context = use->context;
    const char *plan = json_get_text(use->arguments, "plan");
    if (!plan[strspn(plan, " \t\r\n")] || strlen(plan) > MAX_PLAN) {
        error_set(error, "the plan must have some text, and at most 256 KiB");
        return TOOL_FAILED;
    }
    use->summary->plan = plan;
    /* A helper's plan is not the answer to the user's prompt. */
    if (context->role == ROLE_MAIN)
        context_emit(context, (struct event){EVENT_PLAN, .text = plan});
    else
        context_notice(context, "Its plan:\n%s", plan);
    if (asking_is_possible(context)) {
        offer_modes(use, "Accept this plan, and carry it out in which mode?");
        return TOOL_WAITING;
    }
    use->result.summary = xstrdup("shown; there is nobody to accept it");
    buffer_format(
        &use->result.text, "There is nobody to accept the plan, so plan mode stays on. %s",
        context->role == ROLE_MAIN ? "It is in the output: end your turn without repeating it."
                                   : "Give the plan as your answer.");
    return TOOL_DONE;
}

const struct tool present_plan_tool = {
    .name = "present_plan",
    .rule_name = "PresentPlan",
    .action = ACTION_MANAGE,
    .description = "In plan mode only: show the user your finished plan, to accept or send back.",
    .parameters =
        (const struct parameter[]){
            {"plan", JSON_STRING, true, .description = "The whole plan, in Markdown."},
            {0},
        },
    .start = start,
    .cancel = asking_cancel,
    .release = asking_release,
    .is_offered = asking_is_offered,
    .refusal = refusal,
    .shows_argument = true,
};
