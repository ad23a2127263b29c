/* What holds for all paths, plans and merges, tried on generated ones. DGC_TEST_SEED varies them.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/planning/planner.h"
#include "sandbox/project.h"
#include "tests/support/scene.h"
#include "worktree/keep.h"
#include "worktree/merge.h"

#define PICK(table) ((table)[draw(COUNT_OF(table))])
/* The arguments after the condition describe the case, as for printf. */
#define HOLDS(condition, ...)                                                                      \
    ((condition) ? (void)0 : refute(#condition, fmt(__VA_ARGS__), __LINE__))

static uint64_t seed = 1;
static uint64_t generator;

static void refute(const char *condition, const char *example, int line)
{
    fprintf(stderr, "%s\ndoes not hold for %s\n", condition, example);
    _fail(__FILE__, line);
}

/* Each test starts from the seed, so that it does not depend on those before. */
static int reseed(void **state)
{
    (void)state;
    generator = seed;
    return 0;
}

/* Not rand(), whose numbers differ between C libraries. */
static size_t draw(size_t bound)
{
    generator = generator * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(generator >> 33) % bound;
}

/* Relative. "a-" and "ab" start like "a", and sort on either side of "a/". */
static const char *draw_path(bool tidy)
{
    static const char *const names[] = {"a", "b", "a-", "ab", "..", ".", ""};
    const char *path = names[draw(tidy ? 4 : 6)];
    for (size_t more = draw(4); more; more--)
        path = fmt("%s/%s", path, names[draw(tidy ? 4 : COUNT_OF(names))]);
    return path;
}

TEST(a_tidy_path_is_its_parent_and_its_name)
{
    for (int round = 0; round < 2000; round++) {
        const char *written = fmt("/%s", draw_path(false));
        const char *path = keep(path_tidy(written));
        const char *parent = keep(path_parent(path));
        HOLDS(!strstr(path, "/.") && !strstr(path, "//"), "%s", written);
        HOLDS(text_equal(keep(path_tidy(path)), path), "%s", written);
        HOLDS(text_equal(keep(path_tidy(fmt("%s/..", written))), parent), "%s", written);
        HOLDS(text_equal(keep(path_join(parent, path_name(path))), path), "%s", written);
        HOLDS(text_equal(path_below(path, parent), path_name(path)), "%s", written);
    }
}

TEST(a_directory_holds_the_paths_that_sort_right_after_it)
{
    for (int round = 0; round < 5000; round++) {
        const char *top = fmt("/%s", draw_path(true));
        const char *path = fmt("/%s", draw_path(true));
        const char *other = fmt("/%s", draw_path(true));
        bool within = path_within(path, top);
        bool between = path_compare(top, other) <= 0 && path_compare(other, path) <= 0;
        HOLDS(within == !!text_after(fmt("%s/", path), fmt("%s/", top)), "%s in %s", path, top);
        HOLDS(!within || path_compare(top, path) <= 0, "%s in %s", path, top);
        HOLDS(!within || !between || path_within(other, top), "%s, %s, %s", top, other, path);
    }
}

/* With links that are relative, absolute, dangling and looping. It is deep enough for any "..". */
static const char *grow_tree(int number)
{
    static const char *const names[] = {"a", "b", "a-", "ab"};
    const char *root = fmt("%s/tree%d/1/2/3/4", scene.root, number);
    AUTO(strings) directories = {0};
    assert_true(directory_make_private(root, NULL));
    strings_add(&directories, root);
    for (int entry = 0; entry < 40; entry++) {
        const char *path = fmt("%s/%s", directories.items[draw(directories.count)], PICK(names));
        const char *target = draw(2) ? PICK(names) : draw_path(false);
        size_t kind = draw(6);
        if (exists(path))
            continue;
        if (kind == 0)
            put(path, "");
        else if (kind <= 2)
            assert_int_equal(symlink(kind == 1 ? target : fmt("%s/%s", root, target), path), 0);
        else if (mkdir(path, 0700) == 0)
            strings_add(&directories, path);
    }
    return root;
}

static void check_free_of_links(const char *real, const char *path)
{
    for (; path_within(real, scene.root); real = keep(path_parent(real)))
        HOLDS(!S_ISLNK(file_mode(real)), "%s", path);
}

static void check_route(const char *path)
{
    AUTO(route) route = {0};
    AUTO(route) walked = {0};
    AUTO_FREE char *real = realpath(path, NULL);
    bool loops = !real && errno == ELOOP;
    bool found = route_find(&route, path, NULL);
    HOLDS(found == route_find_in_view(&walked, path, NULL, NULL, NULL), "%s", path);
    HOLDS(found ? !loops : !real, "%s", path);
    if (!found)
        return;
    HOLDS(!real || text_equal(route.real, real), "%s", path);
    HOLDS(text_equal(route.real, walked.real) && route.mode == walked.mode, "%s", path);
    HOLDS(route.mode == file_mode(route.real), "%s", path);
    HOLDS(route.links.count == walked.links.count, "%s", path);
    check_free_of_links(route.real, path);
    for (size_t i = 0; i < route.links.count; i++) {
        const char *target = keep(file_link_target(AT_FDCWD, route.links.items[i]));
        HOLDS(text_equal(target, route.targets.items[i]), "%s", path);
        check_free_of_links(keep(path_parent(route.links.items[i])), path);
    }
}

TEST(a_route_ends_where_the_system_says)
{
    for (int tree = 0; tree < 4; tree++) {
        const char *root = grow_tree(tree);
        for (int round = 0; round < 250; round++)
            check_route(fmt("%s/%s", root, draw_path(false)));
    }
}

static const struct plan_rule *deepest_rule(const struct plan_rules *rules, const char *path)
{
    for (; !text_equal(path, "/"); path = keep(path_parent(path))) {
        for (size_t i = 0; i < rules->count; i++) {
            if (text_equal(rules->items[i].path, path))
                return &rules->items[i];
        }
    }
    return plan_rules_at(rules, "/");
}

TEST(the_deepest_rule_wins_and_of_equals_the_last)
{
    for (int round = 0; round < 100; round++) {
        AUTO(plan_rules) rules = {0};
        for (int count = 0; count < 20; count++) {
            const char *path = fmt("/%s", draw_path(true));
            const char *asked = fmt("/%s", draw_path(true));
            enum plan_access access = (enum plan_access)draw(PLAN_WATCHED + 1);
            plan_rules_set(&rules, access, path, NULL, "");
            HOLDS(plan_rules_over(&rules, path)->access == access, "%s", path);
            HOLDS(plan_rules_over(&rules, asked) == deepest_rule(&rules, asked), "%s", asked);
        }
    }
}

/* Some are refused, since they uncover the home or dgc's state, or lead there through a link. */
static const char *const grants[] = {
    "~/data",     "~/data/inner", "~/code", "~/to-data", "~/absent",  "src",        "~/../shared",
    "~/settings", "~/data/..",    "~/.dgc", "~/..",      "~/to-home", "~/.dgc/run", "to-data"};
static const char *const in_project[] = {"src", "src/deep", "src/deep/file", "file.txt",
                                         "absent/file"};

static void furnish_home(void)
{
    put("~/data/inner/file", "");
    put("~/../shared/file", "");
    put("~/.dgc/run/file", "");
    put("src/deep/file", "");
    assert_int_equal(symlink(at("~/data"), at("to-data")), 0);
    assert_int_equal(symlink("data", at("~/to-data")), 0);
    assert_int_equal(symlink(".", at("~/to-home")), 0);
    /* So that a grant can lie above the state without lying above the home. */
    assert_int_equal(mkdir(at("~/settings"), 0700), 0);
    assert_int_equal(rename(at("~/.dgc"), at("~/settings/dgc")), 0);
    assert_int_equal(symlink("settings/dgc", at("~/.dgc")), 0);
}

static void change_policy(struct policy *policy)
{
    static const char *const backends[] = {NULL, "bwrap", "landlock"};
    bool *const switches[] = {&policy->network, &policy->hides_toolchains, &policy->keeps_cache,
                              &policy->worktree_commit};
    size_t kind = draw(8);
    if (kind == 0)
        replace_text(&policy->backend, xstrdup(PICK(backends)));
    else if (kind == 1)
        strings_add(&policy->network_allow, "example.test");
    else if (kind == 2)
        *PICK(switches) ^= true;
    else if (kind <= 4)
        strings_add(kind == 3 ? &policy->protect : &policy->hide, PICK(in_project));
    else
        strings_add(kind == 5 ? &policy->read_allow : &policy->write_allow, PICK(grants));
}

static const char *describe(const struct policy *policy)
{
    return fmt("%s on %s, read [%s], write [%s], protect [%s], hide [%s]",
               sandbox_mode_name(policy->mode), policy->backend ? policy->backend : "auto",
               keep(strings_join(&policy->read_allow, " ")),
               keep(strings_join(&policy->write_allow, " ")),
               keep(strings_join(&policy->protect, " ")), keep(strings_join(&policy->hide, " ")));
}

static bool has_access(const struct plan *plan, const char *path, enum plan_access access)
{
    const struct plan_rule *rule = plan_verdict(plan, path);
    return rule && rule->access == access;
}

static void check_plan(const struct plan *plan)
{
    const struct policy *policy = &plan->policy;
    const char *example = describe(policy);
    HOLDS(!plan_shows(plan, scene.home) && !plan_shows(plan, at("~/private/notes")), "%s", example);
    HOLDS(!plan_shows(plan, fmt("%s/config.json", plan->host->state)), "%s", example);
    HOLDS(!has_access(plan, at(".git/config"), PLAN_WRITE), "%s", example);
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        HOLDS(policy->mode != SANDBOX_READ_ONLY || rule->access != PLAN_WRITE, "%s", example);
        HOLDS(!path_within(rule->path, plan->host->state) || !plan_shows(plan, rule->path), "%s",
              example);
        HOLDS(plan_rules_over(&plan->paths, fmt("%s/x", rule->path)) == rule ||
                  text_equal(rule->path, "/"),
              "%s", example);
    }
    for (size_t i = 0; i < policy->protect.count; i++)
        HOLDS(!has_access(plan, at(policy->protect.items[i]), PLAN_WRITE), "%s", example);
    for (size_t i = 0; i < policy->hide.count; i++) {
        const char *path = at(policy->hide.items[i]);
        HOLDS(!exists(path) || has_access(plan, path, PLAN_MASKED), "%s", example);
    }
}

TEST(no_policy_shows_the_home_or_the_state_or_writes_when_read_only)
{
    AUTO(host) host = {0};
    furnish_home();
    assert_true(host_discover(&host, scene.environment.items, scene.project, NULL));
    int built = 0;
    for (int round = 0; round < 200; round++) {
        AUTO(policy) policy = {.mode = draw(2) ? SANDBOX_ON : SANDBOX_READ_ONLY};
        AUTO(plan) plan = {0};
        AUTO(error) error = {0};
        for (size_t changes = draw(8); changes; changes--)
            change_policy(&policy);
        if (plan_build(&plan, &host, &policy, draw(2) ? LANE_COMMANDS : LANE_HOOKS,
                       fmt("%s/run/launch", host.state), &error)) {
            check_plan(&plan);
            built++;
        } else {
            HOLDS(strstr(error.message, "cannot hold"), "%s: %s", describe(&policy), error.message);
        }
    }
    assert_true(built > 50);
}

static void check_covering(const struct policy *policies, size_t count)
{
    for (size_t triple = 0; triple < count * count * count; triple++) {
        const struct policy *first = &policies[triple % count];
        const struct policy *second = &policies[triple / count % count];
        const struct policy *third = &policies[triple / count / count];
        HOLDS(!policy_covers(first, second) || !policy_covers(second, third) ||
                  policy_covers(first, third),
              "%s; %s; %s", describe(first), describe(second), describe(third));
    }
}

/* Each is a small change to an earlier one, since strangers hardly ever cover each other. */
TEST(covering_is_a_preorder)
{
    const size_t size = 10;
    for (int round = 0; round < 200; round++) {
        AUTO_FREE struct policy *family = xcalloc(size, sizeof(*family));
        family[0].mode = SANDBOX_ON;
        for (size_t i = 1; i < size; i++) {
            policy_copy(&family[i], &family[draw(i)]);
            change_policy(&family[i]);
            if (!draw(4))
                family[i].mode = (enum sandbox_mode)draw(SANDBOX_READ_ONLY + 1);
            HOLDS(policy_covers(&family[i], &family[i]), "%s", describe(&family[i]));
        }
        check_covering(family, size);
        for (size_t i = 0; i < size; i++)
            policy_release(&family[i]);
    }
}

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

#define PROPERTY(name) cmocka_unit_test_setup(name, reseed)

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
        PROPERTY(a_tidy_path_is_its_parent_and_its_name),
        PROPERTY(a_directory_holds_the_paths_that_sort_right_after_it),
        PROPERTY(a_route_ends_where_the_system_says),
        PROPERTY(the_deepest_rule_wins_and_of_equals_the_last),
        PROPERTY(no_policy_shows_the_home_or_the_state_or_writes_when_read_only),
        PROPERTY(covering_is_a_preorder),
        PROPERTY(disjoint_edits_both_arrive),
        PROPERTY(a_merge_with_an_unchanged_side_gives_the_other),
        PROPERTY(a_conflict_is_reported_and_changes_nothing_in_its_file),
        cmocka_unit_test(a_diff_pairs_each_move_with_the_first_of_its_kind),
    };
    const char *given = getenv("DGC_TEST_SEED");
    if (given)
        seed = strtoull(given, NULL, 10);
    /* One scene for all, since making one takes longer than most of these. */
    int failed = cmocka_run_group_tests(tests, scene_open, scene_close);
    if (failed)
        fprintf(stderr, "To see it again, set DGC_TEST_SEED=%llu\n", (unsigned long long)seed);
    return failed;
}
