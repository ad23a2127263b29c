/*
 * Each read_* function takes the directories where the shell may be before its piece of the
 * grammar, and adds those where it may be afterwards to `exits`.
 */
#include "sandbox/backends/gate/flow.h"

#include "base/text.h"
#include "sandbox/backends/gate/reader.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

#define CASE_ENDS ";; ;& ;;&"
#define LIST_ENDS ") } then elif else fi do done esac " CASE_ENDS

enum {
    /* A loop that still reaches new directories after this many rounds may lead anywhere. */
    MAX_ROUNDS = 3
};

typedef void piece_reader(struct gate_reader *reader, const struct strings *from,
                          struct gate_exits *exits);

static piece_reader read_list, read_command;

static void read_subshell(struct gate_reader *reader, const struct strings *from)
{
    AUTO(gate_exits) ignored = {0};
    read_list(reader, from, &ignored);
}

static void read_parentheses(struct gate_reader *reader, const struct strings *from,
                             struct gate_exits *exits)
{
    read_subshell(reader, from);
    reader_expect(reader, ")");
    gate_exits_add(exits, from);
}

static void read_braces(struct gate_reader *reader, const struct strings *from,
                        struct gate_exits *exits)
{
    read_list(reader, from, exits);
    reader_expect(reader, "}");
}

static void read_test(struct gate_reader *reader, const struct strings *from,
                      struct gate_exits *exits)
{
    reader_skip_to(reader, from, "]]");
    reader_expect(reader, "]]");
    gate_exits_add(exits, from);
}

static void read_if(struct gate_reader *reader, const struct strings *from,
                    struct gate_exits *exits)
{
    AUTO(strings) otherwise = {0};
    directories_merge(&otherwise, from);
    do {
        AUTO(gate_exits) condition = {0};
        read_list(reader, &otherwise, &condition);
        reader_expect(reader, "then");
        read_list(reader, &condition.succeeded, exits);
        strings_release(&otherwise);
        directories_merge(&otherwise, &condition.failed);
    } while (reader_accept(reader, "elif"));
    if (reader_accept(reader, "else"))
        read_list(reader, &otherwise, exits);
    else
        directories_merge(&exits->succeeded, &otherwise);
    reader_expect(reader, "fi");
}

static void read_case(struct gate_reader *reader, const struct strings *from,
                      struct gate_exits *exits)
{
    AUTO(strings) here = {0};
    directories_merge(&here, from);
    gate_exits_add(exits, from);
    reader_skip_to(reader, from, "in");
    reader_expect(reader, "in");
    for (reader_skip_lines(reader); !reader_sees(reader, 0, "esac"); reader_skip_lines(reader)) {
        reader_skip_to(reader, &here, ")");
        reader_expect(reader, ")");
        read_list(reader, &here, exits);
        if (reader_accept(reader, ";& ;;&"))
            directories_merge_exits(&here, exits);
        else if (!reader_accept(reader, ";;"))
            break;
    }
    reader_expect(reader, "esac");
}

/*
 * Reads `piece`, which `break`, `continue` or `return` may also leave. The jumps are kept for the
 * enclosing pieces, since they may leave those too.
 */
static void read_with_jumps(struct gate_reader *reader, piece_reader *piece,
                            const struct strings *from, struct gate_exits *exits)
{
    struct gate_scan *scan = reader->scan;
    AUTO(strings) outer = scan->jumps;
    scan->jumps = (struct strings){0};
    piece(reader, from, exits);
    gate_exits_add(exits, &scan->jumps);
    directories_merge(&scan->jumps, &outer);
}

static void read_round(struct gate_reader *reader, const struct strings *from,
                       struct gate_exits *exits)
{
    AUTO(strings) tested = {0};
    read_list(reader, from, exits);
    directories_merge_exits(&tested, exits);
    reader_expect(reader, "do");
    read_list(reader, &tested, exits);
    reader_expect(reader, "done");
}

static size_t count_knowledge(const struct gate_reader *reader, const struct strings *here)
{
    const struct gate_scan *scan = reader->scan;
    return here->count + scan->link_count + scan->disturbed.count + scan->assigned.count +
           reader->function_count;
}

