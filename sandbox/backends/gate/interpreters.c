/* Shells, whose text the scan reads, and other interpreters, whose text it cannot. */
#include <string.h>

#include "base/text.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

/*
 * Returns true if `script` names a stream. A script in a file counts as a program like any other,
 * but a stream holds text that the command line put together.
 */
static bool is_stream(const char *script)
{
    return text_equal(script, "-") || text_after(script, "/dev/") || text_after(script, "/proc/") ||
           text_after(script, "$(") || *script == '`';
}

struct shell_start {
    bool has_command;
    bool reads_input;
    bool only_checks;
    /* The first operand, borrowed, or NULL if there is none. */
    const char *operand;
};

/* Shells parse options their own way: one may start with `+`, and in `-oc x` the `o` takes x. */
static struct shell_start read_shell_options(const struct gate_call *call,
                                             const struct strings *words)
{
    struct shell_start start = {0};
    size_t at = 0;
    while (at < words->count && (words->items[at][0] == '-' || words->items[at][0] == '+')) {
        const char *word = words->items[at++];
        if (word_listed(word, "- --"))
            break;
        if (word[1] == '-') {
            at += word_listed(word, "--rcfile --init-file");
            continue;
        }
        start.has_command |= strchr(word, 'c') != NULL;
        start.reads_input |= strchr(word, 's') != NULL;
        if (strchr(word, 'n'))
            start.only_checks = *word == '-';
        call->scan->may_be_physical |= strchr(word, 'P') != NULL;
        for (; *word; word++)
            at += *word == 'o' || *word == 'O';
    }
    start.operand = at < words->count ? words->items[at] : NULL;
    return start;
}

static void judge_shell(const struct gate_call *call, const struct gate_arguments *arguments)
{
    struct shell_start start = read_shell_options(call, arguments->words);
    if (start.only_checks)
        return;
    if (start.has_command) {
        if (start.operand)
            call->scan->judge_script(call, start.operand);
    } else if (start.reads_input || !start.operand || text_equal(start.operand, "/dev/stdin")) {
        if (call->input)
            call->scan->judge_script(call, call->input);
        else
            gate_runs_unseen(call, "the text that it is fed");
    } else if (is_stream(start.operand) || (*start.operand == '$' && !strchr(start.operand, '/') &&
                                            arguments->operands.count > 1)) {
        gate_runs_unseen(call, "text that is put together first");
    }
}

/* In an interpreter's row, `instead` lists the options that give inline code. */
static void judge_interpreter(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *script = gate_operand(arguments, 0);
    if (gate_option(arguments, arguments->program->instead))
        gate_runs_unseen(call, "inline code");
    else if (!script || is_stream(script))
        gate_runs_unseen(call, "the text that it is fed");
}

static void judge_in_place(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct strings files = gate_targets(arguments);
    judge_interpreter(call, arguments);
    if (gate_option(arguments, "-i"))
        gate_write_each(call, &files, WRITE_REMOVE);
}

static void judge_python(const struct gate_call *call, const struct gate_arguments *arguments)
{
    /* What follows a module's name is the module's, even if it looks like -c. */
    const char *module = NULL;
    for (size_t i = 0; i < arguments->options.count && !module; i++) {
        if (text_equal(arguments->options.items[i], "-c"))
            break;
        if (text_equal(arguments->options.items[i], "-m"))
            module = arguments->values.items[i];
    }
    if (!module)
        judge_interpreter(call, arguments);
    else if (text_equal(module, "venv"))
        gate_write_each(call, &arguments->operands, WRITE_THROUGH);
    else if (text_equal(module, "pip"))
        gate_judge_by_table(call, gate_builders, module, &arguments->operands);
}

static void judge_deno(const struct gate_call *call, const struct gate_arguments *arguments)
{
    if (text_equal(gate_operand(arguments, 0), "eval"))
        gate_runs_unseen(call, "inline code");
    else
        judge_interpreter(call, arguments);
}

const struct gate_program gate_interpreters[] = {
    {"sh bash dash ash ksh mksh zsh", .judge = judge_shell},
    {"python pypy", judge_python, .values = "-c -m -W -X", .instead = "-c", .unless = "-V -h",
     .stops_early = true},
    {"perl", judge_in_place, .skip = 1, .values = "-e -E -I", .instead = "-e -E",
     .attached = "-i -F -M -m -x -C -d -D -V", .unless = "-v -V", .stops_early = true},
    {"ruby", judge_in_place, .skip = 1, .directories = "-C", .values = "-e -I -r -E",
     .instead = "-e", .attached = "-i -F -x -W", .stops_early = true},
    {"node nodejs bun", judge_interpreter, .values = "-r --require --import --input-type",
     .instead = "-e -p --eval --print", .unless = "-v --test", .stops_early = true},
    {"deno", judge_deno, .stops_early = true},
    {"php", judge_interpreter, .values = "-d -c", .instead = "-r -R -B -E", .unless = "-v -m -i",
     .stops_early = true},
    {"lua luajit Rscript julia osascript tclsh expect", judge_interpreter,
     .instead = "-e -E -c --eval", .unless = "-v", .stops_early = true},
    {"fish csh tcsh pwsh nu", judge_interpreter, .instead = "-c -C --command", .stops_early = true},
    {0},
};
