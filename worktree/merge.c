#include "worktree/merge.h"

#include <fcntl.h>
#include <git2.h>
#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <stdlib.h>
#include <string.h>

#include "base/directory.h"
#include "base/random.h"
#include "base/sha256.h"
#include "worktree/library.h"
#include "worktree/line_ends.h"
#include "worktree/scan.h"

/*
 * The three trees hold only the paths in question, in working form, so no filter comes into it.
 * libgit2 keeps all of them in memory, so a large file is there only as a short placeholder.
 */

#define MAX_MOVED_SIZE (8 * (int64_t)MIB)

enum side {
    SIDE_BASE,
    SIDE_PROJECT,
    SIDE_TASK,
    SIDE_COUNT,
};

enum {
    MAX_MOVED = 1000,
    /* Git takes a file for binary if it has a NUL among so many bytes at its start. */
    BINARY_PROBE = 8000,
    MEMORY_BACKEND_PRIORITY = 1000,
};

struct merge_file {
    char *path;
    struct version in_project;
    /* The task's change is borrowed, and NULL for a file that only the project has. */
    const struct change *work;
};

/* A file that the task deleted or moved, and the other mode that the project has given it. */
struct mode_change {
    const struct version *before;
    mode_t mode;
};

/* The blob that stands for one large content, whichever paths and sides have that. */
struct placeholder {
    git_oid id;
    struct version content;
};

struct merge {
    /* Large text files are loaded, so that their lines can be merged. */
    bool loads_text;
    struct placeholder *placeholders;
    size_t placeholder_count;
    git_repository *repository;
    git_odb *database;
    git_index *sides[SIDE_COUNT];
    git_tree *trees[SIDE_COUNT];
    git_index *result;
    struct merge_file *files;
    size_t count;
    struct mode_change *mode_changes;
    size_t mode_change_count;
};

static void merge_release(struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        free(merge->files[i].path);
        version_release(&merge->files[i].in_project);
    }
    free(merge->files);
    for (size_t i = 0; i < merge->placeholder_count; i++)
        version_release(&merge->placeholders[i].content);
    free(merge->placeholders);
    free(merge->mode_changes);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        git_tree_free(merge->trees[side]);
        git_index_free(merge->sides[side]);
    }
    git_index_free(merge->result);
    git_odb_free(merge->database);
    git_repository_free(merge->repository);
}

/* libgit2 merges only in a repository. This one is empty, and its objects stay in memory. */
static bool open_repository(struct merge *merge, const struct worktree *worktree,
                            struct error *error)
{
    AUTO_FREE char *path = worktree_file(worktree, "merge");
    git_odb_backend *memory = NULL;
    directory_remove_tree(AT_FDCWD, path);
    if (!library_start(error))
        return false;
    bool opened = git_repository_init(&merge->repository, path, true) == 0 &&
                  git_repository_odb(&merge->database, merge->repository) == 0 &&
                  git_mempack_new(&memory) == 0 &&
                  git_odb_add_backend(merge->database, memory, MEMORY_BACKEND_PRIORITY) == 0;
    for (size_t side = 0; opened && side < SIDE_COUNT; side++)
        opened = git_index_new(&merge->sides[side]) == 0;
    return opened || library_fail(error, "cannot prepare the merge");
}

static bool is_large_text(const struct version *version)
{
    AUTO(buffer) start = {0};
    return version->large && extent_read(version->large, 0, BINARY_PROBE, &start) &&
           strlen(start.data) == start.length;
}

static bool load_if_wanted(const struct merge *merge, struct version *version, const char *path,
                           struct error *error)
{
    return !merge->loads_text || !is_large_text(version) || version_load(version, path, error);
}

