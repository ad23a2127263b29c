/* The checkpoint store and /undo in projects of two sizes, and the merge of a large file. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/measure.h"
#include "tests/support/seeded.h"
#include "tests/support/tasks.h"

enum {
    FILE_SIZE = 1000,
    FILES_IN_A_FOLDER = 100,
    WORDS = 4000,
    ROUNDS = 3,
    LARGE_FILE_MB = 200,
};

static void invent_words(struct strings *words)
{
    for (size_t i = 0; i < WORDS; i++) {
        AUTO(buffer) word = {0};
        for (size_t length = 2 + draw(9); length; length--)
            buffer_add_char(&word, "eeetttaaooiinnssrrhldcumfpgwybvk_"[draw(33)]);
        strings_add(words, word.data);
    }
}

/* Some words are common, so that gzip shrinks the text about as much as it does source code. */
static void generate_project(size_t files)
{
    static const char *const separators[] = {" ", " ", ", ", "(", ");\n    ", " = ", "->", ";\n"};
    AUTO(strings) words = {0};
    seeded_start(1);
    invent_words(&words);
    for (size_t i = 0; i < files; i++) {
        AUTO(buffer) text = {0};
        size_t topic = draw(WORDS / 2);
        while (text.length < FILE_SIZE) {
            size_t word = draw(2) ? topic + draw(12) : draw(1 + draw(1 + draw(WORDS)));
            buffer_format(&text, "%s%s", words.items[word], PICK(separators));
        }
        put_bytes(fmt("src/module%04zu/file%06zu.c", i / FILES_IN_A_FOLDER, i), text.data,
                  FILE_SIZE);
    }
    on_host("rm -rf .git; sync");
}

static double time_between(struct process *shell, const char *input, const char *output)
{
    double start = now_ms();
    type(shell, input);
    expect(shell, output);
    return now_ms() - start;
}

/* From the prompt to the output of the first call. The model answers at once, so hides nothing. */
static void measure_first_checkpoint(size_t files)
{
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++) {
        on_host("rm -rf ~/.dgc/checkpoints; sync");
        model_runs("echo is-$((6 * 7))");
        model_says("finished");
        struct process *shell = start(dgc_argv(AUTO_MODE));
        time_between(shell, "/mode\n", "Mode:");
        ours[i] = time_between(shell, "go\n", "is-42");
        assert_lacks(finish(shell).all, "No checkpoint");
        double start = now_ms();
        run_program(ARGS("/bin/sh", "-c", "tar c . | gzip -1"));
        theirs[i] = now_ms() - start;
    }
    report_medians(fmt("%zu files: the first checkpoint / tar | gzip -1", files), 1.5, ours, theirs,
                   ROUNDS);
    double stored = strtod(on_host("du -s -B1 ~/.dgc/checkpoints"), NULL);
    report_figure(fmt("%zu files: the store on disk / their bytes", files),
                  stored / (double)(files * FILE_SIZE), "times", 1);
}

static double time_undo(int edits)
{
    model_runs(fmt("find src -type f | sort | head -n %d | "
                   "while read -r file; do echo edited >> $file; done",
                   edits));
    model_says("finished");
    struct process *shell = start(dgc_argv(AUTO_MODE));
    time_between(shell, "go\n/mode\n", "Mode:");
    on_host("sync");
    double time = time_between(shell, "/undo\n", "Undid");
    finish(shell);
    assert_string_equal(unconfined("grep -rl 'edited$' src").out, "");
    return time;
}

static void measure_undo(size_t files)
{
    double many[ROUNDS];
    double few[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++) {
        few[i] = time_undo(1000);
        many[i] = time_undo(10000);
    }
    report_medians(fmt("%zu files: undoing 10,000 edits / 1,000", files), 11, many, few, ROUNDS);
}

/* A task changes the end of a file that git has in a pack, and dgc merges it. */
static void measure_merge(size_t files)
{
    static const char peak_of_largest_process[] =
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    on_host(fmt("head -c %d000000 /dev/urandom > large; git init -q; git config gc.auto 0; "
                "git -c core.bigFileThreshold=1m add .; git commit -qm many",
                LARGE_FILE_MB));
    task_will_run("one", "echo merged >> large");
    model_starts_tasks(ARGS("one"));
    model_says("finished");
    struct outcome outcome = finish(start(ARGS("/usr/bin/python3", "-c", peak_of_largest_process,
                                               dgc_path(), "--mode", "auto", "-p", "go")));
    assert_string_equal(on_host("tail -c 7 large"), "merged\n");
    double peak_mb = strtod(outcome.out, NULL) * KIB / 1e6;
    report_figure(fmt("%zu files: peak memory of a merge / its 200 MB file", files),
                  peak_mb / LARGE_FILE_MB, "times", 0.5);
}

static void measure_all(size_t files)
{
    /* On a slow disk, a step takes longer than a test may. */
    setenv("DGC_TEST_TIMEOUT", "600", 0);
    generate_project(files);
    measure_first_checkpoint(files);
    measure_undo(files);
    measure_merge(files);
}

void bench_stores(void)
{
    measure_all(12000);
}

void bench_large_stores(void)
{
    measure_all(100000);
}
