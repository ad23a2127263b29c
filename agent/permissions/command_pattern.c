#include "agent/permissions/command_pattern.h"

#include <ctype.h>
#include <string.h>

#include "agent/permissions/builtins.h"
#include "base/buffer.h"
#include "base/shell_words.h"
#include "base/text.h"

/* Returns the pattern as shell text, without its own escapes and with each wildcard marked. The
 * caller frees it. */
static char *mark_wildcards(const char *pattern)
{
    struct buffer text = {0};
    for (const char *at = pattern; *at; at++) {
        size_t set = *at == '[' ? strspn(at + 1, SHELL_NAME_CHARACTERS "!^-./+,") : 0;
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '*' || *at == '?' || (set && at[set + 1] == ']'))
            buffer_add_char(&text, WILDCARD_MARK);
        buffer_add_char(&text, *at);
    }
    return buffer_take(&text);
}

/* The lexer leaves keywords out of a command's words, so `for *` would seem to be `*`. */
static bool is_simple_command(const struct shell_line *line)
{
    return line->count == 1 &&
           line->token_count == line->commands->word_count + line->commands->redirection_count;
}

static const struct shell_word *program_of(const struct shell_command *command)
{
    return command->words + command->assignment_count;
}

/* Returns the number of words from the program on. */
static size_t length_of(const struct shell_command *command)
{
    return command->word_count - command->assignment_count;
}

/* Adds a form that has the pattern's first `count` words from the program on, and returns it. */
static struct spelling *add_form(struct command_pattern *pattern,
                                 const struct shell_command *command, size_t count)
{
    struct spelling *form = &pattern->forms[pattern->form_count++];
    if (count && !spelling_add_words(form, program_of(command), count))
        pattern->command = NULL;
    return form;
}

/*
 * Any arguments may follow a prefix. Its last word goes on only if that is a directory, an argument
 * that ends in punctuation, or with a colon any argument, as in `npm run test:unit`.
 */
static void add_prefix_forms(struct command_pattern *pattern, const struct shell_command *command,
                             const char *prefix)
{
    size_t count = length_of(command);
    unsigned char last = *prefix ? (unsigned char)prefix[strlen(prefix) - 1] : ' ';
    add_form(pattern, command, count);
    struct spelling *with_arguments = add_form(pattern, command, count);
    spelling_add(with_arguments, SYMBOL_WORD_START);
    spelling_add(with_arguments, SYMBOL_ANYTHING);
    if (last == ' ' || (count < 2 && last != '/'))
        return;
    struct spelling *longer = add_form(pattern, command, count);
    if (!ispunct(last))
        spelling_add_character(longer, ":");
    spelling_add(longer, SYMBOL_ANYTHING);
}

void command_pattern_parse(struct command_pattern *pattern, const char *text)
{
    bool is_prefix = text_ends_with(text, ":*");
    AUTO_FREE char *source = is_prefix ? xstrndup(text, strlen(text) - 2) : mark_wildcards(text);
    pattern->text = text;
    shell_lex(source, &pattern->line);
    if (!is_simple_command(&pattern->line))
        return;
    const struct shell_command *command = pattern->command = pattern->line.commands;
    size_t count = length_of(command);
    if (is_prefix) {
        add_prefix_forms(pattern, command, source);
        return;
    }
    add_form(pattern, command, count);
    if (count > 1 && text_equal(program_of(command)[count - 1].source, WILDCARD_STAR))
        add_form(pattern, command, count - 1);
}

static bool word_matches(const struct shell_word *wanted, const struct shell_word *word)
{
    AUTO(spelling) rule = {0};
    AUTO(spelling) found = {0};
    return spelling_add_words(&rule, wanted, 1) && spelling_add_words(&found, word, 1) &&
           spelling_matches(&rule, &found);
}

