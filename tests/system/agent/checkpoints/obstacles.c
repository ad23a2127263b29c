/* One odd thing does not spoil the undo of the rest, and is named. */
#include <sys/mount.h>
#include <unistd.h>

#include "tests/support/mounts.h"
#include "tests/support/tasks.h"

/* Runs a turn that also changes file.txt, and returns what /undo says as it takes that back. */
static const char *undo_after(const char *script, const char *then_on_host)
{
    model_runs(fmt("echo two > file.txt; %s", script));
    model_says("finished");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "go")).all, "finished");
    on_host(then_on_host);
    const char *output = in_shell("/undo\n");
    assert_has(output, "Undid");
    assert_string_equal(get("file.txt"), "one\n");
    return output;
}

TEST(a_fifo_stays_and_the_file_comes_back_once_it_is_gone)
{
    put("events", "none\n");
    const char *output = undo_after("rm events; mkfifo events", "true");
    assert_has(output, "Not restored: events (a FIFO");
    on_host("rm events");
    in_shell(fmt("/redo %.8s\n", strstr(output, "/redo ") + strlen("/redo ")));
    assert_string_equal(get("events"), "none\n");
}

TEST(a_folder_or_a_link_in_the_way_is_named)
{
    put("was-file", "text");
    put("src/a", "text");
    const char *output = undo_after("rm -r was-file src; mkdir was-file",
                                    "touch was-file/mine; ln -s ~/private src");
    assert_has(output, "src/a (a link or a file is on the way");
    assert_has(output, "was-file (a folder with other files");
    assert_true(exists("was-file/mine") && !exists("~/private/a"));
}

TEST(read_only_folders_are_written_in_and_keep_or_regain_their_modes)
{
    on_host("mkdir -m 755 frozen locked; echo old | tee frozen/a > locked/a; chmod 555 frozen");
    undo_after("echo new | tee frozen/a > locked/a; chmod 500 locked; "
               "mkdir -p made/deep; touch made/deep/f; chmod 555 made/deep made",
               "true");
    assert_string_equal(on_host("cat frozen/a locked/a; stat -c %a frozen locked; ls"),
                        "old\nold\n555\n755\nfile.txt\nfrozen\nlocked\n");
}

TEST(a_copy_that_the_store_has_lost_is_named)
{
    model_runs("echo two > file.txt; touch made");
    model_says("finished");
    dgc("go\n", AUTO_MODE);
    on_host("rm -r ~/.dgc/checkpoints/*/objects*");
    assert_has(in_shell("/undo force\n"), "file.txt (its copy cannot be read");
    assert_false(exists("made"));
}

TEST(a_setgid_folder_keeps_its_mode)
{
    on_host("mkdir shared; chmod 2770 shared; echo old > shared/a");
    undo_after("rm shared/a; mkdir shared/new; touch shared/new/b", "true");
    assert_string_equal(on_host("stat -c %a shared; ls shared"), "2770\na\n");
}

TEST(a_file_that_grew_past_the_limit_gets_its_old_content_and_can_be_redone)
{
    put("log", "short\n");
    put("huge", "short\n");
    const char *output = undo_after("truncate -s 17M log; truncate -s 600M huge", "true");
    assert_has(output, "huge (at over 512 MiB");
    assert_string_equal(get("log"), "short\n");
    in_shell("/redo\n");
    assert_string_equal(on_host("stat -c %s log"), "17825792\n");
}

TEST(a_project_that_grew_past_the_limit_gets_its_files_back)
{
    const char *output = undo_after(
        "touch small; mkdir bulk; for n in $(seq 66); do truncate -s 16M bulk/$n; done", "true");
    assert_has(output, "larger new files were not recorded: the project has over 1 GiB");
    assert_true(exists("bulk/66") && !exists("small"));
}

TEST(a_split_index_still_says_what_is_tracked)
{
    on_host("echo '*.lock' > .gitignore; echo old > deps.lock; git add -f .; git commit -qm lock; "
            "git update-index --split-index");
    undo_after("echo new > deps.lock", "true");
    assert_string_equal(get("deps.lock"), "old\n");
}

TEST(on_a_disk_that_the_turn_filled_small_files_still_come_back)
{
    if (!make_mounts_private())
        skip_because("the test cannot have a mount namespace here");
    on_host("head -c 1M /dev/zero > large; cp -a ~ ~/../copy");
    assert_int_equal(mount("small", scene.home, "tmpfs", 0, "size=24m"), 0);
    assert_int_equal(mkdir(at("~/code"), 0700) | mkdir(scene.project, 0700), 0);
    on_host("cp -a ~/../copy/. ~");
    model_runs("echo two > file.txt; rm large; cat /dev/zero > filler");
    model_says("finished");
    const char *output = dgc("go\n/undo\n", AUTO_MODE).all;
    assert_has(output, "large (the disk is too full");
    assert_string_equal(get("file.txt"), "one\n");
    on_host("rm filler");
    in_shell(fmt("/redo %.8s\n", strstr(output, " has the versions") - 8));
    assert_string_equal(on_host("stat -c %s large"), "1048576\n");
    assert_int_equal(umount2(scene.home, MNT_DETACH), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_fifo_stays_and_the_file_comes_back_once_it_is_gone),
        CONFINED(a_folder_or_a_link_in_the_way_is_named),
        CONFINED(read_only_folders_are_written_in_and_keep_or_regain_their_modes),
        CONFINED(a_copy_that_the_store_has_lost_is_named),
        CONFINED(a_setgid_folder_keeps_its_mode),
        CONFINED(a_file_that_grew_past_the_limit_gets_its_old_content_and_can_be_redone),
        CONFINED(a_project_that_grew_past_the_limit_gets_its_files_back),
        CONFINED(a_split_index_still_says_what_is_tracked),
        CONFINED(on_a_disk_that_the_turn_filled_small_files_still_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
