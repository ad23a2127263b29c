#include "agent/prompt/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"

#define BLANKS " \t\r\n"
#define DIGITS "0123456789"

/* A command in a body: where its text lies, and what follows its closing mark. */
struct span {
    const char *start;
    const char *end;
    const char *after;
};

static bool find_inline(const char *at, struct span *span)
{
    span->start = at + strlen("!`");
    span->end = span->start + strcspn(span->start, "`\n");
    span->after = span->end + 1;
    return *span->end == '`' && span->end > span->start;
}

static bool find_fenced(const char *at, struct span *span)
{
    at += strlen("```!");
    at += strspn(at, " \t");
    if (*at != '\n')
        return false;
    span->start = at + 1;
    for (span->end = at; span->end; span->end = strchr(span->end + 1, '\n')) {
        span->after = text_after(span->end + 1 + strspn(span->end + 1, " \t"), "```");
        if (span->after)
            return span->end > span->start;
    }
    return false;
}

void template_parse(struct template *template, const char *body)
{
    const char *text = body;
    bool may_have_fence = true;
    for (const char *at = body; *at;) {
        struct span span = {0};
        bool starts_word = at == body || strchr(BLANKS, at[-1]);
        bool is_found = false;
        if (starts_word && text_after(at, "!`")) {
            is_found = find_inline(at, &span);
        } else if (starts_word && may_have_fence && text_after(at, "```!")) {
            is_found = find_fenced(at, &span);
            /* A fence that never closes was searched to the end, and none after it closes. */
            may_have_fence = !span.start || span.end;
        }
        if (!is_found) {
            at++;
            continue;
        }
        strings_push(&template->texts, xstrndup(text, (size_t)(at - text)));
        strings_push(&template->commands, xstrndup(span.start, (size_t)(span.end - span.start)));
        at = text = span.after;
    }
    strings_add(&template->texts, text);
}

void template_release(struct template *template)
{
    strings_release(&template->texts);
    strings_release(&template->commands);
}

/* Appends the word at `at`, and returns its end. An apostrophe, as in "don't", opens nothing. */
static const char *read_word(const char *at, struct buffer *word)
{
    for (const char *start = at; *at && !strchr(BLANKS, *at); at++) {
        bool is_quote =
            *at == '"' || (*at == '\'' && (at == start || !isalnum((unsigned char)at[-1])));
        const char *closing = is_quote ? strchr(at + 1, *at) : NULL;
        while (closing && *at == '"' && closing[-1] == '\\')
            closing = strchr(closing + 1, '"');
        if (!closing) {
            at += *at == '\\' && at[1] && strchr("\\'\"" BLANKS, at[1]);
            buffer_add_char(word, *at);
            continue;
        }
        for (at++; at < closing; at++) {
            at += *closing == '"' && at[0] == '\\' && at[1] == '"';
            buffer_add_char(word, *at);
        }
    }
    return at;
}

void template_split_words(const char *arguments, struct strings *words)
{
    for (const char *at = arguments; *(at += strspn(at, BLANKS));) {
        struct buffer word = {0};
        at = read_word(at, &word);
        strings_push(words, buffer_take(&word));
    }
}

static bool has_number(const char *body, const char *placeholder)
{
    for (const char *at = body; (at = strstr(at, placeholder)); at++) {
        if ((at == body || at[-1] != '\\') && !isdigit((unsigned char)at[2]))
            return true;
    }
    return false;
}

bool template_counts_from_one(const char *body)
{
    return has_number(body, "$1") && !has_number(body, "$0") && !strstr(body, "$ARGUMENTS[");
}

enum placeholder_kind {
    PLACEHOLDER_ALL,
    PLACEHOLDER_WORD,
    PLACEHOLDER_NUMBER,
    PLACEHOLDER_VARIABLE,
};

struct placeholder {
    enum placeholder_kind kind;
    /* The length is 0 where there is none. */
    size_t length;
    /* A number that no word has is no placeholder, as in "$5", and has no value. */
    const char *value;
};

static const char *word_at(const struct template_values *values, size_t index, const char *missing)
{
    return index < values->words->count ? values->words->items[index] : missing;
}

