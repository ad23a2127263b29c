/* The tool that loads a skill. */
#include <stdlib.h>

#include "agent/prompt/skills.h"
#include "agent/turn/skill_run.h"
#include "base/text.h"

/* Models often write the name as the user would. */
static const char *name_of(const struct tool_use *use)
{
    const char *name = json_get_text(use->arguments, "name");
    return name + (*name == '/');
}

/* Rules see the skill's own name, whichever of its names was given. */
static void fill_request(const struct tool_use *use, struct permission_request *request)
{
    if (!json_get_text(use->arguments, "name"))
        return;
    const struct skill *skill = skills_find(use->context->skills, name_of(use));
    request->code = skill ? skill->name : name_of(use);
}

static void list_names(const struct skills *skills, const char *wanted, struct error *error)
{
    AUTO(strings) names = {0};
    for (size_t i = 0; i < skills->count; i++) {
        if (skills->items[i].is_for_model)
            strings_add(&names, skills->items[i].name);
    }
    AUTO_FREE char *listed = strings_join(&names, ", ");
    error_set(error, "no skill is called \"%s\". %s%s.", wanted,
              names.count ? "There are: " : "There are none", listed);
}

static void after_run(void *data)
{
    struct tool_use *use = data;
    const struct skill_run *run = use->state;
    use->result.failed = !run->result;
    if (run->result) {
        buffer_add_text(&use->result.text, run->result);
        use->result.summary = xformat("loaded %s", run->text.skill.file.name);
    } else {
        buffer_format(&use->result.text, "Error: %s", run->failure.message);
        use->result.summary = xstrdup(run->failure.message);
    }
    skill_run_remember(run);
    use->finished(use->data);
}

static enum tool_progress start(struct tool_use *use, struct error *error)
{
    const struct skill *skill = skills_find(use->context->skills, name_of(use));
    if (!skill) {
        list_names(use->context->skills, name_of(use), error);
        return TOOL_FAILED;
    }
    if (!skill->is_for_model) {
        error_set(error, "only the user can run %s.", skill->name);
        return TOOL_FAILED;
    }
    const char *given = json_get_text(use->arguments, "args");
    AUTO_FREE char *arguments = text_trimmed(given ? given : "");
    use->state = xcalloc(1, sizeof(struct skill_run));
    skill_run_start(use->state, use->context, skill, arguments, after_run, use);
    return TOOL_WAITING;
}

static void cancel(void *state)
{
    skill_run_cancel(state);
}

static void release(void *state)
{
    skill_run_release(state);
    free(state);
}

static bool is_offered(const struct context *context)
{
    return context->role != ROLE_REVIEW;
}

const struct tool skill_tool = {
    .name = "skill",
    .rule_name = "Skill",
    .action = ACTION_MANAGE,
    .description = "Load the instructions of one of the listed skills, if there are any.",
    .parameters =
        (const struct parameter[]){
            {"name", JSON_STRING, true, .description = "The skill's name."},
            {"args", JSON_STRING, false, .description = "Its arguments, if it takes any."},
            {0},
        },
    .start = start,
    .cancel = cancel,
    .release = release,
    .is_offered = is_offered,
    .fill_request = fill_request,
};
