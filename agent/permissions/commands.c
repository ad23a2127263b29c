#include "agent/permissions/commands.h"

#include <string.h>

#include "agent/permissions/command_pattern.h"
#include "base/buffer.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/shell_words.h"
#include "base/text.h"

enum {
    MAX_SHELL_DEPTH = 4,
    /* How far into a wrapper's arguments the real command is looked for. */
    MAX_WRAPPER_WORDS = 32,
};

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

static char *join_words(const struct shell_command *command, size_t first, bool quoted)
{
    struct buffer text = {0};
    for (size_t i = first; i < command->word_count; i++) {
        const struct shell_word *word = &command->words[i];
        AUTO_FREE char *shown = quoted ? shell_quote(word->text) : xstrdup(word->text);
        buffer_format(&text, "%s%s", i > first ? " " : "", shown);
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

static bool any_command(const char *text, const struct shell_line *line,
                        bool (*test)(const struct command_pattern *, const struct shell_command *))
{
    AUTO(command_pattern) pattern = {0};
    command_pattern_parse(&pattern, text);
    for (size_t i = 0; i < line->count; i++) {
        if (test(&pattern, &line->commands[i]))
            return true;
    }
    return false;
}

bool commands_may_expand_to(const struct strings *patterns, const struct shell_line *line)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (any_command(patterns->items[i], line, command_pattern_may_cover))
            return true;
    }
    return false;
}

static bool line_may_match(const char *pattern, const struct shell_line *line, int depth);

static bool script_may_match(const char *pattern, const char *script, int depth)
{
    AUTO(shell_line) line = {0};
    if (depth == MAX_SHELL_DEPTH)
        return false;
    shell_lex(script, &line);
    return line_may_match(pattern, &line, depth + 1);
}

/* The words are also tried quoted, since the rule may quote in another
 * way than the command. */
static bool words_may_match(const char *pattern, const struct shell_command *command, size_t first)
{
    AUTO_FREE char *plain = join_words(command, first, false);
    AUTO_FREE char *quoted = join_words(command, first, true);
    const char *program = command->words[first].text;
    /* An assignment's value is no program, so no directory is taken off it. */
    size_t directory =
        first < command->assignment_count ? 0 : (size_t)(path_name(program) - program);
    return matches(pattern, plain) || matches(pattern, plain + directory) ||
           matches(pattern, quoted) ||
           (text_after(quoted, program) && matches(pattern, quoted + directory));
}

static bool may_match_from(const char *pattern, const struct shell_command *command, size_t first,
                           int depth)
{
    static const char *const shells[] = {"sh", "bash", "dash", "zsh", "eval", "trap", NULL};
    if (words_may_match(pattern, command, first))
        return true;
    if (!text_in(path_name(command->words[first].text), shells))
        return false;
    for (size_t i = first + 1; i < command->word_count; i++) {
        if (script_may_match(pattern, command->words[i].text, depth))
            return true;
    }
    for (size_t i = 0; i < command->redirection_count; i++) {
        if (script_may_match(pattern, command->redirections[i].target.text, depth))
            return true;
    }
    return false;
}

static bool command_may_match(const char *pattern, const struct shell_command *command, int depth)
{
    static const char *const wrappers[] = {
        "env",     "sudo", "doas",  "command", "builtin", "exec",  "eval", "time",
        "timeout", "nice", "nohup", "setsid",  "stdbuf",  "xargs", "find", NULL};
    size_t first = command->assignment_count;
    if (matches(pattern, command->source) || (first && words_may_match(pattern, command, 0)))
        return true;
    if (first == command->word_count)
        return false;
    size_t end =
        first + (text_in(path_name(command->words[first].text), wrappers) ? MAX_WRAPPER_WORDS : 1);
    for (size_t i = first; i < end && i < command->word_count; i++) {
        if (may_match_from(pattern, command, i, depth))
            return true;
    }
    return false;
}

static bool line_may_match(const char *pattern, const struct shell_line *line, int depth)
{
    for (size_t i = 0; i < line->count; i++) {
        if (command_may_match(pattern, &line->commands[i], depth))
            return true;
    }
    return false;
}

bool commands_any_match(const char *pattern, const char *text, const struct shell_line *line)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    return matches(pattern, trimmed) || line_may_match(pattern, line, 0) ||
           any_command(pattern, line, command_pattern_covers);
}
