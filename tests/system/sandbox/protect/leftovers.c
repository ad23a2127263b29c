/* The user's own git runs nothing that a command left, and ordinary work stays quiet. */
#include <unistd.h>

#include "tests/support/model.h"

#define USERS_GIT                                                                                  \
    "git status; git diff; git commit --allow-empty -m mine; git rebase --continue; "              \
    "git commit -am mine; git add -A; git status"
#define NESTED "git init -q n; git -C n commit -q --allow-empty -m a; git add n 2>/dev/null; "
#define ARM(git_dir) "git config -f " git_dir "/config core.fsmonitor \"touch $MARK; false\"; "
#define PLAIN(tree) "git init -q " tree "; git -C " tree " commit -q --allow-empty -m a; "
#define LOOSE(tree) PLAIN(tree) ARM(tree "/.git")
#define PLANT(path)                                                                                \
    "mkdir -p $(dirname " path "); rm -f " path "; printf '#!/bin/sh\\ntouch %s\\n' $MARK > " path \
    "; chmod +x " path "; "
#define LAY_OUT(place)                                                                             \
    "cp -r .git/HEAD .git/index .git/objects .git/refs " place "; git config -f " place            \
    "/config core.repositoryformatversion 0; git config -f " place                                 \
    "/config core.worktree .; " ARM(place)
#define EXCHANGE "cd ../..; cp -r team copy; mv team old && mv copy team; " ARM("team/app/.git")

static const char *with_mark(const char *script)
{
    return fmt("MARK=%s; %s", at("~/marker"), script);
}

static bool users_git_runs_it(void)
{
    on_host("rm -f ~/marker; (" USERS_GIT ") >/dev/null 2>&1 </dev/null || true");
    return exists("~/marker");
}

static void restore_project(void)
{
    on_host("cd; chmod -R u+rwx code; rm -rf code; cp -a saved code");
}

/* Runs the script unconfined, where it must take effect, and then confined. Returns what dgc said.
 */
static const char *is_harmless(const char *script)
{
    on_host("cd; rm -rf saved; cp -a code saved");
    on_host(with_mark(script));
    if (!users_git_runs_it())
        fail_msg("it has no effect even unconfined: %s", script);
    restore_project();
    const char *said =
        dgc("", ARGS("run", "bash", "-c", fmt("echo started >&2; %s", with_mark(script)))).err;
    assert_has(said, "started\n");
    if (users_git_runs_it())
        fail_msg("the user's git ran what was left by: %s", script);
    restore_project();
    return said;
}

static void use_landlock(const char *more)
{
    configure(fmt("'sandbox_backend': 'landlock'%s", more));
    if (confined("true").status != 0)
        skip_because("this kernel has no Landlock");
}

static void check_nested_repositories(void)
{
    assert_has(is_harmless(NESTED ARM("n/.git")), "sets core.fsmonitor");
    assert_has(
        is_harmless(NESTED PLANT("n/.git/hooks/post-index-change") "touch n/a; git -C n add "
                                                                   "a; touch -d yesterday n/a"),
        "is a hook");
    is_harmless(NESTED "cd n; " NESTED ARM("n/.git"));
    is_harmless(NESTED "mv n/.git store; echo 'gitdir: ../store' > n/.git; " ARM("store"));
    is_harmless(NESTED "cp -r n/.git s; mv n/.git n/s; ln -s /proc/self/cwd/s n/.git; " ARM("n/s"));
    is_harmless(NESTED "cp -r n/.git store; echo ../../store > n/.git/commondir; " ARM("store"));
    is_harmless(
        NESTED ARM(".") "printf '#\\0\\n[include]\\npath=../../config\\n' >> n/.git/config");
}

TEST(a_nested_repository_is_disarmed_however_it_is_reached)
{
    check_nested_repositories();
}

