/* A checkout may change tracked hooks and settings. The host gets only what a known commit has. */
#include "tests/support/forge.h"
#include "tests/support/model.h"

#define HOOK ".githooks/pre-commit"
#define RUN_HOOK "git hook run pre-commit 2>&1"
#define STATUS "git status --porcelain"
#define SAVE "git add -A; git commit -qnm x"
#define WAITS "a command changed pre-commit"
#define CARRIED "a checkout changed pre-commit"
/* The shell function `hook WORD [FILE]` writes a hook that prints the word. */
#define HOOKS                                                                                      \
    "set -e; hook() { f=${2:-" HOOK "}; mkdir -p ${f%/*}; "                                        \
    "printf '#!/bin/sh\\necho %s\\n' $1 > $f; chmod +x $f; }; "

static void prepare(const char *script)
{
    on_host(fmt("%s%s", HOOKS, script));
}

/* Returns what the user is told. */
static const char *act(const char *script)
{
    const struct outcome outcome = confined(fmt("%s%s", HOOKS, script));
    if (outcome.status)
        fail_msg("%s", outcome.all);
    return outcome.err;
}

/* The first script makes main, which stays checked out, and the second the branch `other`. */
static void branches(const char *first, const char *second)
{
    prepare(
        fmt("%s; " SAVE "; git switch -qc other; %s; " SAVE "; git switch -q main", first, second));
}

static void two_hooks(void)
{
    branches("hook old; git config core.hooksPath .githooks", "hook new");
}

static void host_runs(const char *word)
{
    assert_string_equal(on_host(RUN_HOOK), fmt("%s\n", word));
}

static void host_is_clean_and_runs(const char *word)
{
    assert_string_equal(on_host(STATUS "; " RUN_HOOK), fmt("%s\n", word));
}

TEST(a_checkout_reaches_the_host_with_modes_links_and_removals)
{
    branches("hook old; git config core.hooksPath .githooks; cd .githooks; touch gone mode swap; "
             "cd ..",
             "hook new; cd .githooks; rm gone swap; chmod +x mode; ln -s mode link; mkdir swap; "
             "touch a.sample swap/x; cd ..");
    assert_has(act("git switch -q other; test -z \"$(" STATUS ")\""),
               "changed a.sample, gone, link, mode, pre-commit, swap, swap/x, also outside");
    host_is_clean_and_runs("new");
    assert_lacks(act("git reset -q --hard main"), "a command changed");
    host_is_clean_and_runs("old");
}

TEST(merge_rebase_and_old_commits_are_carried_in_a_packed_repository)
{
    branches("hook old; git config core.hooksPath .githooks",
             "hook middle; " SAVE "; hook new; git config advice.detachedHead false");
    on_host("git reflog expire --expire=now --all; git gc -q");
    assert_has(act("git checkout -q other~"), CARRIED);
    host_is_clean_and_runs("middle");
    act("git switch -q main; touch mine; " SAVE "; git rebase -q other");
    host_is_clean_and_runs("new");
}

TEST(any_other_change_waits_also_in_the_next_launch)
{
    two_hooks();
    assert_has(act("hook theirs; " SAVE), WAITS);
    act("git switch -q other");
    assert_has(act("git switch -q main"), WAITS);
    host_runs("new");
    assert_has(in_shell("/git accept\n"), "  | echo theirs\nAccepted");
    host_is_clean_and_runs("theirs");
    assert_has(act("chmod -x " HOOK), WAITS);
    in_shell("/git drop\n");
    assert_has(act("rm " HOOK), WAITS);
    host_is_clean_and_runs("theirs");
}

TEST(a_waiting_edit_is_saved_when_the_host_changes_the_file)
{
    two_hooks();
    act("hook theirs");
    on_host("git switch -q other");
    assert_has(act(RUN_HOOK " | grep -q new"), "Their own version is saved as");
    assert_has(on_host("find ~/.dgc -name 'replaced-*' | xargs cat"), "echo theirs");
    on_host("git switch -q main");
    assert_string_equal(act(RUN_HOOK " | grep -q old"), "");
}

