#include "worktree/objects.h"

#include <fcntl.h>
#include <git2.h>
#include <git2/sys/odb_backend.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "worktree/library.h"

enum {
    FASTEST_COMPRESSION = 1
};

static bool open_database(struct objects *objects, struct error *error)
{
    if (objects->database)
        return true;
    if (!library_start(error) || !directory_make_private(objects->directory, error))
        return false;
    git_odb_backend *loose = NULL;
    if (git_odb_new(&objects->database) == 0 &&
        git_odb_backend_loose(&loose, objects->directory, FASTEST_COMPRESSION, 0, 0700, 0400) ==
            0 &&
        git_odb_add_backend(objects->database, loose, 1) == 0)
        return true;
    objects_release(objects);
    return library_fail(error, "cannot open the checkpoint store");
}

char *objects_put(struct objects *objects, const struct buffer *bytes, struct error *error)
{
    git_oid id;
    if (!open_database(objects, error))
        return NULL;
    if (git_odb_write(&id, objects->database, buffer_text(bytes), bytes->length, GIT_OBJECT_BLOB) ==
        0)
        return xstrdup(git_oid_tostr_s(&id));
    library_fail(error, "cannot write to the checkpoint store");
    return NULL;
}

bool objects_get(struct objects *objects, const struct entry *entry, struct version *version,
                 struct error *error)
{
    git_oid id;
    git_odb_object *object = NULL;
    if (!entry)
        return true;
    if (!open_database(objects, error))
        return false;
    if (git_oid_fromstrp(&id, entry->hash) != 0 ||
        git_odb_read(&object, objects->database, &id) != 0)
        return library_fail(error, "cannot read the checkpoint store") ||
               error_wrap(error, "%s", entry->path);
    version->mode = version_mode(entry->mode);
    buffer_add(&version->bytes, git_odb_object_data(object), git_odb_object_size(object));
    git_odb_object_free(object);
    return true;
}

void objects_sweep(const struct objects *objects, const struct manifest *needed)
{
    AUTO(strings) groups = {0};
    directory_list(AT_FDCWD, objects->directory, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        AUTO_FREE char *group = path_join(objects->directory, groups.items[i]);
        AUTO(strings) names = {0};
        /* What is no directory is a write that was cut off. */
        if (!directory_list(AT_FDCWD, group, &names))
            unlink(group);
        for (size_t j = 0; j < names.count; j++) {
            AUTO_FREE char *hash = xformat("%s%s", groups.items[i], names.items[j]);
            AUTO_FREE char *file = path_join(group, names.items[j]);
            if (!manifest_find(needed, hash))
                unlink(file);
        }
    }
}

void objects_release(struct objects *objects)
{
    git_odb_free(objects->database);
    objects->database = NULL;
}