static bool write_placeholder(struct merge *merge, const struct version *version, git_oid *id)
{
    for (size_t i = 0; i < merge->placeholder_count; i++) {
        *id = merge->placeholders[i].id;
        if (version_same_content(&merge->placeholders[i].content, version))
            return true;
    }
    /* The blob is random, so that it resembles no other, and its NUL keeps it from being merged. */
    AUTO_FREE char *text = random_hex(32);
    if (git_odb_write(id, merge->database, text, strlen(text) + 1, GIT_OBJECT_BLOB) != 0)
        return false;
    merge->placeholders =
        array_grow(merge->placeholders, merge->placeholder_count, sizeof(struct placeholder));
    merge->placeholders[merge->placeholder_count++] =
        (struct placeholder){*id, {version->mode, .large = extent_share(version->large)}};
    return true;
}

static bool write_blob(struct merge *merge, const struct version *version, git_oid *id)
{
    if (version->large)
        return write_placeholder(merge, version, id);
    return git_odb_write(id, merge->database, buffer_text(&version->bytes), version->bytes.length,
                         GIT_OBJECT_BLOB) == 0;
}

static bool put(struct merge *merge, enum side side, const char *path,
                const struct version *version, struct error *error)
{
    git_index_entry entry = {.path = path,
                             .mode = version->mode & S_IXUSR ? GIT_FILEMODE_BLOB_EXECUTABLE
                                                             : GIT_FILEMODE_BLOB};
    if (S_ISLNK(version->mode))
        entry.mode = GIT_FILEMODE_LINK;
    return !version->mode ||
           (write_blob(merge, version, &entry.id) &&
            git_index_add(merge->sides[side], &entry) == 0) ||
           library_fail(error, "cannot merge");
}

static bool put_work(struct merge *merge, const struct merge_file *file, struct error *error)
{
    const struct change *work = file->work;
    struct version converted[2] = {{0}};
    bool converts = line_ends_follow(&file->in_project, &work->before, &work->after, converted);
    AUTO(version) base = converted[0];
    AUTO(version) task = converted[1];
    /* All empty files are alike, so one that is deleted would be paired with any that is added. */
    if (!work->after.mode && !version_length(&work->before)) {
        AUTO_FREE char *unlike_others = sha256_hex(file->path, strlen(file->path));
        base.mode = work->before.mode;
        buffer_add_text(&base.bytes, unlike_others);
        converts = true;
        if (version_same_content(&file->in_project, &work->before) &&
            !put(merge, SIDE_PROJECT, file->path, &base, error))
            return false;
    }
    return put(merge, SIDE_BASE, file->path, converts ? &base : &work->before, error) &&
           put(merge, SIDE_TASK, file->path, converts ? &task : &work->after, error);
}

static bool add_file(struct merge *merge, int root, const char *path, struct change *work,
                     struct error *error)
{
    merge->files = array_grow(merge->files, merge->count, sizeof(struct merge_file));
    struct merge_file *file = &merge->files[merge->count++];
    *file = (struct merge_file){xstrdup(path), .work = work};
    if (work && !(load_if_wanted(merge, &work->before, path, error) &&
                  load_if_wanted(merge, &work->after, path, error)))
        return false;
    return version_open(&file->in_project, root, path, error) &&
           load_if_wanted(merge, &file->in_project, path, error) &&
           put(merge, SIDE_PROJECT, path, &file->in_project, error) &&
           (!work || put_work(merge, file, error));
}

static bool misses_a_changed_file(const struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        const struct merge_file *file = &merge->files[i];
        if (!file->in_project.mode && file->work->before.mode)
            return true;
    }
    return false;
}

/* The project may have moved a file that the task changed, to any name that is new. */
static bool add_new_files(struct merge *merge, int root, const struct host *host,
                          const struct manifest *base, struct error *error)
{
    AUTO(manifest) project = {0};
    size_t limit = merge->count + MAX_MOVED;
    if (!scan_tree(&(struct scan){host, .root = host->project}, &project, error))
        return false;
    for (size_t i = 0; i < project.count && merge->count < limit; i++) {
        const struct entry *entry = &project.entries[i];
        bool is_new = S_ISREG(entry->mode) && entry->size <= MAX_MOVED_SIZE &&
                      !manifest_find(base, entry->path) &&
                      !git_index_get_bypath(merge->sides[SIDE_PROJECT], entry->path, 0);
        if (is_new && !add_file(merge, root, entry->path, NULL, error))
            return false;
    }
    return true;
}

