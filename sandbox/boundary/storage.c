#include "sandbox/boundary/storage.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/boundary/tool_store.h"
#include "sandbox/planning/git_identity.h"

#define LAUNCH_PREFIX "launch-"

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

static bool populate(const struct storage *storage, const struct host *host,
                     const struct policy *policy, struct error *error)
{
    AUTO_CLOSE int home = directory_make_below(storage->lock, STORAGE_HOME, 0700);
    if (home < 0 || mkdirat(storage->lock, STORAGE_RUNTIME, 0700) != 0 ||
        mkdirat(storage->lock, STORAGE_SERVICES, 0700) != 0)
        return error_system(error, "cannot make the private home");
    static const char *const temporary[] = {STORAGE_TMP, STORAGE_VAR_TMP};
    for (size_t i = 0; i < COUNT_OF(temporary); i++) {
        if (mkdirat(storage->lock, temporary[i], 0700) != 0 ||
            fchmodat(storage->lock, temporary[i], 01777, 0) != 0)
            return error_system(error, "cannot make the private /tmp");
    }
    return git_identity_install(host, &policy->hide, home, error);
}

bool storage_open(struct storage *storage, const struct host *host, const struct policy *policy,
                  struct error *error)
{
    if (storage->path)
        return true;
    AUTO_FREE char *usual = host_storage_place(host, false);
    AUTO_FREE char *spare = host_storage_place(host, true);
    if (!open_in(storage, usual, error) && !open_in(storage, spare, NULL))
        return error_wrap(error, "the sandbox has no place for its private files");
    if (populate(storage, host, policy, error))
        return true;
    storage_release(storage);
    return false;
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
