/* One change to one text file, which keeps every byte that it does not touch. */
#ifndef AGENT_TOOLS_REVISION_H
#define AGENT_TOOLS_REVISION_H

#include "agent/tool_api/tool.h"
#include "base/encoding.h"
#include "base/file.h"

#define MAX_EDITED_FILE (64 * MIB)
#define REVISION_INIT ((struct revision){.lock = -1})

struct revision {
    /* The file as it is. Other dgc processes leave it so until the release. */
    struct buffer bytes;
    int lock;
    struct encoding encoding;
    /* The texts are UTF-8, apart from the bytes of the file that are not. */
    struct buffer before;
    struct buffer after;
    /* The file is not UTF-8, and no mark says what else it is. */
    bool is_legacy;
    /* The model gave all of `after`, rather than a change. */
    bool is_whole;
    bool removes;
};

/* Locks the tool's file, and reads it into `bytes`. */
bool revision_read(const struct tool_use *use, struct revision *revision, struct error *error);
/* Turns `bytes` into `before`. Changes nothing if it fails, as it does when they are not text. */
bool revision_decode(const struct tool_use *use, struct revision *revision, struct error *error);
/* Fails when the file is not as the model last saw it. Call it before dropping unquoted text. */
bool revision_check_seen(const struct tool_use *use, const struct revision *revision,
                         struct error *error);
/* Fails when there is no telling how the file would spell the model's `text`. */
bool revision_check_text(const struct revision *revision, const char *path, const char *text,
                         struct error *error);
/* Fails when `after` is too large to be read again. */
bool revision_check_size(const struct revision *revision, const char *path, struct error *error);
/* Fills in the tool's result and, unless it is a preview, replaces the file in one step. */
bool revision_commit(struct tool_use *use, const struct revision *revision, struct error *error);
void revision_release(struct revision *revision);

#endif
