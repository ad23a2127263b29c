/* A conversation's file: a header line, then one JSON record a line, only ever appended to. */
#ifndef AGENT_HISTORY_CONVERSATION_FILE_H
#define AGENT_HISTORY_CONVERSATION_FILE_H

#include <time.h>

#include "base/buffer.h"
#include "base/json.h"
#include "sandbox/host.h"

/* The owner sets `host`, which is borrowed, and then calls `conversation_file_begin`. */
struct conversation_file {
    const struct host *host;
    char *id;
    /* The path is NULL until the file exists. The file is then open and locked. */
    char *path;
    int fd;
    /* How many bytes of the file are whole records. */
    off_t size;
    /* Records that are not on disk yet. */
    struct buffer pending;
    /* The conversation is not saved, by choice or because that has failed for good. */
    bool abandoned;
};

/* Starts a new conversation, whose file is made at the first flush. */
void conversation_file_begin(struct conversation_file *file);
/* Takes `record`. Only the first record's `title` is used, and it may be NULL. */
void conversation_file_add(struct conversation_file *file, json_t *record, const char *title);
/* On failure the records wait for the next call, unless `abandoned` is now set. */
bool conversation_file_flush(struct conversation_file *file, struct error *error);
/* Removes the file, for a conversation in which nothing is left, and begins anew. */
void conversation_file_discard(struct conversation_file *file);
/*
 * Goes on with a saved conversation, and returns its records, which the caller owns. `damaged`
 * counts the lines that could not be read. On failure it returns NULL, and `file` is as it was.
 */
json_t *conversation_file_reopen(struct conversation_file *file, const char *id, size_t *damaged,
                                 struct error *error);
void conversation_file_release(struct conversation_file *file);

struct saved_conversation {
    char *id;
    char *title;
    struct timespec changed;
};

/* The project's saved conversations, newest first. The list owns everything in it. */
struct saved_conversations {
    struct saved_conversation *items;
    size_t count;
};

void saved_conversations_list(struct saved_conversations *list, const struct host *host);
void saved_conversations_release(struct saved_conversations *list);

#endif
