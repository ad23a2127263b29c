#include "sandbox/protect/git_links.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"
#include "sandbox/set_aside.h"

struct search {
    struct inspection *inspection;
    const char *git_dir;
    struct timespec since;
};

static const char *const searched_folders[] = {"logs", "rebase-merge", "rebase-apply", "sequencer",
                                               NULL};

/* The logs of remotes are left out, since they grow with the repository and no commit writes one.
 */
static bool is_searched(const char *relative)
{
    AUTO_FREE char *top = xstrndup(relative, strcspn(relative, "/"));
    return text_in(top, searched_folders) && !text_equal(relative, "logs/refs/remotes");
}

/* Other checks see to the control files, and to the entries by which git knows a repository. */
static bool is_written_through(const struct search *search, const char *path)
{
    static const char *const mended[] = {"HEAD", "objects", "refs", NULL};
    const char *name = path_name(path);
    return *name != '.' && !text_in(path_below(path, search->git_dir), mended) &&
           !plan_rules_at(&search->inspection->plan->controls, path) &&
           !strstr(name, SET_ASIDE_MARK);
}

/* A git directory that has not changed has no new link, so only the folders to search are added. */
static void list_candidates(const struct search *search, const char *directory,
                            struct strings *others)
{
    AUTO(strings) names = {0};
    struct stat status;
    if (directory == search->git_dir && file_status(AT_FDCWD, directory, &status) &&
        (status.st_mode & S_IRWXU) == S_IRWXU && !stamp_is_since(&status, search->since)) {
        for (const char *const *name = searched_folders; *name; name++)
            strings_add(others, *name);
    } else if (!directory_list_kinds(AT_FDCWD, directory, &names, others)) {
        AUTO_CLOSE int unlocked = inspection_unlock(directory);
        directory_list_kinds(unlocked, ".", &names, others);
    }
}

/* An older link may have come along in a directory that was moved here. */
static void search_directory(const struct search *search, const char *directory, bool may_be_moved)
{
    AUTO(strings) others = {0};
    list_candidates(search, directory, &others);
    for (size_t i = 0; i < others.count; i++) {
        AUTO_FREE char *path = path_join(directory, others.items[i]);
        struct stat status;
        /* A folder's time counts only if the folder is searched, and so listed. */
        file_note_read(AT_FDCWD, path, READ_ENTRY);
        if (lstat(path, &status) != 0)
            continue;
        bool is_doubtful = may_be_moved || stamp_is_since(&status, search->since);
        if (S_ISDIR(status.st_mode) && is_searched(path_below(path, search->git_dir)))
            search_directory(search, path, is_doubtful);
        else if (S_ISLNK(status.st_mode) && is_doubtful && is_written_through(search, path))
            inspection_set_aside(search->inspection, path,
                                 "is a link through which your git would write");
    }
}

/* Git takes each file in these folders for a remote, which no config needs to name. */
static void search_remotes(const struct search *search, const char *folder)
{
    AUTO_FREE char *directory = path_join(search->git_dir, folder);
    AUTO(strings) names = {0};
    struct stat status;
    if (!file_status(AT_FDCWD, directory, &status) || !S_ISDIR(status.st_mode))
        return;
    bool may_be_moved = stamp_is_since(&status, search->since);
    AUTO_CLOSE int unlocked = may_be_moved ? inspection_unlock(directory) : -1;
    directory_list(AT_FDCWD, directory, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        if (!strstr(names.items[i], SET_ASIDE_MARK) && file_status(AT_FDCWD, path, &status) &&
            (may_be_moved || stamp_is_since(&status, search->since)))
            inspection_set_aside(search->inspection, path, "would give your git a remote");
    }
}

void git_links_set_aside(struct inspection *inspection, const char *git_dir, struct timespec since)
{
    const struct search search = {inspection, git_dir, since};
    AUTO_FREE char *parent = path_parent(git_dir);
    const struct plan_rule *outer = plan_rules_at(&inspection->plan->controls, parent);
    bool is_sealed = outer && outer->access == PLAN_PROTECTED && inspection->plan->mounts_late;
    if (is_sealed || !inspection_covers(inspection, git_dir))
        return;
    search_directory(&search, git_dir, false);
    search_remotes(&search, "remotes");
    search_remotes(&search, "branches");
}
