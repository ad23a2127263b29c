#include "sandbox/protect/nested.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/protect/disarm.h"

/* Git works with relative paths, so it can enter a tree whose full path is too long to examine. */
enum {
    MAX_TREE_LENGTH = PATH_MAX - 256
};

enum {
    RECENT_MS = 100
};

/* Without an inspection, a search only lists what the folders hold. */
struct search {
    struct inspection *inspection;
    struct nested *nested;
    struct survey_memory *memory;
    /* The memo of each tree whose index was read. */
    struct table indexed;
    /* The set of `nested->entered`. */
    struct table entered;
    /* What a search of the folders has come upon so far. */
    struct strings found;
    struct strings missed;
};

static void search_release(struct search *search)
{
    table_release(&search->indexed);
    table_release(&search->entered);
    strings_release(&search->found);
    strings_release(&search->missed);
}

static void enter_links(struct search *search, const struct checkout *checkout);

static void enter(struct search *search, const char *tree, bool by_gitlink)
{
    struct inspection *inspection = search->inspection;
    struct nested *nested = search->nested;
    if (table_get(&search->entered, tree))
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
    if (is_checkout && by_gitlink && table_add_once(&search->entered, tree))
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
    struct git_memo *index =
        survey_memory_index(search->memory, checkout->git_dir, checkout->hash_size);
    if (!table_get(&search->indexed, checkout->tree))
        table_add(&search->indexed, checkout->tree, index);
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

/* Returns true if the user has yet to hear of `place`, and this inspection can tell them. */
static bool is_news(struct search *search, const char *place)
{
    struct strings *named = &search->memory->loose.named;
    if (!search->inspection->notices || strings_contain(named, place))
        return false;
    strings_add(named, place);
    return true;
}

static bool is_armed(const struct search *search, const char *tree)
{
    struct inspection trial = {search->inspection->plan, .trusted = search->inspection->trusted};
    AUTO(checkout) checkout = {0};
    if (disarm_tree(&trial, tree, &checkout))
        disarm_relative_programs(&trial, &checkout);
    return trial.findings > 0;
}

/*
 * A command can bring an older repository into view, by moving it or by changing an ignore file.
 * That may be the user's, so what is old in it stays, and the user is told.
 */
static void enter_loose(struct search *search, const char *tree)
{
    struct inspection *inspection = search->inspection;
    struct loose_memory *loose = &search->memory->loose;
    if (table_get(&search->entered, tree))
        return;
    strings_add(&loose->trees, tree);
    enter_place(search, tree);
    if (!inspection->notices && strings_contain(&search->nested->armed, tree))
        strings_add_once(&loose->named, tree);
    if (inspection->notices && !protected_git_find(inspection->trusted, tree) &&
        is_armed(search, tree) && is_news(search, tree))
        strings_format(inspection->notices,
                       "A command brought %s into git's view, and its hooks or settings can run "
                       "programs. They may be yours, so they stay. If not, read its .git before "
                       "you run git add or git commit -a.",
                       tree);
}

static void on_found(void *data, const char *tree)
{
    struct search *search = data;
    strings_add(&search->found, tree);
    if (search->inspection)
        enter_loose(search, tree);
}

static void on_missed(void *data, const char *folder, const char *reason)
{
    struct search *search = data;
    strings_add(&search->missed, folder);
    if (search->inspection && is_news(search, folder))
        strings_format(search->inspection->notices,
                       "%s %s, so dgc cannot tell whether a command left a repository there. Look "
                       "before you run git add or git commit -a.",
                       folder, reason);
}

static bool is_tracked(void *data, const char *path)
{
    const struct search *search = data;
    const struct table *indexed =
        search->inspection ? &search->indexed : &search->memory->loose.indexed;
    AUTO_FREE char *tree = xstrdup(path);
    for (;; replace_text(&tree, path_parent(tree))) {
        const struct git_memo *index = table_get(indexed, tree);
        if (index && git_links_track(&index->links, path_below(path, tree)))
            return true;
        if (text_equal(tree, "/"))
            return false;
    }
}

static void swap_lists(struct strings *left, struct strings *right)
{
    const struct strings first = *left;
    *left = *right;
    *right = first;
}

static void search_folders(struct search *search, const char *project)
{
    struct loose_memory *loose = &search->memory->loose;
    bool is_first = !loose->folders;
    folders_search(&loose->folders, project,
                   &(struct folder_visitor){on_found, on_missed, is_tracked, search,
                                            search->memory->watcher, &loose->reads});
    loose->searched_ms = clock_ms();
    if (!is_first && !(strings_equal(&loose->found, &search->found) &&
                       strings_equal(&loose->missed, &search->missed)))
        survey_memory_expire_nested(search->memory);
    swap_lists(&loose->found, &search->found);
    swap_lists(&loose->missed, &search->missed);
}

void nested_renew(struct plan *plan)
{
    AUTO(search) search = {.memory = survey_memory_of(plan)};
    struct survey_memory *memory = search.memory;
    if (!watcher_is_on(memory->watcher))
        return;
    survey_memory_renew_indexes(memory);
    if (memory->loose.folders && watcher_begin(memory->watcher, &memory->loose.reads)) {
        search_folders(&search, plan->host->project);
        watcher_end(memory->watcher);
    }
}

/* A survey comes right after a search at the end of a command, and before a launch's first one. */
static bool has_recent_search(const struct survey_memory *memory)
{
    const struct loose_memory *loose = &memory->loose;
    return loose->folders && !watcher_is_on(memory->watcher) &&
           (memory->follows_commands || !loose->period_count) &&
           clock_ms() - loose->searched_ms < RECENT_MS;
}

/* A sub-agent's files reach the project only through a merge, which carries no `.git`. */
static void enter_all_loose(struct search *search, enum nested_reach reach)
{
    const struct plan *plan = search->inspection->plan;
    struct loose_memory *loose = &search->memory->loose;
    if (plan->policy.mode != SANDBOX_ON || plan->host->parent || !search->indexed.count)
        return;
    if (reach == NESTED_RECENT && has_recent_search(search->memory)) {
        for (size_t i = 0; i < loose->found.count; i++)
            enter_loose(search, loose->found.items[i]);
        return;
    }
    search_folders(search, plan->host->project);
    table_release(&loose->indexed);
    loose->indexed = search->indexed;
    search->indexed = (struct table){0};
}

void nested_inspect(struct inspection *inspection, enum nested_reach reach, struct nested *nested)
{
    AUTO(search) search = {inspection, nested, .memory = survey_memory_of(inspection->plan)};
    AUTO(strings) loose_before = {0};
    swap_lists(&search.memory->loose.trees, &loose_before);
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
    if (reach == NESTED_LINKED)
        swap_lists(&search.memory->loose.trees, &loose_before);
    else
        enter_all_loose(&search, reach);
}

void nested_release(struct nested *nested)
{
    strings_release(&nested->entered);
    strings_release(&nested->armed);
    strings_release(&nested->git_dirs);
    strings_release(&nested->laid_out);
}
