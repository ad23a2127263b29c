#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/unicode.h"

bool text_equal(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

char text_lower(char character)
{
    if (character >= 'A' && character <= 'Z')
        return (char)(character - 'A' + 'a');
    return character;
}

bool text_equal_folded(const char *left, const char *right)
{
    while (*left && text_lower(*left) == text_lower(*right)) {
        left++;
        right++;
    }
    return !*left && !*right;
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_in(const char *text, const char *const *table)
{
    for (; *table; table++) {
        if (text_equal(text, *table))
            return true;
    }
    return false;
}

bool text_holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

char *text_lowered(const char *text)
{
    char *copy = xstrdup(text);
    for (char *at = copy; *at; at++)
        *at = text_lower(*at);
    return copy;
}

char *text_trimmed(const char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length && strchr(blanks, text[length - 1]))
        length--;
    return xstrndup(text, length);
}

char *text_first_line(const char *text, size_t limit)
{
    size_t line = strcspn(text, "\n");
    size_t length = utf8_prefix(text, line < limit ? line : limit);
    return xformat("%.*s%s", (int)length, text, text[length] ? "..." : "");
}

bool text_to_switch(const char *text, bool *value)
{
    static const char *const on[] = {"on", "true", "yes", "1", NULL};
    static const char *const off[] = {"off", "false", "no", "0", NULL};
    AUTO_FREE char *trimmed = text_trimmed(text);
    AUTO_FREE char *word = text_lowered(trimmed);
    if (!text_in(word, on) && !text_in(word, off))
        return false;
    *value = text_in(word, on);
    return true;
}

bool text_to_number(const char *text, double *value)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    if (trimmed[strspn(trimmed, "0123456789.+-eE")])
        return false;
    char *end = NULL;
    *value = strtod(trimmed, &end);
    return end != trimmed && !*end && isfinite(*value);
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

size_t text_distance(const char *left, const char *right)
{
    size_t width = strlen(right);
    AUTO_FREE size_t *row = xcalloc(width + 1, sizeof(size_t));
    for (size_t column = 0; column <= width; column++)
        row[column] = column;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= width; column++) {
            size_t replaced = diagonal + (*left == right[column - 1] ? 0 : 1);
            diagonal = row[column];
            row[column] = smaller(replaced, smaller(row[column], row[column - 1]) + 1);
        }
    }
    return row[width];
}

char *text_replaced(const char *text, const char *part, const char *replacement)
{
    struct buffer result = {0};
    for (const char *found = NULL; *part && (found = strstr(text, part));
         text = found + strlen(part)) {
        buffer_add(&result, text, (size_t)(found - text));
        buffer_add_text(&result, replacement);
    }
    buffer_add_text(&result, text);
    return buffer_take(&result);
}

char *text_hex(const void *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *values = bytes;
    char *hex = xcalloc(2 * length + 1, 1);
    for (size_t i = 0; i < length; i++) {
        hex[2 * i] = digits[values[i] >> 4];
        hex[2 * i + 1] = digits[values[i] & 0xF];
    }
    return hex;
}
