#include "worktree/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/ignore.h"
#include "base/os.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "sandbox/git/excludes.h"
#include "sandbox/git/index.h"
#include "sandbox/git/layout.h"
#include "sandbox/hiding.h"
#include "sandbox/obeyed.h"

enum {
    MAX_DEPTH = 200,
    /* A new folder with more newly ignored files than this, and no others, is bulk. */
    MAX_NEWLY_IGNORED = 100,
};

struct walk {
    const struct scan *scan;
    struct manifest *manifest;
    /* The real paths to leave out. */
    struct strings hidden;
    struct hiding hiding;
    struct git_config user_config;
    /* The files so far that only the earlier rules let in, and the other files. */
    size_t newly_ignored;
    size_t ordinary;
};

/* One repository, or a top directory that is none. */
struct checkout {
    const char *root;
    struct git_layout layout;
    struct git_config config;
    struct ignore excludes;
    /* The index is not read until something ignored is met. */
    struct manifest tracked;
    bool knows_tracked;
};

/* The ignore rules that reach a directory, and whether they ignore the directory itself. */
struct rules {
    const struct ignore *ignore;
    bool ignored;
};

struct level {
    int fd;
    const char *path;
    struct checkout *checkout;
    struct rules now;
    struct rules earlier;
    int depth;
};

static void walk_release(struct walk *walk)
{
    strings_release(&walk->hidden);
    hiding_release(&walk->hiding);
    git_config_release(&walk->user_config);
}

static void checkout_release(struct checkout *checkout)
{
    git_layout_release(&checkout->layout);
    git_config_release(&checkout->config);
    ignore_release(&checkout->excludes);
    manifest_release(&checkout->tracked);
}

static void open_checkout(const struct walk *walk, struct checkout *checkout, const char *root)
{
    const struct host *host = walk->scan->host;
    *checkout = (struct checkout){root, .config.home = host->home, .excludes.directory = root};
    git_layout_find(&checkout->layout, root, NULL);
    const char *common_dir = checkout->layout.common_dir;
    AUTO_FREE char *config = common_dir ? path_join(common_dir, "config") : NULL;
    if (config)
        git_config_read(&checkout->config, config, NULL);
    git_excludes_load(&checkout->excludes, host, &walk->user_config, &checkout->config, common_dir);
}

static bool is_tracked(struct checkout *checkout, const char *path)
{
    if (!checkout->knows_tracked && checkout->layout.common_dir) {
        AUTO(git_links) index = {0};
        git_index_find_links(checkout->layout.pointer.real, git_config_hash_size(&checkout->config),
                             &index);
        manifest_add_paths(&checkout->tracked, &index.paths);
    }
    checkout->knows_tracked = true;
    return manifest_holds(&checkout->tracked, path_below(path, checkout->root));
}

/* Some tools keep whole checkouts in the folder of their settings. */
static bool is_wanted_as_obeyed(const struct scan *scan, const char *path)
{
    if (!scan->includes_obeyed || !obeyed_by(path_below(path, scan->root)))
        return false;
    AUTO_FREE char *git_dir = path_join(path, ".git");
    return !file_mode(git_dir);
}

static bool is_left_out(const struct walk *walk, struct checkout *checkout, const char *path,
                        bool ignored)
{
    const struct scan *scan = walk->scan;
    const char *relative = path_below(path, scan->root);
    const char *in_project = path_below(path, scan->host->project);
    if (strings_contain(&walk->hidden, path) ||
        (in_project && hiding_matches(&walk->hiding, in_project)) ||
        text_equal_folded(path_name(path), ".git"))
        return true;
    if (scan->wanted && manifest_holds(scan->wanted, relative))
        return false;
    if (scan->earlier && manifest_leaves_out(scan->earlier, relative))
        return true;
    return ignored && !(scan->earlier && manifest_holds(scan->earlier, relative)) &&
           !is_tracked(checkout, path) && !is_wanted_as_obeyed(scan, path);
}