static struct placeholder read_placeholder(const char *at, const struct template_values *values)
{
    if (text_after(at, "{{args}}"))
        return (struct placeholder){PLACEHOLDER_ALL, strlen("{{args}}"), values->arguments};
    if (*at != '$')
        return (struct placeholder){0};
    size_t braces = at[1] == '{';
    size_t length = strspn(at + 1 + braces, SHELL_NAME_CHARACTERS);
    AUTO_FREE char *name = xstrndup(at + 1 + braces, length);
    const char *end = at + 1 + braces + length;
    if (braces) {
        const char *value = *end == '}' ? variables_get(values->variables, name) : NULL;
        return (struct placeholder){PLACEHOLDER_VARIABLE, value ? length + 3 : 0, value};
    }
    size_t digits = strspn(name, DIGITS);
    if (digits) {
        size_t index = strtoul(name, NULL, 10) - values->counts_from_one;
        return (struct placeholder){PLACEHOLDER_NUMBER, 1 + digits, word_at(values, index, NULL)};
    }
    digits = *end == '[' ? strspn(end + 1, DIGITS) : 0;
    if (text_equal(name, "ARGUMENTS") && digits && end[1 + digits] == ']')
        return (struct placeholder){PLACEHOLDER_WORD, length + digits + 3,
                                    word_at(values, strtoul(end + 1, NULL, 10), "")};
    for (size_t i = 0; i < values->names->count; i++) {
        if (text_equal(name, values->names->items[i]))
            return (struct placeholder){PLACEHOLDER_WORD, 1 + length, word_at(values, i, "")};
    }
    if (text_after(name, "ARGUMENTS"))
        return (struct placeholder){PLACEHOLDER_ALL, strlen("$ARGUMENTS"), values->arguments};
    return (struct placeholder){0};
}

static void note_use(struct template_values *values, struct placeholder placeholder)
{
    values->has_used_arguments |= placeholder.kind != PLACEHOLDER_VARIABLE;
    values->has_used_number |= placeholder.kind == PLACEHOLDER_NUMBER;
}

void template_fill(struct buffer *out, const char *text, struct template_values *values)
{
    for (const char *at = text; *at;) {
        bool is_escaped = at[0] == '\\' && at[1] == '$';
        const struct placeholder found = read_placeholder(at + is_escaped, values);
        if (found.value && !is_escaped) {
            buffer_add_text(out, found.value);
            note_use(values, found);
            at += found.length;
        } else {
            at += is_escaped && found.length;
            buffer_add_char(out, *at++);
        }
    }
}

/* Where in a command line the next character stands. */
struct quoting {
    /* The quote that is open, or 0. */
    char quote;
    /* Something has begun in which quotes follow other rules. */
    bool is_unsure;
};

/* Copies one character, or two after a backslash. Returns what follows. */
static const char *copy_shell_text(struct buffer *out, const char *at, struct quoting *quoting)
{
    static const char *const nestings[] = {"$(", "`", "<<", "$'", "$$", "((", "$[", "${", "[["};
    size_t length = *at == '\\' && at[1] && quoting->quote != '\'' ? 2 : 1;
    for (size_t i = 0; quoting->quote != '\'' && i < COUNT_OF(nestings); i++)
        quoting->is_unsure |= text_after(at, nestings[i]) != NULL;
    quoting->is_unsure |= *at == '#' && !quoting->quote;
    if (*at == quoting->quote)
        quoting->quote = 0;
    else if (!quoting->quote && strchr("'\"", *at))
        quoting->quote = *at;
    buffer_add(out, at, length);
    return at + length;
}

static bool add_quoted(struct buffer *out, struct placeholder found, struct quoting quoting,
                       const struct template_values *values, struct error *error)
{
    bool is_split = found.kind == PLACEHOLDER_ALL && !quoting.quote;
    AUTO_FREE char *quoted =
        is_split ? shell_join(strings_vector(values->words)) : shell_quote(found.value);
    if (!*found.value || text_equal(quoted, found.value))
        buffer_add_text(out, found.value);
    else if (quoting.is_unsure)
        return error_set(error,
                         "dgc cannot quote \"%s\" safely after a substitution, a comment or "
                         "a here-document; give it without spaces or punctuation",
                         found.value);
    else if (quoting.quote)
        buffer_format(out, "%c%s%c", quoting.quote, quoted, quoting.quote);
    else
        buffer_add_text(out, quoted);
    return true;
}

bool template_fill_command(struct buffer *out, const char *command, struct template_values *values,
                           struct error *error)
{
    struct quoting quoting = {0};
    for (const char *at = command; *at;) {
        const struct placeholder found = read_placeholder(at, values);
        /* In single quotes, $1 belongs to a program such as awk. */
        if (!found.value || (found.kind == PLACEHOLDER_NUMBER && quoting.quote == '\'')) {
            at = copy_shell_text(out, at, &quoting);
            continue;
        }
        if (!add_quoted(out, found, quoting, values, error))
            return false;
        note_use(values, found);
        at += found.length;
    }
    return true;
}
