/* What holds for all merges, tried on generated ones, and how a diff shows moves. */
#include "sandbox/project.h"
#include "tests/support/seeded.h"
#include "worktree/keep.h"
#include "worktree/merge.h"

enum {
    FILES = 6,
    /* Of a file. Lines that never change lie between them. */
    SECTIONS = 4,
    ALL_SECTIONS = (1 << SECTIONS) - 1,
};

/* The sections that each side changed, as bits. */
struct edits {
    const char *path;
    size_t by_project;
    size_t by_task;
    /* Of the line ends, and of what the changes do. */
    size_t style;
};

static const char *content(const struct edits *file, size_t by_project, size_t by_task)
{
    const char *end = file->style & 1 ? "\r\n" : "\n";
    const char *text = "";
    for (size_t i = 0; i < SECTIONS; i++) {
        const char *line = fmt("%s %zu%s", file->path, i, end);
        if (by_project >> i & 1)
            line = fmt("%sproject%s", file->style & 2 ? line : "", end);
        if (by_task >> i & 1)
            line = file->style & 4 ? "" : fmt("task%s%s", end, end);
        text = fmt("%s%sfirst %zu%ssecond %zu%sthird %zu", text, line, i, end, i, end, i);
        text = fmt("%s%s", text, i + 1 < SECTIONS || file->style & 8 ? end : "");
    }
    return text;
}

static struct version version_of(const char *text)
{
    struct version version = {.mode = S_IFREG | 0644};
    buffer_add_text(&version.bytes, text);
    return version;
}

/* Gives the project its side, and takes the task's through a worktree. */
static void merge(const struct edits *files, struct merged *merged)
{
    AUTO(host) host = {0};
    AUTO(changes) changes = {0};
    AUTO(worktree) worktree = {0};
    AUTO(collected) work = {0};
    AUTO(error) error = {0};
    for (const struct edits *file = files; file < files + FILES; file++) {
        AUTO(version) before = version_of(content(file, 0, 0));
        AUTO(version) after = version_of(content(file, 0, file->by_task));
        put(file->path, content(file, file->by_project, 0));
        assert_true(changes_add(&changes, file->path, &before, &after, NULL));
    }
    HOLDS(host_discover(&host, scene.environment.items, scene.project, &error) &&
              worktree_claim(&worktree, &host, NULL, &error) &&
              keep_changes(&worktree, &host, "work", &changes, &error) &&
              collect_work(&worktree, &host, &(struct policy){0}, &work, &error) &&
              merge_work(&worktree, &host, &work, false, merged, &error),
          "%s", error.message);
    for (const struct edits *file = files; file < files + FILES; file++)
        assert_string_equal(get(file->path), content(file, file->by_project, 0));
    assert_true(changes_write(&merged->changes, scene.project, true, NULL));
}

/* `for_project` and `for_task` are the sections that each side may change. */
static void check_merge(size_t for_project, size_t for_task)
{
    struct edits files[FILES];
    AUTO(merged) merged = {0};
    for (size_t i = 0; i < FILES; i++) {
        files[i].path = fmt("%s/file%zu", draw_path(true), i);
        files[i].by_project = draw(ALL_SECTIONS + 1) & for_project;
        files[i].by_task = draw(ALL_SECTIONS + 1) & for_task;
        files[i].style = draw(16);
    }
    merge(files, &merged);
    for (const struct edits *file = files; file < files + FILES; file++) {
        bool conflicts = file->by_project & file->by_task;
        assert_int_equal(strings_contain(&merged.conflicts, file->path), conflicts);
        assert_string_equal(get(file->path),
                            content(file, file->by_project, conflicts ? 0 : file->by_task));
    }
}

TEST(disjoint_edits_both_arrive)
{
    for (int round = 0; round < 2; round++) {
        size_t for_project = 1 + draw(ALL_SECTIONS - 1);
        check_merge(for_project, ALL_SECTIONS - for_project);
    }
}

TEST(a_merge_with_an_unchanged_side_gives_the_other)
{
    check_merge(0, ALL_SECTIONS);
    check_merge(ALL_SECTIONS, 0);
}

TEST(a_conflict_is_reported_and_changes_nothing_in_its_file)
{
    for (int round = 0; round < 2; round++)
        check_merge(ALL_SECTIONS, ALL_SECTIONS);
}

TEST(a_diff_pairs_each_move_with_the_first_of_its_kind)
{
    static const char *const files[][3] = {
        {"a", "same", NULL}, {"b", NULL, "other"}, {"c", NULL, "same"}, {"d", "same", NULL},
        {"e", NULL, "same"}, {"f", "alone", NULL}, {"g", "", NULL},     {"h", NULL, ""}};
    AUTO(changes) changes = {0};
    AUTO(buffer) diff = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct version sides[2] = {{0}};
        struct version *side = &sides[!files[i][1]];
        side->mode = S_IFREG | 0644;
        buffer_add_text(&side->bytes, files[i][1] ? files[i][1] : files[i][2]);
        assert_true(changes_add(&changes, files[i][0], &sides[0], &sides[1], NULL));
    }
    assert_true(changes_write_diff(&changes, &diff, NULL));
    assert_has(diff.data, "=== deleted a, moved to c\n=== added b\n");
    assert_has(diff.data, "=== added c, moved from a\n=== deleted d, moved to c\n=== added e, "
                          "moved from a\n=== deleted f\n");
    assert_has(diff.data, "=== deleted g\n=== added h\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY(disjoint_edits_both_arrive),
        PROPERTY(a_merge_with_an_unchanged_side_gives_the_other),
        PROPERTY(a_conflict_is_reported_and_changes_nothing_in_its_file),
        cmocka_unit_test(a_diff_pairs_each_move_with_the_first_of_its_kind),
    };
    /* One scene serves all, since making one takes longer than most of these. */
    return cmocka_run_group_tests(tests, scene_open, scene_close);
}