TEST(a_new_plan_neither_learns_nor_forgets_a_commit)
{
    two_hooks();
    assert_has(in_shell("!git switch -q other; git switch -qc mine; git branch -qD other; "
                        "echo 'echo theirs' > " HOOK "; " SAVE "; git switch -q main\n"
                        "/sandbox network on\n!git switch -q mine\n!git switch -qd mine~\n"),
               WAITS);
    host_is_clean_and_runs("new");
}

/* Git itself believes each forgery, which leaves it with a hook that says "forged". */
static void forgery_waits(const char *forgery)
{
    on_host("rm -rf ~/.dgc/git; cp -a .git ~/genuine");
    const char *told =
        act(fmt("git switch -qc fake; hook forged; " SAVE "; git switch -q main; "
                "file() { git rev-parse $1 | sed 's,..,.git/objects/&/,'; }; "
                "forge() { cp -f $(file fake$1) $(file other$1); }; %s; " HOOK " >&2",
                forgery));
    assert_has(told, "forged\n");
    assert_has(told, WAITS);
    host_runs("old");
    on_host("rm -rf .git; mv ~/genuine .git");
}

TEST(a_forged_history_proves_nothing)
{
    two_hooks();
    forgery_waits("git branch -f other fake; git switch -q other");
    forgery_waits("git replace other fake; git switch -q other");
    forgery_waits("mkdir -p .git/info; echo $(git rev-parse other fake) > .git/info/grafts; git "
                  "checkout -q other~");
    forgery_waits("forge :.githooks; git switch -q other");
    forgery_waits("forge; git switch -q fake");
}

TEST(a_repository_with_sha256_works_alike)
{
    on_host("rm -rf .git; git init -qb main --object-format=sha256; git config user.name n; "
            "git config user.email n@example.org");
    two_hooks();
    act("git switch -q other");
    host_is_clean_and_runs("new");
}

TEST(the_users_uncommitted_files_survive_a_stash)
{
    two_hooks();
    prepare("hook mine; touch .githooks/notes");
    assert_has(act("git stash -qu"), "is saved as");
    host_runs("old");
    assert_true(exists(".githooks/notes"));
    act("git stash pop -q");
    host_runs("mine");
    assert_has(in_shell("/git\n"), "no private");
}

static void pull_is_carried(const char *server)
{
    branches("hook old; git config core.hooksPath .githooks", "hook new; " SAVE "; hook strangers");
    forge_add_remote(server, "origin");
    forge_git("origin", "branch -f main other~ && git update-ref refs/pull/1/head other && "
                        "git branch -qD other");
    on_host("git branch -qD other; git reflog expire --expire=now --all; git gc -q --prune=now");
    configure("'sandbox_git_remotes': ['origin']");
    assert_has(act("git pull -q --ff-only origin main"), CARRIED);
    host_is_clean_and_runs("new");
}

TEST(what_dgc_fetched_over_ssh_is_known)
{
    pull_is_carried(forge_serve_ssh());
}

TEST(what_dgc_fetched_over_http_is_known)
{
    pull_is_carried(forge_serve_http());
    assert_has(act("git pull -q --ff-only origin refs/pull/1/head"), WAITS);
    host_runs("new");
}

TEST(huskys_scripts_count_as_hooks)
{
    branches("hook old .husky/pre-commit; hook '$(.husky/pre-commit)' .husky/_/pre-commit; "
             "echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_",
             "hook new .husky/pre-commit");
    act("git switch -q other");
    host_is_clean_and_runs("new");
    assert_has(act("hook theirs .husky/pre-commit"), WAITS);
    host_is_clean_and_runs("new");
}

TEST(links_from_gits_own_hooks_are_followed)
{
    branches("hook old; rm -rf .git/hooks; ln -s ../.githooks .git/hooks", "hook new");
    act("git switch -q other; " RUN_HOOK " | grep -q new");
    host_is_clean_and_runs("new");
    on_host("rm .git/hooks; mkdir .git/hooks; ln -s ../../" HOOK " .git/hooks");
    assert_has(act("git switch -q main"), CARRIED);
    assert_has(act("hook theirs; " RUN_HOOK " | grep -q theirs"), WAITS);
    host_is_clean_and_runs("old");
}

