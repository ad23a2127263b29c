#include "sandbox/backends/gate/command.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/backends/gate/expansion.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

/* Judges one of the shell's builtins. `words` are those after its name. */
typedef void builtin_judge(const struct gate_call *call, const struct strings *words);

void gate_command_release(struct gate_command *command)
{
    strings_release(&command->assignments);
    strings_release(&command->words);
    strings_release(&command->outputs);
}

static void judge_jump(const struct gate_call *call, const struct strings *words)
{
    (void)words;
    directories_add(&call->scan->jumps, call->directory);
}

static void judge_variables(const struct gate_call *call, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        gate_forget(call->scan, words->items[i]);
}

static void judge_set(const struct gate_call *call, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (text_equal(word, "physical") || (*word == '-' && strchr(word, 'P')))
            call->scan->may_be_physical = true;
    }
}

static void judge_eval(const struct gate_call *call, const struct strings *words)
{
    AUTO_FREE char *script = strings_join(words, " ");
    gate_runs_unseen(call, "text as a command");
    call->scan->judge_script(call, script);
}

static void judge_source(const struct gate_call *call, const struct strings *words)
{
    AUTO_FREE char *file = word_excerpt(words->count ? words->items[0] : "a file");
    gate_runs_unseen(call, file);
}

static void judge_alias(const struct gate_call *call, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++) {
        if (strchr(words->items[i], '=') || word_is_unseen(words->items[i]))
            gate_runs_unseen(call, "a command under another name");
    }
}

static void judge_trap(const struct gate_call *call, const struct strings *words)
{
    size_t first = words->count && text_equal(words->items[0], "--");
    if (first + 1 < words->count && gate_spend(call->scan, call->scan->traps.count))
        strings_add_once(&call->scan->traps, words->items[first]);
}

static const struct {
    const char *names;
    builtin_judge *judge;
} builtins[] = {
    {"break continue return", judge_jump},
    {"export declare typeset local readonly unset read", judge_variables},
    {"set", judge_set},
    {"eval", judge_eval},
    {"source .", judge_source},
    {"alias", judge_alias},
    {"trap", judge_trap},
};

/*
 * Returns the index of the command's name, past any `command` or `builtin`. Unlike `env cd x`,
 * `command cd x` is still the shell's own `cd`.
 */
static size_t find_name(const struct strings *words)
{
    size_t first = 0;
    while (first + 1 < words->count &&
           word_listed(words->items[first], first ? "command builtin -p --" : "command builtin"))
        first++;
    return first < words->count && words->items[first][0] == '-' ? 0 : first;
}

static void judge_words(struct gate_call call, const struct strings *words,
                        struct gate_exits *exits)
{
    size_t first = find_name(words);
    const struct strings rest = words_from(words, first + 1);
    call.program = words->count ? words->items[first] : "";
    if (word_listed(call.program, "cd pushd popd")) {
        gate_change_directory(&call, &rest, exits);
        return;
    }
    if (text_equal(call.program, "exit") && rest.count <= 1)
        return;
    directories_add(&exits->succeeded, call.directory);
    directories_add(&exits->failed, call.directory);
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (word_listed(call.program, builtins[i].names))
            builtins[i].judge(&call, &rest);
    }
    const struct strings named = words_from(words, first);
    gate_judge_program(&call, &named);
}

static void expand_each(struct gate_scan *scan, const struct strings *words, struct strings *out)
{
    for (size_t i = 0; i < words->count && gate_spend_on_text(scan, words->items[i]); i++)
        gate_expand(scan, words->items[i], out);
}

static void judge_in(struct gate_scan *scan, const struct gate_command *command,
                     const char *directory, struct gate_exits *exits)
{
    AUTO(strings) assignments = {0};
    AUTO(strings) words = {0};
    AUTO(strings) outputs = {0};
    expand_each(scan, &command->assignments, &assignments);
    expand_each(scan, &command->words, &words);
    expand_each(scan, &command->outputs, &outputs);
    AUTO_FREE char *name = words.count ? word_excerpt(words.items[0]) : NULL;
    AUTO_FREE char *writer = name ? xformat("a redirection of %s", name) : xstrdup("a redirection");
    const struct gate_call call = {scan, directory, writer, command->input};
    gate_write_each(&call, &outputs, WRITE_FILE);
    if (command->may_not_start)
        directories_add(&exits->failed, directory);

    /* Assignments before a command last only as long as it does. */
    AUTO(strings) before = {0};
    strings_extend(&before, &scan->assigned);
    for (size_t i = 0; i < assignments.count; i++)
        (words.count ? gate_assign : gate_forget)(scan, assignments.items[i]);
    judge_words(call, &words, exits);
    if (words.count && assignments.count)
        gate_restore(scan, &before);
}

/*
 * Judges a command that the scan thinks unreachable. The scan could be wrong, so a write that would
 * be refused from any directory is still denied.
 */
static void judge_unreachable(struct gate_scan *scan, const struct gate_command *command)
{
    struct gate_finding *outer = scan->finding;
    AUTO(gate_finding) finding = {0};
    AUTO(gate_exits) ignored = {0};
    scan->finding = &finding;
    judge_in(scan, command, GATE_UNKNOWN, &ignored);
    scan->finding = outer;
    if (finding.verdict == GATE_DENY)
        gate_report(scan, GATE_DENY, "%s", finding.reason);
}

void gate_judge_command(struct gate_scan *scan, const struct gate_command *command,
                        const struct strings *from, struct gate_exits *exits)
{
    struct gate_finding *outer = scan->finding;
    AUTO_FREE char *denial = NULL;
    size_t denials = 0;
    if (!from->count)
        judge_unreachable(scan, command);
    for (size_t i = 0; i < from->count; i++) {
        AUTO(gate_finding) finding = {0};
        scan->finding = &finding;
        judge_in(scan, command, from->items[i], exits);
        scan->finding = outer;
        if (finding.verdict == GATE_ASK)
            gate_report(scan, GATE_ASK, "%s", finding.reason);
        else if (finding.verdict == GATE_DENY && !denials++)
            denial = take_text(&finding.reason);
    }
    if (denial && denials == from->count)
        gate_report(scan, GATE_DENY, "%s", denial);
    else if (denial)
        gate_report(scan, GATE_ASK, "in one of the directories where it may run, %s", denial);
}
