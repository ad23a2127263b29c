#include "agent/history/conversation.h"

#include <string.h>

#include "agent/history/tokens.h"
#include "base/text.h"

enum {
    /* A message cut to less than this would tell a summary nothing. */
    LEAST_ENTRY_TOKENS = 100
};

size_t conversation_length(const struct conversation *conversation)
{
    return json_array_size(conversation->messages);
}

void conversation_set_overhead(struct conversation *conversation, const char *system_prompt,
                               const json_t *tools)
{
    conversation->overhead = tokens_in_text(system_prompt) + tokens_in_json(tools);
}

void conversation_set_tokens(struct conversation *conversation, size_t tokens)
{
    if (tokens < conversation->overhead)
        conversation->overhead = tokens;
    conversation->tokens = tokens - conversation->overhead;
}

size_t conversation_tokens(const struct conversation *conversation)
{
    return conversation_length(conversation) ? conversation->tokens + conversation->overhead : 0;
}

static const json_t *last_message(const struct conversation *conversation)
{
    return json_array_get(conversation->messages, conversation_length(conversation) - 1);
}

/* Returns how many messages a retraction removes. */
static size_t count_retractable(const struct conversation *conversation)
{
    size_t length = conversation_length(conversation);
    size_t count = 1;
    while (message_is_update(json_array_get(conversation->messages, length - count)))
        count++;
    return message_has_role(json_array_get(conversation->messages, length - count), "user") ? count
                                                                                            : 0;
}

static void remove_prompt(struct conversation *conversation)
{
    size_t count = count_retractable(conversation);
    if (count)
        seen_files_retract_prompt(&conversation->seen_files);
    for (; count; count--) {
        size_t tokens = tokens_in_message(last_message(conversation));
        conversation->tokens -= tokens < conversation->tokens ? tokens : conversation->tokens;
        json_array_remove(conversation->messages, conversation_length(conversation) - 1);
    }
    if (!conversation_length(conversation))
        json_release(&conversation->system);
}

static void forget_messages(struct conversation *conversation)
{
    json_release(&conversation->system);
    json_release(&conversation->messages);
    json_release(&conversation->session);
    conversation->messages = json_array();
    conversation->tokens = 0;
}

static void apply_sightings(struct seen_files *seen, const json_t *record)
{
    const json_t *message = json_object_get(record, "message");
    bool is_summary = text_equal(json_get_text(record, "type"), "compact");
    const json_t *kept = json_object_get(json_object_get(record, "shown"), "kept");
    /* A summary that keeps the last results leaves it to the next reply to make them count. */
    if ((is_summary && !json_array_size(kept)) || message_has_role(message, "assistant"))
        seen_files_settle(seen, is_summary);
    if (message_has_role(message, "user") && !message_is_update(message))
        seen_files_begin_prompt(seen);
    seen_files_add(seen, json_object_get(json_object_get(record, "shown"), "seen"));
}

/* Which lines the model gets of a file is no longer known, so the waiting reads count for as little
 * as summarised ones. */
static void apply_shortening(struct conversation *conversation, const json_t *shown)
{
    const char *id = json_get_text(shown, "call_id");
    for (size_t i = conversation_length(conversation); id && i-- > 0;) {
        json_t *result = json_array_get(conversation->messages, i);
        if (!text_equal(json_get_text(result, "call_id"), id))
            continue;
        size_t tokens = tokens_in_message(result);
        conversation->tokens -= tokens < conversation->tokens ? tokens : conversation->tokens;
        /* A record that is still to be written or replayed shares the message. */
        json_t *shorter = json_deep_copy(result);
        json_t *images = json_object_get(shorter, "images");
        json_set_text(shorter, "content", json_get_text(shown, "content"));
        while (json_array_size(images) > (size_t)json_get_integer(shown, "images"))
            json_array_remove(images, json_array_size(images) - 1);
        conversation->tokens += tokens_in_message(shorter);
        json_array_set_new(conversation->messages, i, shorter);
        seen_files_settle(&conversation->seen_files, true);
        return;
    }
}

static bool is_message(const json_t *message)
{
    return json_get_text(message, "role") && json_get_text(message, "content");
}

