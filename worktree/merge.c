#include "worktree/merge.h"

#include <fcntl.h>
#include <git2.h>
#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <stdlib.h>
#include <string.h>

#include "base/directory.h"
#include "base/sha256.h"
#include "worktree/library.h"
#include "worktree/line_ends.h"
#include "worktree/scan.h"

/* The three trees hold only the paths in question, in working form, so no filter comes into it. */

#define MAX_MOVED_SIZE (8 * (int64_t)MIB)

enum side {
    SIDE_BASE,
    SIDE_PROJECT,
    SIDE_TASK,
    SIDE_COUNT,
};

enum {
    MAX_MOVED = 1000,
    ABOVE_THE_DISK = 1000,
};

struct subject {
    char *path;
    struct version in_project;
    /* Borrowed; NULL for a file that only the project has. */
    const struct change *work;
};

/* A file that the task deleted or moved, and the other mode that the project has given it. */
struct remoded {
    const struct version *before;
    mode_t mode;
};

struct merging {
    git_repository *repository;
    git_odb *database;
    git_index *sides[SIDE_COUNT];
    git_tree *trees[SIDE_COUNT];
    git_index *result;
    struct subject *subjects;
    size_t count;
    struct remoded *remoded;
    size_t remoded_count;
};

static void merging_release(struct merging *merging)
{
    for (size_t i = 0; i < merging->count; i++) {
        free(merging->subjects[i].path);
        version_release(&merging->subjects[i].in_project);
    }
    free(merging->subjects);
    free(merging->remoded);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        git_tree_free(merging->trees[side]);
        git_index_free(merging->sides[side]);
    }
    git_index_free(merging->result);
    git_odb_free(merging->database);
    git_repository_free(merging->repository);
}

/* libgit2 merges only in a repository. This one is empty, and its objects stay in memory. */
static bool open_repository(struct merging *merging, const struct worktree *worktree,
                            struct error *error)
{
    AUTO_FREE char *path = worktree_file(worktree, "merge");
    git_odb_backend *memory = NULL;
    directory_remove_tree(AT_FDCWD, path);
    if (!library_start(error))
        return false;
    bool opened = git_repository_init(&merging->repository, path, true) == 0 &&
                  git_repository_odb(&merging->database, merging->repository) == 0 &&
                  git_mempack_new(&memory) == 0 &&
                  git_odb_add_backend(merging->database, memory, ABOVE_THE_DISK) == 0;
    for (size_t side = 0; opened && side < SIDE_COUNT; side++)
        opened = git_index_new(&merging->sides[side]) == 0;
    return opened || library_fail(error, "cannot prepare the merge");
}

static bool put(struct merging *merging, enum side side, const char *path,
                const struct version *version, struct error *error)
{
    git_index_entry entry = {.path = path,
                             .mode = version->mode & S_IXUSR ? GIT_FILEMODE_BLOB_EXECUTABLE
                                                             : GIT_FILEMODE_BLOB};
    if (S_ISLNK(version->mode))
        entry.mode = GIT_FILEMODE_LINK;
    return !version->mode ||
           (git_odb_write(&entry.id, merging->database, buffer_text(&version->bytes),
                          version->bytes.length, GIT_OBJECT_BLOB) == 0 &&
            git_index_add(merging->sides[side], &entry) == 0) ||
           library_fail(error, "cannot merge");
}

static bool put_work(struct merging *merging, const struct subject *subject, struct error *error)
{
    const struct change *work = subject->work;
    struct version converted[2] = {{0}};
    bool converts = line_ends_follow(&subject->in_project, &work->before, &work->after, converted);
    AUTO(version) base = converted[0];
    AUTO(version) task = converted[1];
    /* All empty files are alike, so one that is deleted would be paired with any that is added. */
    if (!work->after.mode && !work->before.bytes.length) {
        AUTO_FREE char *unlike_others = sha256_hex(subject->path, strlen(subject->path));
        base.mode = work->before.mode;
        buffer_add_text(&base.bytes, unlike_others);
        converts = true;
        if (version_same_content(&subject->in_project, &work->before) &&
            !put(merging, SIDE_PROJECT, subject->path, &base, error))
            return false;
    }
    return put(merging, SIDE_BASE, subject->path, converts ? &base : &work->before, error) &&
           put(merging, SIDE_TASK, subject->path, converts ? &task : &work->after, error);
}

