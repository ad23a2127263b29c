/* What a command and a launch cost in a large project, beside a plain one. */
#include "tests/bench/measure.h"

enum {
    WORKTREES = 300,
    SUBMODULES = 50,
    FOLDERS = 5000,
    COMMAND_ROUNDS = 500,
    COMMIT_ROUNDS = 60,
    START_ROUNDS = 40,
};

#define COMMIT "echo x >> file.txt && git commit -qm x --no-verify file.txt"

struct side {
    const char *project;
    struct process *shell;
    const char *command;
};

static struct process *start_in(const char *project, const char *const *arguments)
{
    scene.directory = project;
    return start(dgc_argv(arguments));
}

static void run_command(const void *subject)
{
    const struct side *side = subject;
    run_in_shell(side->shell, side->command);
}

static void run_once(const void *subject)
{
    assert_int_equal(finish(start_in(subject, ARGS("run", "--", "true"))).status, 0);
}

static void compare_starts(const char *title, const char *large, const char *plain)
{
    const char *projects[] = {large, plain};
    double answered[2][START_ROUNDS];
    double ran[2][START_ROUNDS];
    for (size_t round = 0; round < START_ROUNDS; round++) {
        for (size_t side = 0; side < 2; side++) {
            double start = now_ms();
            struct process *shell = start_in(projects[side], NO_ARGS);
            type(shell, "/mode\n");
            expect(shell, "Mode:");
            answered[side][round] = now_ms() - start;
            run_in_shell(shell, "true");
            ran[side][round] = now_ms() - start;
            finish(shell);
        }
    }
    report_medians(fmt("%s: the shell's start", title), 3, answered[0], answered[1], START_ROUNDS);
    report_medians(fmt("%s: the same with a command", title), 3, ran[0], ran[1], START_ROUNDS);
    report_ratio(fmt("%s: dgc run -- true", title), 3, START_ROUNDS, run_once, large, plain);
}

/* Git itself is slower in a large project, so a commit is set beside an unconfined one there. */
static void compare(const char *title, const char *project)
{
    struct side large = {project, start_in(project, NO_ARGS), "true"};
    struct side plain = {scene.project, start_in(scene.project, NO_ARGS), "true"};
    struct side unconfined = {project, start_in(project, ARGS("--sandbox", "off")), COMMIT};
    report_ratio(fmt("%s: a command", title), 1.25, COMMAND_ROUNDS, run_command, &large, &plain);
    large.command = plain.command = "touch x && rm x";
    report_ratio(fmt("%s: one that makes a file", title), 1.25, COMMAND_ROUNDS, run_command, &large,
                 &plain);
    large.command = COMMIT " >/dev/null";
    report_ratio(fmt("%s: a commit / unconfined", title), 1.25, COMMIT_ROUNDS, run_command, &large,
                 &unconfined);
    finish(large.shell);
    finish(plain.shell);
    finish(unconfined.shell);
    compare_starts(title, project, scene.project);
}

/* Each step is a script of its own, so that none meets the timeout. */
void bench_growth(void)
{
    const char *repositories = at("~/code/repositories");
    const char *folders = at("~/code/folders");
    make_repository("~/library");
    make_repository(repositories);
    make_repository(folders);
    for (int i = 0; i < WORKTREES; i++)
        on_host(fmt("git -C '%s' worktree add -q ~/trees/%d", repositories, i));
    for (int i = 0; i < SUBMODULES; i++)
        on_host(fmt("git -C '%s' -c protocol.file.allow=always submodule -q add ~/library lib/%d",
                    repositories, i));
    on_host(fmt("git -C '%s' commit -qm modules", repositories));
    for (int i = 0; i < FOLDERS; i++)
        put(fmt("%s/%d/%d/file", folders, i / 50, i % 50), "");
    on_host(fmt("cd '%s' && git add . && git commit -qm files", folders));
    compare("300 worktrees, 50 submodules", repositories);
    compare("5,000 folders", folders);
}
