#include "agent/delegation/delegation.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"

#define MAX_ARGUMENT (100 * KIB)

static void on_line(void *data, const char *line, size_t length)
{
    struct delegation *delegation = data;
    AUTO_JSON json_t *event = json_parse_foreign(line, length);
    if (json_is_object(event)) {
        delegation->vendor->take_event(&delegation->turn, event);
    } else if (length) {
        excerpt_add(&delegation->errors, line, length);
        excerpt_add(&delegation->errors, "\n", 1);
    }
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct delegation *delegation = data;
    if (!lines_feed(&delegation->line, bytes, length, MAX_VENDOR_EVENT, on_line, delegation)) {
        vendor_turn_end(&delegation->turn, true, "an event is over the limit of 32 MiB");
        delegation->turn.must_stop = true;
    }
    if (delegation->turn.must_stop)
        command_cancel(&delegation->command);
}

static void on_errors(void *data, const char *bytes, size_t length)
{
    excerpt_add(&((struct delegation *)data)->errors, bytes, length);
}

/* A failure is followed by all that the CLI has said about it outside its events. */
static void settle_failure(struct delegation *delegation, const struct job_result *result)
{
    struct vendor_turn *turn = &delegation->turn;
    AUTO_FREE char *ending =
        command_succeeded(result)
            ? xstrdup("it ended without an answer. Run it by itself to see why.")
            : command_describe(result);
    AUTO_FREE char *failure = xstrdup(turn->failure.message);
    if (!failure && command_succeeded(result) && turn->has_ended)
        return;
    if (!failure)
        failure = xformat("%s did not finish the turn: %s%s%s", turn->vendor, ending,
                          turn->warning ? "\n" : "", turn->warning ? turn->warning : "");
    AUTO(buffer) errors = {0};
    excerpt_write(&delegation->errors, &errors);
    AUTO_FREE char *said = text_trimmed(buffer_text(&errors));
    const struct vendor *vendor = delegation->vendor;
    bool has_fix =
        vendor->fix && result->outcome == JOB_EXITED && result->code == vendor->code_with_fix;
    error_set(&turn->failure, "%s%s%s%s%s", failure, *said ? "\n" : "", said,
              has_fix ? "\nFix: " : "", has_fix ? vendor->fix : "");
}

static void on_end(void *data, const struct job_result *result)
{
    struct delegation *delegation = data;
    on_output(delegation, "\n", 1);
    command_release(&delegation->command);
    vendor_turn_close(&delegation->turn);
    settle_failure(delegation, result);
    delegation->done(delegation->data);
}

/* Adds the arguments that resume the vendor's session. A subcommand that resumes may keep the
 * sandbox that the session began with, so it is used only in the same mode. */
static void add_session(const struct delegation *delegation, struct strings *argv)
{
    const struct vendor *vendor = delegation->vendor;
    const json_t *session = delegation->conversation->session;
    const char *id = json_get_text(session, "id");
    bool resumes = vendor_id_is_plain(id) &&
                   text_equal(json_get_text(session, "engine"), vendor->name) &&
                   (vendor->resume_option ||
                    text_equal(json_get_text(session, "mode"), delegation->turn.mode));
    if (resumes && vendor->resume_option)
        strings_format(argv, "%s%s", vendor->resume_option, id);
    else if (resumes)
        strings_add_each(argv, "resume", id, NULL);
    else if (conversation_length(delegation->conversation) > 1)
        context_notice(delegation->context,
                       "%s starts a new session, which knows nothing of the turns above.",
                       vendor->name);
}

static bool add_options(const struct delegation *delegation, struct strings *argv,
                        struct error *error)
{
    const struct vendor *vendor = delegation->vendor;
    const struct settings *settings = &delegation->context->config->settings;
    for (const char *const *option = vendor->options; *option; option++)
        strings_add(argv, *option);
    strings_add_each(argv, vendor->mode_option, delegation->turn.mode, NULL);
    if (settings->engine_model)
        strings_format(argv, "--model=%s", settings->engine_model);
    if (settings->engine_effort && vendor->effort_option) {
        strings_format(argv, "%s%s", vendor->effort_option, settings->engine_effort);
    } else if (settings->engine_effort) {
        context_notice_once(delegation->context,
                            "%s has no option for the effort, so subscription_effort is not used.",
                            vendor->name);
    }
    if (vendor->add_options && !vendor->add_options(&delegation->turn, argv, error))
        return false;
    add_session(delegation, argv);
    return true;
}

bool delegation_start(struct delegation *delegation, const char *prompt, watch_callback *done,
                      struct error *error)
{
    const struct context *context = delegation->context;
    const struct settings *settings = &context->config->settings;
    const struct vendor *vendor = vendor_find(settings->engine, error);
    const char *mode = vendor ? vendor_mode(vendor, settings, error) : NULL;
    AUTO(unconfined) start = {0};
    if (!mode || !vendor_find_program(vendor, context, &start, error))
        return false;
    delegation_release(delegation);
    *delegation = (struct delegation){
        context,
        delegation->conversation,
        delegation->data,
        .done = done,
        .vendor = vendor,
        .turn = {context, delegation->conversation, vendor->name, mode, .has_ended = false},
        .errors.limit = 2 * KIB};

    bool by_input = strlen(prompt) > MAX_ARGUMENT || text_equal(prompt, "-");
    if (!add_options(delegation, &start.argv, error))
        return false;
    if (by_input)
        strings_add_each(&start.argv, vendor->input_argument, NULL);
    else if (vendor->prompt_option)
        strings_format(&start.argv, "%s%s", vendor->prompt_option, prompt);
    else
        strings_add_each(&start.argv, "--", prompt, NULL);
    const struct command_spec spec = {
        .script = vendor->name,
        .unconfined = &start,
        .lane = LANE_OUTSIDE,
        .directory = context->host->directory,
        .input = by_input ? prompt : NULL,
        .timeout = settings->request_timeout,
        .output = on_output,
        .errors = on_errors,
        .finished = on_end,
        .data = delegation,
    };
    return command_start(&delegation->command, context, &spec, error);
}

void delegation_follow_settings(struct delegation *delegation)
{
    const struct vendor *vendor = delegation->vendor;
    struct vendor_turn *turn = &delegation->turn;
    const char *mode = vendor_mode(vendor, &delegation->context->config->settings, NULL);
    if (mode && !vendor_mode_is_stricter(vendor, mode, turn->mode))
        return;
    error_set(&turn->failure,
              "%s was stopped, because it runs in its mode %s, which allows more than you do "
              "now. See /diff for what it changed",
              vendor->name, turn->mode);
    command_cancel(&delegation->command);
}

void delegation_release(struct delegation *delegation)
{
    command_cancel(&delegation->command);
    command_release(&delegation->command);
    vendor_turn_release(&delegation->turn);
    buffer_release(&delegation->line);

    excerpt_release(&delegation->errors);
}