static void add_entry(const struct walk *walk, const char *path, const struct stat *status)
{
    manifest_add(walk->manifest, entry_of(path_below(path, walk->scan->root), status));
}

static void add_left_out(const struct walk *walk, const char *path, const struct stat *status)
{
    struct entry found = entry_of(path_below(path, walk->scan->root), status);
    bool is_dated = walk->scan->dates_left_out && entry_is_content(&found);
    manifest_add(walk->manifest,
                 (struct entry){found.path, .modified_ns = is_dated ? found.modified_ns : 0});
}

static bool is_full(const struct walk *walk)
{
    return walk->scan->limit && walk->manifest->count > walk->scan->limit;
}

static bool walk_directory(struct walk *walk, struct level level);

/* Many tools mark their cache with this file, which the Cache Directory Tagging standard names. */
static bool is_cache(int directory)
{
    struct stat status;
    return fstatat(directory, "CACHEDIR.TAG", &status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Lists the directory, and then puts one entry in place of all that it gave if it is bulk. */
static void descend(struct walk *walk, struct level level, mode_t mode)
{
    const struct walk start = *walk;
    struct manifest *manifest = walk->manifest;
    struct manifest *folders = manifest->folders;
    size_t first = manifest->count;
    size_t first_folder = folders ? folders->count : 0;
    if (folders)
        manifest_add(folders, entry_of(path_below(level.path, walk->scan->root),
                                       &(struct stat){.st_mode = mode}));
    if (level.fd < 0 || !walk_directory(walk, level)) {
        add_entry(walk, level.path, &(struct stat){.st_mode = S_IFDIR});
        return;
    }
    size_t files = walk->newly_ignored - start.newly_ignored;
    if (!files || is_full(walk) || walk->ordinary != start.ordinary ||
        manifest_mentions(walk->scan->earlier, path_below(level.path, walk->scan->root)) ||
        (files <= MAX_NEWLY_IGNORED && !is_cache(level.fd)))
        return;
    while (manifest->count > first)
        free(manifest->entries[--manifest->count].path);
    while (folders && folders->count > first_folder)
        free(folders->entries[--folders->count].path);
    add_entry(walk, level.path, &(struct stat){.st_size = (off_t)files});
}

static bool has_earlier_rules(const struct walk *walk)
{
    return walk->scan->earlier && walk->scan->earlier->rules;
}

static struct rules apply_rules(struct rules rules, const char *path, bool is_directory)
{
    rules.ignored = rules.ignored || ignore_matches(rules.ignore, path, is_directory);
    return rules;
}

static void visit(struct walk *walk, struct level level, const char *name)
{
    struct stat status;
    AUTO_FREE char *path = path_join(level.path, name);
    if (fstatat(level.fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != ENOENT)
            add_entry(walk, path, &(struct stat){.st_mode = S_IFDIR});
        return;
    }
    bool is_directory = S_ISDIR(status.st_mode);
    const struct rules now =
        walk->scan->includes_ignored ? level.now : apply_rules(level.now, path, is_directory);
    const struct rules earlier = has_earlier_rules(walk) && (now.ignored || is_directory)
                                     ? apply_rules(level.earlier, path, is_directory)
                                     : now;
    if (is_left_out(walk, level.checkout, path, now.ignored && earlier.ignored)) {
        add_left_out(walk, path, &status);
    } else if (is_directory) {
        AUTO_CLOSE int fd =
            level.depth < MAX_DEPTH ? os_open_handle(level.fd, name, O_DIRECTORY) : -1;
        descend(walk, (struct level){fd, path, level.checkout, now, earlier, level.depth + 1},
                status.st_mode);
    } else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
        add_entry(walk, path, &status);
        if (now.ignored && !earlier.ignored)
            walk->newly_ignored++;
        else
            walk->ordinary++;
    }
}

/* Notes in the manifest the patterns that `name` gave in their directory. */
static void record_rules(const struct walk *walk, const struct ignore *ignore, const char *name)
{
    AUTO_FREE char *source = path_join(ignore->directory, name);
    AUTO_FREE char *lines = strings_join(&ignore->patterns, "\n");
    if (walk->manifest->rules)
        json_object_set_new_nocheck(walk->manifest->rules, path_below(source, walk->scan->root),
                                    json_string_nocheck(lines));
}

/* Adds the patterns that `name` gave in the earlier scan. Returns false if it was not there. */
static bool recall_rules(const struct walk *walk, struct ignore *ignore, const char *name)
{
    if (!has_earlier_rules(walk))
        return false;
    AUTO_FREE char *source = path_join(ignore->directory, name);
    const char *lines =
        json_get_text(walk->scan->earlier->rules, path_below(source, walk->scan->root));
    if (lines)
        strings_split(&ignore->patterns, lines, "\n");
    return lines != NULL;
}

static bool walk_directory(struct walk *walk, struct level level)
{
    AUTO(strings) names = {0};
    AUTO(checkout) checkout = {0};
    if (!directory_list(level.fd, ".", &names))
        return false;
    if (!level.checkout || strings_contain(&names, ".git")) {
        open_checkout(walk, &checkout, level.path);
        record_rules(walk, &checkout.excludes, ".git");
        level.checkout = &checkout;
        level.now = (struct rules){&checkout.excludes, false};
    }
    AUTO(ignore) ignore = {level.now.ignore, level.path, {0}};
    if (strings_contain(&names, ".gitignore")) {
        ignore_load_at(&ignore, IGNORE_AS_GIT, level.fd);
        record_rules(walk, &ignore, ".gitignore");
        level.now.ignore = &ignore;
    }
    AUTO(ignore) earlier = {level.earlier.ignore, level.path, {0}};
    if (recall_rules(walk, &earlier, ".git")) {
        earlier.outer = NULL;
        level.earlier = (struct rules){&earlier, false};
    }
    if (recall_rules(walk, &earlier, ".gitignore"))
        level.earlier.ignore = &earlier;
    for (size_t i = 0; i < names.count && !is_full(walk); i++) {
        if (level.depth || !text_equal_folded(names.items[i], ".git"))
            visit(walk, level, names.items[i]);
    }
    return true;
}

static void list_hidden(const struct host *host, const struct strings *hidden,
                        struct strings *paths)
{
    strings_add(paths, host->state);
    for (size_t i = 0; hidden && i < hidden->count; i++) {
        AUTO_FREE char *path = path_expand(hidden->items[i], host->project, host->home);
        AUTO(route) route = {0};
        if (route_find(&route, path, NULL))
            strings_add(paths, route.real);
    }
}

bool scan_is_hidden(const struct host *host, const struct strings *hidden, const char *path)
{
    AUTO(strings) paths = {0};
    AUTO_FREE char *absolute = path_join(host->project, path);
    list_hidden(host, hidden, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (path_within(absolute, paths.items[i]) && path_within(paths.items[i], host->project))
            return true;
    }
    AUTO(hiding) hiding = {0};
    hiding_read(&hiding, host, hidden);
    return hiding_covers(&hiding, path);
}

bool scan_tree(const struct scan *scan, struct manifest *manifest, struct error *error)
{
    AUTO(walk) walk = {scan, manifest, .user_config.home = scan->host->home};
    list_hidden(scan->host, scan->hidden, &walk.hidden);
    hiding_read(&walk.hiding, scan->host, scan->hidden);
    git_config_read_user(&walk.user_config, scan->host);
    manifest_stamp(manifest);
    if (scan->includes_folders)
        manifest_folders(manifest);
    manifest->rules = scan->includes_ignored ? NULL : json_object();
    AUTO_CLOSE int root = directory_open_real(scan->root);
    if (root < 0 || !walk_directory(&walk, (struct level){root, scan->root, .depth = 0}))
        return error_system(error, "cannot list %s", scan->root);
    return !is_full(&walk) || error_set(error, "%s has over %zu files", scan->root, scan->limit);
}