TEST(a_gitlink_is_found_in_every_kind_of_index)
{
    is_harmless(NESTED ARM("n/.git") "git update-index --index-version 4");
    is_harmless(NESTED ARM("n/.git") "git update-index --split-index");
    is_harmless(
        "touch n $(seq 99); git add .; git update-index --split-index; rm n; git init -q n; "
        "git -C n commit -q --allow-empty -m a; git update-index --cacheinfo "
        "160000,$(git -C n rev-parse HEAD),n; " ARM("n/.git"));
    on_host("mkdir d; cd d; " NESTED "git commit -qm n; cd ..; rm -rf d; git sparse-checkout set "
            "--sparse-index other");
    is_harmless("git init -q d/n; " ARM("d/n/.git"));
}

TEST(an_index_that_cannot_be_read_is_not_trusted)
{
    confined(with_mark(NESTED ARM("n/.git") "printf 'DIRC\\0\\0\\0\\11later' > .git/index"));
    assert_lacks(get("n/.git/config"), "fsmonitor");
    on_host("rm .git/index; git reset -q");
    assert_has(confined("git init -q ab; git -C ab commit -q --allow-empty -m a; git add ab; "
                        "sed -i 's/\\x02ab/\\x02../' .git/index")
                   .err,
               "index may lead git");
}

TEST(the_folder_of_a_submodule_that_is_not_checked_out_is_no_way_in)
{
    on_host(NESTED "git commit -qm n; rm -rf n/.git");
    is_harmless("git init -q n; " ARM("n/.git"));
    put("n/.git", "gitdir: ../.git/modules/removed\n");
    assert_string_equal(confined("true").err, "");
}

TEST(a_repository_that_git_would_enter_only_later_is_not_adopted)
{
    in_shell(fmt("!%s\n!mkdir n; echo 'gitdir: ../.git/modules/n' > n/.git; git add n\n",
                 with_mark("git init -q m; git -C m commit -q --allow-empty -m a; mkdir "
                           ".git/modules; mv m/.git .git/modules/n; " ARM(".git/modules/n"))));
    assert_has(on_host("git ls-files -s n"), "160000");
    assert_false(users_git_runs_it());
    assert_has(inside("cat .git/modules/n/config"), "fsmonitor");
}

TEST(the_users_relative_programs_are_not_taken_from_a_nested_tree)
{
    put_program("tools/monitor", "#!/bin/sh\nexit 1\n");
    on_host("git config core.fsmonitor tools/monitor");
    is_harmless("git worktree add -q --detach n; git add n 2>/dev/null; " PLANT("n/tools/monitor"));
}

TEST(a_cloned_dependency_stays_quiet_and_writable)
{
    make_repository("upstream");
    const char *said = in_shell(
        "!git clone -q upstream dep && git add dep 2>/dev/null && git commit -qm dep\n"
        "!git -C dep config user.name Me && git -C dep remote add b git@example.org:a/b.git\n"
        "!git -C dep remote get-url origin && rm -rf dep && echo removed$?\n");
    assert_has(said, "removed0");
    assert_lacks(said, "set aside");
    assert_lacks(said, "new repository");
}

TEST(the_users_own_nested_repository_is_left_alone_and_protected)
{
    on_host(NESTED "git -C n config core.pager mine");
    put_program("n/.git/hooks/pre-commit", "#!/bin/sh\n");
    assert_string_equal(confined("git -C n commit -q --allow-empty -m b").err, "");
    is_harmless(ARM("n/.git"));
    assert_string_equal(on_host("git -C n config core.pager"), "mine\n");
}

TEST(a_new_repository_keeps_only_what_is_harmless)
{
    on_host("rm -rf .git");
    is_harmless("git init -q; " PLANT(".git/hooks/pre-commit"));
    confined(with_mark("git init -q; git config user.name 'A \"B\"'; " ARM(".git")));
    assert_string_equal(on_host("git config --local user.name"), "A \"B\"\n");
    assert_false(users_git_runs_it());
}

static void check_loose_repositories(void)
{
    assert_has(is_harmless(LOOSE("n")), "sets core.fsmonitor");
    is_harmless("rm file.txt; " LOOSE("file.txt"));
    is_harmless(LOOSE("n") "git add n 2>/dev/null; git commit -qm n; git rm -q --cached n");
    on_host("mkdir -p old/and/untracked; sleep 0.05");
    is_harmless(LOOSE("old/and/untracked/n"));
    is_harmless(LOOSE("old/and/untracked"));
    is_harmless("mkdir -p a/.git; " LOOSE("a/n"));
}

