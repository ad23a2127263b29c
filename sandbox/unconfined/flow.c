#include "sandbox/unconfined/flow.h"

#include <string.h>

#include "base/text.h"
#include "base/variables.h"
#include "sandbox/unconfined/words.h"

/* The lexer leaves keywords out of the words, but they stand before them in the source. */
static bool has_keyword(const struct shell_command *command, const char *keyword)
{
    static const char *const openers[] = {"if",    "then", "elif", "else", "while",
                                          "until", "do",   "!",    "{",    NULL};
    AUTO(strings) leading = {0};
    strings_split(&leading, command->source, " \t\n");
    char *const *word = strings_vector(&leading);
    while (*word && text_in(*word, openers))
        word++;
    return text_equal(*word, keyword);
}

static bool follows_pipe(const struct flow *flow)
{
    const char *at = flow->text + flow->offset;
    while (at > flow->text && strchr(" \t\n\\", at[-1]))
        at--;
    return at - flow->text >= 2 && at[-1] == '|' && at[-2] != '|';
}

static bool is_case_pattern(const struct flow *flow, const struct shell_command *command)
{
    const char *word = command->word_count == 1 ? command->words[0].text : "";
    return strpbrk(word, "*?[") && !strpbrk(word, "(`") && strstr(flow->text, "case ");
}

/* The lexer takes the values in `names=(a b)` for a command in a subshell. */
static bool is_array(const struct flow *flow)
{
    const char *at = flow->text + flow->offset;
    while (at > flow->text && strchr(" \t\n", at[-1]))
        at--;
    return at - flow->text >= 2 && text_after(at - 2, "=(");
}

static void add_redirected_input(struct flow *flow, const struct shell_command *command,
                                 const struct strings *environment)
{
    for (size_t i = 0; i < command->redirection_count; i++) {
        const struct shell_redirection *redirection = &command->redirections[i];
        if (redirection->kind != SHELL_READS_FILE && redirection->kind != SHELL_FEEDS_TEXT)
            continue;
        /* A process substitution is no part of the target, but is in the source. */
        const char *inner = strstr(command->source, "<(");
        AUTO_FREE char *target =
            words_expand_text(inner ? inner : redirection->target.text, environment);
        /* A here-document of plain text is the script's own, and names no file to read. */
        if (redirection->kind == SHELL_READS_FILE || text_after(target, "$(") || *target == '`')
            buffer_format(&flow->input, " %s", target);
    }
}

/* A loop's input is given at its end, and any of the loops may be the one around this `read`. */
static void assign_read(struct flow *flow, char *const *names, struct strings *environment)
{
    for (size_t i = 0; i < flow->line->count; i++) {
        if (text_after(flow->line->commands[i].source, "done"))
            add_redirected_input(flow, &flow->line->commands[i], environment);
    }
    AUTO_FREE char *value = xformat("$(%s)", buffer_text(&flow->input));
    for (; *names; names++) {
        if (**names != '-')
            variables_set(environment, *names, value);
    }
}

/* The variable stands for all of the loop's values at once, as alternatives in braces. */
static void assign_loop(const struct strings *words, struct strings *environment)
{
    AUTO(strings) values = {0};
    for (size_t i = 2; i < words->count; i++)
        strings_add(&values, text_equal(words->items[i], "*") ? "./*" : words->items[i]);
    AUTO_FREE char *list = strings_join(&values, ",");
    bool is_plain = !strpbrk(list, "$`");
    if (!is_plain)
        replace_text(&list, strings_join(&values, " "));
    AUTO_FREE char *value = values.count > 1 && is_plain ? xformat("{%s}", list) : xstrdup(list);
    if (values.count)
        variables_set(environment, words->items[0], value);
}

/* The commands in a substitution or a subshell come after the one that holds them. */
static void locate_command(struct flow *flow, const char *source)
{
    const char *found = strstr(flow->text + flow->searched, source);
    if (!found)
        return;
    flow->offset = (size_t)(found - flow->text);
    flow->searched = flow->offset + strcspn(source, "(`");
}

bool flow_advance(struct flow *flow, const struct shell_command *command,
                  const struct strings *words, struct strings *environment)
{
    locate_command(flow, command->source);
    if (!follows_pipe(flow))
        buffer_resize(&flow->input, 0);
    add_redirected_input(flow, command, environment);
    if (has_keyword(command, "for") || has_keyword(command, "select")) {
        assign_loop(words, environment);
        return false;
    }
    if (command->assignment_count < words->count &&
        text_equal(words->items[command->assignment_count], "read")) {
        assign_read(flow, strings_vector(words) + command->assignment_count + 1, environment);
        return false;
    }
    return !has_keyword(command, "case") && !has_keyword(command, "[[") &&
           !text_ends_with(command->source, " ]]") && !is_case_pattern(flow, command) &&
           !is_array(flow);
}

void flow_pass_on(struct flow *flow, const struct strings *words)
{
    AUTO_FREE char *text = strings_join(words, " ");
    buffer_format(&flow->input, " %s", text);
}

void flow_release(struct flow *flow)
{
    buffer_release(&flow->input);
}
