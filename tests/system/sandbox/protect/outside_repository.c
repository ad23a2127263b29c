/* A repository outside the project that commands may write: a linked worktree's, one behind a link,
 * or a write grant. */
#include "sandbox/backends/backend.h"
#include "sandbox/backends/linux/domain.h"
#include "sandbox/planning/git_paths.h"
#include "sandbox/project.h"
#include "sandbox/report/explain.h"
#include "tests/support/acts.h"
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

#define GRANTED "'sandbox_worktree_commit': true"
#define COMMIT "git commit -q --allow-empty -m "
#define SUBMODULE "git -c protocol.file.allow=always submodule -q "
#define REPOSITORY "\"$(git rev-parse --git-common-dir)\""
#define PLANT_HOOK(directory)                                                                      \
    "printf '#!/bin/sh\\necho hook ran >&2\\n' > " directory                                       \
    "/hooks/pre-commit; chmod +x " directory "/hooks/pre-commit"

/* The scene's project becomes the parent. */
static void enter_worktree(const char *members)
{
    on_host("git worktree add -q --detach ~/sibling; git worktree add -q -b task ~/code/tree");
    scene.directory = at("~/code/tree");
    configure(members);
}

static const char *in_parent(const char *script)
{
    return on_host(fmt("cd %s; %s", scene.project, script));
}

/* Runs a script in a shell that stays open, and returns all that was said until it ended. */
static const char *run_in(struct process *shell, const char *script)
{
    type(shell, fmt("!%s\n!echo en''ded\n", script));
    return expect(shell, "ended");
}

/* The config and hooks of the working directory's repository can change only in a private copy. */
static void assert_controls_are_private(void)
{
    inside("git config alias.greet '!echo hello'; git config user.email w@example.org; " PLANT_HOOK(
        REPOSITORY));
    assert_string_equal(confined("git greet; " COMMIT "hooked").all, "hello\nhook ran\n");
    assert_int_not_equal(unconfined("git greet").status, 0);
    assert_string_equal(unconfined(COMMIT "mine").all, "");
    assert_string_equal(on_host("git config --local user.email"), "w@example.org\n");
    const char *told =
        confined("cd " REPOSITORY "; echo /tmp > objects/info/alternates; echo . > commondir").err;
    assert_has(told, "/alternates appeared");
    assert_has(told, "/commondir appeared");
    on_host("cd " REPOSITORY "; test ! -e commondir && test ! -e objects/info/alternates");
}

TEST(a_worktree_has_everyday_git_and_leaves_nothing_half_done)
{
    enter_worktree(GRANTED);
    in_parent("git config gc.reflogExpire 1.day; touch a; git add a; git commit -qm upstream; git "
              "switch -qc side; touch b; git add b; git commit -qm picked; git switch -q main");
    const char *sibling = fingerprint(".git/worktrees/sibling");
    assert_string_equal(
        confined(
            "set -e; echo two > file.txt; git commit -qam draft; git commit -q --amend -m mine;"
            "git rebase -q main; git cherry-pick side > /dev/null; echo 3 > file.txt; git "
            "stash -q; git stash pop -q; git branch -qD side; git branch -m new; git gc -q")
            .all,
        "");
    assert_string_equal(in_parent("git fsck --no-dangling; git log --format=%s -3 new"),
                        "picked\nmine\nupstream\n");
    assert_false(exists(".git/worktrees/tree/CHERRY_PICK_HEAD"));
    assert_has(get(".git/packed-refs"), "refs/heads/new");
    assert_has(confined("git worktree prune; echo x > " REPOSITORY "/worktrees/sibling/HEAD").err,
               "Read-only file system");
    assert_string_equal(fingerprint(".git/worktrees/sibling"), sibling);
    assert_controls_are_private();
    assert_has(in_shell("/git\n"), "alias.greet");
}

