#include "sandbox/git/layout.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"

char *git_read_path(const char *directory, const char *name)
{
    AUTO_FREE char *file = path_join(directory, name);
    AUTO_FREE char *content = file_read_trimmed(file);
    if (text_is_empty(content))
        return NULL;
    const char *after_label = text_after(content, "gitdir: ");
    return path_expand(after_label ? after_label : content, directory, NULL);
}

char *git_read_head(const char *git_dir)
{
    AUTO_FREE char *path = path_join(git_dir, "HEAD");
    AUTO(buffer) content = {0};
    if (!file_read_at(AT_FDCWD, path, 4 * KIB, &content, NULL)) {
        AUTO_FREE char *target = file_link_target(AT_FDCWD, path);
        return target && text_after(target, "refs/") ? xformat("ref: %s\n", target) : NULL;
    }
    const char *text = buffer_text(&content);
    bool accepted = text_after(text, "ref: refs/") ||
                    strspn(text, "0123456789abcdef") >= 2 * (size_t)GIT_SHA1_SIZE;
    return accepted ? buffer_take(&content) : NULL;
}

static char *read_real_path(const char *directory, const char *name)
{
    AUTO_FREE char *path = git_read_path(directory, name);
    return path ? route_real_path(path) : NULL;
}

char *git_configured_tree(const char *git_dir)
{
    static const char *const names[] = {"config", "config.worktree"};
    AUTO(git_config) config = {.home = "/", .skips_includes = true};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *file = path_join(git_dir, names[i]);
        git_config_read(&config, file, NULL);
    }
    const struct git_setting *setting = git_config_find(&config, "core.worktree");
    AUTO_FREE char *tree = setting ? path_expand(setting->value, git_dir, NULL) : NULL;
    return tree ? route_real_path(tree) : NULL;
}

bool git_is_repository(const char *directory)
{
    AUTO_FREE char *head = path_join(directory, "HEAD");
    AUTO_FREE char *objects = path_join(directory, "objects");
    return file_mode(head) && file_is_directory(objects);
}

/* The proof must lie inside the directory that it uncovers, where no command could write it. */
static bool points_back(const struct git_layout *layout, const char *tree)
{
    const char *git_dir = layout->pointer.real;
    if (!git_is_repository(layout->common_dir) || path_within(tree, git_dir))
        return false;
    if (text_equal(git_dir, layout->common_dir)) {
        AUTO_FREE char *configured = git_configured_tree(git_dir);
        return text_equal(configured, tree);
    }
    AUTO_FREE char *records = path_join(layout->common_dir, "worktrees");
    AUTO_FREE char *holder = path_parent(git_dir);
    AUTO_FREE char *named_pointer = git_read_path(git_dir, "gitdir");
    AUTO_FREE char *named_tree = named_pointer ? path_parent(named_pointer) : NULL;
    AUTO_FREE char *real_tree = named_tree ? route_real_path(named_tree) : NULL;
    return text_equal(holder, records) && text_equal(real_tree, tree);
}

static char *find_parent_tree(const char *common_dir, const char *tree)
{
    AUTO_FREE char *with_slash = xformat("%s/", common_dir);
    const char *dot_git = strstr(with_slash, "/.git/");
    if (dot_git)
        return dot_git == with_slash ? NULL : xstrndup(with_slash, (size_t)(dot_git - with_slash));
    AUTO_FREE char *configured = git_configured_tree(common_dir);
    return text_equal(configured, tree) ? NULL : take_text(&configured);
}

bool git_layout_follow(struct git_layout *layout, const char *tree, struct error *error)
{
    AUTO_FREE char *dot_git = path_join(tree, ".git");
    mode_t mode = file_mode(dot_git);
    if (!mode)
        return true;
    AUTO_FREE char *named = S_ISDIR(mode) ? NULL : git_read_path(tree, ".git");
    if (!route_find(&layout->pointer, named ? named : dot_git, error))
        return false;
    const char *git_dir = layout->pointer.real;
    layout->kind = GIT_UNCONFIRMED;
    if (!S_ISDIR(layout->pointer.mode))
        return true;
    layout->common_dir = read_real_path(git_dir, "commondir");
    if (!layout->common_dir)
        layout->common_dir = xstrdup(git_dir);
    if (path_within(git_dir, tree))
        layout->kind = GIT_OWN;
    return true;
}

