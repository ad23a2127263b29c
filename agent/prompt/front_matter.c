#include "agent/prompt/front_matter.h"

#include <string.h>

#include "agent/prompt/yaml_json.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"

#define MAX_HEADER (32 * KIB)
#define BLANKS " \t\r\n"

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static bool is_blank(const char *line)
{
    return strchr("\n", line[strspn(line, " \t\r")]) != NULL;
}

static const char *skip_blank_lines(const char *line)
{
    while (*line && is_blank(line))
        line = next_line(line);
    return line;
}

static bool is_fence(const char *line)
{
    return strncmp(line, "---", 3) == 0 && is_blank(line + 3);
}

static bool is_yaml(const char *text)
{
    bool is_too_big = false;
    AUTO_JSON json_t *value = yaml_json_parse(text, &is_too_big, NULL);
    return value != NULL;
}

/* Returns what follows "key:" at the start of `line`, or NULL if there is no such key. */
static const char *after_key(const char *line)
{
    size_t length = strcspn(line, ":#" BLANKS);
    return length && line[length] == ':' ? line + length + 1 : NULL;
}

/* YAML cuts a plain value at " #". One who writes "issue #12" means no comment. */
static bool is_cut_by_hash(const char *value)
{
    value += strspn(value, " \t");
    const char *hash = strchr("\"'[{|>#\r\n", *value) ? NULL : strstr(value, " #");
    return hash && !strchr(BLANKS, hash[2]);
}

/* Appends `text` up to `value` as it is, and the rest as one quoted line. */
static void add_quoted(struct buffer *out, const char *text, const char *value)
{
    AUTO(strings) lines = {0};
    AUTO(buffer) folded = {0};
    strings_split(&lines, value, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_FREE char *line = text_trimmed(lines.items[i]);
        if (*line && lines.items[i][0] != '#')
            buffer_format(&folded, "%s%s", folded.length ? " " : "", line);
    }
    AUTO_JSON json_t *string = json_text(folded.data);
    AUTO_FREE char *quoted = json_to_line(string);
    buffer_format(out, "%.*s %s\n", (int)(value - text), text, quoted);
}

/* Appends the lines of a list or a map, each with its value quoted where it must be. */
static void add_repaired_lines(struct buffer *out, const char *text)
{
    AUTO(strings) lines = {0};
    lines_split(&lines, text);
    for (size_t i = 0; i < lines.count; i++) {
        size_t indent = strspn(lines.items[i], " \t");
        const char *line = lines.items[i] + indent;
        const char *value = *line == '-' ? line + 1 : after_key(line);
        buffer_format(out, "%*s", (int)indent, "");
        if (value && !is_yaml(line))
            add_quoted(out, line, value);
        else
            buffer_add_text(out, line);
    }
}

static void add_repaired_member(struct buffer *out, const char *member)
{
    const char *value = after_key(member);
    if (!value || (strchr(BLANKS, *value) && is_yaml(member) && !is_cut_by_hash(value))) {
        buffer_add_text(out, member);
        return;
    }
    const char *first = value + strspn(value, BLANKS);
    if (is_blank(value) && (*first == '-' || *first == '#' || after_key(first)))
        add_repaired_lines(out, member);
    else
        add_quoted(out, member, value);
}

/* Returns `header` with quotes around each value that needs them. The caller frees it. */
static char *repaired(const char *header)
{
    struct buffer out = {0};
    for (const char *start = header; *start;) {
        const char *end = next_line(start);
        while (*end && !after_key(end))
            end = next_line(end);
        AUTO_FREE char *member = xstrndup(start, (size_t)(end - start));
        add_repaired_member(&out, member);
        start = end;
    }
    return buffer_take(&out);
}

static json_t *parse_header(const char *header, struct error *error)
{
    bool is_too_big = false;
    json_t *members = yaml_json_parse(header, &is_too_big, error);
    if (is_too_big || (json_is_object(members) && !strstr(header, " #")))
        return members;
    json_decref(members);
    AUTO_FREE char *quoted = repaired(header);
    return yaml_json_parse(quoted, &is_too_big, error);
}

bool front_matter_parse(struct front_matter *front, const char *text, struct error *error)
{
    *front = (struct front_matter){json_object(), text};
    const char *opening = skip_blank_lines(text);
    if (!is_fence(opening))
        return true;
    const char *start = next_line(opening);
    const char *end = start;
    while (*end && !is_fence(end))
        end = next_line(end);
    if (!*end)
        return error_set(error, "its front matter has no closing --- line");
    if ((size_t)(end - start) > MAX_HEADER)
        return error_set(error, "its front matter is longer than %zu KiB", MAX_HEADER / KIB);
    AUTO_FREE char *written = xstrndup(start, (size_t)(end - start));
    /* Text from a web page has no-break spaces, which YAML would make part of a name. */
    AUTO_FREE char *header = text_replaced(written, "\u00a0", " ");
    AUTO(error) cause = {0};
    AUTO_JSON json_t *members = parse_header(header, &cause);
    if (!members)
        return error_set(error, "its front matter is not valid YAML: %s", cause.message);
    if (!json_is_object(members) && !json_is_null(members))
        return error_set(error, "its front matter must be lines of the form `key: value`");
    json_object_update(front->members, members);
    front->body = skip_blank_lines(next_line(end));
    return true;
}

static void add_item(struct strings *items, const char *start, const char *end)
{
    AUTO_FREE char *piece = xstrndup(start, (size_t)(end - start));
    AUTO_FREE char *item = text_trimmed(piece);
    size_t length = strlen(item);
    if (length > 2 && strchr("\"'", *item) && item[length - 1] == *item)
        strings_push(items, xstrndup(item + 1, length - 2));
    else if (length)
        strings_add(items, item);
}

static void split_items(struct strings *items, const char *text, const char *separators)
{
    const char *end = text + strlen(text);
    /* A list in brackets arrives as a string if YAML refused one of its items. */
    if (*text == '[' && strchr(text, ',') && end[-1] == ']') {
        text++;
        end--;
    }
    const char *start = text;
    int depth = 0;
    for (const char *at = text; at < end; at++) {
        bool opens_quote = !depth && strchr("\"'", *at) && at == start + strspn(start, BLANKS);
        const char *closing = opens_quote ? memchr(at + 1, *at, (size_t)(end - at - 1)) : NULL;
        if (closing) {
            at = closing;
        } else if (strchr("([{", *at)) {
            depth++;
        } else if (depth && strchr(")]}", *at)) {
            depth--;
        } else if (!depth && strchr(separators, *at)) {
            add_item(items, start, at);
            start = at + 1;
        }
    }
    add_item(items, start, end);
}

bool front_matter_list(const struct front_matter *front, const char *key, const char *separators,
                       struct strings *items, struct error *error)
{
    const json_t *value = json_object_get(front->members, key);
    if (json_is_object(value))
        return error_set(error, "%s must be a list or a string", key);
    if (json_is_string(value))
        split_items(items, json_string_value(value), separators);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);
        if (json_is_string(item))
            strings_add(items, json_string_value(item));
        else if (!json_is_null(item))
            return error_set(error, "item %zu of %s is not text; put it in quotes", i + 1, key);
    }
    return true;
}

void front_matter_release(struct front_matter *front)
{
    json_release(&front->members);
}
