#include "agent/review/parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/unicode.h"

struct splitter {
    json_t *parts;
    size_t size;
    struct buffer text;
    struct strings files;
};

static void end_part(struct splitter *splitter)
{
    if (splitter->text.length)
        json_array_append_new(splitter->parts,
                              json_pack("{so so}", "text", json_text(splitter->text.data), "files",
                                        json_from_strings(&splitter->files)));
    buffer_release(&splitter->text);
    strings_release(&splitter->files);
}

static void add_heading(struct splitter *splitter, const char *file, bool continued)
{
    AUTO_JSON json_t *name = json_text(file);
    AUTO_FREE char *quoted = json_to_line(name);
    buffer_format(&splitter->text, "\nFile %s%s\n", quoted, continued ? ", continued" : "");
    strings_add_once(&splitter->files, file);
}

/* A line that no part could hold goes on in the next. */
static void add_line(struct splitter *splitter, const char *file, const char *number,
                     const char *line)
{
    do {
        size_t length = utf8_prefix(line, splitter->size / 2);
        if (splitter->text.length + length > splitter->size) {
            end_part(splitter);
            add_heading(splitter, file, true);
        }
        buffer_format(&splitter->text, "%5s %.*s\n", number, (int)length, line);
        line += length;
    } while (*line);
}

static void add_file(struct splitter *splitter, const char *file, const char *diff)
{
    AUTO(strings) lines = {0};
    unsigned long next_number = 0;
    strings_split(&lines, diff, "\n");
    if (splitter->text.length + strlen(diff) > splitter->size)
        end_part(splitter);
    add_heading(splitter, file, false);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool is_in_new_file = next_number && (*line == '+' || *line == ' ');
        AUTO_FREE char *number = is_in_new_file ? xformat("%lu", next_number++) : xstrdup("");
        if (text_after(line, "@@ ") && strchr(line, '+'))
            next_number = strtoul(strchr(line, '+'), NULL, 10);
        add_line(splitter, file, number, line);
    }
}

json_t *review_parts(const json_t *files, size_t size)
{
    struct splitter splitter = {json_array(), .size = size};
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        if (json_get_text(file, "diff"))
            add_file(&splitter, json_get_text(file, "file"), json_get_text(file, "diff"));
    }
    end_part(&splitter);
    return splitter.parts;
}
