/* Git works inside, and nothing that a command writes makes git run code outside. */
#include "tests/support/model.h"

static void refused(const char *const *scripts)
{
    for (; *scripts; scripts++) {
        if (confined(*scripts).status == 0)
            fail_msg("it worked in the sandbox: %s", *scripts);
        on_host(fmt("rm -rf ~/copy; cp -a . ~/copy; cd ~/copy; %s", *scripts));
    }
}

/* Commands may write a private copy of the file or folder at `path`, but not the host's. */
static void stays_inside(const char *path, const char *script)
{
    const char *describe = fmt("find %s -printf '%%p %%m %%s\\n'", path);
    const char *before = on_host(describe);
    confined(script);
    assert_string_equal(on_host(describe), before);
    assert_string_not_equal(
        on_host(fmt("rm -rf ~/copy; cp -a . ~/copy; cd ~/copy; %s; %s", script, describe)), before);
}

static void add_submodule(void)
{
    make_repository("~/library");
    on_host("git -c protocol.file.allow=always submodule add -q ~/library vendor/lib; git commit "
            "-qm submodule");
}

TEST(everyday_git_works_as_the_user_without_credentials)
{
    put("~/.gitconfig", "[user]\nname = Home\nemail = home@example.org\n[includeIf "
                        "\"gitdir:~/code/\"]\npath = .work\n"
                        "[includeIf \"gitdir:~/other/\"]\npath = .other\n[core]\nexcludesFile = "
                        "~/.ignore\n[alias]\nst = status -s\n"
                        "x = !curl " CANARY "\n[http]\nextraHeader = " CANARY
                        "\n[url \"https://" CANARY "@h/\"]\ninsteadOf = h:\n"
                        "[commit]\ngpgSign = true\n");
    put("~/.work", "[user]\nname = \"W \\\"é\\\" K\"\n");
    put("~/.other", "[user]\nemail = other@example.org\n");
    put("~/.ignore", "*.log\n");
    assert_string_equal(inside("git switch -qc topic; touch a b.log; git add -A; git commit -qm "
                               "second; echo x > a; git stash -q; git stash pop -q; git st"),
                        " M a\n");
    assert_string_equal(on_host("git log -1 --format='%an %ae' --name-only"),
                        "W \"é\" K home@example.org\n\na\n");
    assert_lacks(inside("git config -l; cat ~/.gitconfig"), CANARY);
    assert_has(on_host("git config -l"), CANARY);
    set_variable("GIT_AUTHOR_NAME", "Variable");
    assert_has(inside("git var GIT_AUTHOR_IDENT"), "Variable <home@");
}

TEST(control_files_can_be_neither_changed_nor_moved)
{
    put(".dgc/config.json", "{}");
    on_host("mkdir -p tools/hooks; git config core.hooksPath tools/hooks");
    refused(ARGS("mv .git/hooks .git/old", "mv .git old", "ln -L .git/config alias",
                 "rm .git/config", "mv .dgc old", "mv tools old"));
    stays_inside(".dgc", "echo >> .dgc/config.json");
    stays_inside(".git/config", "git config core.pager x");
    stays_inside(".git/config", "echo >> .git/config");
    stays_inside(".git/config", "chmod 666 .git/config");
    stays_inside(".git/hooks", "touch .git/hooks/pre-commit");
    stays_inside("tools/hooks", "touch tools/hooks/x");
}

TEST(where_dgc_cannot_mount_a_copy_they_are_read_only)
{
    use_rig("old_mounts");
    refused(ARGS("git config core.pager x", "touch .git/hooks/pre-commit", "mv .git old"));
    assert_has(in_shell("!git config core.pager x\n"), "Only the bwrap backend, on Linux 5.12");
    assert_false(exists(".git/dgc"));
    set_variable("MOUNTS", "unjoinable");
    refused(ARGS("git config core.pager x", "touch .git/hooks/pre-commit", "mv .git old"));
    assert_string_equal(inside("git log --format=%s"), "first\n");
}

TEST(submodules_and_worktree_records_are_protected_too)
{
    add_submodule();
    inside("git reset -q --hard --recurse-submodules && git checkout -q --recurse-submodules -b b");
    make_repository("embedded");
    on_host("git submodule add -q ./embedded embedded 2>&1; git worktree add -q --detach ~/tree; "
            "git worktree add -q --detach nested");
    inside("cd vendor/lib; git commit -q --allow-empty -m x; cd ../..; git status; git worktree "
           "prune 2>&1 || true");
    assert_true(exists(".git/worktrees/tree/HEAD"));
    refused(ARGS("mv .git/modules/vendor .git/old", "rm vendor/lib/.git", "mv vendor old",
                 "echo >> .git/worktrees/tree/commondir", "echo >> nested/.git"));
    stays_inside(".git/modules/vendor/lib/config", "echo >> .git/modules/vendor/lib/config");
    stays_inside(".git/modules/vendor/lib/hooks", "touch .git/modules/vendor/lib/hooks/x");
    stays_inside("vendor/lib/.git", "echo x > vendor/lib/.git");
    stays_inside("embedded/.git/config", "echo >> embedded/.git/config");
    assert_has(confined("echo '[a]b' > .git/worktrees/tree/config.worktree").err, "set aside");
}

