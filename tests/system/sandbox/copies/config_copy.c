/* Commands rewrite a private copy of git's config, of which only harmless keys reach the host. */
#include "tests/support/model.h"

#define URL "https://forge.invalid/a.git"
#define SUBMODULE "git -c protocol.file.allow=always submodule -q "

static const char *host_value(const char *key)
{
    return unconfined(fmt("git config --get-all '%s'", key)).out;
}

/* The script changes the config inside, for later launches too, and unconfined, but not outside. */
static void stays_private(const char *script)
{
    const char *before = get(".git/config");
    const char *listed = inside("git config --local -l");
    const struct outcome outcome = confined(fmt("set -e; %s", script));
    assert_string_equal(fmt("%s: %d\n%s", script, outcome.status, get(".git/config")),
                        fmt("%s: 0\n%s", script, before));
    assert_has(outcome.err, "not outside the sandbox");
    assert_string_not_equal(inside("git config --local -l"), listed);
    assert_has(in_shell("/git drop\n"), "Dropped");
    assert_string_not_equal(
        on_host(fmt("rm -rf ~/copy; cp -a . ~/copy; cd ~/copy; %s; cat .git/config", script)),
        before);
}

static void add_origin(void)
{
    on_host("git remote add origin " URL "; git update-ref refs/remotes/origin/main HEAD; git "
            "branch -qu origin/main");
}

TEST(harmless_keys_are_written_into_the_hosts_own_file)
{
    add_origin();
    on_host("echo '# a comment' >> .git/config; chmod 640 .git/config");
    const char *file = on_host("stat -c '%i %a' .git/config");
    assert_string_equal(
        confined("git config user.email w@example.org; git config pull.rebase "
                 "merges; git branch -m trunk; git switch -qc topic -t origin/main; "
                 "git remote set-branches origin main")
            .all,
        "");
    assert_string_equal(
        on_host("git config --local --get-regexp 'user.e|pull|branch|fetch' | sort"),
        "branch.topic.merge refs/heads/main\nbranch.topic.remote origin\n"
        "branch.trunk.merge refs/heads/main\nbranch.trunk.remote origin\n"
        "pull.rebase merges\n"
        "remote.origin.fetch +refs/heads/main:refs/remotes/origin/main\n"
        "user.email w@example.org\n");
    assert_has(get(".git/config"), "# a comment\n");
    assert_string_equal(on_host("stat -c '%i %a' .git/config"), file);
    assert_has(in_shell("/git\n"), "no private git settings");
}

