#include "sandbox/boundary/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/backend.h"
#include "sandbox/boundary/tool_store.h"
#include "sandbox/planning/git_identity.h"

#define LAUNCH_PREFIX "launch-"
#define TEMPORARY_MODE 01777

static void clear_leftovers(int parent)
{
    AUTO(strings) names = {0};
    directory_list(parent, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_after(names.items[i], LAUNCH_PREFIX))
            continue;
        AUTO_CLOSE int lock = directory_lock(parent, names.items[i]);
        if (lock < 0)
            continue;
        tool_store_save(lock);
        directory_remove_tree(parent, names.items[i]);
    }
}

static bool open_in(struct storage *storage, const char *place, struct error *error)
{
    if (!directory_make_private(place, error))
        return false;
    AUTO_FREE char *real = route_real_path(place);
    AUTO_CLOSE int parent = real ? directory_open_real(real) : -1;
    struct stat status;
    if (parent < 0 || lstat(place, &status) != 0)
        return error_system(error, "cannot open %s", place);
    if (status.st_uid != geteuid())
        return error_set(error, "%s belongs to another user", place);
    clear_leftovers(parent);
    AUTO_FREE char *name = NULL;
    int lock = directory_claim(parent, LAUNCH_PREFIX, &name);
    if (lock < 0)
        return error_system(error, "cannot make a directory in %s", place);
    *storage = (struct storage){path_join(real, name), lock};
    return true;
}

static bool make_folder(int storage, const char *name, mode_t mode)
{
    if (mkdirat(storage, name, S_IRWXU) != 0)
        return errno == EEXIST;
    return mode == S_IRWXU || fchmodat(storage, name, mode, 0) == 0;
}

static bool populate(const struct storage *storage, const struct host *host,
                     const struct policy *policy, struct error *error)
{
    AUTO_CLOSE int home = directory_make_below(storage->lock, STORAGE_HOME, S_IRWXU);
    if (home < 0 || !make_folder(storage->lock, STORAGE_RUNTIME, S_IRWXU) ||
        !make_folder(storage->lock, STORAGE_TMP, TEMPORARY_MODE))
        return error_system(error, "cannot make the private home and /tmp");
    return git_identity_install(host, &policy->hide, home, error);
}

static bool create(struct storage *storage, const struct host *host, const struct policy *policy,
                   struct error *error)
{
    AUTO_FREE char *usual = host_storage_place(host, false);
    AUTO_FREE char *spare = host_storage_place(host, true);
    if (!open_in(storage, usual, error) && !open_in(storage, spare, NULL))
        return error_wrap(error, "the sandbox has no place for its private files");
    if (populate(storage, host, policy, error))
        return true;
    storage_release(storage);
    return false;
}

/* Each folder costs a launch time to make and to remove, so those for mounts come on demand. */
bool storage_open(struct storage *storage, const struct host *host, const struct policy *policy,
                  struct error *error)
{
    if (!storage->path && !create(storage, host, policy, error))
        return false;
    const struct backend *backend = backend_for(policy, NULL);
    if (!backend || backend->layout != LAYOUT_MOUNTED)
        return true;
    /* A worker that makes a plan has the storage's path, but not its lock. */
    AUTO_CLOSE int top = directory_open_real(storage->path);
    return (make_folder(top, STORAGE_SERVICES, S_IRWXU) &&
            make_folder(top, STORAGE_VAR_TMP, TEMPORARY_MODE)) ||
           error_system(error, "cannot make the private /var/tmp");
}

void storage_release(struct storage *storage)
{
    if (!storage->path)
        return;
    tool_store_save(storage->lock);
    directory_remove_tree(AT_FDCWD, storage->path);
    close(storage->lock);
    free_pointer(&storage->path);
}
