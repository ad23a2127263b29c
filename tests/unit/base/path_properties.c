/* What holds for all paths and routes, tried on generated ones. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "tests/support/seeded.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY(a_tidy_path_is_its_parent_and_its_name),
        PROPERTY(a_directory_holds_the_paths_that_sort_right_after_it),
        PROPERTY(a_route_ends_where_the_system_says),
    };
    /* One scene serves all, since making one takes longer than most of these. */
    return cmocka_run_group_tests(tests, scene_open, scene_close);
}
