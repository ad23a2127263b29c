#include "agent/delegation/vendor_turn.h"

#include <stdlib.h>
#include <string.h>

#include "base/shell_words.h"
#include "base/text.h"

#define ID_CHARACTERS SHELL_NAME_CHARACTERS "-"

struct delegated_call {
    struct delegated_call *next;
    char *id;
    char *tool;
    char *subject;
    struct call_summary summary;
};

bool vendor_id_is_plain(const char *id)
{
    return !text_is_empty(id) && *id != '-' && !id[strspn(id, ID_CHARACTERS)] && strlen(id) < KIB;
}

void vendor_turn_set_session(struct vendor_turn *turn, const char *id)
{
    if (vendor_id_is_plain(id) && !text_equal(id, json_get_text(turn->conversation->session, "id")))
        conversation_set_session(turn->conversation, json_pack("{ss ss ss}", "engine", turn->vendor,
                                                               "mode", turn->mode, "id", id));
}

void vendor_turn_add_text(struct vendor_turn *turn, const char *text, bool reasoning)
{
    if (text_is_empty(text))
        return;
    if (!reasoning && turn->message.length < MAX_VENDOR_EVENT)
        buffer_add_text(&turn->message, text);
    context_emit(turn->context,
                 (struct event){reasoning ? EVENT_REASONING : EVENT_TEXT, .text = text});
}

void vendor_turn_end_message(struct vendor_turn *turn)
{
    if (!turn->message.length)
        return;
    conversation_add(turn->conversation, message_new("assistant", turn->message.data), NULL);
    conversation_save(turn->conversation, turn->context, NULL);
    buffer_release(&turn->message);
    context_emit(turn->context, (struct event){.kind = EVENT_MESSAGE_END});
}

static struct delegated_call **find_call(struct vendor_turn *turn, const char *id)
{
    struct delegated_call **place = &turn->calls;
    while (*place && !text_equal((*place)->id, id))
        place = &(*place)->next;
    return place;
}

char *vendor_text_of(const json_t *content, const char *key)
{
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *item = json_array_get(content, i);
        const char *line =
            json_is_string(item) ? json_string_value(item) : json_get_text(item, key);
        if (line)
            buffer_format(&text, "%s%s", text.length ? "\n" : "", line);
    }
    buffer_add_text(&text, json_is_string(content) ? json_string_value(content) : "");
    return buffer_take(&text);
}

char *vendor_subject_of(const json_t *input)
{
    static const char *const keys[] = {"command", "file_path", "pattern",    "path",
                                       "url",     "query",     "description"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (json_get_text(input, keys[i]))
            return xstrdup(json_get_text(input, keys[i]));
    }
    return input && !json_is_null(input) ? json_as_text(input) : xstrdup("");
}

void vendor_turn_start_call(struct vendor_turn *turn, const char *id, const char *tool,
                            const json_t *input)
{
    struct delegated_call **place = find_call(turn, id);
    if (*place)
        return;
    struct delegated_call *call = *place = xcalloc(1, sizeof(*call));
    call->id = xstrdup(id);
    call->tool = xformat("%s:%s", turn->vendor, tool ? tool : "tool");
    call->subject = vendor_subject_of(input);
    call->summary =
        (struct call_summary){.tool = call->tool, .subject = call->subject, .where = "NOT WRAPPED"};
    vendor_turn_end_message(turn);
    context_emit(turn->context, (struct event){EVENT_CALL_START, .call = &call->summary});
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

void vendor_turn_end_call(struct vendor_turn *turn, const char *id, const char *output,
                          const char *failure)
{
    struct delegated_call **place = find_call(turn, id);
    if (!*place)
        return;
    if (!text_is_empty(output))
        context_emit(turn->context,
                     (struct event){EVENT_CALL_OUTPUT, output, .call = &(*place)->summary});
    context_emit(turn->context, (struct event){EVENT_CALL_END, failure ? failure : "done", 0,
                                               &(*place)->summary, .failed = failure != NULL});
    remove_call(place);
}

void vendor_turn_warn(struct vendor_turn *turn, const char *text)
{
    if (text_is_empty(text))
        return;
    replace_text(&turn->warning, xstrdup(text));
    context_notice(turn->context, "%s: %s", turn->vendor, text);
}

void vendor_turn_end(struct vendor_turn *turn, bool failed, const char *why)
{
    turn->has_ended = true;
    if (text_is_empty(why))
        why = turn->warning;
    if (failed && !turn->failure.message)
        error_set(&turn->failure, "%s failed: %s", turn->vendor, why ? why : "it gave no reason");
}

void vendor_turn_close(struct vendor_turn *turn)
{
    vendor_turn_end_message(turn);
    while (turn->calls)
        vendor_turn_end_call(turn, turn->calls->id, NULL, "failed");
}

void vendor_turn_release(struct vendor_turn *turn)
{
    while (turn->calls)
        remove_call(&turn->calls);
    buffer_release(&turn->message);
    free_pointer(&turn->warning);
    error_release(&turn->failure);
}
