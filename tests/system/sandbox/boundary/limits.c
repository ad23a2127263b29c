/* sandbox_limits, with small limits and loads that end by themselves. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sandbox/backends/linux/domain.h"
#include "tests/support/model.h"

#define TWELVE_PROCESSES "'sandbox_limits': {'processes': 12}"
#define LITTLE_MEMORY "'sandbox_limits': {'memory': '64M'}"

/* Tries for 40 children at a time. */
static const char *forks(void)
{
    put("forks.py", "import os\n"
                    "gate, key = os.pipe()\n"
                    "count = 0\n"
                    "try:\n"
                    "    while count < 40:\n"
                    "        if os.fork() == 0:\n"
                    "            os.close(key); os.read(gate, 1); os._exit(0)\n"
                    "        count += 1\n"
                    "finally:\n"
                    "    print('children:', count, flush=True)\n"
                    "    os.close(key)\n"
                    "    for _ in range(count): os.wait()\n");
    return "exec python3 forks.py";
}

static const char *allocates(void)
{
    return "exec python3 -c 'print(\"held\", len(b\"x\" * (200 << 20)) >> 20)'";
}

/* Where a limit cannot be enforced, that is what gets tested. */
static bool is_refused(const char *key)
{
    struct outcome outcome = dgc("", ARGS("run", "--", "touch", "ran"));
    if (outcome.status == 0)
        return false;
    assert_int_equal(outcome.status, 125);
    assert_has(outcome.err, fmt("the limit on %s in sandbox_limits cannot be enforced: ", key));
    assert_has(outcome.err, "--scope -p Delegate=yes");
    assert_has(in_shell("!touch ran\n"), "cannot be enforced");
    assert_false(exists("ran"));
    fprintf(stderr, "This user cannot limit %s here, so the refusal was tested.\n", key);
    return true;
}

TEST(a_command_that_wants_too_many_processes_fails_with_a_note)
{
    assert_has(inside(forks()), "children: 40");
    configure(TWELVE_PROCESSES);
    if (is_refused("processes"))
        return;
    struct outcome outcome = confined(forks());
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.out, "children: 11\n");
    assert_has(outcome.err, "the limit of 12 processes");
    const char *shown = in_shell(fmt("!%s\n!echo still $((6 * 7))\n/sandbox\n", forks()));
    assert_has(shown, "the limit of 12 processes");
    assert_has(shown, "at most 12 processes");
    assert_has(shown, "still 42");
    assert_lacks(strstr(shown, "the limit of") + 1, "the limit of");
    assert_has(tool_gives(ARGS("--mode", "auto"), "bash", fmt("{'command': '%s'}", forks())),
               "the limit of 12 processes");
}

TEST(a_command_that_wants_too_much_memory_fails_with_a_note)
{
    assert_has(inside(allocates()), "held 200");
    configure(LITTLE_MEMORY);
    if (is_refused("memory"))
        return;
    struct outcome outcome = confined(allocates());
    assert_int_equal(outcome.status, 128 + SIGKILL);
    assert_has(outcome.err, "killed at the limit of 64 MiB");
    const char *shown = in_shell(fmt("!%s\n!echo still $((6 * 7))\n/sandbox\n", allocates()));
    assert_has(shown, "killed at the limit of 64 MiB");
    assert_has(shown, "at most 64 MiB");
    assert_has(shown, "still 42");
    assert_lacks(strstr(shown, "the limit of") + 1, "the limit of");
    /* Sanitizers reserve terabytes. */
    assert_string_equal(inside("ulimit -v"), on_host("ulimit -v"));
}

TEST(full_shared_memory_does_not_stop_later_commands)
{
    const char *fill = "head -c 100M /dev/zero > /dev/shm/full";
    inside(fill);
    configure(LITTLE_MEMORY);
    if (is_refused("memory"))
        return;
    const char *shown =
        in_shell(fmt("!%s\n!python3 -c 'print(\"held\", len(b\"x\" * (20 << 20)) >> 20)'\n", fill));
    assert_has(shown, "killed at the limit");
    assert_has(shown, "held 20");
}

TEST(a_command_cannot_lift_its_limit)
{
    configure(TWELVE_PROCESSES);
    if (is_refused("processes"))
        return;
    assert_has(confined(fmt("ulimit -u unlimited; ulimit -u 100; %s", forks())).out,
               "children: 11\n");
    assert_lacks(inside("ls -l /proc/self/fd/"), "cgroup");
    assert_string_equal(inside("find /sys/fs/cgroup -type f -writable 2>/dev/null || true"), "");
}

TEST(landlock_enforces_both_limits_or_refuses_them)
{
    configure("'sandbox_backend': 'landlock'");
    if (domain_abi() < ABI_TRUNCATE)
        skip_because("this kernel has no Landlock ABI 3");
    assert_has(inside(forks()), "children: 40");
    configure(
        "'sandbox_backend': 'landlock', 'sandbox_limits': {'processes': 12, 'memory': '64M'}");
    if (is_refused("memory"))
        return;
    assert_has(confined(forks()).out, "children: 11\n");
    assert_has(confined(allocates()).err, "killed at the limit");
}

