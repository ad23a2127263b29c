#include "agent/permissions/commands.h"

#include <string.h>

#include "agent/permissions/command_pattern.h"
#include "agent/permissions/invocations.h"
#include "base/buffer.h"
#include "base/glob.h"
#include "base/shell_words.h"
#include "base/text.h"

/* Matches the text of a restriction, for which "rm:*" is a plain prefix, as in DGC. */
static bool matches(const char *pattern, const char *text)
{
    size_t length = strlen(pattern);
    if (text_ends_with(pattern, ":*"))
        return strncmp(pattern, text, length - 2) == 0;
    AUTO_FREE char *without_arguments =
        text_ends_with(pattern, " *") ? xstrndup(pattern, length - 2) : NULL;
    return text_equal(pattern, text) || glob_match_text(pattern, text) ||
           (without_arguments && glob_match_text(without_arguments, text));
}

static char *join_words(const struct shell_command *command, bool quoted)
{
    struct buffer text = {0};
    for (size_t i = 0; i < command->word_count; i++) {
        const struct shell_word *word = &command->words[i];
        AUTO_FREE char *shown = quoted ? shell_quote(word->text) : xstrdup(word->text);
        buffer_format(&text, "%s%s", i ? " " : "", shown);
    }
    return buffer_take(&text);
}

/* Bash joins continued lines before it reads them, so one could split an operator or a name. */
static bool continues_within_word(const char *text)
{
    for (const char *at = text; (at = strstr(at, "\\\n")); at += 2) {
        if (at > text && !strchr(" \t", at[-1]) && !strchr(" \t", at[2]))
            return true;
    }
    return false;
}

bool commands_match_exactly(const struct strings *patterns, const char *text)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    AUTO_FREE char *exact = glob_escape(trimmed);
    return strings_contain(patterns, exact);
}

bool commands_all_match(const struct strings *patterns, const char *text,
                        const struct shell_line *line)
{
    if (commands_match_exactly(patterns, text))
        return true;
    if (line->doubt || !line->count || continues_within_word(text))
        return false;
    AUTO_FREE bool *covered = xcalloc(line->count, sizeof(bool));
    size_t left = line->count;
    for (size_t i = 0; left && i < patterns->count; i++) {
        AUTO(command_pattern) pattern = {0};
        command_pattern_parse(&pattern, patterns->items[i]);
        for (size_t j = 0; j < line->count; j++) {
            if (!covered[j] && command_pattern_covers(&pattern, &line->commands[j])) {
                covered[j] = true;
                left--;
            }
        }
    }
    return !left;
}

static bool may_expand_to(const struct invocation *invocation, const void *data)
{
    const struct command_pattern *pattern = data;
    const struct shell_command *command = &invocation->command;
    /* A program in a folder is known by its name, under which it is offered as well. */
    bool is_in_folder = command->assignment_count < command->word_count &&
                        strchr(command->words[command->assignment_count].text, '/');
    return !invocation->is_guess && (!is_in_folder || strchr(pattern->text, '/')) &&
           command_pattern_may_cover(pattern, command);
}

static bool any_invocation(const char *text, const struct shell_line *line, invocation_test *test)
{
    AUTO(command_pattern) pattern = {0};
    command_pattern_parse(&pattern, text);
    return invocations_any(line, test, &pattern);
}

bool commands_may_expand_to(const struct strings *patterns, const struct shell_line *line)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (any_invocation(patterns->items[i], line, may_expand_to))
            return true;
    }
    return false;
}

/* Returns true when `word` is in the line, or with `as_value` in what the line gives a variable. */
static bool mentions(const struct shell_line *line, const char *word, bool as_value)
{
    for (size_t i = 0; i < line->token_count; i++) {
        const char *text = line->tokens[i].text;
        if (as_value && !shell_is_assignment(text))
            continue;
        AUTO(strings) parts = {0};
        strings_split(&parts, text, "={,}'\" \t\n");
        for (size_t part = 0; part < parts.count; part++) {
            const char *rest = text_after(parts.items[part], word);
            if (rest && (!*rest || *word == '-'))
                return true;
        }
    }
    return false;
}

/*
 * An expansion mostly holds names, as in `rm "$file"`. So it is taken for a rule's option only
 * where the line has that option. In a plain line, it is taken only for what a variable is given
 * there.
 */
static bool could_supply(const struct shell_line *line, const char *pattern)
{
    size_t length = strlen(pattern) - (text_ends_with(pattern, ":*") ? 2 : 0);
    AUTO_FREE char *spelled = xstrndup(pattern, length);
    AUTO(strings) words = {0};
    strings_split(&words, spelled, " *");
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (mentions(line, word, true))
            return true;
        if (*word == '-' && !strpbrk(word, "?[{\\'\"") && !mentions(line, word, false))
            return false;
    }
    return line->doubt != NULL;
}

const char *commands_obstacle(const struct strings *patterns, const struct shell_line *line)
{
    const char *obstacle = patterns->count ? invocations_obstacle(line) : NULL;
    for (size_t i = 0; !obstacle && i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        /* Any expansion at all might match a pattern that starts with a star. */
        if (*pattern != '*' && could_supply(line, pattern) &&
            any_invocation(pattern, line, may_expand_to))
            obstacle = "an expansion where a rule looks";
    }
    return obstacle;
}

/* The words are also tried quoted, since the rule may quote in another way than the command. */
static bool may_be_meant(const struct invocation *invocation, const void *data)
{
    const struct command_pattern *pattern = data;
    const struct shell_command *command = &invocation->command;
    AUTO_FREE char *plain = join_words(command, false);
    AUTO_FREE char *quoted = join_words(command, true);
    return (command->word_count &&
            (matches(pattern->text, plain) || matches(pattern->text, quoted))) ||
           (command->source &&
            (matches(pattern->text, command->source) || command_pattern_covers(pattern, command)));
}

bool commands_any_match(const char *pattern, const char *text, const struct shell_line *line)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    return matches(pattern, trimmed) || any_invocation(pattern, line, may_be_meant);
}