TEST(every_other_key_and_every_bad_value_stays_inside)
{
    add_origin();
    static const char *const scripts[] = {
        "git config core.fsmonitor x",
        "git config some.newkey true",
        "git config include.path x",
        "git config user.signingKey x",
        "git config commit.gpgSign false",
        "git config core.fileMode false",
        "git config pull.rebase sideways",
        "git config user.name \"$(printf 'a\\n[core]')\"",
        "git config branch.main.remote ../other",
        "git config branch.main.pushRemote absent",
        "git config branch.main.merge HEAD",
        "git config remote.pushDefault origin",
        "git config remote.origin.fetch '+refs/heads/*:refs/heads/*'",
        "git config remote.origin.fetch 'refs/heads/*:refs/remotes/origin/x'",
        "git config remote.origin.fetch 'refs/heads/**:refs/remotes/origin/*'",
        "git config remote.origin.fetch 'refs/heads/a:refs/remotes/origin/a.lock'",
        "git config submodule.a.update '!x'",
        "git config submodule.../a.url https://forge.invalid/",
        "git config submodule.a.url $PWD",
        "git remote set-url origin https://other.invalid/",
        "git remote set-url --push origin https://other.invalid/",
        "git config --remove-section remote.origin; git config --remove-section branch.main",
        "git remote rename origin up",
        "git config submodule.a.active true; git config --unset core.repositoryFormatVersion",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        stays_private(scripts[i]);
}

TEST(a_new_remote_needs_an_ordinary_url_and_a_name_that_means_nothing_yet)
{
    put("~/.gitconfig", fmt("%s[url \"%s/\"]\ninsteadOf = https://mirror.invalid/\n",
                            get("~/.gitconfig"), scene.project));
    configure("'sandbox_git_remotes': ['granted'], 'permissions': {'allow': ['GitPush(rule*)']}");
    on_host("git config branch.main.remote named; git remote add old " URL);
    inside("true");
    on_host("git remote remove old");
    static const char *const remotes[] = {"granted " URL,
                                          "ruled " URL,
                                          "named " URL,
                                          "old " URL,
                                          "a $PWD/.git",
                                          "a ../project",
                                          "a file://$PWD",
                                          "a /tmp/absent",
                                          "a ext::x",
                                          "a http://forge.invalid/",
                                          "a https://me:secret@forge.invalid/",
                                          "a https://mirror.invalid/x",
                                          "a/b " URL};
    for (size_t i = 0; i < COUNT_OF(remotes); i++)
        stays_private(fmt("git remote add %s", remotes[i]));
}

TEST(a_commands_remote_is_named_and_tracked_only_once_accepted)
{
    assert_has(confined("git remote add web " URL).err, "added the remote web (" URL ")");
    assert_string_equal(host_value("remote.web.url"), URL "\n");
    inside("git update-ref refs/remotes/web/main HEAD; git branch -qu web/main");
    assert_string_equal(host_value("branch.main.remote"), "");
    assert_has(in_shell("/git\n"), "a command's remote");
    in_shell("/git accept remote.web\n!true\n");
    assert_string_equal(on_host("git rev-parse --abbrev-ref @{u}"), "web/main\n");
}

TEST(a_remote_in_a_file_of_its_own_is_set_aside)
{
    const char *script = "mkdir -p .git/remotes .git/branches; echo 'URL: " URL "' > "
                         ".git/remotes/a; echo " URL " > .git/branches/b";
    const char *urls = "git ls-remote --get-url a; git ls-remote --get-url b";
    assert_has(confined(script).err, "would give your git a remote");
    assert_string_equal(on_host(urls), "a\nb\n");
    on_host(fmt("%s; sleep .05", script));
    assert_string_equal(confined("git status -s").err, "");
    assert_string_equal(on_host(urls), URL "\n" URL "\n");
    assert_has(confined("echo 'URL: other' > .git/remotes/a").err, "set aside");
    assert_string_equal(on_host(urls), "a\n" URL "\n");
}

TEST(a_submodules_url_cannot_be_changed_in_two_steps)
{
    on_host("git config submodule.a.url " URL);
    inside("git config --remove-section submodule.a");
    assert_string_equal(host_value("submodule.a.url"), "");
    stays_private("git config submodule.a.url https://other.invalid/");
    inside("git config submodule.a.url " URL);
    assert_string_equal(host_value("submodule.a.url"), URL "\n");
}

TEST(the_user_is_told_once_and_can_accept_or_drop_each_key)
{
    assert_has(confined("git config alias.a '!echo one'; git config alias.b status").err,
               "a command changed alias.a, alias.b");
    assert_string_equal(confined("git a; git config alias.a '!echo two'").all, "one\n");
    const char *said = in_shell("/git\n/git accept alias.c\n/git acept\n/git accept alias.a\n");
    assert_has(said, ".git/config: alias.b = \"status\"");
    assert_has(said, "Nothing private is called alias.c");
    assert_has(said, "Usage: /git");
    assert_string_equal(on_host("git a; git config alias.b || true"), "two\n");
    assert_string_equal(in_shell("/git drop\n!git a; git config alias.b || true\n"),
                        "Dropped. Commands get what your own git has.\ntwo\n");
    assert_has(confined("git config alias.b status").err, "a command changed alias.b");
}

TEST(accepting_shows_the_files_that_a_key_names_and_saves_what_it_replaces)
{
    on_host("git config core.hooksPath mine");
    inside("mkdir h; echo 'first line' > h/pre-commit; ln h/pre-commit second; echo '#included' > "
           "inc; git config core.hooksPath h; git config include.path ../inc");
    const char *said = in_shell("/git accept\n");
    assert_has(said, "core.hookspath = \"h\" (yours is \"mine\")");
    assert_has(said, "h/pre-commit:\n  | first line\n");
    assert_has(said, "inc:\n  | #included\n");
    assert_has(on_host("cat ~/.dgc/git/*/*/*/replaced-*"), "hooksPath = mine");
    inside("echo more | tee -a second h/pre-commit");
    assert_string_equal(get("h/pre-commit"), "first line\n");
}

TEST(the_users_change_wins_and_the_next_command_sees_it)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!git config alias.a theirs; git config alias.b theirs\n");
    expect(shell, "/git in dgc");
    on_host("git config alias.a mine; echo '[in]place = yes' >> .git/config");
    type(shell, "!git config alias.a; git config alias.b; git config in.place\n");
    const struct outcome outcome = finish(shell);
    assert_has(outcome.all, "mine\ntheirs\nyes\n");
    assert_lacks(outcome.all, "while confined commands ran");
    assert_string_equal(host_value("alias.b"), "");
}