bool git_layout_find(struct git_layout *layout, const char *tree, struct error *error)
{
    if (!git_layout_follow(layout, tree, error))
        return false;
    if (layout->kind == GIT_UNCONFIRMED && layout->common_dir && points_back(layout, tree)) {
        layout->kind = GIT_LINKED;
        layout->parent_tree = find_parent_tree(layout->common_dir, tree);
    }
    return true;
}

bool git_layout_find_on(struct git_layout *layout, const struct host *host, const char *tree,
                        struct error *error)
{
    if (!git_layout_find(layout, tree, error))
        return false;
    if (host->links_to_repository && text_equal(tree, host->project) &&
        text_equal(layout->pointer.real, host->repository) &&
        text_equal(layout->common_dir, host->repository))
        layout->kind = GIT_LINKED;
    return true;
}

void git_layout_release(struct git_layout *layout)
{
    route_release(&layout->pointer);
    free_pointer(&layout->common_dir);
    free_pointer(&layout->parent_tree);
}

void git_read_alternates(const char *objects, const struct roots *roots, struct strings *found)
{
    AUTO_FREE char *file = path_join(objects, "info/alternates");
    AUTO_FREE char *content = file_read_trimmed(file);
    AUTO(strings) lines = {0};
    strings_split(&lines, content ? content : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_FREE char *path = path_expand(lines.items[i], objects, NULL);
        AUTO(route) route = {0};
        bool is_sound = route_find(&route, path, NULL) && route.mode;
        for (size_t j = 0; is_sound && j < route.links.count; j++)
            is_sound = !roots_have_changed(roots, route.links.items[j]);
        if (is_sound)
            strings_add_once(found, route.real);
    }
}

/* Returns true if the repository's config and hooks were control files to the root's commands. */
static bool owns_root(const struct git_layout *layout, const char *tree, const struct root *root)
{
    return root->kind == ROOT_PROJECT &&
           (text_equal(root->path, tree) || text_equal(root->path, layout->parent_tree) ||
            text_equal(root->path, layout->common_dir));
}

bool git_layout_guards(const struct git_layout *layout, const char *tree, const struct roots *roots,
                       const char *path)
{
    for (size_t i = 0; i < roots->count; i++) {
        const struct root *root = &roots->items[i];
        if (!owns_root(layout, tree, root) && root_has_changed(root, path))
            return false;
    }
    return true;
}

void git_find_alternates(const struct host *host, const struct roots *roots, struct strings *found)
{
    const char *tree = host->project;
    AUTO(git_layout) layout = {0};
    AUTO(strings) named = {0};
    if (!git_layout_find_on(&layout, host, tree, NULL) ||
        (layout.kind != GIT_OWN && layout.kind != GIT_LINKED))
        return;
    /* The first item is the repository's own object directory, which is no alternate. */
    strings_push(&named, path_join(layout.common_dir, "objects"));
    for (size_t i = 0; i < named.count; i++) {
        const char *objects = named.items[i];
        AUTO_FREE char *repository = path_parent(objects);
        if (i && (path_within(objects, tree) || !text_equal(path_name(objects), "objects") ||
                  !git_is_repository(repository)))
            continue;
        if (i)
            strings_add_once(found, objects);
        AUTO_FREE char *list = path_join(objects, "info/alternates");
        AUTO_FREE char *real_list = route_real_path(list);
        if (text_equal(list, real_list) &&
            (i ? !roots_have_changed(roots, list) : git_layout_guards(&layout, tree, roots, list)))
            git_read_alternates(objects, roots, &named);
    }
}

void git_list_submodules(const char *tree, const char *home, struct strings *paths)
{
    AUTO(git_config) modules = {.home = home};
    AUTO_FREE char *file = path_join(tree, ".gitmodules");
    git_config_read(&modules, file, NULL);
    for (size_t i = 0; i < modules.count; i++) {
        const struct git_setting *setting = &modules.settings[i];
        if (text_after(setting->key, "submodule.") && text_ends_with(setting->key, ".path"))
            strings_push(paths, path_join(tree, setting->value));
    }
}