TEST(each_worktree_keeps_its_own_settings)
{
    enter_worktree(GRANTED);
    inside("git sparse-checkout set src; git config --worktree core.pager evil");
    assert_string_equal(inside("git config core.pager"), "evil\n");
    assert_has(get(".git/worktrees/tree/config.worktree"), "true");
    assert_lacks(get(".git/worktrees/tree/config.worktree"), "evil");
    cannot("git config -f " REPOSITORY "/config.worktree core.sparseCheckout true");
    cannot("echo ../.. > \"$(git rev-parse --git-dir)/commondir\"");
}

TEST(the_parents_state_stays_read_only_when_the_host_replaces_it)
{
    static const char *const names[] = {"index",     "HEAD",         "logs/HEAD",
                                        "ORIG_HEAD", "rebase-merge", "modules"};
    enter_worktree(GRANTED);
    struct process *shell = start(dgc_argv((const char *const[]){NULL}));
    run_in(shell, COMMIT "first");
    in_parent("git switch -qc other; touch a; git add a; git commit -qm a; git reflog expire --all;"
              "GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi HEAD~ 2> /dev/null");
    const char *before = in_parent("git status; git reflog");
    const char *script = "";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = at(fmt(".git/%s", names[i]));
        assert_true(exists(path));
        script = fmt("%s{ touch %s || mv %s %s.x; } 2> /dev/null && echo chan''ged; ", script, path,
                     path, path);
    }
    const char *told = run_in(shell, script);
    assert_lacks(told, "changed");
    run_in(shell, fmt("touch %s", at(".git/index")));
    assert_string_equal(in_parent("git status; git reflog"), before);
    assert_has(unconfined(script).out, "changed");
    assert_has(finish(shell).all, "belongs to another worktree");
}

TEST(the_user_hears_of_the_gap_and_keeps_their_own_operation)
{
    enter_worktree(GRANTED);
    struct process *shell = start(dgc_argv((const char *const[]){NULL}));
    run_in(shell, fmt("%s &", sleeper()));
    in_parent("touch a; git add a");
    expect(shell, "the main working tree's index changed while confined commands ran");
    in_parent("git rev-parse HEAD > .git/MERGE_HEAD");
    expect(shell, "MERGE_HEAD changed");
    assert_has(run_in(shell, fmt("touch %s", at(".git/MERGE_HEAD"))), "Read-only file system");
    finish(shell);
    assert_true(exists(".git/MERGE_HEAD"));
}

TEST(what_a_command_leaves_for_the_parents_git_is_disarmed)
{
    enter_worktree(GRANTED);
    const char *told =
        confined("cd " REPOSITORY "; mkdir rebase-merge; echo 'exec evil' > "
                 "rebase-merge/git-rebase-todo; ln -s /etc/passwd SQUASH_MSG; mv refs gone")
            .err;
    assert_has(told, "rebase-merge changed");
    assert_lacks(get(".git/rebase-merge/git-rebase-todo"), "evil");
    assert_false(exists(".git/SQUASH_MSG"));
    assert_true(exists(".git/refs"));
    scene.directory = scene.project;
    configure(fmt("'sandbox_read_allow': ['%s']", at(".git/objects/way")));
    on_host("rm -r .git/rebase-merge; ln -s ~/private .git/objects/way");
    make_repository("~/unrelated");
    scene.directory = at("~/unrelated");
    assert_has(dgc("", ARGS("run", "true")).err, "a link that commands can change");
}

TEST(a_worktrees_submodule_has_controls_and_the_parents_is_left_alone)
{
    make_repository("~/library");
    on_host(SUBMODULE "add ~/library lib; " COMMIT "lib; git -C lib config core.pager mine");
    enter_worktree(GRANTED ", 'sandbox_read_allow': ['~/library']");
    inside(SUBMODULE "update --init; git -C lib config core.fsmonitor early");
    inside("git -C lib config core.pager late; cd lib; git -c user.name=a -c user.email=a@b "
           "commit -q --allow-empty -m inner");
    assert_has(inside("git -C lib config -l"), "early");
    assert_lacks(on_host("git -C lib config -l"), "early");
    assert_lacks(on_host("git -C lib config -l"), "late");
    assert_string_equal(on_host("git -C lib log -1 --format=%s"), "inner\n");
    const char *before = fingerprint(".git/modules");
    inside(fmt("mkdir fake; echo 'gitdir: %s' > fake/.git", at(".git/modules/lib")));
    assert_string_equal(fingerprint(".git/modules"), before);
}

