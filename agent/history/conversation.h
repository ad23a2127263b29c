/* The system prompt and the messages so far. Each change is also a record in the file. */
#ifndef AGENT_HISTORY_CONVERSATION_H
#define AGENT_HISTORY_CONVERSATION_H

#include "agent/context/context.h"
#include "agent/context/seen_files.h"
#include "agent/history/conversation_file.h"
#include "agent/history/message.h"
#include "agent/history/spending.h"

struct conversation {
    struct conversation_file file;
    /* The system prompt's sections, as names and texts in order. It is NULL until the first
     * request, and again after a compaction. */
    json_t *system;
    json_t *messages;
    /* The server's count of tokens after its last reply, plus an estimate for what came since. */
    size_t tokens;
    /* An estimate for the system prompt and the tools, which `tokens` leaves out. */
    size_t overhead;
    /* The `engine`, `mode` and `id` of the last session of a vendor's CLI, or NULL. */
    json_t *session;
    /* What the sightings under `seen` in each `shown` add up to. It outlasts a compaction. */
    struct seen_files seen_files;
    /* The `name` and `text` of each skill that was loaded, or NULL. They outlast it too. */
    json_t *skills;
    struct spending spending;
};

/* Takes `message` and `shown`. `shown` is what else a view needs to replay the message, and
 * may be NULL. */
void conversation_add(struct conversation *conversation, json_t *message, json_t *shown);
/* Adds words of dgc's own, in the user's role. */
void conversation_add_user(struct conversation *conversation, const char *text);
/* Takes the user's `message`, of which they wrote `typed`. `seen` is the borrowed list of the
 * sightings of its attachments, or NULL. */
void conversation_add_prompt(struct conversation *conversation, json_t *message, const char *typed,
                             json_t *seen);
/* Takes `sections`. */
void conversation_set_system(struct conversation *conversation, json_t *sections);
/* Adds dgc's message `text`, which tells the model the new texts of the borrowed `sections`. */
void conversation_add_update(struct conversation *conversation, const char *text, json_t *sections);
/* Returns what the model was last told under that section's name, borrowed, or "". */
const char *conversation_section(const struct conversation *conversation, const char *name);
/* Notes a skill whose text a message holds. */
void conversation_add_skill(struct conversation *conversation, const char *name, const char *text);
/* Takes `session`. */
void conversation_set_session(struct conversation *conversation, json_t *session);
/* Returns the text of the last message, borrowed, or NULL when there is none. */
const char *conversation_last_text(const struct conversation *conversation);
/* Takes back the last message, if that is the user's, with the updates that follow it. */
void conversation_retract(struct conversation *conversation);
/* Gives the last result of that call a new text, and keeps its first `images` only. */
void conversation_shorten(struct conversation *conversation, const char *call_id, const char *text,
                          size_t images);
/* Replaces all messages by the summary, and then `open_prompt`, the request that is still being
 * worked on, and the list `kept`, which it borrows and may add to. Either may be NULL. */
void conversation_compact(struct conversation *conversation, const char *summary,
                          const char *open_prompt, json_t *kept);
void conversation_set_overhead(struct conversation *conversation, const char *system_prompt,
                               const json_t *tools);
/* Records the server's count of tokens for a request and its reply. */
void conversation_set_tokens(struct conversation *conversation, size_t tokens);
/* Estimates the tokens of the next request. That is 0 while there is no message. */
size_t conversation_tokens(const struct conversation *conversation);
size_t conversation_length(const struct conversation *conversation);

/* Returns the messages of the next request, in which each call is followed by its result. The
 * caller owns the list, and must not change a message. */
json_t *conversation_request(const struct conversation *conversation);
/* Returns the messages of a request for a summary, which the caller owns: a transcript of the first
 * `count` messages, in about `tokens` at most. */
json_t *conversation_summary_request(const struct conversation *conversation, size_t count,
                                     size_t tokens);

/* Writes what is not on disk yet. Returns false when the disk is full: the turn must stop then, or
 * more than one record would be at stake. */
bool conversation_save(struct conversation *conversation, const struct context *context,
                       struct error *error);
void conversation_begin(struct conversation *conversation);
/* Replaces the messages by those that the file's borrowed records add up to. */
void conversation_restore(struct conversation *conversation, const json_t *records);
void conversation_release(struct conversation *conversation);

#endif