static void append(struct conversation *conversation, json_t *message)
{
    if (!is_message(message))
        return;
    /* Servers refuse a call from anyone but the model, which a damaged file may hold. */
    if (!message_has_role(message, "assistant"))
        json_object_del(message, "calls");
    conversation->tokens += tokens_in_message(message);
    json_array_append(conversation->messages, message);
}

/* This is the one place where a record takes effect, as it happens and when it is read back. */
static void apply(struct conversation *conversation, const json_t *record)
{
    const char *type = json_get_text(record, "type");
    json_t *message = json_object_get(record, "message");
    json_t *sections = json_object_get(json_object_get(record, "shown"), "sections");
    if (text_equal(type, "retract"))
        remove_prompt(conversation);
    if (text_equal(type, "system") && json_is_object(sections) && !conversation->system)
        conversation->system = json_incref(sections);
    if (text_equal(type, "session")) {
        json_release(&conversation->session);
        conversation->session = json_incref(json_object_get(record, "shown"));
    }
    if (text_equal(type, "skill")) {
        conversation->skills = conversation->skills ? conversation->skills : json_array();
        json_array_append(conversation->skills, json_object_get(record, "shown"));
    }
    if (text_equal(type, "shorten"))
        apply_shortening(conversation, json_object_get(record, "shown"));
    if (!is_message(message))
        return;
    if (text_equal(type, "compact"))
        forget_messages(conversation);
    apply_sightings(&conversation->seen_files, record);
    append(conversation, message);
    const json_t *kept = json_object_get(json_object_get(record, "shown"), "kept");
    for (size_t i = 0; i < json_array_size(kept); i++)
        append(conversation, json_array_get(kept, i));
}

static void record(struct conversation *conversation, const char *type, json_t *message,
                   json_t *shown)
{
    json_t *entry = json_pack("{ss so* so*}", "type", type, "message", message, "shown", shown);
    apply(conversation, entry);
    conversation_file_add(&conversation->file, entry, json_get_text(shown, "typed"));
}

void conversation_add(struct conversation *conversation, json_t *message, json_t *shown)
{
    record(conversation, "message", message, shown);
}

void conversation_add_prompt(struct conversation *conversation, json_t *message, const char *typed,
                             json_t *seen)
{
    conversation_add(conversation, message,
                     json_pack("{so sO*}", "typed", json_text(typed), "seen",
                               json_array_size(seen) ? seen : NULL));
}

void conversation_add_user(struct conversation *conversation, const char *text)
{
    conversation_add(conversation, message_new("user", text), NULL);
}

void conversation_set_system(struct conversation *conversation, json_t *sections)
{
    record(conversation, "system", NULL, json_pack("{so}", "sections", sections));
}

void conversation_add_update(struct conversation *conversation, const char *text, json_t *sections)
{
    json_t *message = message_new("user", text);
    json_object_set(message, "sections", sections);
    conversation_add(conversation, message, NULL);
}

const char *conversation_section(const struct conversation *conversation, const char *name)
{
    const char *text = NULL;
    for (size_t i = conversation_length(conversation); i && !text; i--) {
        const json_t *message = json_array_get(conversation->messages, i - 1);
        text = json_get_text(json_object_get(message, "sections"), name);
    }
    if (!text)
        text = json_get_text(conversation->system, name);
    return text ? text : "";
}

void conversation_add_skill(struct conversation *conversation, const char *name, const char *text)
{
    record(conversation, "skill", NULL,
           json_pack("{so so}", "name", json_text(name), "text", json_text(text)));
}

void conversation_set_session(struct conversation *conversation, json_t *session)
{
    record(conversation, "session", NULL, session);
}

const char *conversation_last_text(const struct conversation *conversation)
{
    return json_get_text(last_message(conversation), "content");
}

void conversation_retract(struct conversation *conversation)
{
    if (!count_retractable(conversation))
        return;
    record(conversation, "retract", NULL, NULL);
    if (!conversation_length(conversation))
        conversation_file_discard(&conversation->file);
}

void conversation_shorten(struct conversation *conversation, const char *call_id, const char *text,
                          size_t images)
{
    record(conversation, "shorten", NULL,
           json_pack("{so so sI}", "call_id", json_text(call_id), "content", json_text(text),
                     "images", (json_int_t)images));
}