TEST(worktrees_inside_a_bare_repository_stay_apart)
{
    static const char *const trees[] = {"mine", "trees/mine"};
    configure(GRANTED);
    on_host("git clone -q --bare . ~/bare.git; cd ~/bare.git; git config user.name a; git config "
            "user.email a@b; for t in mine other trees/mine trees/other; do git worktree add -q "
            "--detach $t; done");
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        scene.directory = at(fmt("~/bare.git/%s", trees[i]));
        inside("echo two > file.txt; git commit -qam second; git pack-refs --all");
        cannot("touch ../other/file.txt");
    }
}

TEST(the_first_refusal_offers_commits)
{
    enter_worktree("");
    pane_start("--mode auto");
    model_runs(COMMIT "first");
    model_runs(COMMIT "again");
    model_says("all done");
    pane_enter("commit");
    assert_has(pane_shows("y yes"), "Let commands commit to this repository?\n");
    KEYS("y");
    pane_shows("all done");
    assert_has(model_system_prompt(0), "until the user allows that");
    assert_has(model_request(1), "has now allowed git commits");
    assert_has(model_last_message(1), "git can commit, rebase");
    assert_string_equal(on_host("git log --format=%s | head -1"), "again\n");
    pane_enter("/sandbox revoke commits");
    pane_shows("Revoked commits");
    pane_enter("!" COMMIT "late");
    assert_lacks(pane_shows("exit code 128"), "y yes");
    pane_finish();
    assert_lacks(get("~/.dgc/config.json"), "sandbox_worktree_commit");
}

TEST(the_grant_is_typed_saved_and_void_under_read_only)
{
    enter_worktree("");
    const char *output = in_shell("!" COMMIT "early\n/sandbox allow commits save\n/sandbox revoke\n"
                                  "/sandbox\n!" COMMIT "late\n");
    assert_has(output, "/sandbox allow commits");
    assert_has(output, "commits\nName one to revoke");
    assert_has(output, "Only the project and its repository can be changed");
    assert_has(get("~/.dgc/config.json"), "sandbox_worktree_commit");
    dgc("", ARGS("run", "--sandbox", "read-only", "git", "branch", "unwanted"));
    assert_string_equal(on_host("git log --format=%s | sed '$d'; git branch -l unwanted"),
                        "late\n");
}

TEST(landlock_offers_no_commits_and_says_why)
{
    if (domain_abi() < ABI_SCOPES)
        skip_because("this kernel has no Landlock of ABI 6");
    enter_worktree("'sandbox_backend': 'landlock'");
    assert_has(in_shell("!" COMMIT "second\n"), "read-only under this backend");
    assert_has(in_shell("/sandbox allow commits\n"), "Nothing was granted");
    configure(GRANTED ", 'sandbox_backend': 'landlock'");
    assert_has(dgc("", ARGS("run", "true")).err, "/sandbox allow commits");
}

TEST(seatbelt_gets_only_parts_of_the_repository_and_says_what_fails)
{
    AUTO(host) host = {0};
    AUTO(plan) plan = {0};
    AUTO(policy) policy = {SANDBOX_ON, .backend = xstrdup("seatbelt"), .worktree_commit = true};
    enter_worktree("");
    assert_true(host_discover(&host, scene.environment.items, scene.directory, NULL));
    git_paths_prepare(&host, &policy);
    assert_true(backend_plan(&plan, &host, &policy, LANE_COMMANDS, at("~/.dgc/run/launch"), NULL));
    assert_int_equal(explain_visibility(&plan, at(".git/refs/heads")), VISIBILITY_WRITABLE);
    assert_int_equal(explain_visibility(&plan, at(".git/index")), VISIBILITY_READ_ONLY);
    assert_has(keep(explain_obstacle(&plan, at(".git/packed-refs.lock"), true)),
               "may leave CHERRY_PICK_HEAD behind");
}

