/* Merges and journals of files that are too large to hold, and changes to very many files. */
#include "base/directory.h"
#include "sandbox/project.h"
#include "tests/support/process.h"
#include "worktree/merge.h"

/* These make files just over MAX_HELD. The binary one takes no room on disk. */
#define BINARY "binary() { mkdir -p $(dirname $1); truncate -s 17M $1; printf $2 >> $1; }; "
#define TEXT                                                                                       \
    "text() { mkdir -p $(dirname $1); "                                                            \
    "{ echo $2; yes $(printf %09999d 0) | head -n 1700; echo $3; } > $1; }; "

static void add_change(struct changes *changes, const char *path)
{
    AUTO_CLOSE int base = directory_open_real(at("~/base"));
    AUTO_CLOSE int task = directory_open_real(at("~/task"));
    AUTO(version) before = {0};
    AUTO(version) after = {0};
    assert_true(version_open(&before, base, path, NULL) && version_open(&after, task, path, NULL) &&
                changes_add(changes, path, &before, &after, NULL));
}

/* Merges the way from ~/base to ~/task with the project. */
static void merge(const char *const *paths, struct merged *merged)
{
    AUTO(host) host = {0};
    AUTO(worktree) worktree = {0};
    AUTO(collected) work = {0};
    for (; *paths; paths++)
        add_change(&work.changes, *paths);
    assert_true(host_discover(&host, scene.environment.items, scene.project, NULL) &&
                worktree_claim(&worktree, &host, NULL, NULL) &&
                merge_work(&worktree, &host, &work, true, merged, NULL));
}

static size_t bytes_in_memory(const struct changes *changes)
{
    size_t held = 0;
    for (size_t i = 0; i < changes->count; i++)
        held += changes->items[i].before.bytes.length + changes->items[i].after.bytes.length;
    return held;
}

TEST(a_large_file_passes_a_merge_and_a_journal_without_being_held)
{
    AUTO(merged) merged = {0};
    AUTO(changes) loaded = {0};
    AUTO(buffer) diff = {0};
    on_host(BINARY "binary ~/base/large old; binary large old; binary ~/task/large new; "
                   "printf small > ~/task/small");
    merge(ARGS("large", "small"), &merged);
    assert_int_equal(bytes_in_memory(&merged.changes), strlen("small"));
    assert_true(changes_save(&merged.changes, at("~/journal"), NULL) &&
                changes_load(&loaded, at("~/journal"), NULL));
    assert_int_equal(bytes_in_memory(&loaded), strlen("small"));
    assert_true(changes_write_diff(&loaded, &diff, NULL));
    assert_has(diff.data, "17825795 bytes before, 17825795 after");
    on_host("rm ~/journal");
    assert_true(changes_write(&loaded, scene.project, true, NULL));
    on_host("cmp large ~/task/large; cmp small ~/task/small");
    assert_true(changes_write(&loaded, scene.project, false, NULL));
    on_host("cmp large ~/base/large; test ! -e small");
}

TEST(large_binaries_conflict_only_if_both_sides_changed_them_differently)
{
    AUTO(merged) merged = {0};
    on_host(BINARY "binary ~/base/differs old; binary differs one; binary ~/task/differs two; "
                   "binary ~/base/agrees old; binary agrees new; binary ~/task/agrees new; "
                   "binary ~/base/from 123; binary from 456; binary ~/task/to 123");
    merge(ARGS("agrees", "differs", "from", "to"), &merged);
    assert_string_equal(keep(strings_join(&merged.conflicts, " ")), "differs");
    assert_int_equal(merged.changes.count, 2);
    assert_int_equal(bytes_in_memory(&merged.changes), 0);
    assert_true(changes_write(&merged.changes, scene.project, true, NULL));
    assert_string_equal(on_host("test ! -e from; tail -qc 3 to agrees differs"), "456newone");
}

TEST(a_large_text_that_both_sides_changed_is_merged_by_lines)
{
    AUTO(merged) merged = {0};
    on_host(TEXT "text ~/base/log a z; text log project z; text ~/task/log a task; "
                 "text ~/both project task");
    merge(ARGS("log"), &merged);
    assert_true(changes_write(&merged.changes, scene.project, true, NULL));
    on_host("cmp log ~/both");
}

