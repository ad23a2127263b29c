#include "tui/front/stores.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/roots.h"

enum {
    HASH_LENGTH = 16,
    /* A conversation's first line has a path and a short title. */
    MAX_HEADER = 64 * 1024,
};

/* Returns what follows a project's hash at the start of `name`, or NULL. */
static const char *after_hash(const char *name)
{
    return strspn(name, "0123456789abcdef") == HASH_LENGTH ? name + HASH_LENGTH : NULL;
}

static struct stored_project *find_project(const struct stores *stores, const char *hash)
{
    for (size_t i = 0; i < stores->count; i++) {
        if (text_equal(stores->projects[i].hash, hash))
            return &stores->projects[i];
    }
    return NULL;
}

static void add_store(struct stores *stores, const char *kind, const char *path)
{
    struct stored_project *project = find_project(stores, path_name(path));
    if (!project) {
        stores->projects = array_grow(stores->projects, stores->count, sizeof(*project));
        project = &stores->projects[stores->count++];
        project->hash = xstrdup(path_name(path));
    }
    strings_add(&project->paths, path);
    strings_add(&project->kinds, kind);
}

/* The user may have moved a folder to another disk, so a link at its end is followed. */
static void list_folder(struct stores *stores, const char *path, struct strings *names)
{
    AUTO_FREE char *inside = path_join(path, ".");
    if (!directory_list(AT_FDCWD, inside, names) && !file_is_missing(errno))
        strings_format(&stores->problems, "cannot read %s: %s", path, strerror(errno));
}

/* Adds the stores in `folder`, and the paths of its other entries to `others`. Returns whether it
 * had a store. */
static bool add_kind(struct stores *stores, const char *kind, const char *folder,
                     struct strings *others)
{
    AUTO(strings) names = {0};
    list_folder(stores, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(folder, names.items[i]);
        const char *rest = after_hash(names.items[i]);
        if (text_equal(rest, ""))
            add_store(stores, kind, path);
        else
            strings_add(text_equal(rest, REMOVAL_SUFFIX) ? &stores->remains : others, path);
    }
    return others->count < names.count;
}

/* Any folder may hold stores, so that a kind that this dgc does not know is listed too. */
static void add_state(struct stores *stores, const char *state)
{
    AUTO(strings) names = {0};
    list_folder(stores, state, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(state, names.items[i]);
        AUTO(strings) others = {0};
        if (!text_equal(names.items[i], "downloads") &&
            add_kind(stores, names.items[i], path, &others))
            strings_extend(&stores->shared, &others);
        else if (others.count || !file_is_directory(path) ||
                 text_equal(names.items[i], "downloads"))
            strings_add(&stores->shared, path);
    }
}

/* Returns the file's value, which the caller owns, or NULL. */
static json_t *load(const char *folder, const char *name)
{
    AUTO_FREE char *path = path_join(folder, name);
    AUTO(buffer) bytes = {0};
    return file_read(path, 64 * MIB, &bytes, NULL)
               ? json_parse_foreign(buffer_text(&bytes), bytes.length)
               : NULL;
}

static void add_moved_tasks(struct stores *stores, const struct host *host)
{
    AUTO_JSON json_t *config = load(host->state, "config.json");
    const char *root = json_get_text(config, "subagent_worktree_root");
    if (text_is_empty(root))
        return;
    AUTO_FREE char *given = path_expand(root, host->home, host->home);
    AUTO_FREE char *folder = path_tidy(given);
    AUTO_FREE char *parent = path_parent(folder);
    AUTO(strings) others = {0};
    if (!text_equal(parent, host->state))
        add_kind(stores, "worktrees", folder, &others);
}

/* Returns the project whose hash is that of `path`, which may be NULL, if it has no path yet. A
 * damaged or stale file can therefore name no wrong one. */
static struct stored_project *find_unnamed(const struct stores *stores, const char *path)
{
    if (!path || path[0] != '/')
        return NULL;
    AUTO_FREE char *copy = xstrdup(path);
    AUTO_FREE char *store = host_project_directory(&(struct host){.project = copy}, "");
    struct stored_project *project = find_project(stores, path_name(store));
    return project && !project->place.path ? project : NULL;
}

