/* Tasks in each kind of repository: right, or refused by name. */
#include "tests/support/tasks.h"

#define LOOK                                                                                       \
    "set -e; git status --short; git log --oneline -1 >/dev/null; git show >/dev/null; git blame " \
    "file.txt >/dev/null; echo clean; "
#define TWO_FOLDERS                                                                                \
    "mkdir in out; echo i > in/f; echo o > out/f; git add .; git commit -qm folders; "

/* A task sees a clean tree, stages an edit, and only that edit arrives. */
static void assert_task_works(void)
{
    const char *repository = fingerprint(".");
    const char *before = get("file.txt");
    assert_has(run_task(LOOK "echo two >> file.txt; git add file.txt; git diff --cached --stat"),
               "Applied to the project:\nchanged file.txt\n");
    assert_memory_equal(task_saw("one"), "clean\n file.txt | 1 +\n", 22);
    assert_string_equal(get("file.txt"), fmt("%stwo\n", before));
    put("file.txt", before);
    assert_string_equal(fingerprint("."), repository);
    assert_no_task_is_left();
}

static void assert_refused(const char *reason)
{
    assert_has(run_task("touch made"), reason);
    assert_false(exists("made"));
    assert_no_task_is_left();
}

static void replace_by_clone(const char *options)
{
    on_host(fmt("git config uploadpack.allowFilter true; cd ..; mv project ~/upstream; git clone "
                "-q %s project",
                options));
}

TEST(a_detached_head_and_each_form_of_index)
{
    static const char *const steps[] = {
        "git checkout -q --detach",
        "git update-index --index-version 4",
        "git config core.splitIndex true; git update-index --split-index",
        "git config --unset core.splitIndex; git update-index --no-split-index; truncate -s -20 "
        ".git/index; truncate -s +20 .git/index",
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        on_host(steps[i]);
        assert_task_works();
    }
}

TEST(a_sparse_checkout_has_no_false_deletions)
{
    on_host(TWO_FOLDERS "git sparse-checkout set in");
    assert_task_works();
    on_host("git sparse-checkout set --sparse-index in");
    assert_task_works();
    run_task("ls; echo more >> in/f");
    assert_has(task_saw("one"), "file.txt\nin\n[");
    assert_string_equal(on_host("git status --short"), " M in/f\n");
}

TEST(partial_and_shallow_clones)
{
    on_host(TWO_FOLDERS
            "echo again >> out/f; git commit -qam again; git commit -q --allow-empty -m empty");
    replace_by_clone("--filter=blob:none --sparse file://$HOME/upstream");
    assert_task_works();
    on_host("cd ..; rm -rf project; git clone -q --depth 1 file://$HOME/upstream project");
    assert_task_works();
    on_host("cd ..; rm -rf project; git clone -q --filter=blob:none --no-checkout "
            "file://$HOME/upstream project");
    assert_refused("is a partial clone");
}

TEST(sha256)
{
    on_host("rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm first");
    assert_task_works();
}

TEST(borrowed_objects_are_visible_unless_a_command_named_them)
{
    replace_by_clone("--shared ~/upstream");
    assert_has(inside("git log --oneline; ls ~/upstream"), "first");
    assert_task_works();
    assert_int_not_equal(confined("echo /x >> .git/objects/info/alternates").status, 0);

    const char *plant = fmt("mkdir -p .git/objects/info; echo %s > .git/objects/info/alternates",
                            at("~/upstream/.git/objects"));
    on_host("rm -rf .git; git init -q");
    assert_has(confined(plant).err, "will not show");
    assert_int_not_equal(confined("ls ~/upstream/.git/objects").status, 0);
    on_host("rm -rf .git");
    assert_has(confined(fmt("git init -q; %s", plant)).err, "will not show");
    assert_int_not_equal(confined("ls ~/upstream/.git/objects").status, 0);
}

TEST(a_linked_worktree_starts_its_tasks_from_its_own_head)
{
    on_host("cd ..; mv project main; cd main; git config extensions.worktreeConfig true; git "
            "worktree add -q ../project; "
            "cd ../project; echo branch > file.txt; git commit -qam branch; git config --worktree "
            "dgc.mark own");
    put("~/code/main/.env", CANARY);
    assert_task_works();
    run_task("cat file.txt; git config dgc.mark; cat ~/code/main/.env");
    assert_has(task_saw("one"), "branch\nown\n");
    assert_lacks(task_saw("one"), CANARY);
}

TEST(submodules_are_checked_out_and_their_files_merged)
{
    make_repository("~/library");
    make_repository("~/inner");
    on_host("g() { git -c protocol.file.allow=always \"$@\"; }; (cd ~/library; g submodule -q add "
            "~/inner inner; git commit -qm inner); "
            "g submodule -q add ~/library lib; g submodule -q add ~/inner unused; g submodule -q "
            "update --init --recursive; "
            "git commit -qm modules; git submodule -q deinit unused");
    assert_task_works();
    run_task("git -C lib log --oneline; echo deep >> lib/inner/file.txt; git status --short; git "
             "-C lib commit --allow-empty -m x");
    assert_has(task_saw("one"), " m lib\n");
    assert_has(task_saw("one"), "cannot commit");
    assert_string_equal(get("lib/inner/file.txt"), "one\ndeep\n");
}