/* One round may change what the next one writes, so the loop is read until nothing is new. */
static void read_loop(struct gate_reader *reader, const struct strings *from,
                      struct gate_exits *exits)
{
    size_t start = reader->at;
    AUTO(strings) here = {0};
    directories_merge(&here, from);
    for (int round = 1; round <= MAX_ROUNDS + 1; round++) {
        AUTO(gate_exits) after = {0};
        size_t directories = here.count;
        size_t known = count_knowledge(reader, &here);
        reader->at = start;
        read_with_jumps(reader, read_round, &here, &after);
        directories_merge_exits(&here, &after);
        if (count_knowledge(reader, &here) == known)
            break;
        if (round == MAX_ROUNDS && here.count > directories)
            directories_add(&here, GATE_UNKNOWN);
    }
    gate_exits_add(exits, &here);
}

static void read_for(struct gate_reader *reader, const struct strings *from,
                     struct gate_exits *exits)
{
    const struct shell_token *variable = reader_peek(reader, 0);
    if (variable)
        gate_forget(reader->scan, variable->text);
    reader_skip_to(reader, from, "in do ; \n");
    reader_skip_lines(reader);
    if (reader_accept(reader, "in"))
        reader_skip_to(reader, from, "; \n");
    read_loop(reader, from, exits);
}

static void add_function(struct gate_reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->function_count; i++) {
        if (reader->functions[i].body == reader->at)
            return;
    }
    reader->functions =
        array_grow(reader->functions, reader->function_count, sizeof(*reader->functions));
    reader->functions[reader->function_count++] = (struct gate_function){name, reader->at};
}

/* The body is judged here as well as at each call, since not every call can be seen. */
static void read_function(struct gate_reader *reader, const struct strings *from,
                          struct gate_exits *exits)
{
    const struct shell_token *name = reader_peek(reader, 0);
    AUTO(gate_exits) ignored = {0};
    if (!name)
        return;
    reader->at += reader_sees(reader, 1, "(") && reader_sees(reader, 2, ")") ? 3 : 1;
    reader_skip_lines(reader);
    add_function(reader, name->text);
    read_command(reader, from, &ignored);
    gate_exits_add(exits, from);
}

static void call_functions(struct gate_reader *reader, const char *name, const struct strings *from,
                           struct gate_exits *exits)
{
    size_t resume = reader->at;
    for (size_t i = 0; i < reader->function_count && gate_spend(reader->scan, 1); i++) {
        if (text_equal(reader->functions[i].name, name)) {
            reader->at = reader->functions[i].body;
            read_with_jumps(reader, read_command, from, exits);
        }
    }
    reader->at = resume;
}

static void read_simple(struct gate_reader *reader, const struct strings *from,
                        struct gate_exits *exits)
{
    AUTO(gate_command) command = {0};
    reader_gather(reader, from, true, &command);
    /* The scan cannot follow an extended pattern, as in `rm !(x)`. */
    if (reader_sees(reader, 0, "("))
        reader_give_up(reader);
    gate_judge_command(reader->scan, &command, from, exits);
    if (command.words.count)
        call_functions(reader, command.words.items[0], from, exits);
}

static void read_coprocess(struct gate_reader *reader, const struct strings *from,
                           struct gate_exits *exits)
{
    reader_give_up(reader);
    read_command(reader, from, exits);
}

/* A compound command's redirections are opened before it runs, so they are judged in `from`. */
static void read_redirections(struct gate_reader *reader, const struct strings *from,
                              struct gate_exits *exits)
{
    AUTO(gate_command) command = {0};
    AUTO(gate_exits) ignored = {0};
    reader_gather(reader, from, false, &command);
    gate_judge_command(reader->scan, &command, from, &ignored);
    if (command.may_not_start)
        directories_merge(&exits->failed, from);
}

static const struct {
    const char *openers;
    piece_reader *read;
} compounds[] = {
    {"(", read_parentheses},  {"{", read_braces},          {"[[", read_test},
    {"if", read_if},          {"case", read_case},         {"while until", read_loop},
    {"for select", read_for}, {"function", read_function}, {"coproc", read_coprocess},
};