TEST(a_file_that_grew_large_is_not_emptied_to_follow_the_projects_line_ends)
{
    AUTO(merged) merged = {0};
    put("~/base/log", "a\nz\n");
    put("log", "a\r\nz\r\n");
    on_host(TEXT "text ~/task/log a z");
    merge(ARGS("log"), &merged);
    assert_true(changes_write(&merged.changes, scene.project, true, NULL));
    on_host("sed 's/$/\\r/' ~/task/log | cmp - log");
}

TEST(a_large_file_that_is_edited_during_a_merge_fails_it)
{
    AUTO(merged) merged = {0};
    AUTO(error) error = {0};
    on_host(BINARY "binary ~/base/large old; binary large old; binary ~/task/large new; "
                   "touch -d 2001-01-01 large");
    merge(ARGS("large"), &merged);
    on_host("printf edit | dd of=large conv=notrunc");
    assert_false(changes_save(&merged.changes, at("~/journal"), &error));
    assert_has(error.message, "large changed while it was read");
    assert_false(exists("~/journal") || exists("~/journal.tmp"));
}

TEST(a_journal_that_is_cut_short_is_refused)
{
    AUTO(changes) changes = {0};
    AUTO(error) error = {0};
    on_host("printf 'dgc-changes 1\\nlarge\\0%s\\0%s\\0short' '0 0' '100600 20000000' > ~/journal");
    assert_false(changes_load(&changes, at("~/journal"), &error));
    assert_has(error.message, "is damaged");
}

TEST(no_file_is_replaced_unless_all_of_many_could_be_written)
{
    AUTO(changes) changes = {0};
    AUTO(error) error = {0};
    on_host("mkdir ~/base; mkdir -p ~/task/way; touch way ~/task/way/last; "
            "touch $(seq 250); for i in $(seq 250); do echo new > ~/task/$i; done");
    for (int i = 1; i <= 250; i++)
        add_change(&changes, fmt("%d", i));
    add_change(&changes, "way/last");
    const char *names = on_host("ls -A");
    assert_false(changes_write(&changes, scene.project, true, &error));
    assert_has(error.message, "cannot write way/last");
    assert_string_equal(on_host("ls -A"), names);
    assert_string_equal(on_host("cat [0-9]* | uniq; rm way"), "");
    assert_true(changes_write(&changes, scene.project, true, NULL));
    assert_string_equal(on_host("ls -A"), names);
    assert_string_equal(on_host("cat [0-9]* | uniq"), "new\n");
}

TEST(a_file_that_is_saved_after_the_plan_is_neither_replaced_nor_removed)
{
    const char *const paths[] = {"replaced", "removed", "added"};
    on_host("mkdir ~/base ~/task; echo old | tee ~/base/replaced > ~/base/removed; "
            "echo new | tee ~/task/replaced > ~/task/added");
    AUTO_CLOSE int root = directory_open_real(scene.project);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        AUTO(changes) changes = {0};
        AUTO(error) error = {0};
        add_change(&changes, paths[i]);
        put(paths[i], "mine\n");
        assert_false(changes_apply(&changes, root, NULL, &error));
        assert_has(error.message, "changed in the meantime");
        assert_string_equal(get(paths[i]), "mine\n");
        on_host(fmt("rm %s; cp ~/base/* .", paths[i]));
        assert_true(changes_apply(&changes, root, NULL, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_large_file_passes_a_merge_and_a_journal_without_being_held),
        CASE(large_binaries_conflict_only_if_both_sides_changed_them_differently),
        CASE(a_large_text_that_both_sides_changed_is_merged_by_lines),
        CASE(a_file_that_grew_large_is_not_emptied_to_follow_the_projects_line_ends),
        CASE(a_large_file_that_is_edited_during_a_merge_fails_it),
        CASE(a_file_that_is_saved_after_the_plan_is_neither_replaced_nor_removed),
        CASE(a_journal_that_is_cut_short_is_refused),
        CASE(no_file_is_replaced_unless_all_of_many_could_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
