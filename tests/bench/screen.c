/* How the full screen responds, on a terminal whose other end only reads. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/measure.h"

enum {
    STARTS = 50,
    SKILLS = 100,
    IDLE_MS = 3000,
    FLOODS = 10,
    MAX_KEYS = 10000,
    REDRAWS = 500,
    BATCH = 1000,
};

static struct process *open_screen(void)
{
    struct process *screen = start_on_terminal(dgc_argv(NO_ARGS));
    expect(screen, "›");
    return screen;
}

static void close_screen(struct process *screen)
{
    type(screen, "\025\004");
    assert_int_equal(finish(screen).status, 0);
}

static void measure_start(const char *label)
{
    double times[STARTS];
    for (size_t i = 0; i < STARTS; i++) {
        double start = now_ms();
        struct process *screen = open_screen();
        times[i] = now_ms() - start;
        close_screen(screen);
    }
    report_figure(label, quantile(times, STARTS, 0.5), "ms", 40);
}

/* Half are the project's, which trust reads, and half the user's, which the sandbox shows. */
static void measure_start_with_skills(void)
{
    for (int i = 0; i < SKILLS; i++)
        put(fmt("%s.agents/skills/skill-%d/SKILL.md", i % 2 ? "~/" : "", i),
            fmt("---\ndescription: Does task %d\n---\n%4000s\n", i, "Steps."));
    measure_start("from start to the first prompt, with 100 skills");
    on_host("rm -r .agents ~/.agents");
}

/* Summed over dgc and all that descends from it. */
static double status_field(const struct process *screen, const char *name)
{
    return strtod(on_host(fmt("tree() { cat /proc/$1/status; for c in $(cat "
                              "/proc/$1/task/*/children); do tree $c; done; }; "
                              "tree %d | awk '/%s/ { sum += $2 } END { print sum }'",
                              screen->pid, name)),
                  NULL);
}

static void measure_rest(void)
{
    struct process *screen = open_screen();
    type(screen, "!true\r");
    expect(screen, "done");
    poll(NULL, 0, 500);
    double before = status_field(screen, "ctxt_switches");
    poll(NULL, 0, IDLE_MS);
    report_figure("wake-ups in 3 s at rest, the sandbox included",
                  status_field(screen, "ctxt_switches") - before, "", 0);
    report_figure("resident at rest, the sandbox included", status_field(screen, "VmRSS") / 1024,
                  "MB", 25);
    close_screen(screen);
}

/* Each key replaces the last by the other of two, which nothing else on the screen is. */
static void echo_key(struct process *screen, size_t number)
{
    const char *key = number % 2 ? "α" : "β";
    type(screen, fmt("\025%s", key));
    expect(screen, key);
}

static void measure_flood(void)
{
    struct process *screen = open_screen();
    AUTO_FREE double *times = xcalloc(MAX_KEYS, sizeof(double));
    size_t count = 0;
    for (int flood = 0; flood < FLOODS; flood++) {
        type(screen, "\025!seq 99999999 | head -c 100000000; touch flooded\r");
        for (; !exists("flooded") && count < MAX_KEYS; poll(NULL, 0, 5)) {
            double start = now_ms();
            echo_key(screen, count);
            times[count++] = now_ms() - start;
        }
        on_host("until rm flooded 2>/dev/null; do sleep 0.1; done");
    }
    report_figure(fmt("a key's echo under 100 MB of output, worst of %zu", count),
                  quantile(times, count, 1), "ms", 20);
    close_screen(screen);
}

static double resident_after(struct process *screen, int commands)
{
    const char *mark = at("mark");
    for (int i = 0; i < commands; i++) {
        type(screen, "!: > mark\r");
        while (unlink(mark) != 0)
            poll(NULL, 0, 1);
        echo_key(screen, (size_t)i);
        type(screen, "\025");
    }
    return status_field(screen, "VmRSS");
}

/* Unlike line mode, the screen keeps a card for each command, to scroll back to. */
static void measure_growth(void)
{
    struct process *screen = open_screen();
    double early = resident_after(screen, BATCH);
    report_figure("memory after 11,000 commands / after 1,000, on the screen",
                  resident_after(screen, 10 * BATCH) / early, "times", 1.05);
    close_screen(screen);
}

static struct process *with_transcript(int lines)
{
    AUTO(buffer) text = {0};
    for (int line = 0; line < lines; line++)
        buffer_format(&text, "- line **%06d** of the answer\n", line);
    model_says(fmt("%sω", text.data));
    struct process *screen = open_screen();
    type(screen, "go\r");
    expect(screen, "ω");
    return screen;
}

static void redraw(const void *subject)
{
    for (size_t key = 0; key < 2; key++)
        echo_key(*(struct process *const *)subject, key);
}

void bench_screen(void)
{
    measure_start("from start to the first prompt");
    measure_start_with_skills();
    measure_rest();
    measure_flood();
    measure_growth();
    struct process *longer = with_transcript(100000);
    struct process *shorter = with_transcript(100);
    report_ratio("two redraws with 100,000 lines / with 100", 1.1, REDRAWS, redraw, &longer,
                 &shorter);
    close_screen(longer);
    close_screen(shorter);
}
