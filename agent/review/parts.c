#include "agent/review/parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/unicode.h"

struct cutter {
    json_t *parts;
    size_t size;
    struct buffer text;
    struct strings files;
};

static void end_part(struct cutter *cutter)
{
    if (cutter->text.length)
        json_array_append_new(cutter->parts,
                              json_pack("{so so}", "text", json_text(cutter->text.data), "files",
                                        json_from_strings(&cutter->files)));
    buffer_release(&cutter->text);
    strings_release(&cutter->files);
}

static void add_heading(struct cutter *cutter, const char *file, bool continued)
{
    AUTO_JSON json_t *name = json_text(file);
    AUTO_FREE char *quoted = json_to_line(name);
    buffer_format(&cutter->text, "\nFile %s%s\n", quoted, continued ? ", continued" : "");
    strings_add_once(&cutter->files, file);
}

/* A line that no part could hold goes on in the next. */
static void add_line(struct cutter *cutter, const char *file, const char *number, const char *line)
{
    do {
        size_t length = utf8_prefix(line, cutter->size / 2);
        if (cutter->text.length + length > cutter->size) {
            end_part(cutter);
            add_heading(cutter, file, true);
        }
        buffer_format(&cutter->text, "%5s %.*s\n", number, (int)length, line);
        line += length;
    } while (*line);
}

static void add_file(struct cutter *cutter, const char *file, const char *diff)
{
    AUTO(strings) lines = {0};
    unsigned long next_number = 0;
    strings_split(&lines, diff, "\n");
    if (cutter->text.length + strlen(diff) > cutter->size)
        end_part(cutter);
    add_heading(cutter, file, false);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool is_in_new_file = next_number && (*line == '+' || *line == ' ');
        AUTO_FREE char *number = is_in_new_file ? xformat("%lu", next_number++) : xstrdup("");
        if (text_after(line, "@@ ") && strchr(line, '+'))
            next_number = strtoul(strchr(line, '+'), NULL, 10);
        add_line(cutter, file, number, line);
    }
}

json_t *review_parts(const json_t *files, size_t size)
{
    struct cutter cutter = {json_array(), .size = size};
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        if (json_get_text(file, "diff"))
            add_file(&cutter, json_get_text(file, "file"), json_get_text(file, "diff"));
    }
    end_part(&cutter);
    return cutter.parts;
}