static void offer_path(const struct stores *stores, const char *path)
{
    struct stored_project *project = find_unnamed(stores, path);
    if (project)
        project->place.path = xstrdup(path);
}

static void offer_record(const struct stores *stores, const char *folder)
{
    AUTO(project_place) place = {0};
    struct stored_project *project =
        project_record_read(&place, folder) ? find_unnamed(stores, place.path) : NULL;
    if (!project)
        return;
    project->place = place;
    place.path = NULL;
}

static void offer_turns(const struct stores *stores, const char *folder)
{
    AUTO_JSON json_t *turns = load(folder, "turns.json");
    offer_path(stores, json_get_text(turns, "project"));
}

static void offer_conversations(const struct stores *stores, const char *folder)
{
    const struct stored_project *project = find_project(stores, path_name(folder));
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, folder, &names);
    AUTO_FREE char *start = xcalloc(MAX_HEADER + 1, 1);
    for (size_t i = 0; i < names.count && !project->place.path; i++) {
        AUTO_FREE char *path = path_join(folder, names.items[i]);
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        ssize_t length = fd >= 0 ? read(fd, start, MAX_HEADER) : 0;
        start[length > 0 ? length : 0] = '\0';
        AUTO_JSON json_t *header = json_parse_foreign(start, strcspn(start, "\n"));
        offer_path(stores, json_get_text(header, "project"));
    }
}

/* Has `offer` read each store of that kind whose project has no path yet. */
static void offer_stores(const struct stores *stores, const char *kind,
                         void (*offer)(const struct stores *stores, const char *folder))
{
    for (size_t i = 0; i < stores->count; i++) {
        const struct stored_project *project = &stores->projects[i];
        for (size_t j = 0; j < project->kinds.count && !project->place.path; j++) {
            if (text_equal(project->kinds.items[j], kind))
                offer(stores, project->paths.items[j]);
        }
    }
}

static void offer_keys(const struct stores *stores, const char *state, const char *name)
{
    AUTO_JSON json_t *file = load(state, name);
    json_t *projects = json_object_get(file, "projects");
    for (void *at = json_object_iter(projects); at; at = json_object_iter_next(projects, at))
        offer_path(stores, json_object_iter_key(at));
}

/* The records come first, since they alone say which disk a project was on. */
static void find_paths(const struct stores *stores, const struct host *host)
{
    offer_stores(stores, PROJECT_RECORDS, offer_record);
    AUTO(roots) roots = {0};
    roots_read(&roots, host, NULL);
    for (size_t i = 0; i < roots.count; i++)
        offer_path(stores, roots.items[i].path);
    offer_keys(stores, host->state, "trust.json");
    offer_keys(stores, host->state, "restrictions.json");
    offer_stores(stores, "conversations", offer_conversations);
    offer_stores(stores, "checkpoints", offer_turns);
}

static int compare_projects(const void *left, const void *right)
{
    const struct stored_project *first = left;
    const struct stored_project *second = right;
    if (first->place.path && second->place.path)
        return path_compare(first->place.path, second->place.path);
    if (first->place.path || second->place.path)
        return first->place.path ? -1 : 1;
    return strcmp(first->hash, second->hash);
}

void stores_find(struct stores *stores, const struct host *host)
{
    add_state(stores, host->state);
    add_moved_tasks(stores, host);
    find_paths(stores, host);
    if (stores->count)
        qsort(stores->projects, stores->count, sizeof(*stores->projects), compare_projects);
}

void stores_release(struct stores *stores)
{
    for (size_t i = 0; i < stores->count; i++) {
        struct stored_project *project = &stores->projects[i];
        free(project->hash);
        project_place_release(&project->place);
        strings_release(&project->paths);
        strings_release(&project->kinds);
    }
    free_pointer(&stores->projects);
    strings_release(&stores->shared);
    strings_release(&stores->remains);
    strings_release(&stores->problems);
}