static void link_repository(const char *place)
{
    on_host(fmt("mkdir -p \"$(dirname %s)\"; mv .git %s; ln -s %s .git", place, place, place));
}

TEST(the_users_link_works_in_every_launch_and_shows_nothing_around)
{
    put("~/stores/notes", CANARY);
    link_repository("~/stores/project.git");
    inside(COMMIT "second; git gc -q");
    assert_controls_are_private();
    cannot_read(fmt("cat %s", at("~/stores/notes")));
    run_task(fmt("git log --format=%%s; git -C %s branch unwanted", at("~/stores/project.git")));
    assert_has(task_saw("one"), "hooked");
    assert_string_equal(on_host("git branch -l unwanted"), "");
    assert_has(confined("rm .git; git init -q").err, "was put back");
    assert_has(on_host("git log --format=%s"), "second");
}

TEST(a_link_that_a_command_could_have_made_waits_for_the_user)
{
    inside("true");
    link_repository("~/stores/project.git");
    const struct outcome outcome = confined("git log");
    assert_int_not_equal(outcome.status, 0);
    assert_has(outcome.err, fmt("/sandbox forget %s", scene.project));
    in_shell(fmt("/sandbox forget %s\n", scene.project));
    inside(COMMIT "second");
}

TEST(a_link_leads_to_no_credentials_and_to_nothing_but_a_repository)
{
    link_repository("~/.ssh/project.git");
    assert_has(confined("git log").err, "credentials are kept there");
    put("~/plain/HEAD", CANARY);
    on_host("ln -sfn ~/plain .git; rm ~/.dgc/roots");
    assert_has(confined("true").err, "that is no git directory");
    cannot_read("cat .git/HEAD");
}

TEST(a_repository_that_is_a_write_grant_keeps_its_config_and_hooks)
{
    make_repository("~/other");
    on_host("git clone -q --bare . ~/data/deep/bare.git");
    configure("'sandbox_write_allow': ['~/other', '~/data', '~/data/deep/bare.git']");
    const char *config = get("~/other/.git/config");
    inside(fmt("set -e; git push -q %s HEAD:pushed; cd %s; " COMMIT "second; git config core.pager "
               "x; " PLANT_HOOK(".git") "; cd ../data/deep; " PLANT_HOOK("bare.git"),
               at("~/data/deep/bare.git"), at("~/other")));
    assert_string_equal(get("~/other/.git/config"), config);
    assert_false(exists("~/other/.git/hooks/pre-commit"));
    assert_false(exists("~/data/deep/bare.git/hooks/pre-commit"));
    assert_string_equal(on_host("git -C ~/other log -1 --format=%s"), "second\n");
    assert_true(exists("~/data/deep/bare.git/refs/heads/pushed"));
    cannot(fmt("cd %s; mv .git moved", at("~/other")));
    cannot(fmt("cd %s; mv deep moved", at("~/data")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_worktree_has_everyday_git_and_leaves_nothing_half_done),
        CONFINED(each_worktree_keeps_its_own_settings),
        CONFINED(the_parents_state_stays_read_only_when_the_host_replaces_it),
        CONFINED(the_user_hears_of_the_gap_and_keeps_their_own_operation),
        CONFINED(what_a_command_leaves_for_the_parents_git_is_disarmed),
        CONFINED(a_worktrees_submodule_has_controls_and_the_parents_is_left_alone),
        CONFINED(worktrees_inside_a_bare_repository_stay_apart),
        CONFINED(the_first_refusal_offers_commits),
        CONFINED(the_grant_is_typed_saved_and_void_under_read_only),
        CONFINED(landlock_offers_no_commits_and_says_why),
        CASE(seatbelt_gets_only_parts_of_the_repository_and_says_what_fails),
        CONFINED(the_users_link_works_in_every_launch_and_shows_nothing_around),
        CONFINED(a_link_that_a_command_could_have_made_waits_for_the_user),
        CONFINED(a_link_leads_to_no_credentials_and_to_nothing_but_a_repository),
        CONFINED(a_repository_that_is_a_write_grant_keeps_its_config_and_hooks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
