#include "worktree/history.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"

/* Packs up to this size in all are sifted object by object. Larger ones would take too long. */
#define MAX_SIFTED (4 * (off_t)MIB)
#define HEX_DIGITS "0123456789abcdef"
#define LIST_OBJECTS                                                                               \
    "--no-replace-objects", "-c", "core.useReplaceRefs=false", "rev-list", "--objects",            \
        "--no-object-names", "--missing=allow-any"

enum {
    /* A commit may be dated this long before its parent. */
    CLOCK_SKEW_S = 24 * 60 * 60
};

struct work {
    const struct history *history;
    struct git *git;
    /* The project's object directory, and the one to fill. */
    int from;
    int to;
};

static void work_release(struct work *work)
{
    fd_close(&work->from);
    fd_close(&work->to);
}

/* Git lists each setting as "SCOPE\0KEY\nVALUE\0", and has followed the includes. */
static bool copy_config(const struct work *work, struct error *error)
{
    AUTO(strings) fields = {0};
    AUTO(buffer) config = {0};
    if (!git_list(work->git, work->history->source,
                  GIT_ARGS("config", "--list", "--show-scope", "-z"), &fields, error))
        return false;
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        const char *setting = fields.items[i + 1];
        const char *value = strchr(setting, '\n');
        AUTO_FREE char *key = xstrndup(setting, strcspn(setting, "\n"));
        if (text_in(fields.items[i], GIT_ARGS("local", "worktree")) && strchr(key, '.') &&
            !text_after(key, "include.") && !text_after(key, "includeif."))
            git_config_add_text(&config, key, value ? value + 1 : "true");
    }
    AUTO_FREE char *file = path_join(work->history->directory, "config");
    return file_create_real(file, 0600, &config, error);
}

/* Adds the files that git needs of each pack, and returns their size in all. */
static off_t list_packs(int packs, struct strings *files)
{
    static const char *const endings[] = {".pack", ".idx", ".rev", ".promisor", NULL};
    AUTO(strings) names = {0};
    off_t total = 0;
    directory_list(packs, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *ending = strchr(names.items[i], '.');
        struct stat status;
        if (ending && text_in(ending, endings) &&
            fstatat(packs, names.items[i], &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode)) {
            strings_add(files, names.items[i]);
            total += status.st_size;
        }
    }
    return total;
}

static bool copy_file(int from, int to, const char *name)
{
    AUTO_CLOSE int source = openat(from, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    AUTO_CLOSE int copy =
        source < 0 ? -1 : openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);
    AUTO_FREE char *block = xcalloc(1, MIB);
    ssize_t length = copy < 0 ? -1 : read(source, block, MIB);
    while (length > 0 && fd_write_all(copy, block, (size_t)length))
        length = read(source, block, MIB);
    return length == 0;
}

/* A pack is copied where it cannot be linked, as on another file system. */
static bool share_packs(const struct work *work, struct error *error)
{
    AUTO_CLOSE int from = directory_open_below(work->from, "pack");
    AUTO_CLOSE int to = directory_open_below(work->to, "pack");
    AUTO(strings) files = {0};
    list_packs(from, &files);
    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.items[i];
        if (linkat(from, name, to, name, 0) != 0 && !copy_file(from, to, name))
            return error_system(error, "cannot share the pack %s with the task", name);
    }
    return true;
}

static bool is_hex(const char *text)
{
    return !text[strspn(text, HEX_DIGITS)];
}

/* Adds the ids of the loose objects, in order. */
static void list_loose(const struct work *work, struct strings *ids)
{
    AUTO(strings) groups = {0};
    directory_list(work->from, ".", &groups);
    for (size_t i = 0; i < groups.count; i++) {
        const char *group = groups.items[i];
        AUTO(strings) names = {0};
        AUTO_CLOSE int directory =
            strlen(group) == 2 && is_hex(group) ? directory_open_below(work->from, group) : -1;
        if (directory >= 0)
            directory_list(directory, ".", &names);
        for (size_t j = 0; j < names.count; j++) {
            if (is_hex(names.items[j]))
                strings_format(ids, "%s%s", group, names.items[j]);
        }
    }
}

