/* `bash -c true` under dgc and under other agents' sandboxes, in turns. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/measure.h"

#define TRUE "/bin/bash", "-c", "true"

enum {
    ROUNDS = 41
};

struct contender {
    const char *name;
    const char *const *argv;
    bool works;
    double times[ROUNDS];
};

static const char *home_for_landlock(void)
{
    put("~/landlock/.dgc/config.json", js("{'sandbox_backend': 'landlock'}"));
    return fmt("DGC_HOME=%s", at("~/landlock"));
}

static void try_once(struct contender *contender)
{
    struct outcome outcome = finish(start(contender->argv));
    contender->works = outcome.status == 0;
    if (!contender->works)
        printf("SKIPPED: %s, because: %s\n", contender->name, outcome.all);
}

/* peers.sh has put them in $DGC_PEERS, and has emptied the network. All start through env. */
void bench_peers(void)
{
    const char *peers = getenv("DGC_PEERS");
    assert_non_null(peers);
    add_to_path(peers);
    struct contender contenders[] = {
        {"unconfined", ARGS("/usr/bin/env", TRUE), .works = false},
        {"a minimal bwrap", ARGS("/usr/bin/env", MINIMAL_BWRAP, TRUE), .works = false},
        {"dgc run", ARGS("/usr/bin/env", dgc_path(), "run", "--", TRUE), .works = false},
        {"dgc run --keep", ARGS("/usr/bin/env", dgc_path(), "run", "--keep", "--", TRUE),
         .works = false},
        {"dgc run on landlock",
         ARGS("/usr/bin/env", home_for_landlock(), dgc_path(), "run", "--", TRUE), .works = false},
        {"sandlock run",
         ARGS("/usr/bin/env", fmt("%s/sandlock", peers), "run", "-r", "/usr", "-r", "/etc", "-w",
              scene.project, "--", TRUE),
         .works = false},
        {"codex sandbox", ARGS("/usr/bin/env", fmt("%s/codex", peers), "sandbox", "--", TRUE),
         .works = false},
        {"srt", ARGS("/usr/bin/env", fmt("%s/srt", peers), "-c", "true"), .works = false},
    };
    for (size_t i = 0; i < COUNT_OF(contenders); i++)
        try_once(&contenders[i]);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT_OF(contenders); i++) {
            double begin = now_ms();
            if (contenders[i].works)
                run_program(contenders[i].argv);
            contenders[i].times[round] = now_ms() - begin;
        }
    }
    run_program(dgc_argv(ARGS("stop")));
    for (size_t i = 0; i < COUNT_OF(contenders); i++) {
        double median = quantile(contenders[i].times, ROUNDS, 0.5);
        if (contenders[i].works)
            printf("%-24s %8.2f ms  %7.2f times unconfined\n", contenders[i].name, median,
                   median / quantile(contenders[0].times, ROUNDS, 0.5));
    }
}