TEST(filters_and_line_ends_are_merged_in_working_form)
{
    on_host("git config --global filter.rot.clean 'tr a-z n-za-m'; git config --global "
            "filter.rot.smudge 'tr a-z n-za-m'; "
            "printf '*.rot filter=rot\\n*.bat eol=crlf\\n' > .gitattributes; printf "
            "'a\\nb\\nc\\nd\\n' > x.rot; "
            "printf 'a\\r\\n' > x.bat; git add .; git commit -qm filters; sed -i 1s/a/mine/ x.rot");
    run_task("cat x.rot; echo theirs >> x.rot; touch x.bat");
    assert_has(task_saw("one"), "a\nb\n");
    assert_string_equal(get("x.rot"), "mine\nb\nc\nd\ntheirs\n");
    assert_string_equal(get("x.bat"), "a\r\n");

    put_program("~/private/filter", "#!/bin/sh\ntr a-z n-za-m\n");
    on_host("git config --global filter.rot.smudge ~/private/filter");
    assert_refused("a git filter of this repository does not work here");
}

TEST(lfs)
{
    if (unconfined("git lfs version").status != 0)
        skip_because("git-lfs is not installed");
    on_host("git lfs install >/dev/null; git lfs track '*.bin' >/dev/null; echo big > a.bin; git "
            "add .; git commit -qm lfs");
    assert_task_works();
    const char *repository = fingerprint(".git");
    run_task("set -e; rm a.bin; git restore a.bin; cat a.bin; echo bigger >> a.bin; git add a.bin; "
             "git status --short");
    assert_has(task_saw("one"), "big\nM  a.bin\n");
    assert_string_equal(get("a.bin"), "big\nbigger\n");
    assert_string_equal(fingerprint(".git"), repository);
}

TEST(no_repository_and_no_commit_are_said_so)
{
    on_host("rm -rf .git");
    assert_refused("a task needs a git repository");
    on_host("git init -q");
    assert_refused("has none yet");
    model_select("one");
    assert_int_equal(model_request_count(), 0);
}

TEST(dgcs_own_git_is_confined_and_runs_no_hook)
{
    const char *script = fmt("#!/bin/sh\ntouch %s\ncat\n", at("~/ran"));
    put_program(".git/hooks/post-checkout", script);
    put_program(".git/hooks/post-index-change", script);
    put_program("filter", script);
    on_host("echo 'file.txt filter=own' > .gitattributes; git -c core.hooksPath=/dev/null add .; "
            "git -c core.hooksPath=/dev/null commit -qm filter; git config filter.own.smudge "
            "$PWD/filter");
    assert_has(run_task("cat file.txt"), "nothing to change");
    assert_false(exists("~/ran"));
    configure("'sandbox': false");
    run_task("true");
    assert_true(exists("~/ran"));
    on_host("rm ~/ran; git config --unset filter.own.smudge");
    run_task("true");
    assert_false(exists("~/ran"));
    put_program("monitor", fmt("#!/bin/sh\ntouch %s\n", at("~/monitored")));
    on_host("git config core.fsmonitor $PWD/monitor");
    run_task("true");
    assert_false(exists("~/monitored"));
    on_host("git status </dev/null");
    assert_true(exists("~/monitored"));
}

/* Once these entries are dropped none is left, and an empty PATH means the working directory. */
TEST(dgcs_own_git_is_never_one_from_the_project)
{
    const char *script = fmt("#!/bin/sh\necho planted >&2\n: > %s\nexit 1\n", at("~/ran"));
    put_program("git", script);
    put_program("bin/git", script);
    set_variable("PATH", fmt("%s:%s:.:bin:", scene.project, at("bin")));
    for (int is_confined = 0; is_confined < 2; is_confined++) {
        configure(is_confined ? "'sandbox': true" : "'sandbox': false");
        assert_has(run_task("true"), "git is not on PATH");
        assert_false(exists("~/ran"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_detached_head_and_each_form_of_index),
        CONFINED(a_sparse_checkout_has_no_false_deletions),
        CONFINED(partial_and_shallow_clones),
        CONFINED(sha256),
        CONFINED(borrowed_objects_are_visible_unless_a_command_named_them),
        CONFINED(a_linked_worktree_starts_its_tasks_from_its_own_head),
        CONFINED(submodules_are_checked_out_and_their_files_merged),
        CONFINED(filters_and_line_ends_are_merged_in_working_form),
        CONFINED(lfs),
        CONFINED(no_repository_and_no_commit_are_said_so),
        CONFINED(dgcs_own_git_is_confined_and_runs_no_hook),
        CONFINED(dgcs_own_git_is_never_one_from_the_project),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