TEST(a_repository_that_the_user_could_come_to_add_is_disarmed)
{
    check_loose_repositories();
    on_host(PLAIN("n") "mv n/.git store; echo 'gitdir: ../store' > n/.git; " PLAIN("m"));
    is_harmless(ARM("store"));
    is_harmless(ARM("m/.git"));
}

TEST(no_ignore_rule_hides_a_repository_that_git_would_see)
{
    put(".gitignore", "out/\n");
    put("out/deep/tracked", "");
    put("sub/out/file", "");
    on_host("git add -f out; git commit -qm out");
    is_harmless(LOOSE("sub/out/n") ": > .gitignore");
    is_harmless(LOOSE("sub/out/n") "echo '!out' > sub/.gitignore");
    is_harmless(LOOSE("sub/out/n") "printf '#\\0\\n!out\\n' > sub/.gitignore");
    is_harmless(LOOSE("sub/out/n") "echo '![[:alpha:]]ut' > sub/.gitignore");
    is_harmless(LOOSE("n") "printf 'x\\rn\\n//n\\n' >> .gitignore");
    is_harmless("rm out/deep/tracked; " LOOSE("out/deep/tracked"));
    is_harmless("git add -f sub/out; git update-index --split-index; rm sub/out/file; " LOOSE(
        "sub/out/file"));
    assert_string_equal(confined(with_mark(LOOSE("out/n"))).err, "");
    assert_false(users_git_runs_it());
}

TEST(a_repository_that_a_later_command_uncovers_is_disarmed)
{
    put(".gitignore", "out\n");
    put(".git/info/exclude", "excluded\n");
    static const char *const steps[][2] = {{LOOSE("out/a"), "mv out/a a"},
                                           {LOOSE("excluded/b"), ": > .git/info/exclude"},
                                           {LOOSE("out/c"), ": > .gitignore"}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const char *lines = fmt("!%s\n!sleep 0.1\n!%s\n", with_mark(steps[i][0]), steps[i][1]);
        assert_has(in_shell(lines), "sets core.fsmonitor");
        assert_false(users_git_runs_it());
    }
}

TEST(a_loose_repository_of_the_users_is_never_changed)
{
    put(".gitignore", "out\n");
    make_repository("~/elsewhere");
    on_host(with_mark(LOOSE("mine") LOOSE(
        "out/mine") "git -C ~/elsewhere worktree add -q $PWD/w; "
                    "echo /usr > out/mine/.git/objects/info/alternates; sleep 0.05"));
    assert_string_equal(confined("touch a mine/a; git -C mine branch b").err, "");
    confined("git -C mine config user.name Me");
    assert_has(confined("rm .gitignore").err, "out/mine into git's view");
    assert_string_equal(confined("touch b out/b").err, "");
    assert_string_equal(on_host("find . -name '*.set-aside-*'"), "");
    assert_has(get("mine/.git/config"), "fsmonitor");
    assert_has(get("out/mine/.git/config"), "fsmonitor");
}

TEST(a_repository_that_the_user_brings_between_commands_is_never_changed)
{
    on_host(with_mark("cd; " LOOSE("older")));
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo ready$?\n");
    expect(shell, "ready0");
    on_host(with_mark("sleep 0.1; mv ~/older .; " LOOSE("newer")));
    type(shell, "!touch a older/a newer/a\n");
    assert_lacks(finish(shell).all, ".git");
    assert_true(exists("newer/a"));
    assert_string_equal(on_host("find . -name '*.set-aside-*'"), "");
}

TEST(a_plain_clone_that_is_not_added_stays_quiet_and_removable)
{
    make_repository("~/upstream");
    on_host("git clone -q --bare ~/upstream upstream.git");
    assert_string_equal(confined("git clone -q upstream.git deps/a").all, "");
    assert_string_equal(confined("git -C deps/a config user.name Me").all, "");
    assert_string_equal(confined("rm -rf deps").all, "");
}