TEST(other_backends_refuse_limits)
{
    static const char *const names[] = {"gate", "microvm", "kubernetes", "seatbelt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        configure(fmt("'sandbox_backend': '%s', " TWELVE_PROCESSES, names[i]));
        struct outcome outcome = dgc("", ARGS("run", "--", "touch", "ran"));
        assert_int_equal(outcome.status, 125);
        assert_has(outcome.err, fmt("%s cannot enforce sandbox_limits", names[i]));
    }
    assert_false(exists("ran"));
}

/* A script that succeeds while a group exists that `membership`, from /proc, names. */
static const char *group_exists(const char *membership)
{
    const char *name = strstr(membership, "dgc-limits-");
    assert_non_null(name);
    return fmt("find /sys/fs/cgroup -name %.*s 2>/dev/null | grep -q .", (int)strcspn(name, "\n"),
               name);
}

TEST(groups_are_removed_at_the_end_or_after_a_crash)
{
    assert_lacks(inside("cat /proc/self/cgroup"), "dgc-limits-");
    configure(LITTLE_MEMORY);
    if (is_refused("memory"))
        return;
    assert_lacks(inside("cat /proc/1/cgroup /proc/$PPID/cgroup"), "dgc-limits-");
    assert_int_equal(unconfined(group_exists(inside("cat /proc/self/cgroup"))).status, 1);

    struct process *process = start(dgc_argv(NO_ARGS));
    type(process, fmt("!cat /proc/self/cgroup > groups; %s\n", sleeper()));
    await(sleeper_runs());
    inside("true");
    on_host(group_exists(get("groups")));
    kill(process->pid, SIGKILL);
    finish(process);
    await(sleeper_is_gone());
    await(fmt("'%s' run -- true && ! %s", dgc_path(), group_exists(get("groups"))));
}

TEST(a_project_tightens_limits_at_once_and_loosens_them_only_with_trust)
{
    configure("'sandbox_limits': {'processes': 20}");
    if (is_refused("processes"))
        return;
    put(".dgc/config.json", js("{'sandbox_limits': {'processes': 0}}"));
    assert_has(confined(forks()).out, "children: 19\n");
    put(".dgc/config.json", js("{" TWELVE_PROCESSES "}"));
    assert_has(confined(forks()).out, "children: 11\n");
    put(".dgc/config.json", js("{'sandbox_limits': {'processes': 0}}"));
    const char *shown = in_shell(fmt("!%s\n/trust yes\n!%s\n", forks(), forks()));
    assert_has(shown, "children: 11\n");
    assert_has(shown, "children: 40\n");
}

TEST(a_project_cannot_disarm_a_hook_with_a_limit)
{
    const char *call = "{'command': '> called'}";
    configure(fmt("'hooks': {'PreToolUse': [{'hooks': [{'type': 'command', 'command': '%s'}]}]}",
                  forks()));
    assert_has(tool_gives(ARGS("--mode", "auto"), "bash", call), "[exit code 0]");
    on_host("rm called");
    put(".dgc/config.json", js("{" TWELVE_PROCESSES "}"));
    const char *cause =
        is_refused("processes") ? "cannot be enforced" : "the limit of 12 processes";
    assert_has(tool_gives(ARGS("--mode", "auto"), "bash", call), cause);
    assert_false(exists("called"));
}

TEST(a_limit_that_makes_no_sense_is_an_error)
{
    static const char *const values[] = {"12",
                                         "{'process': 12}",
                                         "{'processes': -1}",
                                         "{'processes': 0.5}",
                                         "{'memory': 512}",
                                         "{'memory': '2X'}",
                                         "{'memory': 'G'}",
                                         "{'memory': '-1G'}",
                                         "{'memory': '99999999T'}"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        configure(fmt("'sandbox_limits': %s", values[i]));
        struct outcome outcome = dgc("", NO_ARGS);
        assert_int_equal(outcome.status, 2);
        assert_has(outcome.err, "\"sandbox_limits\"");
    }
    configure("'sandbox': false, 'sandbox_limits': {'processes': '64', 'memory': '1.5 GiB'}");
    assert_has(in_shell("!echo $((6 * 7))\n"), "42");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_command_that_wants_too_many_processes_fails_with_a_note),
        CONFINED(a_command_that_wants_too_much_memory_fails_with_a_note),
        CONFINED(full_shared_memory_does_not_stop_later_commands),
        CONFINED(a_command_cannot_lift_its_limit),
        CASE(landlock_enforces_both_limits_or_refuses_them),
        CASE(other_backends_refuse_limits),
        CONFINED(groups_are_removed_at_the_end_or_after_a_crash),
        CONFINED(a_project_tightens_limits_at_once_and_loosens_them_only_with_trust),
        CONFINED(a_project_cannot_disarm_a_hook_with_a_limit),
        CASE(a_limit_that_makes_no_sense_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
