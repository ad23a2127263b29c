#include "agent/tools/matches.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    MAX_LINE = 400
};

struct listing {
    const struct match_format *format;
    const char *path;
    struct strings *found;
    size_t count;
    /* The last match with the lines before it, which waits for the lines after it. */
    struct buffer result;
    /* The first line that has been neither shown nor passed over. */
    const char *next;
    size_t next_number;
};

bool match_output_parse(const char *name, enum match_output *output, struct error *error)
{
    if (text_is_empty(name) || text_equal(name, "content"))
        *output = MATCH_CONTENT;
    else if (text_equal(name, "files_with_matches"))
        *output = MATCH_FILES;
    else if (text_equal(name, "count"))
        *output = MATCH_COUNT;
    else
        return error_set(error, "output_mode must be content, files_with_matches or count");
    return true;
}

static void pass_line(struct listing *listing)
{
    listing->next += strcspn(listing->next, "\n");
    listing->next += *listing->next != '\0';
    listing->next_number++;
}

/* Of a long line, this shows the part around `offset`, with its column for read_file. */
static void show_line(struct listing *listing, char separator, size_t offset)
{
    struct buffer *out = &listing->result;
    const char *line = listing->next;
    size_t length = strcspn(line, "\n");
    length -= length && line[length - 1] == '\r';
    bool is_far = length > MAX_LINE && offset > MAX_LINE / 2;
    size_t start = is_far ? utf8_prefix(line, offset - MAX_LINE / 4) : 0;
    size_t end = length - start > MAX_LINE ? start + utf8_prefix(line + start, MAX_LINE) : length;
    buffer_end_line(out);
    buffer_format(out, "%s%c%zu%c", listing->path, separator, listing->next_number, separator);
    if (start)
        buffer_format(out, "[... from column %zu] ", start + 1);
    buffer_add(out, line + start, end - start);
    buffer_add_text(out, end < length ? " [...]" : "");
    pass_line(listing);
}

/* Ends the waiting result with the lines after its match, but none from `next_match` on. */
static void close_result(struct listing *listing, const char *next_match)
{
    if (!listing->result.length)
        return;
    for (size_t i = 0; i < listing->format->context && listing->next < next_match; i++)
        show_line(listing, '-', 0);
    strings_push(listing->found, buffer_take(&listing->result));
}

static bool take_match(void *data, size_t number, const char *line, size_t offset)
{
    struct listing *listing = data;
    const struct match_format *format = listing->format;
    listing->count++;
    if (format->output != MATCH_CONTENT)
        return format->output == MATCH_COUNT;
    close_result(listing, line);
    if (format->context && listing->count > 1 && listing->next_number + format->context < number)
        buffer_add_text(&listing->result, "--");
    while (listing->next_number + format->context < number)
        pass_line(listing);
    while (listing->next_number < number)
        show_line(listing, '-', 0);
    show_line(listing, ':', offset);
    return listing->count < format->limit;
}

bool matches_list(const struct line_pattern *pattern, const struct match_format *format,
                  const char *path, const char *text, struct strings *found)
{
    struct listing listing = {format, path, found, .next = text, .next_number = 1};
    bool is_whole = line_pattern_find(pattern, text, take_match, &listing);
    if (!listing.count)
        return is_whole;
    close_result(&listing, strchr(listing.next, '\0'));
    if (format->output == MATCH_FILES)
        strings_add(found, path);
    else if (format->output == MATCH_COUNT && is_whole)
        strings_format(found, "%s:%zu", path, listing.count);
    return is_whole;
}
