#include "agent/permissions/commands.h"

#include <ctype.h>
#include <string.h>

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

/* `loose` takes "rm:*" as DGC's plain prefix. Otherwise a word must end there, so "ls:*" is not
 * lsof. */
static bool matches(const char *pattern, const char *text, bool loose)
{
    size_t length = strlen(pattern);
    if (text_ends_with(pattern, ":*")) {
        AUTO_FREE char *prefix = xstrndup(pattern, length - 2);
        const char *rest = text_after(text, prefix);
        bool word_is_open = length > 2 && isalnum((unsigned char)prefix[length - 3]);
        return rest && (loose || !word_is_open || !*rest || strchr(" :", *rest));
    }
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

static bool opens_something(const struct shell_redirection *redirection)
{
    const struct shell_word *target = &redirection->target;
    if (redirection->kind == SHELL_WRITES_FILE) {
        static const char *const harmless[] = {"/dev/null", "/dev/stdout", "/dev/stderr", NULL};
        return !text_in(target->text, harmless);
    }
    /* bash opens /dev/tcp/HOST/PORT as a connection. */
    return redirection->kind == SHELL_READS_FILE &&
           (target->expands || text_after(target->text, "/dev/tcp/") ||
            text_after(target->text, "/dev/udp/"));
}

/* These builtins evaluate a quoted `a[$(...)]` in their arguments. */
static bool hides_substitution(const struct shell_command *command)
{
    static const char *const evaluating[] = {"printf",  "test",  "[",      "read",     "declare",
                                             "typeset", "local", "export", "readonly", "unset",
                                             "let",     "wait",  NULL};
    if (command->word_count == command->assignment_count ||
        !text_in(command->words[command->assignment_count].text, evaluating))
        return false;
    for (size_t i = 0; i < command->word_count; i++) {
        const char *subscript =
            i == command->assignment_count ? NULL : strchr(command->words[i].text, '[');
        bool names_variable = text_after(command->words[i].text, "-v") != NULL;
        if (names_variable || (subscript && strpbrk(subscript, "$`")))
            return true;
    }
    return false;
}

static bool names_redirection(const struct shell_line *rule,
                              const struct shell_redirection *redirection)
{
    const struct shell_word *target = &redirection->target;
    for (size_t i = 0; rule->count == 1 && i < rule->commands[0].redirection_count; i++) {
        const struct shell_redirection *named = &rule->commands[0].redirections[i];
        bool same_root = (named->target.text[0] == '/') == (target->text[0] == '/');
        if (named->kind == redirection->kind && !target->expands && same_root &&
            glob_match_path(named->target.text, target->text))
            return true;
    }
    return false;
}

/* Allowing `ls *` must not allow `ls > main.c`, so the rule has to name each redirection. */
static bool covers_redirections(const char *pattern, const struct shell_command *command)
{
    AUTO(shell_line) rule = {0};
    shell_lex(pattern, &rule);
    for (size_t i = 0; i < command->redirection_count; i++) {
        if (opens_something(&command->redirections[i]) &&
            !names_redirection(&rule, &command->redirections[i]))
            return false;
    }
    return true;
}

static bool command_is_covered(const struct strings *patterns, const struct shell_command *command)
{
    AUTO_FREE char *words = join_words(command, 0, true);
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        if ((matches(pattern, command->source, false) || matches(pattern, words, false)) &&
            covers_redirections(pattern, command))
            return !hides_substitution(command);
    }
    return false;
}

bool commands_all_match(const struct strings *patterns, const char *text,
                        const struct shell_line *line)
{
    /* A command that the user allowed letter for letter need not be parsed. */
    AUTO_FREE char *trimmed = text_trimmed(text);
    AUTO_FREE char *exact = glob_escape(trimmed);
    if (strings_contain(patterns, exact))
        return true;
    if (line->doubt || !line->count)
        return false;
    for (size_t i = 0; i < line->count; i++) {
        if (!command_is_covered(patterns, &line->commands[i]))
            return false;
    }
    return true;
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

/* The words are also tried quoted, as allow rules read them, since the rule may quote in another
 * way than the command. */
static bool words_may_match(const char *pattern, const struct shell_command *command, size_t first)
{
    AUTO_FREE char *plain = join_words(command, first, false);
    AUTO_FREE char *quoted = join_words(command, first, true);
    const char *program = command->words[first].text;
    /* An assignment's value is no program, so no directory is taken off it. */
    size_t directory =
        first < command->assignment_count ? 0 : (size_t)(path_name(program) - program);
    return matches(pattern, plain, true) || matches(pattern, plain + directory, true) ||
           matches(pattern, quoted, true) ||
           (text_after(quoted, program) && matches(pattern, quoted + directory, true));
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
    if (matches(pattern, command->source, true) || (first && words_may_match(pattern, command, 0)))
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
    return matches(pattern, trimmed, true) || line_may_match(pattern, line, 0);
}
