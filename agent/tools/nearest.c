#include "agent/tools/nearest.h"

#include <string.h>

#include "agent/tools/lookalikes.h"
#include "base/buffer.h"
#include "base/lines.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    MAX_LINES = 30,
    MAX_LINE = 300,
};

/* Returns the length of what two lines share at their start and their end. */
static size_t likeness(const char *left, const char *right)
{
    size_t left_length = strlen(left);
    size_t right_length = strlen(right);
    size_t shorter = left_length < right_length ? left_length : right_length;
    size_t start = 0;
    size_t end = 0;
    while (start < shorter && left[start] == right[start])
        start++;
    while (start + end < shorter && left[left_length - end - 1] == right[right_length - end - 1])
        end++;
    return start + end;
}

/* Models get blanks and quotes wrong more than anything else. */
static void split_folded(struct strings *lines, const char *text)
{
    lines_split(lines, text);
    for (size_t i = 0; i < lines->count; i++)
        replace_text(&lines->items[i], lookalikes_fold(lines->items[i]));
}

/* Scores wanted text that is only a part of a line, by whether the line holds either half of it. */
static size_t half_inside(const char *line, const char *wanted)
{
    size_t half = strlen(wanted) / 2;
    AUTO_FREE char *start = xstrndup(wanted, half);
    return strstr(line, start) || strstr(line, wanted + half) ? half : 0;
}

/* Returns the first of the `*count` nearest lines. `*count` is left as it is when nothing is even a
 * third alike. */
static size_t find_nearest(const char *text, const char *wanted, size_t *count)
{
    AUTO(strings) lines = {0};
    AUTO(strings) sought = {0};
    split_folded(&lines, text);
    split_folded(&sought, wanted);
    size_t compared = sought.count < MAX_LINES ? sought.count : MAX_LINES;
    size_t best = 0;
    size_t best_score = 0;
    for (size_t i = 0; i < compared; i++)
        best_score += strlen(sought.items[i]);
    best_score /= 3;
    for (size_t first = 0; compared && first < lines.count; first++) {
        size_t score = 0;
        for (size_t i = 0; i < compared && first + i < lines.count; i++)
            score += likeness(lines.items[first + i], sought.items[i]);
        size_t inside = compared == 1 ? half_inside(lines.items[first], sought.items[0]) : 0;
        if (score < inside)
            score = inside;
        if (score > best_score) {
            best_score = score;
            best = first;
            *count = compared;
        }
    }
    return best;
}

char *nearest_describe(const char *text, const char *wanted)
{
    AUTO(strings) lines = {0};
    struct buffer out = {0};
    AUTO(lookalike) lookalike = {0};
    bool is_lookalike = lookalike_find(&lookalike, text, wanted);
    size_t count = lookalike.line_count < MAX_LINES ? lookalike.line_count : MAX_LINES;
    size_t first = is_lookalike ? lookalike.first_line : find_nearest(text, wanted, &count);
    lines_split(&lines, text);
    buffer_add_text(&out, count ? "copy the text exactly. The nearest match is:"
                                : "nothing there is like it, so read the file");
    for (size_t i = first; i < first + count && i < lines.count; i++) {
        size_t length = strcspn(lines.items[i], "\r\n");
        buffer_format(&out, "\n%zu\t", i + 1);
        utf8_add_escaped(&out, lines.items[i],
                         length > MAX_LINE ? utf8_prefix(lines.items[i], MAX_LINE) : length);
    }
    if (lookalike.differences.length)
        buffer_format(&out,
                      "\nIt differs only in white space or in the kind of quotes and dashes:%s",
                      lookalike.differences.data);
    if (utf8_valid_length(text, strlen(text)) < strlen(text))
        buffer_add_text(&out, "\n[Bytes shown as \\xNN cannot be matched; quote only the text "
                              "between them, with edit_file.]");
    return buffer_take(&out);
}
