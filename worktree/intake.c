#include "worktree/intake.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/os.h"
#include "worktree/library.h"

#define BATCH (64 * KIB)

enum {
    /* For fewer files, a child would cost more than it saves. */
    MIN_FOR_CHILD = 500,
    CHILD_ROOT = 3,
};

/* For each file the child sends this, the hash and the content. A hash of length 0 means none. */
struct header {
    size_t hash_length;
    size_t content_length;
};

void intake_add(struct intake *intake, struct entry *entry)
{
    intake->entries = array_grow(intake->entries, intake->count, sizeof(struct entry *));
    intake->entries[intake->count++] = entry;
}

static bool read_entry(const struct entry *entry, int root, struct version *version)
{
    return version_read(version, root, entry->path, NULL) &&
           version->mode == version_mode(entry->mode);
}

bool intake_store_one(struct entry *entry, int root, struct objects *objects, struct error *error)
{
    AUTO(version) version = {0};
    if (!read_entry(entry, root, &version))
        return true;
    entry->hash = objects_put(objects, &version.bytes, error);
    return entry->hash != NULL;
}

static void add_record(const struct entry *entry, struct buffer *out)
{
    AUTO(version) version = {0};
    AUTO_FREE char *hash =
        read_entry(entry, CHILD_ROOT, &version) ? objects_hash(&version.bytes) : NULL;
    const struct header header = {hash ? strlen(hash) : 0, hash ? version.bytes.length : 0};
    buffer_add(out, &header, sizeof(header));
    buffer_add(out, hash, header.hash_length);
    buffer_add(out, version.bytes.data, header.content_length);
}

static _Noreturn void send_files(const struct intake *intake)
{
    struct buffer out = {0};
    os_die_with_parent();
    for (size_t i = 0; i < intake->count; i++) {
        add_record(intake->entries[i], &out);
        if (out.length < BATCH && i + 1 < intake->count)
            continue;
        if (!fd_write_all(STDOUT_FILENO, out.data, out.length))
            _exit(1);
        buffer_resize(&out, 0);
    }
    _exit(0);
}

static bool receive(FILE *stream, size_t length, struct buffer *out)
{
    buffer_resize(out, fread(buffer_reserve(out, length), 1, length, stream));
    return out->length == length;
}

static bool receive_files(const struct intake *intake, FILE *stream, struct objects *objects,
                          struct error *error)
{
    for (size_t i = 0; i < intake->count; i++) {
        struct header header;
        AUTO(buffer) hash = {0};
        AUTO(buffer) content = {0};
        if (fread(&header, sizeof(header), 1, stream) != 1 ||
            !receive(stream, header.hash_length, &hash) ||
            !receive(stream, header.content_length, &content))
            return error_set(error, "the process that read the project's files was stopped");
        if (!hash.length)
            continue;
        if (!objects_put_hashed(objects, hash.data, &content, error))
            return false;
        intake->entries[i]->hash = buffer_take(&hash);
    }
    return true;
}

static bool store_through_child(const struct intake *intake, int root, struct objects *objects,
                                struct error *error)
{
    int ends[2];
    if (!os_pipe(ends))
        return error_system(error, "cannot make a pipe");
    AUTO_CLOSE int from_child = ends[0];
    AUTO_CLOSE int to_parent = ends[1];
    os_widen_pipe(to_parent, MIB);
    const int fds[] = {-1, to_parent, STDERR_FILENO, [CHILD_ROOT] = root};
    pid_t child = child_fork(fds, COUNT_OF(fds), error);
    if (child < 0)
        return false;
    if (child == 0)
        send_files(intake);
    fd_close(&to_parent);
    FILE *stream = fdopen(take_fd(&from_child), "r");
    if (!stream)
        abort();
    bool stored = receive_files(intake, stream, objects, error);
    /* Closing ends a child that has more to send. */
    fclose(stream);
    child_wait(child);
    return stored;
}

bool intake_store(const struct intake *intake, int root, struct objects *objects,
                  struct error *error)
{
    if (intake->count >= MIN_FOR_CHILD)
        return library_start(error) && store_through_child(intake, root, objects, error);
    for (size_t i = 0; i < intake->count; i++) {
        if (!intake_store_one(intake->entries[i], root, objects, error))
            return false;
    }
    return true;
}

void intake_release(struct intake *intake)
{
    free(intake->entries);
    *intake = (struct intake){0};
}