/* Finds the date of the oldest commit among `ids`, and leaves `*date` as it is if there is none. */
static bool find_oldest_commit(const struct work *work, const struct strings *ids, long long *date,
                               struct error *error)
{
    const char *view = work->history->view;
    AUTO(buffer) input = {0};
    AUTO(buffer) output = {0};
    AUTO(strings) lines = {0};
    for (size_t i = 0; i < ids->count; i++)
        buffer_format(&input, "%s\n", ids->items[i]);
    if (!git_pipe(work->git, view,
                  GIT_ARGS("cat-file", "--buffer", "--batch-check=%(objecttype) %(objectname)"),
                  &input, &output, error))
        return false;
    strings_split(&lines, buffer_text(&output), "\n");
    buffer_release(&input);
    for (size_t i = 0; i < lines.count; i++) {
        if (text_after(lines.items[i], "commit "))
            buffer_format(&input, "%s\n", text_after(lines.items[i], "commit "));
    }
    buffer_release(&output);
    strings_release(&lines);
    if (input.length &&
        !git_pipe(work->git, view, GIT_ARGS("rev-list", "--no-walk", "--timestamp", "--stdin"),
                  &input, &output, error))
        return false;
    strings_split(&lines, buffer_text(&output), "\n");
    if (lines.count)
        *date = strtoll(lines.items[lines.count - 1], NULL, 10);
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/*
 * Adds the loose objects that the refs reach. Each came with a commit that is loose too, so the
 * walk ends at the oldest of those, and does not grow with the history. HEAD's files are listed
 * anyway.
 */
static bool list_committed_loose(const struct work *work, struct strings *ids, struct error *error)
{
    const char *view = work->history->view;
    AUTO(strings) loose = {0};
    AUTO(buffer) output = {0};
    long long oldest = INT_MAX;
    list_loose(work, &loose);
    if (!loose.count)
        return true;
    if (!find_oldest_commit(work, &loose, &oldest, error))
        return false;
    AUTO_FREE char *limit =
        xformat("--max-age=%lld", oldest > CLOCK_SKEW_S ? oldest - CLOCK_SKEW_S : 0);
    if (!git_run(work->git, view, GIT_ARGS(LIST_OBJECTS, limit, "--all"), &output, error) ||
        !git_run(work->git, view, GIT_ARGS(LIST_OBJECTS, "--no-walk", "HEAD"), &output, error))
        return false;
    AUTO(strings) reached = {0};
    strings_split(&reached, buffer_text(&output), "\n");
    for (size_t i = 0; i < reached.count; i++) {
        if (bsearch(&reached.items[i], loose.items, loose.count, sizeof(char *), compare_ids))
            strings_add(ids, reached.items[i]);
    }
    return true;
}

static bool list_committed(const struct work *work, struct strings *ids, struct error *error)
{
    AUTO(buffer) output = {0};
    if (!git_run(work->git, work->history->view, GIT_ARGS(LIST_OBJECTS, "--all"), &output, error))
        return false;
    strings_split(ids, buffer_text(&output), "\n");
    return true;
}

/* Links each object that is loose, and has git put the others into a new pack. */
static bool share_objects(const struct work *work, struct strings *ids, struct error *error)
{
    AUTO(buffer) unlinked = {0};
    AUTO_CLOSE int from = -1;
    AUTO_CLOSE int to = -1;
    strings_sort(ids);
    for (size_t i = 0; i < ids->count; i++) {
        const char *id = ids->items[i];
        if (strlen(id) < 2 * (size_t)GIT_SHA1_SIZE || !is_hex(id))
            return error_set(error, "git listed an object that has no id");
        if (!i || strncmp(id, ids->items[i - 1], 2) != 0) {
            AUTO_FREE char *group = xstrndup(id, 2);
            fd_close(&from);
            fd_close(&to);
            from = directory_open_below(work->from, group);
            to = from < 0 ? -1 : directory_make_below(work->to, group, 0700);
        }
        if (linkat(from, id + 2, to, id + 2, 0) != 0 && errno != EEXIST)
            buffer_format(&unlinked, "%s\n", id);
    }
    AUTO_FREE char *pack = path_join(work->history->directory, "objects/pack/pack");
    return !unlinked.length ||
           git_run_with_input(work->git, work->history->view,
                              GIT_ARGS("pack-objects", "-q", "--window=0", "--compression=1", pack),
                              &unlinked, error);
}

bool history_make(const struct history *history, struct git *git, struct error *error)
{
    AUTO_FREE char *theirs = path_join(history->layout->common_dir, "objects");
    AUTO_FREE char *ours = path_join(history->directory, "objects");
    AUTO_FREE char *our_packs = path_join(ours, "pack");
    if (!directory_make_private(our_packs, error))
        return false;
    AUTO(work) work = {history, git, directory_open_real(theirs), directory_open_real(ours)};
    AUTO(strings) alternates = {0};
    git_read_alternates(theirs, &(struct roots){0}, &alternates);
    AUTO_FREE char *borrowed = strings_join(&alternates, "\n");
    if (!copy_config(&work, error) ||
        !file_create_lines(history->directory, GIT_ALTERNATES, 0600, borrowed, error))
        return false;

    AUTO_CLOSE int packs = directory_open_below(work.from, "pack");
    AUTO(strings) files = {0};
    AUTO(strings) ids = {0};
    /* Behind a link dgc sees no pack, and git has to hand over each object. */
    if (packs < 0 || (list_packs(packs, &files) <= MAX_SIFTED && !alternates.count))
        return list_committed(&work, &ids, error) && share_objects(&work, &ids, error);
    /* The packs come last, since a `git gc` in the meantime moves loose objects into them. */
    return list_committed_loose(&work, &ids, error) && share_objects(&work, &ids, error) &&
           share_packs(&work, error);
}
