/* Programs that run the command in their operands. */
#include "base/shell_lexer.h"
#include "base/text.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

static void judge_wrapped(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct strings command = gate_targets(arguments);
    gate_judge_program(call, &command);
}

static void judge_with_variables(const struct gate_call *call, const struct strings *words)
{
    AUTO(strings) before = {0};
    size_t first = words->count && text_equal(words->items[0], "-");
    strings_extend(&before, &call->scan->assigned);
    for (; first < words->count && shell_is_assignment(words->items[first]); first++)
        gate_assign(call->scan, words->items[first]);
    const struct strings command = words_from(words, first);
    gate_judge_program(call, &command);
    gate_restore(call->scan, &before);
}

static void judge_joined(const struct gate_call *call, const struct gate_arguments *arguments)
{
    AUTO_FREE char *script = strings_join(&arguments->operands, " ");
    call->scan->judge_script(call, script);
}

static void judge_env(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *split = gate_option(arguments, "-S --split-string");
    if (!split) {
        judge_with_variables(call, &arguments->operands);
        return;
    }
    /* env splits the text by rules that are only roughly the shell's. */
    AUTO_FREE char *rest = strings_join(&arguments->operands, " ");
    AUTO_FREE char *script = xformat("env %s %s", split, rest);
    gate_runs_unseen(call, "text as a command");
    call->scan->judge_script(call, script);
}

static void judge_sudo(const struct gate_call *call, const struct gate_arguments *arguments)
{
    if (gate_option(arguments, "-e --edit") || text_equal(call->program, "sudoedit")) {
        gate_write_each(call, &arguments->operands, WRITE_FILE);
        return;
    }
    if (gate_option(arguments, "-i -s -R --login --shell --chroot"))
        gate_runs_unseen(call, "a shell or a root of its own");
    judge_with_variables(call, &arguments->operands);
}

static void judge_flock(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *second = gate_operand(arguments, 1);
    /* A lone operand is a descriptor, not a file. */
    if (!second)
        return;
    gate_write(call, gate_operand(arguments, 0), WRITE_FILE);
    if (word_listed(second, "-c --command") && gate_operand(arguments, 2))
        call->scan->judge_script(call, gate_operand(arguments, 2));
    else
        judge_wrapped(call, arguments);
}

static void judge_su(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *script = gate_option(arguments, "-c --command");
    gate_runs_unseen(call, "a shell of its own");
    if (script)
        call->scan->judge_script(call, script);
}

static void judge_script(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *script = gate_option(arguments, "-c --command");
    const char *log = gate_operand(arguments, 0);
    gate_write(call, log ? log : "typescript", WRITE_FILE);
    if (script)
        call->scan->judge_script(call, script);
    else
        gate_runs_unseen(call, "a shell of its own");
}

static void judge_elsewhere(const struct gate_call *call, const struct gate_arguments *arguments)
{
    (void)arguments;
    gate_runs_unseen(call, "a command in another place or at another time");
}

const struct gate_program gate_wrappers[] = {
    {"env", judge_env, .directories = "-C --chdir", .values = "-u -S -P -a --unset --split-string",
     .stops_early = true, .abbreviates = true},
    {"sudo sudoedit doas", judge_sudo, .directories = "-D --chdir",
     .values = "-u -g -h -p -C -r -R -t -T -U --user --group --host --prompt --chroot",
     .stops_early = true},
    {"command", judge_wrapped, .unless = "-v -V", .stops_early = true},
    {"exec", judge_wrapped, .values = "-a", .stops_early = true},
    {"builtin nohup setsid busybox toybox fakeroot unbuffer ccache valgrind caffeinate",
     judge_wrapped, .stops_early = true},
    {"nice", judge_wrapped, .values = "-n --adjustment", .stops_early = true, .abbreviates = true},
    {"ionice", judge_wrapped, .values = "-c -n --class --classdata", .stops_early = true},
    {"stdbuf", judge_wrapped, .values = "-i -o -e --input --output --error", .stops_early = true},
    {"taskset chrt", judge_wrapped, .skip = 1, .stops_early = true},
    {"time gtime", judge_wrapped, .outputs = "-o --output", .values = "-f --format",
     .stops_early = true},
    {"timeout gtimeout", judge_wrapped, .skip = 1, .values = "-k -s --kill-after --signal",
     .stops_early = true, .abbreviates = true},
    {"strace ltrace", judge_wrapped, .outputs = "-o --output", .values = "-e -E -p -P -s -u",
     .stops_early = true},
    {"flock", judge_flock, .skip = 1, .values = "-w -E --timeout --wait", .stops_early = true},
    {"watch", judge_joined, .values = "-n --interval", .stops_early = true},
    {"su runuser", judge_su, .values = "-c -s -g -G -u --command --shell"},
    {"script", judge_script, .outputs = "-B -I -O -T", .values = "-c --command"},
    {"chroot proot unshare nsenter at batch systemd-run", .judge = judge_elsewhere},
    {0},
};