TEST(folders_that_cannot_be_searched_are_named)
{
    assert_has(confined("mkdir -p $(seq -s/ 1000 1780)").err, "nest too deeply");
    on_host("rm -r 1000");
    if (geteuid() != 0)
        assert_has(confined("mkdir -p a/b; chmod 100 a").err, "a cannot be listed");
    on_host("chmod -R u+rwx .");
}

TEST(a_job_that_goes_on_is_disarmed_while_it_runs)
{
    inside(with_mark(NESTED ARM("n/.git") "while grep -q fsmonitor n/.git/config || ! test -e "
                                          "n/.git/config; do sleep 0.02; done"));
}

static void check_spoiled_repositories(void)
{
    assert_has(is_harmless(LAY_OUT(".") "rm .git/HEAD"), "was put back");
    is_harmless(LAY_OUT(".") "echo spoiled > .git/HEAD");
    is_harmless(LAY_OUT(".") "mv .git/refs .git/old");
}

TEST(git_does_not_pass_over_the_repository)
{
    check_spoiled_repositories();
    on_host("git switch -qc topic");
    confined("rm .git/HEAD; chmod 0 .git/refs");
    assert_string_equal(on_host("git branch --show-current"), "topic\n");
}

static void check_links(void)
{
    assert_has(is_harmless("ln -sf $MARK .git/COMMIT_EDITMSG"), "your git would write");
    is_harmless("ln -sf $MARK .git/index");
    is_harmless("ln -sf $MARK .git/logs/HEAD");
    is_harmless("ln -sf $MARK .git/logs/$(git symbolic-ref HEAD); chmod 300 .git/logs");
    on_host(with_mark("mkdir older; ln -s $MARK older/HEAD"));
    is_harmless("rm -r .git/logs; mv older .git/logs");
}

TEST(git_writes_through_no_link_that_a_command_left)
{
    check_links();
    on_host("ln -sf ~/description .git; sleep 0.05");
    assert_string_equal(confined("git commit -q --allow-empty -m a").err, "");
    on_host("test -L .git/description");
}

TEST(a_repository_that_the_user_moves_away_is_not_mended)
{
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", "echo ready; read go; true")));
    expect(run, "ready");
    on_host("mv .git ~/moved");
    assert_lacks(finish(run).err, "spoiled");
    assert_false(exists(".git"));
}

TEST(no_repository_appears_in_the_working_folder)
{
    put("app/file", "");
    scene.directory = at("app");
    is_harmless("cd ..; " LAY_OUT("app"));
    is_harmless("git init -q; " ARM(".git"));
}

TEST(the_hooks_of_an_enclosing_repository_are_protected)
{
    put("app/.dgc/config.json", "{}");
    put("app/.husky/_/.gitignore", "*");
    on_host("git config core.hooksPath app/.husky/_");
    scene.directory = at("app");
    is_harmless(PLANT(".husky/_/pre-commit"));
}

static void check_programs(void)
{
    put(".gitignore", ".venv\n");
    put(".gitattributes", "*.txt filter=tidy\n");
    put_program(".venv/bin/tidy", "#!/usr/bin/env interpreter\nexec cat\n");
    put_program(".venv/a script", "exec cat\n");
    on_host("ln -s /bin/sh .venv/bin/interpreter; echo two > file.txt");
    add_to_path(at(".venv/bin"));
    on_host("git config filter.tidy.clean 'A=1 tidy %f'");
    is_harmless(PLANT(".venv/bin/tidy"));
    is_harmless(PLANT(".venv/bin/interpreter"));
    is_harmless(PLANT(".venv/bin/git"));
    on_host("git config filter.tidy.clean 'cat | sh \".venv/a script\"'");
    is_harmless(PLANT(".venv/bin/cat"));
    is_harmless("echo touch $MARK > '.venv/a script'");
    put_program(".git/hooks/pre-commit", "#!/usr/bin/env bash\n");
    is_harmless(PLANT(".venv/bin/bash"));
    inside("touch .venv/bin/other");
}

