/* Reads a diff into lines that can each be drawn without looking at the rest. */
#ifndef TUI_SCREEN_DIFF_READER_H
#define TUI_SCREEN_DIFF_READER_H

#include "base/strings.h"
#include "tui/screen/syntax.h"

enum diff_kind {
    /* The line is no part of a diff, such as the reason why an edit would fail. */
    DIFF_TEXT,
    /* The line names a file and what became of it. */
    DIFF_TITLE,
    /* The line is a warning about the changes. */
    DIFF_WARNING,
    /* The line says something of a file or of the line before it. */
    DIFF_NOTE,
    /* The line stands for what lies between two hunks. */
    DIFF_GAP,
    DIFF_CONTEXT,
    DIFF_REMOVED,
    DIFF_ADDED,
};

struct diff_line {
    enum diff_kind kind;
    /* The text is safe, and lacks the diff's own marks. The line owns it. */
    char *text;
    /* Where the line starts in the diff's text. */
    size_t offset;
    /* The line's number in the old file if it was removed, and otherwise in the new one. */
    size_t number;
    /* How many digits the file's highest line number has. */
    int digits;
    /* A very long line comes in pieces, and this is not its first. */
    bool continues;
    bool ends_in_return;
    /* The state at the start of the line. */
    struct syntax syntax;
    /* The text of the line that this one replaces or is replaced by, borrowed, or NULL. */
    const char *partner;
};

struct diff_file {
    /* The index of the line that is its title. */
    size_t title;
    size_t added;
    size_t removed;
};

struct diff {
    struct diff_line *lines;
    size_t count;
    struct diff_file *files;
    size_t file_count;
};

/*
 * Reads unified hunks, and the titles that `changes_write_diff` puts between them, until it has
 * `limit` lines. `path` names the file of hunks that have no title, and may be NULL.
 */
struct diff diff_read(const char *text, const char *path, size_t limit);
void diff_release(struct diff *diff);

#endif