static bool add_subject(struct merging *merging, int root, const char *path,
                        const struct change *work, struct error *error)
{
    merging->subjects = array_grow(merging->subjects, merging->count, sizeof(struct subject));
    struct subject *subject = &merging->subjects[merging->count++];
    *subject = (struct subject){xstrdup(path), .work = work};
    return version_read(&subject->in_project, root, path, error) &&
           put(merging, SIDE_PROJECT, path, &subject->in_project, error) &&
           (!work || put_work(merging, subject, error));
}

static bool misses_a_changed_file(const struct merging *merging)
{
    for (size_t i = 0; i < merging->count; i++) {
        const struct subject *subject = &merging->subjects[i];
        if (!subject->in_project.mode && subject->work->before.mode)
            return true;
    }
    return false;
}

/* The project may have moved a file that the task changed, to any name that is new. */
static bool add_new_files(struct merging *merging, int root, const struct host *host,
                          const struct manifest *base, struct error *error)
{
    AUTO(manifest) project = {0};
    size_t limit = merging->count + MAX_MOVED;
    if (!scan_tree(&(struct scan){host, .root = host->project}, &project, error))
        return false;
    for (size_t i = 0; i < project.count && merging->count < limit; i++) {
        const struct entry *entry = &project.entries[i];
        bool is_new = S_ISREG(entry->mode) && entry->size <= MAX_MOVED_SIZE &&
                      !manifest_find(base, entry->path) &&
                      !git_index_get_bypath(merging->sides[SIDE_PROJECT], entry->path, 0);
        if (is_new && !add_subject(merging, root, entry->path, NULL, error))
            return false;
    }
    return true;
}

static bool merge_trees(struct merging *merging, struct error *error)
{
    const git_merge_options options = {.version = GIT_MERGE_OPTIONS_VERSION,
                                       .flags = GIT_MERGE_FIND_RENAMES | GIT_MERGE_SKIP_REUC,
                                       .target_limit = 2 * MAX_MOVED};
    git_tree **trees = merging->trees;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        git_oid id;
        if (git_index_write_tree_to(&id, merging->sides[side], merging->repository) != 0 ||
            git_tree_lookup(&trees[side], merging->repository, &id) != 0)
            return library_fail(error, "cannot merge");
    }
    return git_merge_trees(&merging->result, merging->repository, trees[SIDE_BASE],
                           trees[SIDE_PROJECT], trees[SIDE_TASK], &options) == 0 ||
           library_fail(error, "cannot merge");
}

static void find_remoded(struct merging *merging)
{
    merging->remoded = xcalloc(merging->count + 1, sizeof(struct remoded));
    for (size_t i = 0; i < merging->count; i++) {
        const struct subject *subject = &merging->subjects[i];
        if (subject->work && !subject->work->after.mode && S_ISREG(subject->in_project.mode) &&
            subject->in_project.mode != subject->work->before.mode)
            merging->remoded[merging->remoded_count++] =
                (struct remoded){&subject->work->before, subject->in_project.mode};
    }
}

/* The project's mode for the file that the task moved to here; or 0. */
static mode_t mode_before_move(const struct merging *merging, const struct change *work)
{
    for (size_t i = 0; work && !work->before.mode && i < merging->remoded_count; i++) {
        if (version_equal(merging->remoded[i].before, &work->after))
            return merging->remoded[i].mode;
    }
    return 0;
}

/* Git knows only whether a file is executable. The other bits stay, unless the task changed them.
 */
