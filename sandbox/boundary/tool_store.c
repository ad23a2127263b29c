#include "sandbox/boundary/tool_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree_size.h"
#include "sandbox/planning/kept_tools.h"

/* This link in a launch's storage names the store, also for another project's launch that clears
 * up after a crash. */
#define STORE_LINK "kept-in-1"

enum {
    MAX_DEPTH = 128
};

/* A command may have taken the owner's rights from a folder, as Go does. */
static int open_folder(int parent, const char *name, struct stat *status)
{
    if (!file_status(parent, name, status) || !S_ISDIR(status->st_mode))
        return -1;
    if ((status->st_mode & S_IRWXU) != S_IRWXU &&
        fchmodat(parent, name, (status->st_mode & ALLPERMS) | S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void move_entry(int from, int to, const char *name, int depth);

static void move_contents(int from, int to, int depth)
{
    AUTO(strings) names = {0};
    directory_list(from, ".", &names);
    for (size_t i = 0; i < names.count; i++)
        move_entry(from, to, names.items[i], depth);
}

/*
 * Folders are made anew, and an overlay's marks of removal are carried out and dropped. So an entry
 * is a plain tree, and no command can hide the host's downloads from later launches.
 */
static void move_entry(int from, int to, const char *name, int depth)
{
    struct stat status = {0};
    struct stat present = {0};
    AUTO_CLOSE int source = open_folder(from, name, &status);
    bool merges = source >= 0 && depth < MAX_DEPTH;
    if (status.st_mode && file_status(to, name, &present) &&
        (!merges || !S_ISDIR(present.st_mode) || os_is_opaque(source)))
        directory_remove_tree(to, name);
    if (!merges) {
        if (!S_ISCHR(status.st_mode))
            renameat(from, name, to, name);
        return;
    }
    mkdirat(to, name, S_IRWXU);
    AUTO_CLOSE int target = open_folder(to, name, &present);
    if (target < 0)
        return;
    move_contents(source, target, depth + 1);
    fchmod(target, status.st_mode & ALLPERMS);
    /* After a crash just here, an opaque folder that was left would empty its target again. */
    unlinkat(from, name, AT_REMOVEDIR);
}

/* Mount points are folders, links and empty files that only the owner reads, and do not count. */
static bool holds_data(int parent, const char *name, int depth)
{
    struct stat status = {0};
    AUTO_CLOSE int folder = open_folder(parent, name, &status);
    if (folder < 0 || depth == MAX_DEPTH)
        return S_ISREG(status.st_mode) &&
               (status.st_size > 0 || (status.st_mode & ALLPERMS) != S_IRUSR);
    AUTO(strings) names = {0};
    directory_list(folder, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (holds_data(folder, names.items[i], depth + 1))
            return true;
    }
    return false;
}

/* Moves the contents of the folder `path` below `root` into the store's entry `name`. */
static void move_to_entry(int root, const char *path, int store, const char *name)
{
    struct stat status;
    AUTO_CLOSE int parent = directory_open_parent(root, path);
    AUTO_CLOSE int source = open_folder(parent, path_name(path), &status);
    if (source < 0)
        return;
    mkdirat(store, name, S_IRWXU);
    AUTO_CLOSE int entry = open_folder(store, name, &status);
    if (entry >= 0)
        move_contents(source, entry, 0);
}

static void move_if_used(int root, const char *path, int store, const char *name)
{
    AUTO_CLOSE int parent = directory_open_parent(root, path);
    AUTO(strings) programs = {0};
    /* An installed program is often only a link. */
    if (text_equal(path_name(path), "bin")) {
        AUTO_CLOSE int folder = directory_open_below(root, path);
        directory_list(folder, ".", &programs);
    }
    if (programs.count || holds_data(parent, path_name(path), 0))
        move_to_entry(root, path, store, name);
}

/* The entry is about to cover `path`, where commands may have stored files before it did. */
static bool prepare_entry(const struct plan *plan, int store, const char *path, const char *entry)
{
    struct stat status;
    mkdirat(store, path_name(entry), S_IRWXU);
    AUTO_CLOSE int folder = open_folder(store, path_name(entry), &status);
    if (folder < 0)
        return false;
    const struct plan_rule *outer = plan_rules_above(&plan->paths, path);
    if (outer && outer->access == PLAN_PRIVATE) {
        AUTO_CLOSE int root = directory_open_real(outer->source);
        move_if_used(root, path_below(path, outer->path), store, path_name(entry));
    }
    return true;
}

static bool prepare_layer(const struct plan *plan, const char *entry, struct error *error)
{
    AUTO_FREE char *changes = xformat(LAYER_CHANGES, plan->storage, path_name(entry));
    AUTO_FREE char *work = xformat(LAYER_WORK, plan->supplies, path_name(entry));
    return directory_make_private(changes, error) && directory_make_private(work, error);
}

/* Where the kernel refuses a mark of removal, the plan's empty file covers the host's instead. */
static void make_covers(const struct plan *plan)
{
    for (size_t i = 0; i < plan->file_count; i++) {
        AUTO_FREE char *parent = path_parent(plan->files[i].path);
        if (S_ISCHR(plan->files[i].mode) && directory_make_private(parent, NULL))
            mknod(plan->files[i].path, S_IFCHR, 0);
    }
}

bool tool_store_prepare(const struct plan *plan, struct error *error)
{
    make_covers(plan);
    if (!plan->keeps_tools)
        return true;
    AUTO_FREE char *path = host_project_state(plan->host, TOOLS_STORE);
    AUTO_FREE char *link = path_join(plan->storage, STORE_LINK);
    if (!directory_make_private(path, error))
        return false;
    AUTO_CLOSE int store = directory_open_real(path);
    if (store < 0 || (symlink(path, link) != 0 && errno != EEXIST))
        return error_system(error, "cannot keep files in %s", path);
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const char *entry = rule->kept ? rule->kept : rule->source;
        if (!entry || !path_within(entry, path))
            continue;
        if (!prepare_entry(plan, store, rule->path, entry))
            return error_system(error, "cannot keep files in %s", entry);
        if (rule->kept && !prepare_layer(plan, entry, error))
            return false;
    }
    return true;
}

/* Most of a cache lies in folders whose files never change, so a launch need not compare them. */
static bool never_changes(const char *folder)
{
    static const char *const by_content[] = {"content-v2", "files", "files-2.1", "archive-v0",
                                             NULL};
    /* Go and Bun name a package's folder NAME@VERSION. */
    return text_in(folder, by_content) || strchr(folder + 1, '@');
}

/*
 * An index that a command once changed would otherwise hide all that the user downloads later.
 * What `covers` hides of the host's cannot take the place of a kept file.
 */
static void drop_outdated(int kept, int hosts, int covers, int depth)
{
    AUTO(strings) names = {0};
    directory_list(kept, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        struct stat theirs;
        struct stat ours;
        struct stat cover;
        if (!file_status(hosts, name, &theirs) || !file_status(kept, name, &ours) ||
            (covers >= 0 && file_status(covers, name, &cover) && !S_ISDIR(cover.st_mode)))
            continue;
        if (!S_ISDIR(ours.st_mode) || !S_ISDIR(theirs.st_mode)) {
            if (time_compare(os_modified(&theirs), os_modified(&ours)) >= 0)
                unlinkat(kept, name, 0);
        } else if (depth < MAX_DEPTH && !never_changes(name)) {
            AUTO_CLOSE int kept_below = directory_open_below(kept, name);
            AUTO_CLOSE int hosts_below = directory_open_below(hosts, name);
            AUTO_CLOSE int covers_below = covers >= 0 ? directory_open_below(covers, name) : -1;
            drop_outdated(kept_below, hosts_below, covers_below, depth + 1);
        }
    }
}

void tool_store_refresh(const struct plan *plan)
{
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (!rule->kept)
            continue;
        /* The kernel makes this folder. Without an overlay, the entry is all that commands have. */
        AUTO_FREE char *used = xformat(LAYER_WORK "/work", plan->supplies, path_name(rule->kept));
        if (!file_mode(used))
            continue;
        AUTO_CLOSE int kept = directory_open_real(rule->kept);
        AUTO_CLOSE int hosts = directory_open_real(rule->path);
        AUTO_FREE char *covers_path = xformat(LAYER_COVERS, plan->supplies, rule->path);
        AUTO_CLOSE int covers = directory_open_real(covers_path);
        drop_outdated(kept, hosts, covers, 0);
    }
}

bool tool_store_will_keep(const char *home, const char *path)
{
    if (!text_in(path, kept_tool_folders))
        return false;
    AUTO_FREE char *link = path_join(home, "../" STORE_LINK);
    return file_mode(link) != 0;
}

void tool_store_save(int storage)
{
    AUTO_FREE char *path = file_link_target(storage, STORE_LINK);
    /* The user may have deleted the store since a crash, and then wants none of this. */
    AUTO_CLOSE int store = path ? directory_open_real(path) : -1;
    if (store < 0)
        return;
    AUTO(strings) names = {0};
    AUTO_FREE char *layers = xformat(LAYER_CHANGES, ".", "");
    directory_list(storage, layers, &names);
    AUTO_CLOSE int changes = openat(storage, layers, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < names.count; i++)
        move_to_entry(changes, names.items[i], store, names.items[i]);
    AUTO_CLOSE int home = directory_open_below(storage, STORAGE_HOME);
    AUTO(strings) present = {0};
    /* A command may have taken the right to list its home, and then each folder is tried. */
    bool is_listed = directory_list(home, ".", &present);
    for (const char *const *folder = kept_tool_folders; *folder; folder++) {
        AUTO_FREE char *top = xformat("%.*s", (int)strcspn(*folder, "/"), *folder);
        AUTO_FREE char *name = kept_tools_entry_name(*folder);
        if (!is_listed || strings_contain(&present, top))
            move_if_used(home, *folder, store, name);
    }
}