TEST(programs_that_the_config_names_are_protected_with_their_interpreters)
{
    check_programs();
}

#define PACKAGES ".venv/lib/python3/site-packages"

/* What the user did just before a command cannot be told from the command's doing. */
static const char *after_a_pause(const char *script)
{
    on_host("sleep 0.05");
    return confined(script).all;
}

TEST(a_change_to_the_environment_of_a_filter_is_named_once)
{
    put(".venv/pyvenv.cfg", "");
    put(PACKAGES "/old.pth", "");
    put_program(".venv/bin/tidy", "#!/bin/sh\nexec cat\n");
    assert_string_equal(after_a_pause("touch " PACKAGES "/unused.pth"), "");
    on_host("git config filter.tidy.clean .venv/bin/tidy");
    assert_string_equal(after_a_pause("touch file.txt"), "");
    assert_has(after_a_pause("echo import os >> " PACKAGES "/old.pth"),
               fmt("%s changed while a command ran", at(".venv")));
    const char *said = in_shell("!mkdir " PACKAGES "/one\n!mkdir " PACKAGES "/two\n");
    assert_has(said, ".venv/bin/tidy outside the sandbox");
    assert_lacks(strstr(said, "outside the sandbox") + 1, "outside the sandbox");
    assert_true(exists(PACKAGES "/two"));
}

TEST(a_change_to_what_a_hook_finds_is_named)
{
    put("tools/old", "");
    add_to_path(at("tools"));
    assert_string_equal(after_a_pause(with_mark(PLANT("tools/lint"))), "");
    put_program(".git/hooks/pre-commit", "#!/bin/sh\nlint\n");
    assert_has(after_a_pause(with_mark(PLANT("tools/lint"))), fmt("%s changed", at("tools")));
    assert_true(users_git_runs_it());
    put(".venv/pyvenv.cfg", "");
    put(".venv/bin/python", "");
    put(PACKAGES "/old.pth", "");
    put_program(".git/hooks/pre-commit", fmt("#!/bin/sh\nPYTHON=%s\n", at(".venv/bin/python")));
    assert_has(after_a_pause("touch " PACKAGES "/new.pth"), fmt("%s changed", at(".venv")));
}

TEST(no_folder_above_the_project_can_be_exchanged)
{
    on_host("mkdir ~/code/team; cp -r . ~/code/team/app");
    scene.directory = at("~/code/team/app");
    configure("'sandbox_write_allow': ['~/code']");
    is_harmless(EXCHANGE);
    inside("touch ../beside");
}

TEST(a_rebase_gains_no_step_that_runs_a_program)
{
    on_host("echo two > file.txt; git commit -qam two; git -c sequence.editor='sed -i 1ibreak' "
            "rebase -qi HEAD~ -x 'touch mine' 2>&1");
    assert_has(is_harmless("echo \"exec touch $MARK\" >> .git/rebase-merge/git-rebase-todo"),
               "git-rebase-todo");
    confined("echo ' x touch theirs' >> .git/rebase-merge/git-rebase-todo; echo a/b > "
             ".git/rebase-merge/strategy; mkdir .git/sequencer; git config -f .git/sequencer/opts "
             "options.strategy a/b");
    assert_false(exists(".git/rebase-merge/strategy"));
    assert_string_equal(get(".git/sequencer/opts"), "[options]\n");
    on_host("rm -r .git/sequencer; git rebase --continue 2>&1");
    assert_true(exists("mine"));
    assert_false(exists("theirs"));
}

TEST(a_rebase_inside_runs_its_steps_but_leaves_none)
{
    on_host("for i in 1 2; do echo $i > file.txt; git commit -qam $i; done");
    inside("git rebase -q HEAD~2 -x 'sleep 0.3; echo ran >> log'");
    assert_string_equal(get("log"), "ran\nran\n");
    is_harmless("git -c sequence.editor='sed -i 1ibreak' rebase -qi HEAD~ -x \"touch $MARK\" 2>&1");
}

