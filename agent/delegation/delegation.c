#include "agent/delegation/delegation.h"

#include <stdlib.h>
#include <string.h>

#include "agent/delegation/vendors.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"

#define MAX_EVENT (32 * MIB)
#define MAX_ARGUMENT (100 * KIB)
#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

struct delegated_call {
    struct delegated_call *next;
    char *id;
    char *tool;
    char *subject;
    struct call_summary summary;
};

/* It comes back as an argument. */
static bool is_plain_id(const char *id)
{
    return !text_is_empty(id) && *id != '-' && !id[strspn(id, ID_CHARACTERS)] && strlen(id) < KIB;
}

void delegation_session(struct delegation *delegation, const char *id)
{
    if (is_plain_id(id) && !text_equal(id, json_get_text(delegation->conversation->session, "id")))
        conversation_set_session(delegation->conversation,
                                 json_pack("{ss ss ss}", "engine", delegation->vendor->name, "mode",
                                           delegation->mode, "id", id));
}

void delegation_text(struct delegation *delegation, const char *text, bool reasoning)
{
    if (text_is_empty(text))
        return;
    if (!reasoning && delegation->message.length < MAX_EVENT)
        buffer_add_text(&delegation->message, text);
    context_emit(delegation->context,
                 (struct event){reasoning ? EVENT_REASONING : EVENT_TEXT, .text = text});
}

void delegation_end_message(struct delegation *delegation)
{
    if (!delegation->message.length)
        return;
    conversation_add(
        delegation->conversation,
        json_pack("{ss so}", "role", "assistant", "content", json_text(delegation->message.data)),
        NULL);
    conversation_save(delegation->conversation, delegation->context, NULL);
    buffer_release(&delegation->message);
    context_emit(delegation->context, (struct event){.kind = EVENT_MESSAGE_END});
}

static struct delegated_call **find_call(struct delegation *delegation, const char *id)
{
    struct delegated_call **place = &delegation->calls;
    while (*place && !text_equal((*place)->id, id))
        place = &(*place)->next;
    return place;
}

static char *subject_of(const json_t *input)
{
    static const char *const keys[] = {"command", "file_path", "pattern",    "path",
                                       "url",     "query",     "description"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (json_get_text(input, keys[i]))
            return xstrdup(json_get_text(input, keys[i]));
    }
    return input ? json_to_line(input) : xstrdup("");
}

void delegation_start_call(struct delegation *delegation, const char *id, const char *tool,
                           const json_t *input)
{
    struct delegated_call **place = find_call(delegation, id);
    if (*place)
        return;
    struct delegated_call *call = *place = xcalloc(1, sizeof(*call));
    call->id = xstrdup(id);
    call->tool = xformat("%s:%s", delegation->vendor->name, tool ? tool : "tool");
    call->subject = subject_of(input);
    call->summary =
        (struct call_summary){.tool = call->tool, .subject = call->subject, .where = "NOT WRAPPED"};
    delegation_end_message(delegation);
    context_emit(delegation->context, (struct event){EVENT_CALL_START, .call = &call->summary});
}

static void remove_call(struct delegated_call **place)
{
    struct delegated_call *call = *place;
    *place = call->next;
    free(call->id);
    free(call->tool);
    free(call->subject);
    free(call);
}

void delegation_end_call(struct delegation *delegation, const char *id, const char *output,
                         bool failed)
{
    struct delegated_call **place = find_call(delegation, id);
    if (!*place)
        return;
    if (!text_is_empty(output))
        context_emit(delegation->context,
                     (struct event){EVENT_CALL_OUTPUT, output, .call = &(*place)->summary});
    context_emit(delegation->context, (struct event){EVENT_CALL_END, failed ? "failed" : "done", 0,
                                                     &(*place)->summary, failed});
    remove_call(place);
}

void delegation_end(struct delegation *delegation, bool failed, const char *why)
{
    delegation->has_ended = true;
    if (failed)
        error_set(&delegation->failure, "%s failed: %s", delegation->vendor->name,
                  why ? why : "it gave no reason");
}

