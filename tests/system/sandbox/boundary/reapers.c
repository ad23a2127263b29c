/* A reaper serves one command after another, and none of them may notice. */
#include <stdlib.h>

#include "tests/support/process.h"

enum {
    ROUNDS = 12
};

static const char *reaper_of_next(struct process *shell)
{
    converse(shell, "!echo $PPID > reaper");
    return get("reaper");
}

/* The supervisor forks anew if the next command comes before the reaper has said that it is free.
 */
static const char *await_reuse(struct process *shell)
{
    const char *last = reaper_of_next(shell);
    for (int round = 0; round < ROUNDS; round++) {
        const char *before = last;
        on_host("true");
        last = reaper_of_next(shell);
        if (strcmp(before, last) == 0)
            return last;
    }
    fail_msg("no reaper served two commands");
    return NULL;
}

TEST(a_later_command_starts_as_the_first_did)
{
    /* The signals above 28 are left out, since glibc keeps two of them from every program. */
    const char *show = "!{ umask; ls /proc/self/fd; sed -nE 's/^Sig(Blk|Ign).*(.{7})$/\\1 \\2/p' "
                       "/proc/self/status; echo ${LEFT-none} $PWD; } | cat > state";
    for (const char *const *mode = ARGS("on", "off"); *mode; mode++) {
        struct process *shell = start(dgc_argv(ARGS("--sandbox", *mode)));
        converse(shell, show);
        const char *first = get("state");
        assert_has(first, "0\n1\n2\n3\nBlk 0000000\nIgn 0000000\nnone");
        await_reuse(shell);
        converse(shell, "!umask 077; export LEFT=1; cd /; exec 7</dev/null; kill -TERM $PPID");
        converse(shell, "!rm state");
        converse(shell, show);
        assert_string_equal(get("state"), first);
        assert_int_equal(finish(shell).status, 0);
    }
}

TEST(a_reaper_with_a_job_left_serves_no_other)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    await_reuse(shell);
    converse(shell, fmt("!echo $PPID > busy; %s >/dev/null 2>&1 &", sleeper()));
    await(sleeper_runs());
    assert_string_not_equal(await_reuse(shell), get("busy"));
    converse(shell, "!trap 'kill 0' EXIT");
    converse(shell, "!true");
    on_host(sleeper_runs());
    finish(shell);
    await(sleeper_is_gone());
}

TEST(a_free_reaper_ends_with_its_boundary)
{
    struct process *shell = start(dgc_argv(ARGS("--sandbox", "off")));
    const char *runs = fmt("test -e /proc/%ld", strtol(await_reuse(shell), NULL, 10));
    on_host(runs);
    finish(shell);
    assert_int_not_equal(unconfined(runs).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_later_command_starts_as_the_first_did),
        CONFINED(a_reaper_with_a_job_left_serves_no_other),
        CASE(a_free_reaper_ends_with_its_boundary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
