/* Worktrees, checkpoints and searches, in a generated repository of 20,000 files. */
#include <stdio.h>

#include "tests/bench/measure.h"

enum {
    FOLDERS = 200,
    FILES = 100,
    TASK_ROUNDS = 9,
    CHECKPOINT_ROUNDS = 41,
};

static void generate_repository(void)
{
    for (int i = 0; i < FOLDERS * FILES; i++)
        put(fmt("src/part%d/module%03d/file%05d.c", i % 10, i % FOLDERS, i),
            fmt("int value%d = %d;\n/* %0900d */\n", i, i, i));
    put(".gitignore",
        "*.o\n*.a\n*.so\n*.log\n*.tmp\n/build/\n/dist/\nnode_modules/\n.env\n**/cache/*.bin\n");
    put("build/out.o", "");
    on_host("git -c gc.auto=0 add .; git -c gc.auto=0 commit -qm many; git gc -q; sleep 1; git "
            "status -s");
}

static double time_program(const char *const *argv)
{
    double start = now_ms();
    run_program(argv);
    return now_ms() - start;
}

/* From the prompt to the start of the sub-agent's first call. */
static void measure_task_start(void)
{
    double ours[TASK_ROUNDS];
    double theirs[TASK_ROUNDS];
    configure("'checkpoints': false");
    struct process *shell = start(dgc_argv(NO_ARGS));
    for (size_t i = 0; i < TASK_ROUNDS; i++) {
        model_select("one");
        model_calls("read_file", "{'path': 'file.txt'}");
        model_says("done");
        model_select("");
        model_starts_tasks(ARGS("one"));
        model_says("finished");
        on_host("sync");
        double start = now_ms();
        type(shell, "go\n");
        expect(shell, "one: read_file");
        ours[i] = now_ms() - start;
        expect(shell, "finished");
        on_host("sync");
        theirs[i] =
            time_program(ARGS("/usr/bin/git", "worktree", "add", "-q", "--detach", at("~/plain")));
        on_host("git worktree remove ~/plain");
    }
    finish(shell);
    report_medians("a task's start / git worktree add", 1.2, ours, theirs, TASK_ROUNDS);
}

/* Each call's first output comes after one checkpoint, and the next reply after another. */
static void time_call(struct process *shell, double *before, double *after)
{
    model_runs("echo is-$((6 * 7))");
    model_says("finished");
    type(shell, "/clear\ngo\n/mode\n");
    expect(shell, "* bash");
    double start = now_ms();
    expect(shell, "is-42");
    *before = now_ms() - start;
    expect(shell, "finished");
    *after = now_ms() - start - *before;
    expect(shell, "Mode:");
}

static double time_edit(struct process *shell, size_t round)
{
    model_calls("write_file", fmt("{'path': 'file.txt', 'content': '%zu'}", round));
    model_says("finished");
    type(shell, "/clear\ngo\n/mode\n");
    expect(shell, "* write_file");
    double start = now_ms();
    expect(shell, "finished");
    double time = now_ms() - start;
    expect(shell, "Mode:");
    return time;
}

static void measure_checkpoint(void)
{
    double before[CHECKPOINT_ROUNDS];
    double after[CHECKPOINT_ROUNDS];
    double edits[CHECKPOINT_ROUNDS];
    double theirs[CHECKPOINT_ROUNDS];
    configure("'mode': 'auto'");
    struct process *shell = start(dgc_argv(NO_ARGS));
    for (size_t i = 0; i < CHECKPOINT_ROUNDS; i++) {
        time_call(shell, &before[i], &after[i]);
        theirs[i] = time_program(ARGS("/usr/bin/git", "status"));
    }
    for (size_t i = 0; i < CHECKPOINT_ROUNDS; i++)
        edits[i] = time_edit(shell, i);
    finish(shell);
    report_medians("a checkpoint of an unchanged tree / git status", 2, before, theirs,
                   CHECKPOINT_ROUNDS);
    report_medians("the checkpoint after a command / git status", 2, after, theirs,
                   CHECKPOINT_ROUNDS);
    report_medians("an edit with both its checkpoints / git status", 1, edits, theirs,
                   CHECKPOINT_ROUNDS);
}

void bench_tasks(void)
{
    generate_repository();
    measure_task_start();
    measure_checkpoint();
}

/* From the start of the call to its end. */
void bench_grep(void)
{
    double ours[CHECKPOINT_ROUNDS];
    double theirs[CHECKPOINT_ROUNDS];
    if (!exists("/usr/bin/rg")) {
        puts("SKIPPED: the grep tool over ripgrep, because /usr/bin/rg is missing");
        return;
    }
    generate_repository();
    struct process *shell = start(dgc_argv(NO_ARGS));
    for (size_t i = 0; i < CHECKPOINT_ROUNDS; i++) {
        model_calls("grep", "{'pattern': 'value1[0-9]77 ='}");
        model_says("finished");
        type(shell, "/clear\ngo\n");
        expect(shell, "* grep");
        double start = now_ms();
        expect(shell, "[10 found]");
        ours[i] = now_ms() - start;
        expect(shell, "finished");
        theirs[i] = time_program(ARGS("/usr/bin/rg", "-n", "value1[0-9]77 =", "."));
    }
    finish(shell);
    report_medians("the grep tool / ripgrep", 1.5, ours, theirs, CHECKPOINT_ROUNDS);
}
