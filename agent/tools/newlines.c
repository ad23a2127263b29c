#include "agent/tools/newlines.h"

#include <string.h>

#include "base/lines.h"
#include "worktree/diff.h"

static size_t count_crlf(const char *text)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, "\r\n")); at++)
        count++;
    return count;
}

const char *newlines_usual(const char *text)
{
    return 2 * count_crlf(text) > lines_count(text, strlen(text)) ? "\r\n" : "\n";
}

/* Appends the text with LF after each line, the last too, and to `ends` a CR or LF for each end. */
static void separate_ends(const char *text, struct buffer *plain, struct buffer *ends)
{
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1) {
        bool is_crlf = end > text && end[-1] == '\r';
        buffer_add(plain, text, (size_t)(end - text) - is_crlf);
        buffer_add_char(plain, '\n');
        buffer_add_char(ends, is_crlf ? '\r' : '\n');
    }
    buffer_add_text(plain, text);
    buffer_add_char(plain, '\n');
}

/* Appends to `ends` a CR or LF for each line end of `text`. */
static bool pair_ends(const char *text, const char *replaced, struct buffer *ends,
                      struct error *error)
{
    AUTO(buffer) before = {0};
    AUTO(buffer) after = {0};
    AUTO(buffer) old_ends = {0};
    separate_ends(replaced, &before, &old_ends);
    separate_ends(text, &after, ends);
    AUTO_FREE size_t *origins = diff_pair_lines(&before, &after, ends->length + 1, error);
    for (size_t i = 0; origins && i < ends->length; i++)
        ends->data[i] =
            buffer_text(&old_ends)[origins[i] < old_ends.length ? origins[i] : old_ends.length - 1];
    return origins != NULL;
}

bool newlines_add(struct buffer *out, const char *text, const char *replaced, const char *usual,
                  struct error *error)
{
    size_t total = lines_count(replaced, strlen(replaced));
    size_t crlf = count_crlf(replaced);
    bool is_crlf = total ? crlf == total : *usual == '\r';
    AUTO(buffer) ends = {0};
    if (crlf && crlf < total && !pair_ends(text, replaced, &ends, error))
        return false;
    size_t line = 0;
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1, line++) {
        bool needs_return = ends.length ? ends.data[line] == '\r' : is_crlf;
        buffer_add(out, text, (size_t)(end - text));
        buffer_add_text(out, needs_return && (end == text || end[-1] != '\r') ? "\r\n" : "\n");
    }
    buffer_add_text(out, text);
    return true;
}