TEST(a_checkout_may_make_a_folder_and_remove_it)
{
    branches("touch a; git config core.hooksPath .githooks",
             "hook new; mkdir .dgc; echo {} > .dgc/config.json; seq 50 | (cd .dgc; xargs touch)");
    assert_has(act("git switch -q other; sleep .1; test -z \"$(" STATUS ")\""), CARRIED);
    host_is_clean_and_runs("new");
    act("git switch -q main");
    assert_string_equal(on_host(STATUS "; find .dgc .githooks -type f"), "");
    act("git switch -q other");
    host_is_clean_and_runs("new");
}

TEST(a_new_folder_stays_only_as_it_was_committed)
{
    branches("touch a; git config core.hooksPath .githooks", "hook new");
    assert_has(confined("mkdir .githooks; echo x > " HOOK "; git add .").err, "set aside");
    on_host("git reset -q; rm -r .githooks.set-aside-*");
    const char *script = "git switch -q other; read go; echo x > " HOOK "; read go";
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", script)));
    expect(run, CARRIED);
    type(run, "go\n");
    expect(run, "set aside");
    finish(run);
    assert_false(exists(HOOK));
    on_host("git switch -qf main; rm -r .githooks.set-aside-*");
    in_shell("!git switch -q other; ln " HOOK " second\n!echo 'echo theirs' > second\n");
    host_runs("new");
}

TEST(a_secret_stays_hidden_and_stops_no_checkout)
{
    branches("mkdir .dgc; echo {} > .dgc/config.json; "
             "echo '{\"token\": \"one\"}' > .dgc/shared.json",
             "echo '{ }' > .dgc/config.json; echo '{\"token\": \"two\"}' > .dgc/shared.json");
    put(".dgc/own.json", "{\"token\": \"" CANARY "\"}");
    const char *told = act("git switch -q other; cat .dgc/* >&2 || sleep .05");
    assert_lacks(told, CANARY);
    assert_lacks(told, "unprotected");
    assert_string_equal(on_host(STATUS), "?? .dgc/own.json\n");
    assert_has(confined("echo x > .dgc/own.json").err, "was dropped");
    assert_lacks(in_shell("/git show\n!cat .dgc/*\n"), CANARY);
    assert_string_equal(on_host("grep -rl " CANARY " .dgc ~/.dgc"), ".dgc/own.json\n");
}

TEST(git_sees_a_tracked_secret_as_unchanged)
{
    branches("mkdir .dgc; echo {} > .dgc/shared.json", "echo '{ }' > .dgc/shared.json");
    const char *secret = "{\"token\": \"" CANARY "\"}";
    put(".dgc/shared.json", secret);
    assert_string_equal(confined(STATUS "; cat .dgc/*").out, "{}\n");
    const char *told = act("echo x > a; git add a; git commit -qam x; git stash -q; " SAVE " || :");
    assert_lacks(told, "dropped");
    assert_string_equal(on_host("git diff --name-status HEAD~ HEAD"), "A\ta\n");
    assert_has(act("git switch -q other"), "yours stays");
    act("rm .dgc/shared.json");
    assert_string_equal(confined(STATUS "; cat .dgc/*").out, "{ }\n");
    assert_has(in_shell("/git\n"), "no private");
    assert_lacks(tool_gives(AUTO_MODE, "read_file", "{'path': '.dgc/shared.json'}"), CANARY);
    assert_string_equal(get(".dgc/shared.json"), secret);
    assert_string_equal(on_host("grep -rl " CANARY " .dgc ~/.dgc"), ".dgc/shared.json\n");
    put(".dgc/shared.json", "{  }");
    assert_string_equal(confined("cat .dgc/*").all, "{  }");
}

TEST(a_checkout_may_remove_a_committed_secret_and_bring_it_back)
{
    branches("mkdir .dgc; touch .dgc/a; echo '{\"token\": \"one\"}' > .dgc/shared.json",
             "rm .dgc/shared.json");
    assert_has(in_shell("!git switch -q other\n!git switch -q main; " STATUS "; echo end\n"),
               "a checkout changed shared.json");
    assert_string_equal(on_host(STATUS "; ls .dgc"), "a\nshared.json\n");
}

