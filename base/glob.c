#include "base/glob.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/unicode.h"

enum {
    MAX_ALTERNATIVES = 256
};

static uint32_t next_character(const char **text)
{
    uint32_t code = (unsigned char)**text;
    size_t size = code < 0x80 ? 1 : utf8_decode(*text, strnlen(*text, 4), &code);
    *text += size ? size : 1;
    return code;
}

static uint32_t next_literal(const char **pattern)
{
    if (**pattern == '\\' && (*pattern)[1])
        (*pattern)++;
    return next_character(pattern);
}

/* Moves past a class such as [:digit:], if one starts here. As in git, they hold only ASCII. */
static bool take_class(const char **set, uint32_t character, bool *found)
{
    static const struct {
        const char *name;
        int (*holds)(int);
    } classes[] = {{"[:alnum:]", isalnum}, {"[:alpha:]", isalpha}, {"[:blank:]", isblank},
                   {"[:cntrl:]", iscntrl}, {"[:digit:]", isdigit}, {"[:graph:]", isgraph},
                   {"[:lower:]", islower}, {"[:print:]", isprint}, {"[:punct:]", ispunct},
                   {"[:space:]", isspace}, {"[:upper:]", isupper}, {"[:xdigit:]", isxdigit}};
    for (size_t i = 0; **set == '[' && (*set)[1] == ':' && i < COUNT_OF(classes); i++) {
        const char *rest = text_after(*set, classes[i].name);
        if (rest) {
            *found = *found || (character < 0x80 && classes[i].holds((int)character));
            *set = rest;
            return true;
        }
    }
    return false;
}

/* Returns what follows the set, or NULL when it is never closed. */
static const char *match_set(const char *set, uint32_t character, bool *matched)
{
    bool negated = *set == '!' || *set == '^';
    bool found = false;
    set += negated;
    for (const char *first = set; *set && (*set != ']' || set == first);) {
        if (take_class(&set, character, &found))
            continue;
        uint32_t low = next_literal(&set);
        uint32_t high = low;
        if (set[0] == '-' && set[1] && set[1] != ']') {
            set++;
            high = next_literal(&set);
        }
        found = found || (character >= low && character <= high);
    }
    *matched = found != negated;
    return *set ? set + 1 : NULL;
}

/* Advances both past one character, and says whether it matched. */
static bool match_one(const char **pattern, const char **text)
{
    uint32_t character = next_character(text);
    if (**pattern == '?') {
        (*pattern)++;
        return true;
    }
    bool matched = false;
    const char *after_set = **pattern == '[' ? match_set(*pattern + 1, character, &matched) : NULL;
    if (after_set) {
        *pattern = after_set;
        return matched;
    }
    return **pattern && next_literal(pattern) == character;
}

bool glob_match_text(const char *pattern, const char *text)
{
    /* A last letter stands for itself, which settles most comparisons with a list of patterns. */
    const char *last = *pattern ? strchr(pattern, '\0') - 1 : pattern;
    if (*last >= 'a' && *last <= 'z' && !text_ends_with(text, last))
        return false;
    /* Only the latest star ever needs to take more, which is what keeps this from blowing up. */
    const char *after_star = NULL;
    const char *star_took = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_took = text;
        } else if (!match_one(&pattern, &text)) {
            if (!after_star)
                return false;
            next_character(&star_took);
            pattern = after_star;
            text = star_took;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool glob_match_any(const struct strings *patterns, const char *text)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (glob_match_text(patterns->items[i], text))
            return true;
    }
    return false;
}

bool glob_match_path(const char *pattern, const char *path)
{
    AUTO(strings) wanted = {0};
    AUTO(strings) names = {0};
    strings_split(&wanted, pattern, "/");
    strings_split(&names, path, "/");
    /* This is the method of `glob_match_text`, with names for characters and `**` for the star. */
    size_t next = 0;
    size_t after_stars = 0;
    size_t stars_took = 0;
    for (size_t at = 0; at < names.count;) {
        if (next < wanted.count && text_equal(wanted.items[next], "**")) {
            after_stars = ++next;
            stars_took = at;
        } else if (next < wanted.count && glob_match_text(wanted.items[next], names.items[at])) {
            next++;
            at++;
        } else if (after_stars) {
            next = after_stars;
            at = ++stars_took;
        } else {
            return false;
        }
    }
    return next == wanted.count;
}

static bool add_alternatives(struct strings *patterns, const char *pattern, int depth,
                             struct error *error)
{
    const char *close = strchr(pattern, '}');
    const char *open = NULL;
    for (const char *at = pattern; close && at < close; at++)
        open = *at == '{' && (at == pattern || at[-1] != '\\') ? at : open;
    if (patterns->count == MAX_ALTERNATIVES || depth == MAX_ALTERNATIVES)
        return error_set(error, "the pattern has more than %d alternatives", MAX_ALTERNATIVES);
    if (!open) {
        strings_add(patterns, pattern);
        return true;
    }
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        AUTO_FREE char *expanded = xformat("%.*s%.*s%s", (int)(open - pattern), pattern,
                                           (int)strcspn(choice, ",}"), choice, close + 1);
        if (!add_alternatives(patterns, expanded, depth + 1, error))
            return false;
    }
    return true;
}

bool glob_expand_braces(struct strings *patterns, const char *pattern, struct error *error)
{
    return add_alternatives(patterns, pattern, 0, error);
}

char *glob_escape(const char *text)
{
    struct buffer pattern = {0};
    for (; *text; text++) {
        if (strchr("*?[{\\", *text))
            buffer_add_char(&pattern, '\\');
        buffer_add_char(&pattern, *text);
    }
    return buffer_take(&pattern);
}
