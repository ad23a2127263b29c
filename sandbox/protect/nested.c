#include "sandbox/protect/nested.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/protect/disarm.h"

/* Git works with relative paths, so it can enter a tree whose full path is too long to examine. */
enum {
    MAX_TREE_LENGTH = PATH_MAX - 256
};

struct search {
    struct inspection *inspection;
    struct nested *nested;
};

static void enter_links(struct search *search, const struct checkout *checkout);

static void enter(struct search *search, const char *tree, bool by_gitlink)
{
    struct inspection *inspection = search->inspection;
    struct nested *nested = search->nested;
    if (strings_contain(&nested->entered, tree))
        return;
    const struct checkout *known = protected_git_find(inspection->trusted, tree);
    AUTO(checkout) found = {0};
    size_t before = inspection->findings;
    bool is_checkout = known || disarm_tree(inspection, tree, &found);
    /* A survey has just protected the programs of the trees that it knows. */
    bool is_covered =
        known && (!inspection->notices || strings_contain(&inspection->trusted->entered, tree));
    if (is_checkout && by_gitlink && !is_covered)
        disarm_relative_programs(inspection, known ? known : &found);
    if (inspection->findings != before)
        strings_add_once(&nested->armed, tree);
    if (is_checkout && by_gitlink)
        strings_add(&nested->entered, tree);
    if (!is_checkout || known)
        return;
    strings_add_once(&nested->git_dirs, found.git_dir);
    enter_links(search, &found);
}

/* Returns false if the place cannot be examined. */
static bool enter_place(struct search *search, const char *path)
{
    AUTO_FREE char *dot_git = path_join(path, ".git");
    AUTO_FREE char *tree = file_mode(dot_git) ? route_real_path(path) : NULL;
    if (tree && path_within(tree, search->inspection->plan->host->project))
        enter(search, tree, true);
    return strlen(path) <= MAX_TREE_LENGTH;
}

/* Enters every repository below the real `directory`, for an index that does not say where. */
static bool enter_all_below(struct search *search, const char *directory)
{
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    /* Git can pass through a directory that it cannot list. */
    bool complete = directory_list_kinds(AT_FDCWD, directory, &names, &others) ||
                    !file_is_directory(directory) || access(directory, X_OK) != 0;
    for (size_t i = 0; complete && i < others.count; i++) {
        AUTO_FREE char *path = path_join(directory, others.items[i]);
        if (!text_equal(others.items[i], ".git") && S_ISDIR(file_mode(path)))
            complete = enter_place(search, path) && enter_all_below(search, path);
    }
    return complete;
}

/* The tree may be one that holds the project, and only the project is searched. */
static bool enter_region(struct search *search, const char *directory)
{
    const char *project = search->inspection->plan->host->project;
    if (path_within(project, directory))
        return enter_all_below(search, project);
    AUTO_FREE char *real = path_within(directory, project) ? route_real_path(directory) : NULL;
    return !text_equal(real, directory) || enter_all_below(search, directory);
}

static void enter_links(struct search *search, const struct checkout *checkout)
{
    struct plan *plan = search->inspection->plan;
    const struct git_memo *index = survey_memory_index(survey_memory_of(plan), checkout);
    AUTO(git_links) links = {0};
    strings_extend(&links.gitlinks, &index->links.gitlinks);
    strings_extend(&links.sparse, &index->links.sparse);
    if (index->state == GIT_INDEX_UNKNOWN)
        strings_add(&links.sparse, "");
    bool complete = index->state != GIT_INDEX_FORGED;
    for (size_t i = 0; complete && i < links.gitlinks.count; i++) {
        AUTO_FREE char *path = path_join(checkout->tree, links.gitlinks.items[i]);
        complete = !path_within(path, plan->host->project) || enter_place(search, path);
    }
    for (size_t i = 0; complete && i < links.sparse.count; i++) {
        AUTO_FREE char *path = path_join(checkout->tree, links.sparse.items[i]);
        complete = enter_region(search, path);
    }
    if (complete)
        return;
    AUTO_FREE char *file = path_join(checkout->git_dir, "index");
    inspection_set_aside(search->inspection, file,
                         "may lead git to a repository that dgc cannot check (`git reset` makes a "
                         "new index)");
}

/* Git takes a directory with these entries for a repository, before it looks further up. */
static void inspect_layout(struct search *search, const char *directory)
{
    AUTO_FREE char *head = path_join(directory, "HEAD");
    AUTO_FREE char *objects = path_join(directory, "objects");
    AUTO_FREE char *refs = path_join(directory, "refs");
    AUTO_FREE char *pointer = path_join(directory, "commondir");
    mode_t mode = file_mode(head);
    if (!mode || S_ISDIR(mode) ||
        !((file_mode(objects) && file_mode(refs)) || file_mode(pointer)) ||
        strings_contain(&search->inspection->trusted->git_dirs, directory))
        return;
    strings_add(&search->nested->laid_out, directory);
    inspection_set_aside(search->inspection, head, "makes git take its folder for a repository");
}

void nested_inspect(struct inspection *inspection, struct nested *nested)
{
    struct search search = {inspection, nested};
    const struct host *host = inspection->plan->host;
    for (size_t i = 0; i < inspection->trusted->count; i++)
        enter_links(&search, &inspection->trusted->checkouts[i]);
    bool starts_inside = path_within(host->directory, host->project);
    AUTO_FREE char *place = xstrdup(starts_inside ? host->directory : host->project);
    for (; path_within(place, host->project); replace_text(&place, path_parent(place))) {
        if (protected_git_find(inspection->trusted, place))
            break;
        enter(&search, place, false);
        inspect_layout(&search, place);
    }
}

void nested_release(struct nested *nested)
{
    strings_release(&nested->entered);
    strings_release(&nested->armed);
    strings_release(&nested->git_dirs);
    strings_release(&nested->laid_out);
}