static void on_line(void *data, const char *line, size_t length)
{
    struct delegation *delegation = data;
    AUTO_JSON json_t *event = json_parse_foreign(line, length);
    if (json_is_object(event))
        delegation->vendor->take_event(delegation, event);
    else
        excerpt_add(&delegation->errors, line, length);
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct delegation *delegation = data;
    if (lines_feed(&delegation->line, bytes, length, MAX_EVENT, on_line, delegation))
        return;
    delegation_end(delegation, true, "an event is over the limit of 32 MiB");
    command_cancel(&delegation->command);
}

static void on_errors(void *data, const char *bytes, size_t length)
{
    excerpt_add(&((struct delegation *)data)->errors, bytes, length);
}

static void on_end(void *data, const struct job_result *result)
{
    struct delegation *delegation = data;
    on_output(delegation, "\n", 1);
    command_release(&delegation->command);
    delegation_end_message(delegation);
    while (delegation->calls)
        delegation_end_call(delegation, delegation->calls->id, NULL, true);
    AUTO(buffer) errors = {0};
    excerpt_write(&delegation->errors, &errors);
    AUTO_FREE char *said = text_trimmed(buffer_text(&errors));
    AUTO_FREE char *ending = command_describe(result);
    if (!delegation->failure.message && !(command_succeeded(result) && delegation->has_ended))
        error_set(&delegation->failure, "%s did not finish the turn: %s%s%s",
                  delegation->vendor->name, ending, *said ? "\n" : "", said);
    delegation->done(delegation->data);
}

/* A subcommand that resumes may keep the sandbox that its session began with. */
static void add_session(const struct delegation *delegation, struct strings *argv)
{
    const struct vendor *vendor = delegation->vendor;
    const json_t *session = delegation->conversation->session;
    const char *id = json_get_text(session, "id");
    bool resumes =
        is_plain_id(id) && text_equal(json_get_text(session, "engine"), vendor->name) &&
        (vendor->resume_option || text_equal(json_get_text(session, "mode"), delegation->mode));
    if (resumes && vendor->resume_option)
        strings_format(argv, "%s%s", vendor->resume_option, id);
    else if (resumes)
        strings_add_each(argv, "resume", id, NULL);
    else if (conversation_length(delegation->conversation) > 1)
        context_notice(delegation->context,
                       "%s starts a new session, which knows nothing of the turns above.",
                       vendor->name);
}

static void add_options(const struct delegation *delegation, struct strings *argv)
{
    const struct vendor *vendor = delegation->vendor;
    const struct settings *settings = &delegation->context->config->settings;
    for (const char *const *option = vendor->options; *option; option++)
        strings_add(argv, *option);
    strings_add_each(argv, vendor->mode_option, delegation->mode, NULL);
    if (settings->engine_model)
        strings_format(argv, "--model=%s", settings->engine_model);
    if (settings->engine_effort && vendor->effort_option)
        strings_format(argv, "%s%s", vendor->effort_option, settings->engine_effort);
    add_session(delegation, argv);
}

bool delegation_start(struct delegation *delegation, const char *prompt, watch_callback *done,
                      struct error *error)
{
    const struct context *context = delegation->context;
    const struct settings *settings = &context->config->settings;
    const struct vendor *vendor = vendor_find(settings->engine, error);
    AUTO_FREE char *program = vendor ? vendor_find_program(vendor, context, error) : NULL;
    if (!program)
        return false;
    delegation_release(delegation);
    *delegation = (struct delegation){context,
                                      delegation->conversation,
                                      delegation->data,
                                      .done = done,
                                      .vendor = vendor,
                                      .mode = vendor_mode(vendor, settings),
                                      .errors.limit = 2 * KIB};

    AUTO(strings) argv = {0};
    bool by_input = strlen(prompt) > MAX_ARGUMENT || text_equal(prompt, "-");
    strings_add(&argv, program);
    add_options(delegation, &argv);
    if (by_input)
        strings_add_each(&argv, vendor->input_argument, NULL);
    else if (vendor->prompt_option)
        strings_format(&argv, "%s%s", vendor->prompt_option, prompt);
    else
        strings_add_each(&argv, "--", prompt, NULL);
    const struct command_spec spec = {
        .script = vendor->name,
        .argv = argv.items,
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

void delegation_release(struct delegation *delegation)
{
    command_cancel(&delegation->command);
    command_release(&delegation->command);
    while (delegation->calls)
        remove_call(&delegation->calls);
    buffer_release(&delegation->line);
    buffer_release(&delegation->message);
    excerpt_release(&delegation->errors);
    error_release(&delegation->failure);
}