TEST(gc_works_beside_other_worktrees_and_prunes_none)
{
    on_host("git worktree add -q --detach ~/tree; git worktree add -q nested; cp ~/private/notes "
            "~/tree");
    assert_lacks(inside("git gc -q; git worktree prune; cd nested; git commit -q --allow-empty -m "
                        "x; cat ~/tree/* || true"),
                 CANARY);
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo ready\n");
    expect(shell, "ready");
    on_host("git worktree add -q --detach ~/later");
    type(shell, "!git worktree prune\n");
    finish(shell);
    assert_string_equal(on_host("git -C ~/tree status -s; git -C ~/later status -s"), "?? notes\n");
}

TEST(many_worktrees_share_one_mount_and_none_is_pruned)
{
    on_host("for i in $(seq 33); do git worktree add -q --detach ~/trees/$i; done");
    assert_string_equal(confined("git commit -q --allow-empty -m x; git gc -q").all, "");
    assert_string_equal(inside("grep -c worktrees /proc/self/mountinfo"), "1\n");
    refused(ARGS("echo >> .git/worktrees/7/commondir", "touch .git/worktrees/7/config.worktree"));
    confined("git worktree prune");
    on_host("git worktree add -q --detach nested");
    inside("git worktree prune 2>&1; git -C nested commit -q --allow-empty -m x");
    assert_string_equal(on_host("ls .git/worktrees/*/HEAD | wc -l"), "34\n");
}

TEST(the_index_does_not_lift_a_protection_unnoticed)
{
    on_host("mkdir -p .husky/_ mixed; echo '*' > .husky/_/.gitignore; touch .husky/_/pre-commit "
            "mixed/README mixed/pre-commit; git add mixed/README;"
            "git config core.hooksPath .husky/_; git config --add core.hooksPath mixed;"
            "touch local.cfg; git config include.path ../local.cfg");
    const char *told = confined("git add -f .husky mixed local.cfg").err;
    assert_has(told, "local.cfg, which git runs or includes, has been added");
    assert_lacks(told, "mixed");
    stays_inside("mixed", "echo >> mixed/pre-commit");
    stays_inside(".husky/_", "echo >> .husky/_/pre-commit");
}

TEST(hooks_that_the_host_names_while_a_job_runs_are_protected_from_it)
{
    struct process *run =
        start(dgc_argv(ARGS("run", "sh", "-c", "echo ready; read go; touch hk/pre-commit")));
    expect(run, "ready");
    on_host("mkdir hk; git config core.hooksPath hk");
    expect(run, "got core.hookspath while confined commands ran");
    assert_has(finish(run).err, "a command changed pre-commit");
    assert_false(exists("hk/pre-commit"));
}

TEST(hundreds_of_submodules_are_protected_like_one)
{
    on_host("cd .git; mkdir modules; cd modules; mkdir $(seq 700) $(seq -f %g/hooks 700); touch "
            "$(seq -f %g/config 700)");
    refused(ARGS("mv .git/modules/1 .git/old"));
    inside("touch .git/modules/700/hooks/x; echo >> .git/modules/700/config");
    assert_string_equal(on_host("cd .git/modules/700; ls hooks; cat config"), "");
}

TEST(hidden_and_set_aside_files_do_not_get_in_the_way_of_git_add)
{
    put(".env", CANARY);
    configure("'sandbox_hide': ['.env', '~/.ssh']");
    confined("mkdir .dgc; touch .dgc/x");
    assert_string_equal(inside("touch new; git add -A; git status -s"), "A  new\n");
}

TEST(a_control_file_that_appears_is_set_aside_and_announced)
{
    use_rig("old_mounts");
    on_host("rmdir .git/hooks; git config include.path ../conf/local");
    struct outcome outcome =
        confined("echo planted | tee .git/commondir .git/config.worktree; mkdir h .dgc "
                 "evil; touch evil/local h/x; mv h .git/hooks; ln -s evil conf");
    static const char *const paths[] = {".git/commondir", ".git/config.worktree", ".git/hooks",
                                        ".dgc", "conf"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_false(exists(paths[i]));
        assert_has(outcome.err, fmt("%s appeared", at(paths[i])));
    }
    assert_string_equal(on_host("cat .git/commondir.set-aside-*"), "planted\n");
}

TEST(it_is_set_aside_while_the_command_still_runs)
{
    inside("sleep 0.1; echo x > .git/commondir; while test -e .git/commondir; do sleep 0.01; done");
    struct outcome flood =
        dgc("", ARGS("run", "sh", "-c", "while :; do echo x > .git/commondir; done"));
    assert_has(flood.err, "kept changing control files");
    assert_false(exists(".git/commondir"));
}

TEST(locking_the_directory_does_not_keep_a_planted_file)
{
    dgc("", ARGS("run", "sh", "-c", "echo x > .git/commondir; chmod 0 .git"));
    on_host("chmod 755 .git");
    assert_false(exists(".git/commondir"));
}