static piece_reader *accept_opener(struct gate_reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(compounds); i++) {
        if (reader_accept(reader, compounds[i].openers))
            return compounds[i].read;
    }
    const struct shell_token *token = reader_peek(reader, 0);
    bool defines = token && token->kind == SHELL_WORD && !shell_is_assignment(token->text) &&
                   reader_sees(reader, 1, "(") && reader_sees(reader, 2, ")");
    return defines ? read_function : read_simple;
}

static void read_command(struct gate_reader *reader, const struct strings *from,
                         struct gate_exits *exits)
{
    if (!gate_descend(reader->scan)) {
        reader->at = reader->line.token_count;
        return;
    }
    piece_reader *read = accept_opener(reader);
    read(reader, from, exits);
    if (read != read_simple)
        read_redirections(reader, from, exits);
    gate_ascend(reader->scan);
}

/*
 * Accepts the keyword `time`. With an option other than -p, it is left to be judged as a program.
 */
static bool accept_time(struct gate_reader *reader)
{
    const struct shell_token *next = reader_peek(reader, reader_sees(reader, 1, "-p") ? 2 : 1);
    if ((next && next->text[0] == '-') || !reader_accept(reader, "time"))
        return false;
    reader_accept(reader, "-p");
    return true;
}

static void read_pipeline(struct gate_reader *reader, const struct strings *from,
                          struct gate_exits *exits)
{
    AUTO(gate_exits) own = {0};
    bool negated = false;
    while (reader_sees(reader, 0, "!") || accept_time(reader))
        negated ^= reader_accept(reader, "!");
    read_command(reader, from, &own);
    if (!reader_sees(reader, 0, "| |&")) {
        gate_exits_merge(exits, negated ? &(struct gate_exits){own.failed, own.succeeded} : &own);
        return;
    }
    /* Each part of a pipeline is a subshell, so none changes the shell's directory. */
    while (reader_accept(reader, "| |&")) {
        reader_skip_lines(reader);
        read_command(reader, from, &own);
    }
    gate_exits_add(exits, from);
}

/* Reads pipelines joined by `&&` and `||`. `exits` must start empty. */
static void read_chain(struct gate_reader *reader, const struct strings *from,
                       struct gate_exits *exits)
{
    read_pipeline(reader, from, exits);
    while (reader_sees(reader, 0, "&& ||")) {
        struct strings *taken = reader_sees(reader, 0, "&&") ? &exits->succeeded : &exits->failed;
        AUTO(strings) here = *taken;
        *taken = (struct strings){0};
        reader_accept(reader, "&& ||");
        reader_skip_lines(reader);
        read_pipeline(reader, &here, exits);
    }
}

static bool finds_command(struct gate_reader *reader)
{
    do
        reader_skip_lines(reader);
    while (reader_accept(reader, ";"));
    const struct shell_token *token = reader_peek(reader, 0);
    return token && token->kind != SHELL_END && !reader_sees(reader, 0, LIST_ENDS);
}

static void read_list(struct gate_reader *reader, const struct strings *from,
                      struct gate_exits *exits)
{
    AUTO(gate_exits) last = {0};
    gate_exits_add(&last, from);
    while (finds_command(reader)) {
        AUTO(strings) here = {0};
        directories_merge_exits(&here, &last);
        gate_exits_release(&last);
        read_chain(reader, &here, &last);
        if (reader_accept(reader, "&")) {
            gate_exits_release(&last);
            gate_exits_add(&last, &here);
        }
    }
    gate_exits_merge(exits, &last);
}

void gate_judge_script(const struct gate_call *call, const char *word)
{
    struct gate_scan *scan = call->scan;
    if (!gate_spend_on_text(scan, word))
        return;
    if (word_is_unseen(word))
        gate_runs_unseen(call, "text that is put together first");
    AUTO_FREE char *script = word_text(word);
    AUTO(gate_reader) reader = {.scan = scan, .read_subshell = read_subshell};
    shell_lex(script, &reader.line);
    if (reader.line.unreadable)
        gate_report(scan, GATE_ASK, "the scan cannot read past %s", reader.line.unreadable);
    AUTO(strings) from = {0};
    strings_add(&from, call->directory);
    directories_add(&scan->visited, call->directory);
    /* What follows a stray closer is still read, since it may hold a denial. */
    for (read_subshell(&reader, &from); reader_peek(&reader, 0); read_subshell(&reader, &from)) {
        reader_give_up(&reader);
        reader.at++;
    }
}
