#include "agent/prompt/given_file.h"

#include <string.h>

#include "agent/context/seen_files.h"
#include "base/excerpt.h"

#define MAX_TEXT (64 * KIB)

bool given_file_write(struct buffer *out, const char *text)
{
    AUTO(excerpt) excerpt = {.limit = MAX_TEXT};
    size_t length = strlen(text);
    excerpt_add(&excerpt, text, length);
    excerpt_write(&excerpt, out);
    buffer_end_line(out);
    return length <= MAX_TEXT;
}

/* A file that was cut counts as one line, which was not shown. */
json_t *given_file_sighting(const char *path, const struct buffer *bytes, bool is_whole)
{
    return sighting_of_read(path, bytes, (struct line_span){1, is_whole, 1});
}
