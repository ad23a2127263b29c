/*
 * A patch for one file, as models write it: a unified diff whose counts and line numbers may be
 * wrong or absent, or the form that starts with "*** Begin Patch".
 */
#ifndef AGENT_TOOLS_PATCH_H
#define AGENT_TOOLS_PATCH_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

struct hunk {
    /* The line that the header names, counting from 1, or 0 when it names none. */
    size_t line;
    bool has_line;
    /* The numbers of lines that its header promises. */
    size_t old_count;
    size_t new_count;
    /* A header without a number may quote a line that the hunk follows. Otherwise this is NULL. */
    char *anchor;
    /* Each line starts with a space, a minus or a plus, and has no line end. */
    struct strings lines;
    bool new_lacks_newline;
};

/* A patch owns everything in it. */
struct patch {
    struct hunk *hunks;
    size_t count;
    bool creates;
    bool removes;
    /* A line with "***" names the file. That form removes one without quoting it. */
    bool is_directive;
    /* The file that the header names, or NULL. */
    char *name;
};

/* `patch` starts zeroed. */
bool patch_parse(struct patch *patch, const char *text, struct error *error);
/* Appends the changed text. A line keeps its end, or that of the line it replaces, or gets
 * `line_end`. */
bool patch_apply(const struct patch *patch, const char *before, const char *line_end,
                 struct buffer *after, struct error *error);
void patch_release(struct patch *patch);

#endif