TEST(nothing_that_dgc_writes_uncovers_the_hosts_file)
{
    const char *loop = "echo ready; until test -e stop; do test -L .git/config || touch open; done";
    struct process *job = start(dgc_argv(ARGS("run", "sh", "-c", loop)));
    expect(job, "ready");
    inside("git config user.name A; git config alias.a b");
    in_shell("!git config user.name B\n/git accept\n");
    assert_string_equal(on_host("git config user.name; git config alias.a"), "B\nb\n");
    put("stop", "");
    assert_string_equal(finish(job).err, "");
    assert_false(exists("open"));
}

TEST(a_held_lock_delays_a_key_and_loses_none)
{
    inside("true");
    put(".git/config.lock", "the user's");
    assert_has(confined("git config user.name Late").err, "config.lock exists");
    assert_string_equal(on_host("cat .git/config.lock; rm .git/config.lock"), "the user's");
    inside("true");
    assert_string_equal(on_host("git config user.name"), "Late\n");
}

TEST(a_spoiled_copy_costs_the_host_nothing)
{
    on_host("git config user.name Mine");
    const char *before = get(".git/config");
    static const char *const scripts[] = {
        ": > .git/config",
        "rm .git/dgc/config; mkfifo .git/dgc/config",
        "ln -sf ~/private/notes .git/dgc/config",
        "rm .git/dgc/config; mkdir -p .git/dgc/config/a",
        "echo '[advice] 1 = true' >> .git/config",
        "truncate -s 1G .git/config",
        "chmod 0 .git/dgc/config .git/dgc",
        "for i in $(seq 3000); do echo \"[branch \\\"$i\\\"]rebase\"; done >> .git/config"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        inside(scripts[i]);
        assert_string_equal(get(".git/config"), before);
        assert_lacks(in_shell("/git drop\n"), CANARY);
        assert_string_equal(inside("cat .git/config"), before);
    }
}

TEST(git_init_in_the_repository_does_not_turn_off_file_modes)
{
    assert_string_equal(confined("git init -q").all, "");
    assert_string_equal(inside("git config core.fileMode"), "true\n");
}

TEST(sparse_checkout_wakes_no_file_that_runs_a_program)
{
    on_host("git worktree add -q --detach ~/tree; git config -f "
            ".git/worktrees/tree/config.worktree core.fsmonitor x");
    inside("git sparse-checkout set a; git config --worktree core.pager x");
    assert_string_equal(host_value("extensions.worktreeConfig"), "");
    on_host("rm .git/worktrees/tree/config.worktree");
    inside("true");
    assert_string_equal(on_host("git sparse-checkout list; git config core.pager || true"), "a\n");
}

TEST(a_new_submodule_keeps_its_programs_inside)
{
    make_repository("~/library");
    configure("'sandbox_read_allow': ['~/library']");
    const struct outcome outcome =
        confined(SUBMODULE "add ~/library lib; git -C lib config alias.a '!echo ran'; install "
                           "/bin/false .git/modules/lib/hooks/pre-commit");
    assert_lacks(outcome.err, "set aside");
    assert_has(outcome.err, "a command changed pre-commit");
    assert_string_equal(inside("cd lib; git a; ! git commit -qm x --allow-empty"), "ran\n");
    assert_string_equal(on_host("cd lib; ! git config alias.a && git commit -qm x --allow-empty && "
                                "git remote get-url origin"),
                        fmt("%s\n", at("~/library")));
}