static mode_t merged_mode(const struct merging *merging, const struct subject *subject,
                          unsigned git_mode)
{
    const struct change *work = subject->work;
    if (git_mode == GIT_FILEMODE_LINK)
        return S_IFLNK;
    mode_t mode = S_ISREG(subject->in_project.mode) ? subject->in_project.mode : 0;
    if (work && S_ISREG(work->after.mode) && (!mode || work->before.mode != work->after.mode))
        mode = work->after.mode;
    mode_t moved = mode_before_move(merging, work);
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

static bool read_result(const struct merging *merging, const struct subject *subject,
                        struct version *version, struct error *error)
{
    const git_index_entry *entry = git_index_get_bypath(merging->result, subject->path, 0);
    git_odb_object *object = NULL;
    if (!entry)
        return true;
    if (git_odb_read(&object, merging->database, &entry->id) != 0)
        return library_fail(error, "cannot merge");
    version->mode = merged_mode(merging, subject, entry->mode);
    buffer_add(&version->bytes, git_odb_object_data(object), git_odb_object_size(object));
    git_odb_object_free(object);
    return true;
}

static bool is_text_file(const git_index_entry *entry)
{
    return entry && entry->mode != GIT_FILEMODE_LINK;
}

static bool mark_conflict(const struct merging *merging, const struct subject *subject,
                          const git_index_entry *const entries[SIDE_COUNT], struct version *version)
{
    const git_merge_file_options options = {
        .version = GIT_MERGE_FILE_OPTIONS_VERSION, .our_label = "project", .their_label = "task"};
    git_merge_file_result result = {0};
    if (!is_text_file(entries[SIDE_PROJECT]) || !is_text_file(entries[SIDE_TASK]) ||
        git_merge_file_from_index(&result, merging->repository, entries[SIDE_BASE],
                                  entries[SIDE_PROJECT], entries[SIDE_TASK], &options) != 0)
        return false;
    /* There is no text for a binary file. */
    bool marked = result.ptr && result.len;
    if (marked) {
        version->mode = subject->in_project.mode;
        buffer_add(&version->bytes, result.ptr, result.len);
    }
    git_merge_file_result_free(&result);
    return marked;
}

static bool settle(struct merging *merging, struct subject *subject, bool markers,
                   struct merged *merged, struct error *error)
{
    const git_index_entry *entries[SIDE_COUNT];
    bool conflicts = false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        entries[side] = git_index_get_bypath(merging->result, subject->path, side + 1);
        conflicts = conflicts || entries[side];
    }
    AUTO(version) result = {0};
    bool marked = conflicts && markers && mark_conflict(merging, subject, entries, &result);
    if (conflicts)
        strings_add(marked ? &merged->marked : &merged->conflicts, subject->path);
    if (conflicts && !marked)
        return true;
    return (marked || read_result(merging, subject, &result, error)) &&
           changes_add(&merged->changes, subject->path, &subject->in_project, &result, error);
}

bool merge_work(const struct worktree *worktree, const struct host *host,
                const struct collected *work, bool markers, struct merged *merged,
                struct error *error)
{
    AUTO(merging) merging = {0};
    AUTO_CLOSE int root = directory_open_real(host->project);
    if (root < 0)
        return error_system(error, "cannot open %s", host->project);
    bool done = open_repository(&merging, worktree, error);
    for (size_t i = 0; done && i < work->changes.count; i++)
        done = add_subject(&merging, root, work->changes.items[i].path, &work->changes.items[i],
                           error);
    if (done && misses_a_changed_file(&merging))
        done = add_new_files(&merging, root, host, &work->base, error);
    done = done && merge_trees(&merging, error);
    find_remoded(&merging);
    for (size_t i = 0; done && i < merging.count; i++)
        done = settle(&merging, &merging.subjects[i], markers, merged, error);
    return done;
}

void merged_release(struct merged *merged)
{
    changes_release(&merged->changes);
    strings_release(&merged->conflicts);
    strings_release(&merged->marked);
}