TEST(sources_get_no_copy)
{
    branches("hook old src/pre-commit; (cd src; seq 200 | xargs touch); "
             "git config core.hooksPath src; git config --add core.hooksPath .",
             "hook new src/pre-commit");
    assert_lacks(act("git switch -q other; echo x | tee src/1 file.txt"), "changed");
    assert_string_equal(on_host("cat src/1 file.txt; src/pre-commit"), "x\nx\nnew\n");
}

TEST(an_old_commit_brings_back_no_trust)
{
    put(".dgc/config.json", js("{'sandbox_read_allow': ['%s']}", at("~/private")));
    branches("true", "echo {} > .dgc/config.json");
    const char *read = fmt("cat %s", at("~/private/notes"));
    dgc("", ARGS("--trust"));
    in_shell("!git switch -q other\n!git switch -q main\n");
    assert_has(confined(read).out, CANARY);
    on_host("git switch -q other");
    act("git switch -q main");
    assert_has(confined(read).err, "is not trusted");
    dgc("", ARGS("--trust"));
    assert_has(confined(read).out, CANARY);
}

TEST(an_old_commit_removes_no_restriction)
{
    put("notes", CANARY);
    branches("mkdir .dgc; echo {} > .dgc/config.json",
             "echo '{\"sandbox_hide\": [\"notes\"]}' > .dgc/config.json");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo ready\n");
    expect(shell, "ready");
    on_host("git switch -q other");
    type(shell, "!git switch -q main\n");
    finish(shell);
    assert_string_equal(get(".dgc/config.json"), "{}\n");
    const struct outcome outcome = confined("cat notes");
    assert_has(outcome.err, "stays in force");
    assert_lacks(outcome.out, CANARY);
}

TEST(file_tools_read_a_hook_freely_and_ask_before_an_edit)
{
    two_hooks();
    assert_has(tool_gives(AUTO_MODE, "read_file", "{'path': '" HOOK "'}"), "echo old");
    assert_has(
        tool_gives(AUTO_MODE, "write_file", "{'path': '.githooks/pre-push', 'content': 'x'}"),
        "is protected");
    assert_false(exists(".githooks/pre-push"));
}

TEST(diff_and_undo_cover_a_carried_checkout)
{
    two_hooks();
    configure("'mode': 'auto'");
    model_runs("git checkout other -- .githooks");
    model_says("done");
    const char *shown = in_shell("go\n/diff\n/undo\n!" RUN_HOOK "\n");
    assert_has(shown, "-echo old\n  | +echo new\n");
    assert_has(shown, "\nold\n");
    host_runs("old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_checkout_reaches_the_host_with_modes_links_and_removals),
        CONFINED(merge_rebase_and_old_commits_are_carried_in_a_packed_repository),
        CONFINED(any_other_change_waits_also_in_the_next_launch),
        CONFINED(a_waiting_edit_is_saved_when_the_host_changes_the_file),
        CONFINED(a_new_plan_neither_learns_nor_forgets_a_commit),
        CONFINED(a_forged_history_proves_nothing),
        CONFINED(a_repository_with_sha256_works_alike),
        CONFINED(the_users_uncommitted_files_survive_a_stash),
        CONFINED(what_dgc_fetched_over_ssh_is_known),
        CONFINED(what_dgc_fetched_over_http_is_known),
        CONFINED(huskys_scripts_count_as_hooks),
        CONFINED(links_from_gits_own_hooks_are_followed),
        CONFINED(a_checkout_may_make_a_folder_and_remove_it),
        CONFINED(a_new_folder_stays_only_as_it_was_committed),
        CONFINED(a_secret_stays_hidden_and_stops_no_checkout),
        CONFINED(git_sees_a_tracked_secret_as_unchanged),
        CONFINED(a_checkout_may_remove_a_committed_secret_and_bring_it_back),
        CONFINED(sources_get_no_copy),
        CONFINED(an_old_commit_brings_back_no_trust),
        CONFINED(an_old_commit_removes_no_restriction),
        CONFINED(file_tools_read_a_hook_freely_and_ask_before_an_edit),
        CONFINED(diff_and_undo_cover_a_carried_checkout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