TEST(a_new_submodule_gets_only_its_clone_and_what_an_old_one_would)
{
    make_repository("~/library");
    configure("'sandbox_read_allow': ['~/library']");
    const char *told =
        confined(SUBMODULE "add ~/library lib; cd lib; git remote set-url --push origin " URL "; "
                           "git config --add remote.origin.fetch '+refs/heads/*:refs/heads/*'; "
                           "git remote add web " URL "; git config remote.pushDefault web; "
                           "git config branch.main.pushRemote folder; "
                           "git config commit.gpgSign false")
            .err;
    assert_has(told, "added the remote web");
    const char *list = "git -C lib config --local -l";
    static const char *const waiting[] = {"pushurl", ":refs/heads/", "pushdefault", "pushremote",
                                          "gpgsign"};
    for (size_t i = 0; i < COUNT_OF(waiting); i++) {
        assert_has(inside(list), waiting[i]);
        assert_lacks(on_host(list), waiting[i]);
    }
    assert_string_equal(on_host("git -C lib rev-parse --abbrev-ref @{u}"), "origin/main\n");
}

/* The script ends in a new repository. Its command goes on after dgc has cleaned the host's. */
static const char *still_sees_its_settings(const char *script, const char *git_dir)
{
    const char *whole =
        fmt("set -e; %s; install /bin/false $(git rev-parse --git-path hooks)/pre-commit; "
            "git config alias.a '!echo ran'; echo ready; read go; "
            "until [ -L $(git rev-parse --git-dir)/config ]; do sleep .05; done; git a; "
            "git commit -qm x --allow-empty || echo hooked; git config --unset alias.a; "
            "git remote add late " URL "late",
            script);
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", whole)));
    expect(run, "ready");
    on_host(fmt("while grep -q alias %s/config; do sleep .05; done", git_dir));
    type(run, "go\n");
    const struct outcome outcome = finish(run);
    assert_has(outcome.out, "ran\nhooked\n");
    assert_false(exists(fmt("%s/hooks/pre-commit", git_dir)));
    return outcome.err;
}

TEST(a_long_command_keeps_what_it_set_in_a_new_submodule)
{
    make_repository("~/library");
    configure("'sandbox_read_allow': ['~/library']");
    still_sees_its_settings(SUBMODULE "add ~/library lib; cd lib", ".git/modules/lib");
    assert_string_equal(inside("cd lib; git config alias.a || git remote"), "late\norigin\n");
    assert_string_equal(on_host("git -C lib remote"), "late\norigin\n");
}

TEST(a_long_command_keeps_what_it_set_in_a_new_repository)
{
    on_host("rm -rf .git");
    const char *told =
        still_sees_its_settings("git init -q; git config user.name n; git config user.email n@n; "
                                "git remote add early " URL "; git remote add own $PWD",
                                ".git");
    assert_has(told, "added the remote early");
    assert_lacks(told, "remote.late");
    assert_string_equal(on_host("git remote"), "early\nlate\n");
}

TEST(a_clone_under_way_gets_no_copy_yet)
{
    make_repository("~/library");
    configure("'sandbox_read_allow': ['~/library']");
    const char *script = "set -e; mkdir .git/modules; git clone -qn --separate-git-dir "
                         ".git/modules/lib ~/library lib; echo ready; read go; "
                         "git -C lib config core.worktree ../../../lib; git -C lib reset -q --hard";
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", script)));
    expect(run, "ready");
    on_host("git config alias.x '!mine'");
    expect(run, "got alias.x");
    type(run, "go\n");
    assert_int_equal(finish(run).status, 0);
    assert_string_equal(on_host("git -C lib config core.worktree"), "../../../lib\n");
}

