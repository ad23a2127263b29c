/* The tool that reads a text file or an image. */
#include <string.h>

#include "agent/context/seen_files.h"
#include "agent/history/images.h"
#include "agent/tool_api/tool.h"
#include "agent/workspace/workspaces.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/image_format.h"
#include "base/unicode.h"

enum {
    DEFAULT_LINES = 2000,
    MAX_LINE = 2000,
    MAX_TEXT = 60000,
};

/* Shows at most `limit` bytes of the line, from the character that holds the byte at `start`. */
static void add_line(struct buffer *out, size_t number, const char *line, size_t start,
                     size_t limit)
{
    size_t length = strcspn(line, "\n");
    if (length && line[length - 1] == '\r')
        length--;
    buffer_format(out, "%zu\t", number);
    if (start && start >= length) {
        buffer_format(out, "[This line has only %zu bytes.]\n", length);
        return;
    }
    start = start ? utf8_prefix(line, start) : 0;
    size_t end = length - start > limit ? start + utf8_prefix(line + start, limit) : length;
    buffer_add(out, line + start, end - start);
    if (end < length)
        buffer_format(out, " [... %zu more bytes in this line; read on with offset=%zu column=%zu]",
                      length - end, number, end + 1);
    buffer_add_char(out, '\n');
}

static struct line_span add_lines(struct tool_use *use, const char *text)
{
    struct buffer *out = &use->result.text;
    size_t first = (size_t)tool_number(use, "offset", 1);
    size_t column = (size_t)tool_number(use, "column", 0);
    /* Some models fill in every argument, and mean nothing by a column of 1. */
    bool is_rest_of_line = column > 1;
    size_t limit = is_rest_of_line ? 1 : (size_t)tool_number(use, "limit", DEFAULT_LINES);
    size_t total = 0;
    size_t last_shown = 0;
    size_t shown = 0;
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (++total >= first && shown < limit && out->length < MAX_TEXT) {
            add_line(out, total, text, is_rest_of_line ? column - 1 : 0,
                     column && !shown ? MAX_TEXT : MAX_LINE);
            last_shown = total;
            shown++;
        }
        text += length + (text[length] ? 1 : 0);
    }
    if (!shown)
        buffer_format(out, "[The file has %zu lines.]", total);
    else if (last_shown < total && !is_rest_of_line)
        buffer_format(out, "[The file has %zu lines; go on with offset %zu.]", total,
                      last_shown + 1);
    use->result.summary = xformat("%zu of %zu lines", shown, total);
    /* The rest of a line does not show what its start holds. */
    return (struct line_span){first, is_rest_of_line ? 0 : last_shown, total};
}

static bool give_image(struct tool_use *use, const struct buffer *bytes, struct error *error)
{
    struct tool_result *result = &use->result;
    result->summary = images_add(&result->images, bytes, error);
    if (!result->summary)
        return error_wrap(error, "%s", tool_shown_path(use, use->place.path));
    buffer_format(&result->text, "[%s]", result->summary);
    result->sighting = sighting_of_read(use->place.path, bytes, (struct line_span){1, 1, 1});
    return true;
}

static bool work(struct tool_use *use, struct error *error)
{
    struct workspace *workspace = workspace_of(use->context);
    AUTO(buffer) bytes = {0};
    AUTO(buffer) text = {0};
    bool has_escapes = false;
    if (!workspace->read(workspace, &use->place, 64 * MIB, &bytes, error))
        return false;
    if (image_format_find(&(struct image_format){0}, &bytes))
        return give_image(use, &bytes, error);
    if (!encoding_show(&bytes, &text, &has_escapes, error))
        return error_wrap(error, "%s", tool_shown_path(use, use->place.path));
    struct line_span span = add_lines(use, buffer_text(&text));
    use->result.sighting = sighting_of_read(use->place.path, &bytes, span);
    if (has_escapes) {
        buffer_end_line(&use->result.text);
        buffer_add_text(&use->result.text,
                        "[The file is not UTF-8. Each \\xNN stands for one byte, which edit_file "
                        "keeps but can neither match nor write.]");
    }
    return true;
}

const struct tool read_tool = {
    .name = "read_file",
    .rule_name = "Read",
    .action = ACTION_READ,
    .description = "Read a text file, or see a PNG, JPEG, GIF or WebP image. Each line of text "
                   "comes after its number and a tab, which are not part of the file.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, true, .description = "The file."},
            {"offset", JSON_REAL, false, .description = "The first line, counting from 1."},
            {"limit", JSON_REAL, false, .description = "How many lines; 2000 unless given."},
            {"column", JSON_REAL, false,
             .description =
                 "To read on in a long line: the byte of the line at offset to start from."},
            {0},
        },
    .work = work,
};