static bool merge_trees(struct merge *merge, struct error *error)
{
    const git_merge_options options = {.version = GIT_MERGE_OPTIONS_VERSION,
                                       .flags = GIT_MERGE_FIND_RENAMES | GIT_MERGE_SKIP_REUC,
                                       .target_limit = 2 * MAX_MOVED};
    git_tree **trees = merge->trees;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        git_oid id;
        if (git_index_write_tree_to(&id, merge->sides[side], merge->repository) != 0 ||
            git_tree_lookup(&trees[side], merge->repository, &id) != 0)
            return library_fail(error, "cannot merge");
    }
    return git_merge_trees(&merge->result, merge->repository, trees[SIDE_BASE], trees[SIDE_PROJECT],
                           trees[SIDE_TASK], &options) == 0 ||
           library_fail(error, "cannot merge");
}

static void find_mode_changes(struct merge *merge)
{
    merge->mode_changes = xcalloc(merge->count + 1, sizeof(struct mode_change));
    for (size_t i = 0; i < merge->count; i++) {
        const struct merge_file *file = &merge->files[i];
        if (file->work && !file->work->after.mode && S_ISREG(file->in_project.mode) &&
            file->in_project.mode != file->work->before.mode)
            merge->mode_changes[merge->mode_change_count++] =
                (struct mode_change){&file->work->before, file->in_project.mode};
    }
}

/* Returns the mode that the project gave the file which the task moved to here, or 0. */
static mode_t mode_before_move(const struct merge *merge, const struct change *work)
{
    for (size_t i = 0; work && !work->before.mode && i < merge->mode_change_count; i++) {
        if (version_equal(merge->mode_changes[i].before, &work->after))
            return merge->mode_changes[i].mode;
    }
    return 0;
}

/* Git knows only the executable bit. The other bits stay, unless the task changed them. */
static mode_t merged_mode(const struct merge *merge, const struct merge_file *file,
                          unsigned git_mode)
{
    const struct change *work = file->work;
    if (git_mode == GIT_FILEMODE_LINK)
        return S_IFLNK;
    mode_t mode = S_ISREG(file->in_project.mode) ? file->in_project.mode : 0;
    if (work && S_ISREG(work->after.mode) && (!mode || work->before.mode != work->after.mode))
        mode = work->after.mode;
    mode_t moved = mode_before_move(merge, work);
    if (moved)
        mode = moved;
    if (!mode)
        mode = S_IFREG | S_IRUSR | S_IWUSR;
    bool executable = git_mode == GIT_FILEMODE_BLOB_EXECUTABLE;
    if (executable == ((mode & S_IXUSR) != 0))
        return mode;
    return executable ? mode | S_IXUSR | (mode & (S_IRGRP | S_IROTH)) >> 2
                      : mode & ~(mode_t)(S_IXUSR | S_IXGRP | S_IXOTH);
}

static bool read_result(const struct merge *merge, const struct merge_file *file,
                        struct version *version, struct error *error)
{
    const git_index_entry *entry = git_index_get_bypath(merge->result, file->path, 0);
    git_odb_object *object = NULL;
    if (!entry)
        return true;
    version->mode = merged_mode(merge, file, entry->mode);
    for (size_t i = 0; i < merge->placeholder_count; i++) {
        if (git_oid_equal(&merge->placeholders[i].id, &entry->id)) {
            version->large = extent_share(merge->placeholders[i].content.large);
            return true;
        }
    }
    if (git_odb_read(&object, merge->database, &entry->id) != 0)
        return library_fail(error, "cannot merge");
    buffer_add(&version->bytes, git_odb_object_data(object), git_odb_object_size(object));
    git_odb_object_free(object);
    return true;
}