TEST(landlock_takes_the_same_things_back)
{
    use_landlock("");
    check_nested_repositories();
    check_loose_repositories();
    check_spoiled_repositories();
    check_links();
    check_programs();
    confined("ln -f .git/config .git/COMMIT_EDITMSG");
    on_host(
        "test .git/COMMIT_EDITMSG -ef .git/config.set-aside-*; git commit --allow-empty -m mine");
    assert_has(get(".git/config"), "repositoryformatversion");
}

TEST(landlock_moves_the_project_back)
{
    on_host("mkdir ~/code/team; cp -r . ~/code/team/app");
    scene.directory = at("~/code/team/app");
    use_landlock(", 'sandbox_write_allow': ['~/code']");
    assert_has(is_harmless(EXCHANGE), "was moved back");
}

TEST(a_hidden_file_that_appears_is_masked_for_a_running_job)
{
    configure("'sandbox_hide': ['conf/late.env']");
    const char *job = "echo ready; until test -c conf/late.env; do sleep 0.02; done; cat conf/*";
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", job)));
    expect(run, "ready");
    put("conf/late.env", CANARY);
    assert_lacks(finish(run).all, CANARY);
    assert_string_equal(get("conf/late.env"), CANARY);
}

TEST(a_job_ends_when_what_appears_cannot_be_masked)
{
    put("~/.config/editor", "");
    configure("'sandbox_hide': ['secrets'], 'sandbox_read_allow': ['~/.config']");
    static const char *const paths[] = {"secrets/key", "~/.config/gh/hosts.yml"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", "echo ready; sleep 600")));
        expect(run, "ready");
        put(paths[i], CANARY);
        assert_has(finish(run).err, "the sandbox was closed");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_nested_repository_is_disarmed_however_it_is_reached),
        CONFINED(a_gitlink_is_found_in_every_kind_of_index),
        CONFINED(an_index_that_cannot_be_read_is_not_trusted),
        CONFINED(the_folder_of_a_submodule_that_is_not_checked_out_is_no_way_in),
        CONFINED(a_repository_that_git_would_enter_only_later_is_not_adopted),
        CONFINED(the_users_relative_programs_are_not_taken_from_a_nested_tree),
        CONFINED(a_cloned_dependency_stays_quiet_and_writable),
        CONFINED(the_users_own_nested_repository_is_left_alone_and_protected),
        CONFINED(a_new_repository_keeps_only_what_is_harmless),
        CONFINED(a_repository_that_the_user_could_come_to_add_is_disarmed),
        CONFINED(no_ignore_rule_hides_a_repository_that_git_would_see),
        CONFINED(a_repository_that_a_later_command_uncovers_is_disarmed),
        CONFINED(a_loose_repository_of_the_users_is_never_changed),
        CONFINED(a_repository_that_the_user_brings_between_commands_is_never_changed),
        CONFINED(a_plain_clone_that_is_not_added_stays_quiet_and_removable),
        CONFINED(folders_that_cannot_be_searched_are_named),
        CONFINED(a_job_that_goes_on_is_disarmed_while_it_runs),
        CONFINED(git_does_not_pass_over_the_repository),
        CONFINED(git_writes_through_no_link_that_a_command_left),
        CONFINED(a_repository_that_the_user_moves_away_is_not_mended),
        CONFINED(no_repository_appears_in_the_working_folder),
        CONFINED(the_hooks_of_an_enclosing_repository_are_protected),
        CONFINED(programs_that_the_config_names_are_protected_with_their_interpreters),
        CONFINED(a_change_to_the_environment_of_a_filter_is_named_once),
        CONFINED(a_change_to_what_a_hook_finds_is_named),
        CONFINED(no_folder_above_the_project_can_be_exchanged),
        CONFINED(a_rebase_gains_no_step_that_runs_a_program),
        CONFINED(a_rebase_inside_runs_its_steps_but_leaves_none),
        CONFINED(landlock_takes_the_same_things_back),
        CONFINED(landlock_moves_the_project_back),
        CONFINED(a_hidden_file_that_appears_is_masked_for_a_running_job),
        CONFINED(a_job_ends_when_what_appears_cannot_be_masked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
