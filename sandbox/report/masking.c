#include "sandbox/report/masking.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"

#define MASK "***"

enum {
    MAX_COMMAND = 2000,
    /* A shorter value is a word such as "true", which commands are full of. */
    SHORTEST_MASKED = 8,
};

/* Returns the length of the longest of the model's keys that starts at `at` in `text`, or 0. */
static size_t key_length(const struct host *host, const char *text, const char *at)
{
    /* A sub-agent's copy of the keys lacks one that the user has given since. */
    size_t longest = host->parent ? key_length(host->parent, text, at) : 0;
    for (size_t i = 0; i < host->secret_values.count; i++) {
        const char *key = host->secret_values.items[i];
        size_t length = strlen(key);
        /* Letter case is ignored, since the name of a host is logged in lower case. */
        if (length <= longest || strncasecmp(at, key, length) != 0)
            continue;
        bool is_word =
            (at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[length]);
        if (length >= SHORTEST_MASKED || is_word)
            longest = length;
    }
    return longest;
}

char *masking_keys(const struct host *host, const char *text)
{
    struct buffer out = {0};
    for (const char *at = text; *at;) {
        size_t length = key_length(host, text, at);
        if (length)
            buffer_add_text(&out, MASK);
        else
            buffer_add_char(&out, *at);
        at += length ? length : 1;
    }
    return buffer_take(&out);
}

/* Moves `*at` past one character or escape, and returns the quote that is then open, or 0. */
static char step(const char **at, char quote)
{
    char character = *(*at)++;
    if (character == '\\' && quote != '\'' && **at)
        (*at)++;
    else if (character == quote)
        return 0;
    else if (!quote && strchr("'\"`", character))
        return character;
    return quote;
}

/* Returns the end of an assigned value. Within an open quote, the whole word may be the value. */
static const char *skip_value(const char *at, char quote)
{
    for (size_t depth = 0; *at && (quote || depth || !strchr(" \t\n;&|)", *at));) {
        depth += !quote && strchr("({", *at);
        depth -= !quote && depth && strchr(")}", *at);
        quote = step(&at, quote);
    }
    return at;
}

/*
 * Returns the length of the variable's value that the text at `at` starts with, or 0. Existing
 * paths and the user's name do not count.
 */
static size_t value_length(const struct host *host, const char *at)
{
    for (size_t i = 0; i < host->environment.count; i++) {
        const char *entry = host->environment.items[i];
        const char *value = variable_value(entry);
        if (*value == *at && strnlen(value, SHORTEST_MASKED) == SHORTEST_MASKED &&
            text_after(at, value) && !(*value == '/' && file_mode(value)) &&
            !text_after(entry, "USER=") && !text_after(entry, "LOGNAME="))
            return strlen(value);
    }
    return 0;
}

/*
 * Returns the command with the values masked that it assigns, or that dgc's own variables have,
 * since they may be secrets. The caller frees it.
 */
static char *without_values(const struct host *host, const char *command)
{
    struct buffer out = {0};
    char quote = 0;
    for (const char *at = command; *at && out.length < MAX_COMMAND;) {
        const char *start = at;
        size_t value = value_length(host, at);
        if (value) {
            buffer_add_text(&out, MASK);
            at += value;
        } else if (*at == '=' && at > command && strchr(SHELL_NAME_CHARACTERS "+]", at[-1])) {
            buffer_add_text(&out, "=" MASK);
            at = skip_value(at + 1, quote);
            quote = 0;
        } else {
            quote = step(&at, quote);
            buffer_add(&out, start, (size_t)(at - start));
        }
    }
    return buffer_take(&out);
}

char *masking_command(const struct host *host, const char *command)
{
    /* The keys go first, since cutting or masking the command could leave a part of one. */
    AUTO_FREE char *keyless = masking_keys(host, command);
    return without_values(host, keyless);
}