/* Returns a message with the images that the user has attached since the last reply, which no
 * summary can stand for. The caller owns it. */
static json_t *with_new_images(const struct conversation *conversation, const char *text)
{
    json_t *message = message_new("user", text);
    size_t first = conversation_length(conversation);
    while (message_has_role(json_array_get(conversation->messages, first - 1), "user"))
        first--;
    for (size_t i = first; i < conversation_length(conversation); i++) {
        json_t *images = json_object_get(json_array_get(conversation->messages, i), "images");
        if (images)
            json_array_extend(json_ensure(message, "images", JSON_ARRAY), images);
    }
    return message;
}

void conversation_compact(struct conversation *conversation, const char *summary,
                          const char *open_prompt, json_t *kept)
{
    AUTO_FREE char *text = xformat("This is a summary of our conversation so far.\n\n%s", summary);
    AUTO_FREE char *prompt =
        open_prompt ? xformat("Go on with my latest request, which was:\n\n%s", open_prompt) : NULL;
    bool keeps = json_array_size(kept) > 0;
    json_t *reopened = !keeps && prompt ? with_new_images(conversation, prompt) : NULL;
    if (keeps && prompt)
        json_array_insert_new(kept, 0, message_new("user", prompt));
    record(conversation, "compact", message_new("user", text),
           keeps ? json_pack("{sO}", "kept", kept) : NULL);
    if (reopened)
        conversation_add(conversation, reopened, NULL);
}

/* Results are found by id, since calls that ran at the same time are recorded as they end. The
 * caller owns the result. */
static json_t *find_result(const json_t *messages, size_t first, const char *id)
{
    for (size_t i = first; message_has_role(json_array_get(messages, i), "tool"); i++) {
        if (text_equal(json_get_text(json_array_get(messages, i), "call_id"), id))
            return json_incref(json_array_get(messages, i));
    }
    return message_new_result(
        id, "dgc ended before this call was recorded. It may or may not have run.", true);
}

/* Servers refuse a call without its result, and a result without its call. */
static void add_results(json_t *request, const json_t *calls, const json_t *messages, size_t first)
{
    for (size_t i = 0; i < json_array_size(calls); i++)
        json_array_append_new(
            request, find_result(messages, first, json_get_text(json_array_get(calls, i), "id")));
}

static json_t *joined(const json_t *first, const json_t *second)
{
    AUTO_FREE char *text =
        xformat("%s\n\n%s", json_get_text(first, "content"), json_get_text(second, "content"));
    json_t *both = message_new(json_get_text(first, "role"), text);
    AUTO_JSON json_t *images = json_array();
    json_array_extend(images, json_object_get(first, "images"));
    json_array_extend(images, json_object_get(second, "images"));
    if (json_array_size(images))
        json_object_set(both, "images", images);
    return both;
}

json_t *conversation_request(const struct conversation *conversation)
{
    json_t *request = json_array();
    for (size_t i = 0; i < conversation_length(conversation); i++) {
        json_t *message = json_array_get(conversation->messages, i);
        size_t last = json_array_size(request) - 1;
        const json_t *previous = json_array_get(request, last);
        const json_t *calls = json_object_get(message, "calls");
        if (message_has_role(message, "tool"))
            continue;
        /* A prompt may follow a summary, and a vendor's CLI gives many answers, but many chat
         * templates refuse two in a row. */
        if (!calls && message_has_role(previous, json_get_text(message, "role"))) {
            json_array_set_new(request, last, joined(previous, message));
        } else {
            json_array_append(request, message);
            add_results(request, calls, conversation->messages, i + 1);
        }
    }
    return request;
}

/* The caller frees the result. */
static char *transcribe(const json_t *message)
{
    const json_t *calls = json_object_get(message, "calls");
    AUTO(buffer) entry = {0};
    buffer_format(&entry, "[%s]\n%s\n", json_get_text(message, "role"),
                  json_get_text(message, "content"));
    for (size_t i = 0; i < json_array_size(calls); i++) {
        AUTO_FREE char *call = json_to_line(json_array_get(calls, i));
        buffer_format(&entry, "%s\n", call);
    }
    return buffer_take(&entry);
}

