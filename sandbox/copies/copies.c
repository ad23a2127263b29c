#include "sandbox/copies/copies.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/config_copy.h"
#include "sandbox/copies/folder_copy.h"
#include "sandbox/copies/pointer_copy.h"
#include "sandbox/copies/remotes.h"
#include "sandbox/plan/edit.h"

static const char settings_reason[] = "a private copy of git's config";
static const char pointer_reason[] = "a private copy of a pointer to a repository";
static const char folder_reason[] = "a private copy of hooks or settings";

/* Copies must outlast the launch, so a home that cannot hold them gets none. */
bool copies_could_be_given(const struct plan *plan)
{
    return plan->mounts_late && plan->layout == LAYOUT_MOUNTED && plan->policy.mode == SANDBOX_ON &&
           !plan->host->parent && !plan->host->scratch &&
           path_within(plan->storage, plan->host->state);
}

bool copies_are_given(const struct plan *plan)
{
    return copies_could_be_given(plan) && plan->lane == LANE_COMMANDS;
}

/* A linked worktree shares its repository's config, and has a config.worktree of its own. */
bool copies_cover_setting(const struct host *host, const char *git_dir, const char *name)
{
    if (!host->worktree_entry)
        return true;
    return !text_equal(git_dir,
                       text_equal(name, "config") ? host->worktree_entry : host->repository);
}

bool copies_have_room(const struct host *host, const char *git_dir)
{
    AUTO_FREE char *folder = path_join(git_dir, CONFIG_COPY_FOLDER);
    AUTO_FREE char *config = path_join(git_dir, "config.worktree");
    AUTO_FREE char *hooks = path_join(git_dir, "hooks");
    return S_ISDIR(file_mode(folder)) && file_mode(config) &&
           (file_mode(hooks) || text_equal(git_dir, host->worktree_entry));
}

/* A repository without the folder is new at its path, and inherits nothing from an earlier one. */
static void retire_earlier(const struct host *host, const char *git_dir)
{
    AUTO_FREE char *folder = path_join(git_dir, "hooks");
    AUTO(copy) settings = {0};
    AUTO(copy) hooks = {0};
    copy_locate(&settings, host, COPY_SETTINGS, git_dir);
    copy_locate(&hooks, host, COPY_FOLDER, folder);
    copy_retire(&settings);
    copy_retire(&hooks);
    remotes_forget(host, git_dir);
}