static size_t count_parts(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* A wildcard in a path leads neither up nor, if the path is relative, to the root. */
static bool stays_in_place(const char *wanted, const char *path)
{
    return count_parts(path, "..") <= count_parts(wanted, "..") && (*path != '/' || *wanted == '/');
}

/* The program must match the pattern's first word by itself, and a name stands for no path. */
static bool covers_program(const struct shell_word *wanted, const struct shell_word *program)
{
    if (text_equal(wanted->source, WILDCARD_STAR))
        return true;
    bool is_path = strchr(wanted->text, '/') != NULL;
    bool is_directory = text_ends_with(wanted->text, "/");
    return (is_directory || word_matches(wanted, program)) &&
           (is_path || !strchr(program->text, '/')) && stays_in_place(wanted->text, program->text);
}

static bool covers_words(const struct command_pattern *pattern, const struct shell_command *command)
{
    const struct shell_command *wanted = pattern->command;
    if (wanted->assignment_count != command->assignment_count ||
        (length_of(wanted) && length_of(command) &&
         !covers_program(program_of(wanted), program_of(command))))
        return false;
    for (size_t i = 0; i < wanted->assignment_count; i++) {
        if (!word_matches(&wanted->words[i], &command->words[i]))
            return false;
    }
    AUTO(spelling) words = {0};
    if (!length_of(command) || !spelling_add_words(&words, program_of(command), length_of(command)))
        return !length_of(command) && !length_of(wanted);
    bool is_plain = builtins_act_plainly(program_of(command), length_of(command));
    for (size_t i = 0; i < pattern->form_count; i++) {
        if ((is_plain || !spelling_has_wildcard(&pattern->forms[i])) &&
            spelling_matches(&pattern->forms[i], &words))
            return true;
    }
    return false;
}

static bool writes_output(const struct shell_redirection *redirection)
{
    static const char *const operators[] = {">", ">>", "1>", "1>>", "2>", "2>>", "&>", "&>>", NULL};
    return text_in(redirection->operator_text, operators);
}

/* Returns true for a redirection that discards output, or joins it with the errors. */
static bool only_diverts_output(const struct shell_redirection *redirection)
{
    static const char *const copying[] = {">&", "1>&", "2>&", NULL};
    const char *target = redirection->target.text;
    if (text_in(redirection->operator_text, copying))
        return text_equal(target, "1") || text_equal(target, "2");
    return writes_output(redirection) && text_equal(target, "/dev/null");
}

/*
 * Returns true for a redirection that needs no mention. None of these makes a file the output or
 * the errors, so opening those again by name writes no file either.
 */
static bool is_harmless(const struct shell_redirection *redirection)
{
    static const char *const feeding[] = {"<<", "<<-", "<<<", NULL};
    const char *target = redirection->target.text;
    if (writes_output(redirection) &&
        (text_equal(target, "/dev/stdout") || text_equal(target, "/dev/stderr")))
        return true;
    /* Bash opens /dev/tcp/HOST/PORT as a connection. */
    if (text_equal(redirection->operator_text, "<"))
        return spelling_is_literal(&redirection->target) && !text_after(target, "/dev/tcp/") &&
               !text_after(target, "/dev/udp/");
    if (!text_in(redirection->operator_text, feeding))
        return only_diverts_output(redirection);
    AUTO(spelling) text = {0};
    return spelling_add_words(&text, &redirection->target, 1);
}

static bool names_redirection(const struct shell_redirection *named,
                              const struct shell_redirection *redirection)
{
    const char *wanted = named->target.text;
    const char *path = redirection->target.text;
    if (!text_equal(named->operator_text, redirection->operator_text) ||
        !word_matches(&named->target, &redirection->target))
        return false;
    if (redirection->kind == SHELL_FEEDS_TEXT || text_equal(wanted, path))
        return true;
    return spelling_is_literal(&redirection->target) && stays_in_place(wanted, path) &&
           (strstr(wanted, WILDCARD_STAR WILDCARD_STAR) ||
            count_parts(wanted, "/") == count_parts(path, "/"));
}

/* Allowing `ls *` must not allow `ls > main.c`, nor `psql < a.sql` any other input. */
static bool covers_redirections(const struct shell_redirection *named, size_t named_count,
                                const struct shell_command *command)
{
    size_t next = 0;
    for (size_t i = 0; i < command->redirection_count; i++) {
        const struct shell_redirection *redirection = &command->redirections[i];
        if (next < named_count && names_redirection(&named[next], redirection))
            next++;
        else if (!(named_count ? only_diverts_output(redirection) : is_harmless(redirection)))
            return false;
    }
    return next == named_count;
}

bool command_pattern_covers(const struct command_pattern *pattern,
                            const struct shell_command *command)
{
    const struct shell_command *wanted = pattern->command;
    /* People write a rule by pasting a command, without doubling its backslashes. */
    if (text_equal(pattern->text, command->source) && !strpbrk(pattern->text, "*?"))
        return true;
    /* A star alone allows every program, and so has nothing to fear from any word. */
    if (text_equal(pattern->text, "*") || text_equal(pattern->text, ":*"))
        return covers_redirections(NULL, 0, command);
    return wanted && !strchr(command->source, WILDCARD_MARK) && covers_words(pattern, command) &&
           covers_redirections(wanted->redirections, wanted->redirection_count, command);
}

bool command_pattern_may_cover(const struct command_pattern *pattern,
                               const struct shell_command *command)
{
    AUTO(spelling) words = {0};
    if (!pattern->command || !length_of(command) || pattern->command->redirection_count ||
        pattern->command->assignment_count > command->assignment_count)
        return false;
    /* What is outside the grammar is as unknown as an expansion. */
    if (!spelling_add_words(&words, program_of(command), length_of(command)))
        spelling_add(&words, SYMBOL_EXPANSION);
    for (size_t i = 0; i < pattern->form_count; i++) {
        if (spelling_may_match(&pattern->forms[i], &words))
            return true;
    }
    return false;
}

void command_pattern_release(struct command_pattern *pattern)
{
    for (size_t i = 0; i < pattern->form_count; i++)
        spelling_release(&pattern->forms[i]);
    shell_line_release(&pattern->line);
}