static bool is_text_file(const git_index_entry *entry)
{
    return entry && entry->mode != GIT_FILEMODE_LINK;
}

static bool mark_conflict(const struct merge *merge, const struct merge_file *file,
                          const git_index_entry *const entries[SIDE_COUNT], struct version *version)
{
    const git_merge_file_options options = {
        .version = GIT_MERGE_FILE_OPTIONS_VERSION, .our_label = "project", .their_label = "task"};
    git_merge_file_result result = {0};
    if (!is_text_file(entries[SIDE_PROJECT]) || !is_text_file(entries[SIDE_TASK]) ||
        git_merge_file_from_index(&result, merge->repository, entries[SIDE_BASE],
                                  entries[SIDE_PROJECT], entries[SIDE_TASK], &options) != 0)
        return false;
    /* libgit2 gives no text for a binary file. */
    bool marked = result.ptr && result.len;
    if (marked) {
        version->mode = file->in_project.mode;
        buffer_add(&version->bytes, result.ptr, result.len);
    }
    git_merge_file_result_free(&result);
    return marked;
}

/* Returns whether the file conflicts, and gives its entry on each side that has one. */
static bool find_conflict(const struct merge *merge, const struct merge_file *file,
                          const git_index_entry *entries[SIDE_COUNT])
{
    for (int side = 0; side < SIDE_COUNT; side++)
        entries[side] = git_index_get_bypath(merge->result, file->path, side + 1);
    return entries[SIDE_BASE] || entries[SIDE_PROJECT] || entries[SIDE_TASK];
}

static bool add_result(struct merge *merge, struct merge_file *file, bool markers,
                       struct merged *merged, struct error *error)
{
    const git_index_entry *entries[SIDE_COUNT];
    bool conflicts = find_conflict(merge, file, entries);
    AUTO(version) result = {0};
    bool marked = conflicts && markers && mark_conflict(merge, file, entries, &result);
    if (conflicts)
        strings_add(marked ? &merged->marked : &merged->conflicts, file->path);
    if (conflicts && !marked)
        return true;
    return (marked || read_result(merge, file, &result, error)) &&
           changes_add(&merged->changes, file->path, &file->in_project, &result, error);
}

static bool merge_sides(struct merge *merge, const struct worktree *worktree,
                        const struct host *host, struct collected *work, struct error *error)
{
    AUTO_CLOSE int root = directory_open_real(host->project);
    if (root < 0)
        return error_system(error, "cannot open %s", host->project);
    bool done = open_repository(merge, worktree, error);
    for (size_t i = 0; done && i < work->changes.count; i++)
        done = add_file(merge, root, work->changes.items[i].path, &work->changes.items[i], error);
    if (done && misses_a_changed_file(merge))
        done = add_new_files(merge, root, host, &work->base, error);
    return done && merge_trees(merge, error);
}

static bool has_conflict_in_large_text(const struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        const struct merge_file *file = &merge->files[i];
        const git_index_entry *entries[SIDE_COUNT];
        if (file->work && find_conflict(merge, file, entries) &&
            (is_large_text(&file->in_project) || is_large_text(&file->work->before) ||
             is_large_text(&file->work->after)))
            return true;
    }
    return false;
}

bool merge_work(const struct worktree *worktree, const struct host *host, struct collected *work,
                bool markers, struct merged *merged, struct error *error)
{
    AUTO(merge) merge = {0};
    bool done = merge_sides(&merge, worktree, host, work, error);
    if (done && has_conflict_in_large_text(&merge)) {
        merge_release(&merge);
        merge = (struct merge){.loads_text = true};
        done = merge_sides(&merge, worktree, host, work, error);
    }
    find_mode_changes(&merge);
    for (size_t i = 0; done && i < merge.count; i++)
        done = add_result(&merge, &merge.files[i], markers, merged, error);
    return done;
}

void merged_release(struct merged *merged)
{
    changes_release(&merged->changes);
    strings_release(&merged->conflicts);
    strings_release(&merged->marked);
}