static bool make_room(struct store *store, const struct plan *plan, const char *git_dir)
{
    AUTO_CLOSE int directory = directory_open_real(git_dir);
    struct stat status;
    if (!copies_could_be_given(plan) || directory < 0 || fstat(directory, &status) != 0 ||
        status.st_uid != plan->host->user || !store_open(store, plan->host, NULL))
        return false;
    if (mkdirat(directory, CONFIG_COPY_FOLDER, 0777) == 0)
        retire_earlier(plan->host, git_dir);
    if (!text_equal(git_dir, plan->host->worktree_entry))
        mkdirat(directory, "hooks", 0777);
    AUTO_CLOSE int fd =
        openat(directory, "config.worktree", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return copies_have_room(plan->host, git_dir);
}

bool copies_make_room(const struct plan *plan, const char *git_dir)
{
    AUTO(store) store = {0};
    return make_room(&store, plan, git_dir);
}

void copies_list_settings(const struct host *host, const char *git_dir, struct strings *paths)
{
    for (const char *const *name = config_copy_names; *name; name++) {
        if (copies_cover_setting(host, git_dir, *name))
            strings_push(paths, path_join(git_dir, *name));
    }
    strings_push(paths, path_join(git_dir, CONFIG_COPY_FOLDER));
}

/* Git renames a new file over its config, which a mount refuses. But it follows a link first. */
void copies_set_settings_rules(const struct host *host, const char *git_dir,
                               struct plan_rules *rules)
{
    AUTO(copy) copy = {0};
    copy_locate(&copy, host, COPY_SETTINGS, git_dir);
    for (const char *const *name = config_copy_names; *name; name++) {
        AUTO_FREE char *path = path_join(git_dir, *name);
        AUTO_FREE char *link = config_copy_link(&copy, *name);
        if (copies_cover_setting(host, git_dir, *name))
            plan_rules_set(rules, PLAN_COPIED, path, link, settings_reason);
    }
    AUTO_FREE char *folder = path_join(git_dir, CONFIG_COPY_FOLDER);
    plan_rules_set(rules, PLAN_COPIED, folder, copy.live, settings_reason);
}

void copies_set_folder_rule(const struct host *host, const char *folder, struct plan_rules *rules)
{
    AUTO(copy) copy = {0};
    copy_locate(&copy, host, COPY_FOLDER, folder);
    plan_rules_set(rules, PLAN_COPIED, folder, copy.live, folder_reason);
}

void copies_set_pointer_rule(const struct host *host, const char *file, struct plan_rules *rules)
{
    AUTO(copy) copy = {0};
    copy_locate(&copy, host, COPY_POINTER, file);
    plan_rules_set(rules, PLAN_COPIED, file, copy.live, pointer_reason);
}

static bool has_settings(const struct host *host, const char *git_dir)
{
    AUTO(strings) paths = {0};
    copies_list_settings(host, git_dir, &paths);
    return file_mode(paths.items[0]) && copies_have_room(host, git_dir);
}

/* A copy that exists stays in use after a fault, since it holds what the commands have set. */
static bool sync_settings(const struct copy *copy, const struct sync *sync, bool *is_usable,
                          struct error *error)
{
    bool synced = *is_usable = config_copy_make(copy, error);
    for (const char *const *name = config_copy_names; *is_usable && *name; name++) {
        if (!copies_cover_setting(sync->plan->host, copy->place, *name) ||
            config_copy_sync(copy, *name, sync, error))
            continue;
        AUTO_FREE char *file = path_join(copy->live, *name);
        *is_usable = file_mode(file) != 0;
        synced = false;
    }
    return synced;
}

static bool sync_folder(const struct copy *copy, const struct sync *sync, bool *is_usable,
                        struct error *error)
{
    *is_usable = file_mode(copy->live) != 0;
    if (folder_copy_make(copy, error) && folder_copy_sync(copy, sync, error))
        return true;
    if (!*is_usable)
        copy_retire(copy);
    return false;
}

static bool sync_copy(enum copy_kind kind, const struct copy *copy, const struct sync *sync,
                      bool *is_usable, struct error *error)
{
    if (kind != COPY_POINTER)
        return (kind == COPY_SETTINGS ? sync_settings : sync_folder)(copy, sync, is_usable, error);
    *is_usable = file_mode(copy->live) != 0;
    return pointer_copy_sync(copy, error);
}

static enum copy_kind kind_of(const struct plan_rule *rule)
{
    if (rule->reason == pointer_reason)
        return COPY_POINTER;
    return rule->reason == settings_reason ? COPY_SETTINGS : COPY_FOLDER;
}

static bool sync_rule(struct store *store, const struct plan_rule *rule, const struct sync *sync,
                      struct strings *faults, struct strings *unusable)
{
    const struct plan *plan = sync->plan;
    bool is_settings = kind_of(rule) == COPY_SETTINGS;
    AUTO_FREE char *place = is_settings ? path_parent(rule->path) : xstrdup(rule->path);
    AUTO(copy) copy = {0};
    AUTO(error) error = {0};
    bool is_usable = false;
    copy_locate(&copy, plan->host, kind_of(rule), place);
    if (store_open(store, plan->host, &error) &&
        sync_copy(kind_of(rule), &copy, sync, &is_usable, &error))
        return true;
    /* The user has removed it, and the next survey drops its rule. */
    if (is_settings ? !has_settings(plan->host, place) : !file_mode(place))
        return false;
    const char *what = is_settings ? "the config in " : "";
    if (is_usable) {
        strings_format(faults, "dgc could not merge %s%s with its private copy: %s.", what, place,
                       error.message);
        return false;
    }
    strings_format(faults, "Commands cannot change %s%s, as it has no private copy: %s.", what,
                   place, error.message);
    strings_add(unusable, place);
    return false;
}

void copies_sync(const struct sync *sync, struct strings *faults, struct strings *unusable)
{
    const struct plan_rules *controls = &sync->plan->controls;
    AUTO(store) store = {0};
    for (size_t i = 0; i < controls->count; i++) {
        const struct plan_rule *rule = &controls->items[i];
        if (rule->access != PLAN_COPIED || !text_equal(path_name(rule->source), COPY_LIVE) ||
            !watcher_begin_part(sync->watcher, rule->path))
            continue;
        if (!sync_rule(&store, rule, sync, faults, unusable))
            watcher_repeat(sync->watcher);
        watcher_end(sync->watcher);
    }
}

bool copies_take_settings(const struct plan *plan, const char *path, const struct buffer *kept)
{
    AUTO_FREE char *git_dir = path_parent(path);
    AUTO(store) store = {0};
    AUTO(copy) copy = {0};
    copy_locate(&copy, plan->host, COPY_SETTINGS, git_dir);
    return make_room(&store, plan, git_dir) && config_copy_take(&copy, path_name(path), kept, NULL);
}

bool copies_take_hook(const struct plan *plan, const char *path)
{
    AUTO_FREE char *hooks = path_parent(path);
    AUTO_FREE char *git_dir = path_parent(hooks);
    AUTO(store) store = {0};
    AUTO(copy) copy = {0};
    copy_locate(&copy, plan->host, COPY_FOLDER, hooks);
    return make_room(&store, plan, git_dir) && folder_copy_take(&copy, path_name(path), NULL);
}
