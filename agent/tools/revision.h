/* One change to one text file, which keeps its mode, its encoding and its line ends. */
#ifndef AGENT_TOOLS_REVISION_H
#define AGENT_TOOLS_REVISION_H

#include "agent/tool_api/tool.h"
#include "base/encoding.h"
#include "base/file.h"

#define MAX_EDITED_FILE (64 * MIB)

/* Both texts are UTF-8. */
struct revision {
    struct encoding encoding;
    struct buffer before;
    struct buffer after;
    bool removes;
};

/* Reads the tool's file into `before`. With `expected_sha256`, its bytes must have that digest. */
bool revision_read(const struct tool_use *use, const char *expected_sha256,
                   struct revision *revision, struct error *error);
/* Fills in the tool's result and, unless it is a preview, replaces the file in one step. */
bool revision_commit(struct tool_use *use, const struct revision *revision, struct error *error);
/* Fails when `after` is too large to be read again. */
bool revision_check_size(const struct revision *revision, const char *path, struct error *error);
void revision_release(struct revision *revision);

bool mostly_crlf(const char *text);
void add_with_line_ends(struct buffer *out, const char *text, bool crlf);

#endif
