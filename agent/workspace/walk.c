#include "agent/workspace/walk.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/ignore.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/excludes.h"

enum {
    MAX_DEPTH = 128
};

struct walk {
    const struct plan *plan;
    /* Relative paths start from this directory. */
    const char *top;
    file_visitor *visit;
    void *data;
    /* Nobody was asked, so the walk shows no more than the grant shows to commands. */
    bool keeps_to_grant;
};

struct level {
    int fd;
    const char *path;
    const struct ignore *ignore;
    int depth;
};

static bool read_found(const struct found_file *file, size_t limit, struct buffer *out)
{
    return file_read_at(*(const int *)file->handle, path_name(file->path), limit, out, NULL);
}

static bool visit_file(const struct walk *walk, int directory, const char *path)
{
    const struct found_file file = {path, path_below(path, walk->top), read_found, &directory,
                                    false};
    return walk->visit(walk->data, &file);
}

static bool is_hidden(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_rules_at(&plan->controls, path);
    if (!rule)
        rule = plan_rules_at(&plan->paths, path);
    return rule && rule->access == PLAN_MASKED;
}

static bool walk_directory(const struct walk *walk, struct level level)
{
    AUTO(ignore) ignore = {level.ignore, level.path, {0}};
    AUTO(strings) names = {0};
    ignore_load_at(&ignore, IGNORE_AS_SEARCH, level.fd);
    AUTO(strings) others = {0};
    directory_list_kinds(level.fd, ".", &names, &others);
    char *const *other = strings_vector(&others);
    bool going = true;
    for (size_t i = 0; going && i < names.count; i++) {
        AUTO_FREE char *path = path_join(level.path, names.items[i]);
        bool is_file = !text_equal(*other, names.items[i]);
        other += !is_file;
        AUTO_CLOSE int child = is_file ? -1 : os_open_handle(level.fd, names.items[i], O_DIRECTORY);
        if (text_equal(names.items[i], ".git") || is_hidden(walk->plan, path) ||
            (walk->keeps_to_grant && !plan_shows(walk->plan, path)) ||
            ignore_matches(&ignore, path, child >= 0))
            continue;
        if (child < 0) {
            going = visit_file(walk, level.fd, path);
        } else if (level.depth < MAX_DEPTH) {
            going = walk_directory(walk, (struct level){child, path, &ignore, level.depth + 1});
        } else {
            const struct found_file file = {path, path_below(path, walk->top), .is_too_deep = true};
            going = walk->visit(walk->data, &file);
        }
    }
    return going;
}

/* Loads the ignore files from `path` down to the top of the walk, and then walks. */
static void descend(const struct walk *walk, int top, const char *path, const struct ignore *outer)
{
    const char *rest = path_below(walk->top, path);
    if (text_is_empty(rest)) {
        walk_directory(walk, (struct level){top, walk->top, outer, 0});
        return;
    }
    AUTO(ignore) ignore = {outer, path, {0}};
    AUTO_CLOSE int directory = directory_open_real(path);
    ignore_load_at(&ignore, IGNORE_AS_SEARCH, directory);
    AUTO_FREE char *next = xstrndup(walk->top, (size_t)(rest - walk->top) + strcspn(rest, "/"));
    descend(walk, top, next, &ignore);
}

bool walk_local(const struct plan *plan, const struct place *place, file_visitor *visit, void *data,
                struct error *error)
{
    AUTO_FREE char *top = place->is_directory ? xstrdup(place->path) : path_parent(place->path);
    AUTO_FREE char *stored =
        place->is_directory ? xstrdup(place->stored) : path_parent(place->stored);
    /* A personal skill may be granted where the plan shows only a copy, or nothing. */
    bool keeps_to_grant = place->grant != GRANT_NONE && plan_shows(plan, place->path);
    const struct walk walk = {plan, top, visit, data, keeps_to_grant};
    AUTO_CLOSE int fd = directory_open_real(stored);
    if (!place->exists)
        return error_set(error, "%s does not exist", place->path);
    if (fd < 0)
        return error_system(error, "cannot open %s", top);
    AUTO(ignore) excludes = {.directory = plan->host->project};
    if (path_within(top, plan->host->project))
        git_excludes_load_project(&excludes, plan->host);
    if (place->is_directory)
        descend(&walk, fd, plan->host->project, &excludes);
    else
        visit_file(&walk, fd, place->path);
    return true;
}
