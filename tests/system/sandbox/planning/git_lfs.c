/* LFS files can be compared wherever git can read, and none is committed into a temporary store. */
#include "sandbox/backends/linux/domain.h"
#include "tests/support/tasks.h"

#define READ                                                                                       \
    "set -e; git status --short; git diff; git lfs status; git cat-file --filters HEAD:a.bin"

static void track(const char *scope)
{
    if (unconfined("git lfs version").status != 0)
        skip_because("git-lfs is not installed");
    on_host(fmt("git lfs install %s; git lfs track '*.bin'; echo old-content > a.bin; git add .; "
                "git commit -qm lfs",
                scope));
}

static void assert_read(const char *output)
{
    assert_has(output, " M a.bin");
    assert_has(output, "+oid sha256:");
    assert_has(output, "a.bin (LFS: ");
    assert_has(output, "old-content");
}

static const char *read_only(const char *script)
{
    return dgc("", ARGS("run", "--sandbox", "read-only", "sh", "-c", script)).all;
}

TEST(under_read_only_and_in_a_review)
{
    track("--local");
    /* The change keeps the size and comes in the index's own second, so only that second tells. */
    on_host("git config core.trustctime false; touch -d '1 hour ago' a.bin; git add a.bin; "
            "touch -r a.bin .git/index; echo new content > a.bin; touch -r .git/index a.bin");
    const char *repository = fingerprint(".git/lfs");
    assert_read(read_only(READ));
    assert_read(in_shell("!true\n/sandbox read-only\n!" READ "\n"));
    configure("'permissions': {'allow': ['Bash']}");
    model_runs(READ);
    model_says(js("{'findings': []}"));
    assert_int_equal(dgc("", ARGS("review")).status, 0);
    assert_read(model_request(-1));
    assert_string_equal(fingerprint(".git/lfs"), repository);
}

TEST(without_mounts_too)
{
    if (domain_abi() < ABI_SCOPES)
        skip_because("this kernel has no Landlock of ABI 6");
    configure("'sandbox_backend': 'landlock'");
    track("--skip-repo");
    put("a.bin", "new content\n");
    assert_read(read_only(READ));
}

TEST(in_a_sub_agents_worktree)
{
    track("--skip-repo");
    run_task("echo new content > a.bin; " READ);
    assert_read(task_saw("one"));
}

TEST(in_a_linked_worktree_where_a_writable_repository_keeps_its_files)
{
    track("--skip-repo");
    on_host("git worktree add -qb tree ~/\"a tree's\"");
    scene.directory = at("~/a tree's");
    put("~/a tree's/a.bin", "new content\n");
    assert_read(inside(READ));
    inside("git init -q nested; cd nested; cp ../.gitattributes ../a.bin .; git add .");
    on_host("grep -r 'new content' nested/.git/lfs/objects; rm -rf nested");
    configure("'sandbox_worktree_commit': true");
    inside("git commit -qam new");
    assert_string_equal(on_host("rm a.bin; git restore a.bin; cat a.bin"), "new content\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(under_read_only_and_in_a_review),
        CONFINED(without_mounts_too),
        CONFINED(in_a_sub_agents_worktree),
        CONFINED(in_a_linked_worktree_where_a_writable_repository_keeps_its_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