TEST(a_link_to_the_hooks_is_put_back)
{
    on_host("rmdir .git/hooks; mkdir scripts; ln -s ../scripts .git/hooks");
    stays_inside("scripts", "touch .git/hooks/pre-commit");
    assert_has(confined("mkdir h; touch h/pre-commit; rm .git/hooks; mv -T h .git/hooks").err,
               "put back");
    assert_string_equal(on_host("readlink .git/hooks; ls scripts"), "../scripts\n");
}

TEST(the_config_stays_protected_after_the_host_rewrites_it)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    /* The command's own output would come while it still runs. */
    type(shell, "!touch /tmp/kept\n/git\n");
    expect(shell, "no private");
    on_host("git config user.name Rewritten; mkdir .dgc; git config -f .git/config.worktree a.b c");
    type(shell, "!git config user.name; ls /tmp; for f in .git/config .git/config.worktree "
                ".dgc/new; do echo planted >> $f; done\n");
    struct outcome outcome = finish(shell);
    assert_has(outcome.out, "Rewritten\nkept\n");
    assert_lacks(outcome.err, "unprotected");
    assert_lacks(outcome.err, "set aside");
    assert_lacks(get(".git/config"), "planted");
    assert_string_equal(on_host("git config -f .git/config.worktree -l; ls .dgc"), "a.b=c\n");
}

TEST(a_running_job_loses_the_rewritten_config_again_and_the_user_is_warned)
{
    struct process *run = start(
        dgc_argv(ARGS("run", "sh", "-c", "echo ready; read go; echo planted >> .git/config")));
    expect(run, "ready");
    on_host("git config user.name Rewritten; git config alias.x '!mine'");
    const char *warning = expect(run, "unless you set it");
    assert_has(warning, "got alias.x while confined commands ran");
    assert_lacks(warning, "user.name");
    on_host("git config alias.y '!mine'");
    expect(run, "got alias.y while");
    finish(run);
    assert_lacks(get(".git/config"), "planted");
}

TEST(a_linked_worktree_reads_its_repository_and_nothing_else)
{
    put(".env", CANARY);
    on_host("git worktree add -q --detach ~/trees/task; find .git -type f | sort | xargs sha256sum "
            "> ~/before");
    /* As if the parent lay in a place that is otherwise shown, such as /opt. */
    configure("'sandbox_read_allow': ['~/code']");
    scene.directory = at("~/trees/task");
    assert_has(inside("echo two >> file.txt; git status -s; git diff; git log --format=%s"),
               "+two\nfirst\n");
    assert_lacks(confined(fmt("cat %s", at(".env"))).all, CANARY);
    assert_int_not_equal(confined("git commit -qam x").status, 0);
    assert_int_not_equal(confined("echo 'gitdir: /x' > .git || rm .git").status, 0);
    on_host(fmt(
        "(cd %s; find .git -type f | sort | xargs sha256sum | cmp - ~/before); git commit -qam x",
        scene.project));
}

TEST(a_submodule_as_the_project_sees_its_repository_only)
{
    add_submodule();
    put(".env", CANARY);
    scene.directory = at("vendor/lib");
    assert_string_equal(inside("echo two >> file.txt; git status -s"), " M file.txt\n");
    assert_lacks(confined("cat ../../.env").all, CANARY);
    assert_has(on_host("cat ../../.env"), CANARY);
}

TEST(git_init_works_and_is_protected_from_the_next_command_on)
{
    scene.directory = at("~/private");
    assert_has(in_shell("!git init -q && ln .git/config second\n!git config gc.auto 2; echo "
                        "'[gc] auto = 3' >> second\n"),
               "is a new repository");
    assert_string_equal(inside("git config gc.auto"), "2\n");
    assert_lacks(get(".git/config"), "auto");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(everyday_git_works_as_the_user_without_credentials),
        CONFINED(control_files_can_be_neither_changed_nor_moved),
        CONFINED(where_dgc_cannot_mount_a_copy_they_are_read_only),
        CONFINED(submodules_and_worktree_records_are_protected_too),
        CONFINED(gc_works_beside_other_worktrees_and_prunes_none),
        CONFINED(many_worktrees_share_one_mount_and_none_is_pruned),
        CONFINED(the_index_does_not_lift_a_protection_unnoticed),
        CONFINED(hooks_that_the_host_names_while_a_job_runs_are_protected_from_it),
        CONFINED(hundreds_of_submodules_are_protected_like_one),
        CONFINED(hidden_and_set_aside_files_do_not_get_in_the_way_of_git_add),
        CONFINED(a_control_file_that_appears_is_set_aside_and_announced),
        CONFINED(it_is_set_aside_while_the_command_still_runs),
        CONFINED(locking_the_directory_does_not_keep_a_planted_file),
        CONFINED(a_link_to_the_hooks_is_put_back),
        CONFINED(the_config_stays_protected_after_the_host_rewrites_it),
        CONFINED(a_running_job_loses_the_rewritten_config_again_and_the_user_is_warned),
        CONFINED(a_linked_worktree_reads_its_repository_and_nothing_else),
        CONFINED(a_submodule_as_the_project_sees_its_repository_only),
        CONFINED(git_init_works_and_is_protected_from_the_next_command_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