TEST(a_new_repository_gets_no_remote_that_has_a_grant)
{
    configure("'sandbox_git_remotes': ['origin']");
    scene.directory = at("~/private");
    assert_has(confined("git init -q; git remote add origin " URL "; git remote add b " URL
                        "b; git "
                        "config user.name New")
                   .err,
               "added the remote b");
    assert_string_equal(on_host("git remote; git config --local user.name"), "b\nNew\n");
    assert_string_equal(inside("git remote"), "b\norigin\n");
}

TEST(a_repository_that_replaces_another_inherits_nothing)
{
    inside("git config alias.a b; touch .git/hooks/pre-commit");
    on_host("rm -rf .git; git init -q");
    assert_string_equal(confined("git config alias.a; ls .git/hooks | grep -v sample").all, "");
}

TEST(hooks_of_dgc_and_read_only_commands_get_the_hosts_config)
{
    inside("git config alias.a private");
    assert_string_equal(
        dgc("", ARGS("run", "--sandbox", "read-only", "git", "config", "alias.a")).out, "");
    configure("'hooks': {'PreToolUse': [{'hooks': [{'type': 'command', 'command': 'git config -l "
              "> seen; git config a.b c 2>> seen; true'}]}]}");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'git config alias.a'}"), "private");
    assert_has(get("seen"), "could not write config");
    assert_lacks(get("seen"), "alias.a");
}

TEST(no_copy_lifts_a_restriction)
{
    on_host("git config a.b " CANARY "; echo " CANARY " > .git/hooks/secret");
    assert_has(inside("cat .git/dgc/config .git/hooks/secret"), CANARY);
    configure("'sandbox_hide': ['.git/config', '.git/hooks/secret']");
    assert_lacks(confined("grep -r canary .git/").all, CANARY);
    configure("'sandbox_protect': ['.git/config', '.git/hooks/secret']");
    assert_int_not_equal(confined("git config c.d e || echo >> .git/hooks/secret").status, 0);
}

TEST(a_launch_survives_a_host_that_keeps_rewriting_the_config)
{
    struct process *writer =
        start(ARGS("/bin/sh", "-c",
                   "until test -e stop; do git config user.name x$((n += 1)); echo on; done"));
    expect(writer, "on");
    for (int i = 0; i < 25; i++)
        inside("true");
    put("stop", "");
    finish(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(harmless_keys_are_written_into_the_hosts_own_file),
        CONFINED(every_other_key_and_every_bad_value_stays_inside),
        CONFINED(a_new_remote_needs_an_ordinary_url_and_a_name_that_means_nothing_yet),
        CONFINED(a_commands_remote_is_named_and_tracked_only_once_accepted),
        CONFINED(a_remote_in_a_file_of_its_own_is_set_aside),
        CONFINED(a_submodules_url_cannot_be_changed_in_two_steps),
        CONFINED(the_user_is_told_once_and_can_accept_or_drop_each_key),
        CONFINED(accepting_shows_the_files_that_a_key_names_and_saves_what_it_replaces),
        CONFINED(the_users_change_wins_and_the_next_command_sees_it),
        CONFINED(nothing_that_dgc_writes_uncovers_the_hosts_file),
        CONFINED(a_held_lock_delays_a_key_and_loses_none),
        CONFINED(a_spoiled_copy_costs_the_host_nothing),
        CONFINED(git_init_in_the_repository_does_not_turn_off_file_modes),
        CONFINED(sparse_checkout_wakes_no_file_that_runs_a_program),
        CONFINED(a_new_submodule_keeps_its_programs_inside),
        CONFINED(a_new_submodule_gets_only_its_clone_and_what_an_old_one_would),
        CONFINED(a_long_command_keeps_what_it_set_in_a_new_submodule),
        CONFINED(a_long_command_keeps_what_it_set_in_a_new_repository),
        CONFINED(a_clone_under_way_gets_no_copy_yet),
        CONFINED(a_new_repository_gets_no_remote_that_has_a_grant),
        CONFINED(a_repository_that_replaces_another_inherits_nothing),
        CONFINED(hooks_of_dgc_and_read_only_commands_get_the_hosts_config),
        CONFINED(no_copy_lifts_a_restriction),
        CONFINED(a_launch_survives_a_host_that_keeps_rewriting_the_config),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
