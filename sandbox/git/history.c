#include "sandbox/git/history.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/table.h"

#define ARGUMENTS(...) ((const char *const[]){"--no-replace-objects", __VA_ARGS__, NULL})
#define MAX_COMMITS "20000"

enum {
    /* Most checkouts end at a tip, so that many of those are tried before any ancestor. */
    FIRST_TIPS = 5000
};

struct search {
    const struct git_history *history;
    struct git_versions *versions;
    struct object_table *table;
};

static bool ask_git(const struct search *search, const char *const *arguments,
                    const struct strings *lines, struct buffer *output, struct error *error)
{
    const struct git_history *history = search->history;
    AUTO(buffer) input = {0};
    for (size_t i = 0; i < lines->count; i++)
        buffer_format(&input, "%s\n", lines->items[i]);
    const struct git_call call = {history->host, history->policy, history->tree, arguments, &input};
    return !lines->count || history->host->git->run(&call, output, error);
}

static bool load(const struct search *search, const struct strings *names, struct error *error)
{
    AUTO(buffer) batch = {0};
    if (!ask_git(search, ARGUMENTS("cat-file", "--batch", "--buffer"), names, &batch, error))
        return false;
    object_table_add(search->table, &batch);
    return true;
}

static bool load_tips_and_blobs(const struct search *search, struct error *error)
{
    const struct strings *tips = search->history->tips;
    AUTO(strings) names = {0};
    for (size_t i = 0; i < tips->count && i < FIRST_TIPS; i++) {
        strings_add(&names, tips->items[i]);
        strings_format(&names, "%s^{commit}", tips->items[i]);
    }
    for (size_t i = 0; i < search->versions->count; i++) {
        if (search->versions->items[i].entry.name)
            strings_add(&names, search->versions->items[i].entry.name);
    }
    return load(search, &names, error);
}

static bool load_ancestors(const struct search *search, struct error *error)
{
    const struct strings *tips = search->history->tips;
    AUTO(buffer) listed = {0};
    AUTO(strings) names = {0};
    if (!ask_git(search, ARGUMENTS("rev-list", "--ignore-missing", "-n", MAX_COMMITS, "--stdin"),
                 tips, &listed, error))
        return false;
    strings_split(&names, buffer_text(&listed), "\n");
    for (size_t i = FIRST_TIPS; i < tips->count; i++)
        strings_add(&names, tips->items[i]);
    return load(search, &names, error);
}

/* No commit has content that the repository lacks, so a plain edit costs no search. */
static bool has_work(const struct search *search)
{
    for (size_t i = 0; i < search->versions->count; i++) {
        const struct git_version *version = &search->versions->items[i];
        if (!version->is_found &&
            (!version->entry.name || object_table_has(search->table, version->entry.name)))
            return true;
    }
    return false;
}

/* Adds one commit for each state that the folder has had. */
static bool choose_commits(const struct search *search, struct strings *chosen, struct error *error)
{
    AUTO(strings) commits = {0};
    AUTO(strings) folders = {0};
    AUTO(strings) answers = {0};
    AUTO(buffer) output = {0};
    AUTO(table) seen = {0};
    object_table_walk(search->table, search->history->tips, &commits);
    for (size_t i = 0; i < commits.count; i++)
        strings_format(&folders, "%s:%s", commits.items[i], search->history->folder);
    if (!ask_git(search, ARGUMENTS("cat-file", "--batch-check=%(objectname)", "--buffer"), &folders,
                 &output, error))
        return false;
    strings_split(&answers, buffer_text(&output), "\n");
    for (size_t i = 0; i < answers.count && i < commits.count; i++) {
        const char *state = strchr(answers.items[i], ' ') ? "missing" : answers.items[i];
        if (table_add_once(&seen, state))
            strings_add(chosen, commits.items[i]);
    }
    return true;
}

static bool load_trees(const struct search *search, const struct strings *commits,
                       struct error *error)
{
    AUTO(strings) folders = {0};
    AUTO(strings) names = {0};
    strings_add(&folders, "");
    for (size_t i = 0; i < search->versions->count; i++) {
        AUTO_FREE char *path = xstrdup(search->versions->items[i].path);
        while (strchr(path, '/')) {
            replace_text(&path, path_parent(path));
            strings_add_once(&folders, path);
        }
    }
    for (size_t i = 0; i < commits->count; i++) {
        for (size_t j = 0; j < folders.count; j++)
            strings_format(&names, "%s:%s", commits->items[i], folders.items[j]);
    }
    return load(search, &names, error);
}

static bool is_in_commit(const struct search *search, const struct git_version *version,
                         const char *commit)
{
    AUTO(tree_entry) entry = {0};
    if (!object_table_look_up(search->table, commit, version->path, &entry))
        return false;
    /* Where a folder has taken a file's place, the commit lacks that file. */
    if (version->entry.mode == GIT_MODE_ABSENT)
        return entry.mode == GIT_MODE_ABSENT || entry.mode == GIT_MODE_TREE;
    return entry.mode == version->entry.mode && strcmp(entry.name, version->entry.name) == 0;
}

static bool search_loaded(const struct search *search, struct error *error)
{
    AUTO(strings) commits = {0};
    if (!choose_commits(search, &commits, error) || !load_trees(search, &commits, error))
        return false;
    for (size_t i = 0; i < search->versions->count; i++) {
        struct git_version *version = &search->versions->items[i];
        for (size_t j = 0; !version->is_found && j < commits.count; j++)
            version->is_found = is_in_commit(search, version, commits.items[j]);
    }
    return true;
}

bool git_history_search(const struct git_history *history, struct git_versions *versions,
                        struct error *error)
{
    AUTO(object_table) table = {.hash_size = history->hash_size};
    const struct search search = {history, versions, &table};
    if (!load_tips_and_blobs(&search, error) ||
        (has_work(&search) && !search_loaded(&search, error)))
        return false;
    return !has_work(&search) || (load_ancestors(&search, error) && search_loaded(&search, error));
}

void git_versions_release(struct git_versions *versions)
{
    for (size_t i = 0; i < versions->count; i++) {
        free(versions->items[i].path);
        tree_entry_release(&versions->items[i].entry);
    }
    free_pointer(&versions->items);
    versions->count = 0;
}
