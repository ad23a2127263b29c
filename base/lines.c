#include "base/lines.h"

#include <string.h>

void lines_split(struct strings *lines, const char *text)
{
    while (*text) {
        strings_push(lines, xstrndup(text, strcspn(text, "\n") + 1));
        text += strlen(lines->items[lines->count - 1]);
    }
}

size_t lines_count(const char *bytes, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += bytes[i] == '\n';
    return count;
}

bool lines_feed(struct buffer *pending, const char *bytes, size_t length, size_t limit,
                line_callback *callback, void *data)
{
    while (length) {
        const char *end = memchr(bytes, '\n', length);
        size_t piece = end ? (size_t)(end - bytes) : length;
        if (pending->length + piece > limit)
            return false;
        buffer_add(pending, bytes, piece);
        if (!end)
            break;
        callback(data, buffer_text(pending), pending->length);
        buffer_resize(pending, 0);
        bytes += piece + 1;
        length -= piece + 1;
    }
    return true;
}
