#include "sandbox/backends/gate/reader.h"

#include <stdlib.h>

#include "base/text.h"
#include "sandbox/backends/gate/words.h"

void gate_reader_release(struct gate_reader *reader)
{
    shell_line_release(&reader->line);
    free(reader->functions);
}

const struct shell_token *reader_peek(const struct gate_reader *reader, size_t ahead)
{
    if (reader->at + ahead >= reader->line.token_count ||
        reader->scan->finding->verdict == GATE_DENY || !gate_spend(reader->scan, 0))
        return NULL;
    return &reader->line.tokens[reader->at + ahead];
}

static void advance(struct gate_reader *reader)
{
    reader->at++;
    gate_spend(reader->scan, 1);
}

bool reader_sees(const struct gate_reader *reader, size_t ahead, const char *texts)
{
    const struct shell_token *token = reader_peek(reader, ahead);
    return token && (token->kind == SHELL_OPERATOR || token->kind == SHELL_WORD) &&
           !token->quoted && word_listed(token->text, texts);
}

bool reader_accept(struct gate_reader *reader, const char *texts)
{
    bool seen = reader_sees(reader, 0, texts);
    if (seen)
        advance(reader);
    return seen;
}

void reader_give_up(struct gate_reader *reader)
{
    gate_report(reader->scan, GATE_ASK, "the scan cannot follow the command's syntax");
}

void reader_expect(struct gate_reader *reader, const char *texts)
{
    if (!reader_accept(reader, texts))
        reader_give_up(reader);
}

static bool sees_kind(const struct gate_reader *reader, enum shell_token_kind kind)
{
    const struct shell_token *token = reader_peek(reader, 0);
    return token && token->kind == kind;
}

static bool pass_substitution(struct gate_reader *reader, const struct strings *from)
{
    bool is_late = sees_kind(reader, SHELL_LATE_SUBSTITUTION);
    bool is_arithmetic = sees_kind(reader, SHELL_ARITHMETIC);
    if (!is_late && !is_arithmetic && !sees_kind(reader, SHELL_SUBSTITUTION))
        return false;
    AUTO(strings) directories = {0};
    directories_merge(&directories, is_late ? &reader->scan->visited : from);
    advance(reader);
    if (is_arithmetic)
        reader_skip_to(reader, from, NULL);
    else
        reader->read_subshell(reader, &directories);
    if (sees_kind(reader, SHELL_END))
        advance(reader);
    else
        reader_give_up(reader);
    return true;
}

void reader_skip_lines(struct gate_reader *reader)
{
    while (reader_accept(reader, "\n")) {
        while (sees_kind(reader, SHELL_LATE_SUBSTITUTION))
            pass_substitution(reader, &reader->scan->visited);
    }
}

void reader_skip_to(struct gate_reader *reader, const struct strings *from, const char *texts)
{
    while (reader_peek(reader, 0) && !sees_kind(reader, SHELL_END) &&
           !reader_sees(reader, 0, texts)) {
        if (!pass_substitution(reader, from))
            advance(reader);
    }
}

static void add_redirection(struct gate_command *command, const struct shell_token *token)
{
    bool opens = token->redirection == SHELL_WRITES_FILE || token->redirection == SHELL_READS_FILE;
    if (token->redirection == SHELL_WRITES_FILE)
        strings_add(&command->outputs, token->text);
    if (token->redirects_input)
        command->input = token->redirection == SHELL_FEEDS_TEXT ? token->text : NULL;
    if (opens ? !text_equal(token->text, "/dev/null") : !word_listed(token->text, "1 2"))
        command->may_not_start = true;
}

static void add_word(struct gate_reader *reader, const struct strings *from,
                     struct gate_command *command, const char *word)
{
    bool assigns = shell_is_assignment(word);
    strings_add(assigns && !command->words.count ? &command->assignments : &command->words, word);
    if (assigns && text_ends_with(word, "=") && reader_accept(reader, "(")) {
        reader_skip_to(reader, from, ")");
        reader_expect(reader, ")");
    }
}

void reader_gather(struct gate_reader *reader, const struct strings *from, bool with_words,
                   struct gate_command *command)
{
    for (const struct shell_token *token = NULL; (token = reader_peek(reader, 0));) {
        if (token->kind == SHELL_REDIRECTION) {
            advance(reader);
            add_redirection(command, token);
        } else if (token->kind == SHELL_WORD && with_words) {
            advance(reader);
            add_word(reader, from, command, token->text);
        } else if (!pass_substitution(reader, from)) {
            return;
        }
    }
}
