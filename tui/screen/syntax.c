#include "tui/screen/syntax.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "tui/screen/styled.h"

enum lexeme_kind {
    LEXEME_PLAIN,
    LEXEME_KEYWORD,
    LEXEME_STRING,
    /* A number, a constant, a key or a variable. */
    LEXEME_VALUE,
    LEXEME_COMMENT,
    LEXEME_MARKED,
};

struct lexeme {
    enum lexeme_kind kind;
    const char *end;
};

/* Each colour has a contrast of at least 3.8 against both black and white. */
static const char *const styles[] = {
    [LEXEME_PLAIN] = "",
    [LEXEME_KEYWORD] = "\033[38;5;133m",
    [LEXEME_STRING] = "\033[38;5;130m",
    [LEXEME_VALUE] = "\033[38;5;32m",
    [LEXEME_COMMENT] = "\033[3;38;5;243m",
    [LEXEME_MARKED] = SGR_REVERSE,
};

static bool is_in_word(const struct language *language, char character)
{
    return isalnum((unsigned char)character) || character == '_' || (character & 0x80) ||
           (character && strchr(language->word_characters, character));
}

static bool is_one_character(const char *text)
{
    return *text == '\\' || (*text && text[styled_token(text).length] == '\'');
}

static const struct region *region_at(const struct language *language, const char *line,
                                      const char *at)
{
    for (const struct region *region = language->regions; region->open; region++) {
        const char *inside = *at == *region->open ? text_after(at, region->open) : NULL;
        if (!inside)
            continue;
        if ((region->traits & REGION_STANDS_APART) && at > line && !strchr(" \t[,;", at[-1]))
            continue;
        if (!(region->traits & REGION_CHARACTER) || is_one_character(inside))
            return region;
    }
    return NULL;
}

/* Reads to the end of the open region, or of the line. */
static struct lexeme read_region(struct syntax *syntax, const char *at)
{
    const struct region *region = syntax->open;
    enum lexeme_kind kind = region->traits & REGION_COMMENT ? LEXEME_COMMENT : LEXEME_STRING;
    const char *after = NULL;
    for (; *at && !after; at++) {
        if (region->close && *at == *region->close)
            after = text_after(at, region->close);
        else if (*at == '\\' && at[1] && !(region->traits & REGION_RAW))
            at++;
    }
    if (after || !(region->traits & REGION_SPANS_LINES))
        syntax->open = NULL;
    if (after && *after == ':' && kind == LEXEME_STRING && syntax->language->has_keys)
        kind = LEXEME_VALUE;
    return (struct lexeme){kind, after ? after : at};
}

static struct lexeme read_word(const struct language *language, const char *line, const char *at)
{
    const char *end = at;
    bool is_number = isdigit((unsigned char)*at);
    while (is_in_word(language, *end) ||
           (is_number && *end == '.' && isdigit((unsigned char)end[1])))
        end++;
    size_t length = (size_t)(end - at);
    bool is_key = language->has_keys && *end == ':' && (end[1] == ' ' || !end[1]);
    bool is_member = at > line && at[-1] == '.' && (at == line + 1 || at[-2] != '.');
    if (is_number || is_key || language_lists(language->constants, at, length))
        return (struct lexeme){LEXEME_VALUE, end};
    bool is_keyword = !is_member && language_lists(language->keywords, at, length);
    return (struct lexeme){is_keyword ? LEXEME_KEYWORD : LEXEME_PLAIN, end};
}

static struct lexeme read_variable(const char *at)
{
    bool is_braced = at[1] == '{';
    const char *end = at + 1 + is_braced;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (end == at + 1 && *end && strchr("#?@*!$", *end))
        end++;
    return (struct lexeme){LEXEME_VALUE, end + (is_braced && *end == '}')};
}

/* `at` is not the end of the line. */
static struct lexeme read_lexeme(struct syntax *syntax, const char *line, const char *at)
{
    const struct language *language = syntax->language;
    if (!language)
        return (struct lexeme){LEXEME_PLAIN, at + strlen(at)};
    if (syntax->open)
        return read_region(syntax, at);
    syntax->open = region_at(language, line, at);
    if (syntax->open)
        return read_region(syntax, at + strlen(syntax->open->open));
    if (is_in_word(language, *at))
        return read_word(language, line, at);
    if (*at == '$' && at[1] != '(' && language->has_variables)
        return read_variable(at);
    bool escapes = *at == '\\' && ispunct((unsigned char)at[1]);
    return (struct lexeme){LEXEME_PLAIN, at + 1 + escapes};
}

void syntax_pass(struct syntax *syntax, const char *line)
{
    for (const char *at = line; *at;)
        at = read_lexeme(syntax, line, at).end;
}

char *syntax_colour(struct syntax *syntax, const char *line, const char *base, const bool *marks)
{
    struct buffer out = {0};
    enum lexeme_kind current = LEXEME_PLAIN;
    buffer_add_text(&out, base);
    for (const char *at = line; *at;) {
        struct lexeme lexeme = read_lexeme(syntax, line, at);
        for (; at < lexeme.end; at++) {
            enum lexeme_kind kind = marks && marks[at - line] ? LEXEME_MARKED : lexeme.kind;
            if (kind != current)
                buffer_format(&out, SGR_RESET "%s%s", base, styles[kind]);
            current = kind;
            buffer_add_char(&out, *at);
        }
    }
    return buffer_take(&out);
}