/* Returns the tokens of `sizes` once each is cut to `share`. */
static size_t sum_within(const size_t *sizes, size_t count, size_t share)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sizes[i] < share ? sizes[i] : share;
    return sum;
}

static size_t entry_share(const size_t *sizes, size_t count, size_t tokens)
{
    size_t share = tokens_fair_share(sizes, count, tokens);
    return share > LEAST_ENTRY_TOKENS ? share : LEAST_ENTRY_TOKENS;
}

/* Files can be read again, but the user's words and an earlier summary cannot. So those may take
 * three quarters of the room, and the work gets the rest: the longest of it is cut first, and then
 * the oldest is left out. */
json_t *conversation_summary_request(const struct conversation *conversation, size_t count,
                                     size_t tokens)
{
    AUTO(strings) entries = {0};
    AUTO_FREE size_t *words = xcalloc(count + 1, sizeof(*words));
    AUTO_FREE size_t *work = xcalloc(count + 1, sizeof(*work));
    for (size_t i = 0; i < count; i++) {
        const json_t *message = json_array_get(conversation->messages, i);
        size_t *sizes =
            message_has_role(message, "user") && !message_is_update(message) ? words : work;
        strings_push(&entries, transcribe(message));
        sizes[i] = tokens_in_text(entries.items[i]) + 1;
    }
    size_t all_work = sum_within(work, count, tokens);
    size_t words_share =
        entry_share(words, count, tokens - (all_work < tokens / 4 ? all_work : tokens / 4));
    size_t total = sum_within(words, count, words_share);
    size_t work_share = entry_share(work, count, total < tokens ? tokens - total : 0);
    total += sum_within(work, count, work_share);
    AUTO(buffer) transcript = {0};
    for (size_t i = 0; i < count; i++) {
        if (work[i] && total > tokens) {
            total -= sum_within(&work[i], 1, work_share);
            continue;
        }
        AUTO_FREE char *entry =
            tokens_excerpt(entries.items[i], (work[i] ? work_share : words_share) - 1);
        buffer_add_text(&transcript, entry);
    }
    AUTO_FREE char *text = tokens_excerpt(buffer_text(&transcript), tokens);
    return json_pack("[o]", message_new("user", text));
}

bool conversation_save(struct conversation *conversation, const struct context *context,
                       struct error *error)
{
    struct conversation_file *file = &conversation->file;
    if (conversation->spending.is_unsaved && conversation_length(conversation)) {
        record(conversation, "usage", NULL, spending_to_json(&conversation->spending));
        conversation->spending.is_unsaved = false;
    }
    if (conversation_file_flush(file, error))
        return true;
    if (file->abandoned)
        context_notice(context, "Conversations are not saved in this launch: %s", error->message);
    return file->abandoned ||
           error_wrap(error, "stopped, because the conversation cannot be saved");
}

void conversation_begin(struct conversation *conversation)
{
    forget_messages(conversation);
    seen_files_release(&conversation->seen_files);
    json_release(&conversation->skills);
    conversation->spending = (struct spending){0};
    conversation_file_begin(&conversation->file);
}

/* A reply that no totals follow was a request of which nothing is known. */
static struct spending recorded_spending(const json_t *records)
{
    struct spending spending = {0};
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *entry = json_array_get(records, i);
        if (text_equal(json_get_text(entry, "type"), "usage"))
            spending = spending_from_json(json_object_get(entry, "shown"));
        else if (message_has_role(json_object_get(entry, "message"), "assistant"))
            spending.requests++;
    }
    return spending;
}

void conversation_restore(struct conversation *conversation, const json_t *records)
{
    forget_messages(conversation);
    seen_files_release(&conversation->seen_files);
    json_release(&conversation->skills);
    for (size_t i = 0; i < json_array_size(records); i++)
        apply(conversation, json_array_get(records, i));
    conversation->spending = recorded_spending(records);
}

void conversation_release(struct conversation *conversation)
{
    json_release(&conversation->system);
    json_release(&conversation->messages);
    json_release(&conversation->session);
    seen_files_release(&conversation->seen_files);
    json_release(&conversation->skills);
    conversation_file_release(&conversation->file);
}
