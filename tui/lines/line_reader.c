#include "tui/lines/line_reader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define MAX_LINE (16 * MIB)
#define CHUNK (16 * KIB)

/* The descriptor is shared with other programs, so it is left blocking and read only when ready. */
static void on_readable(void *data)
{
    struct line_reader *reader = data;
    char *room = buffer_reserve(&reader->pending, CHUNK);
    ssize_t got = read(STDIN_FILENO, room, CHUNK);
    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return;
    size_t length = got > 0 ? (size_t)got : 0;
    const char *newline = memchr(room, '\n', length);
    size_t line_length = reader->pending.length + (newline ? (size_t)(newline - room) : length);
    buffer_resize(&reader->pending, reader->pending.length + length);
    if (memchr(room, '\0', length))
        error_set(&reader->error, "the input is not text in UTF-8: it holds a NUL byte");
    else if (line_length > MAX_LINE)
        error_set(&reader->error, "a line of input is over the limit of 16 MiB");
    if (reader->error.message)
        line_reader_discard(reader);
    reader->ended = !length || reader->error.message;
}

char *line_reader_take(struct line_reader *reader)
{
    const char *text = buffer_text(&reader->pending);
    const char *newline = strchr(text + reader->searched, '\n');
    reader->searched = newline || reader->ended ? 0 : reader->pending.length;
    if (!newline && !(reader->ended && *text))
        return NULL;
    size_t length = newline ? (size_t)(newline - text) : reader->pending.length;
    /* A byte-order mark is dropped, since it would send a slash command to the model. */
    size_t mark = text_after(text, "\uFEFF") ? strlen("\uFEFF") : 0;
    char *line = xstrndup(text + mark, length - mark);
    buffer_drop_front(&reader->pending, length + (newline ? 1 : 0));
    return line;
}

void line_reader_step(struct line_reader *reader)
{
    watch_readable(&reader->readable, reader->loop, STDIN_FILENO, on_readable, reader);
    loop_step(reader->loop);
    watch_stop(&reader->readable);
}

void line_reader_discard(struct line_reader *reader)
{
    buffer_release(&reader->pending);
    reader->searched = 0;
}

void line_reader_release(struct line_reader *reader)
{
    buffer_release(&reader->pending);
    error_release(&reader->error);
}
