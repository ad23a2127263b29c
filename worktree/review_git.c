#include "worktree/review_git.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"

#define INDEX_COPY "review-index"
#define SHALLOW_VARIABLE "GIT_SHALLOW_FILE"

static char *ask(struct git *git, const char *const *arguments)
{
    return git_ask(git, git->host.project, arguments, NULL);
}

void review_git_see_true_history(struct git *git)
{
    git_set_variable(git, "GIT_NO_REPLACE_OBJECTS", "1");
    git_set_variable(git, "GIT_GRAFT_FILE", "/dev/null/none");
    git_set_variable(git, SHALLOW_VARIABLE, "");
    git_set_variable(git, "GIT_CONFIG_PARAMETERS",
                     "'core.useReplaceRefs=false' 'core.commitGraph=false' 'core.ignoreStat=false' "
                     "'core.splitIndex=false' 'core.untrackedCache=false'");
}

static char *resolve(struct git *git, const char *name, const char *suffix)
{
    AUTO_FREE char *peeled = xformat("%s%s^{commit}", name, suffix);
    return ask(git, GIT_ARGS("rev-parse", "--verify", "--quiet", peeled));
}

/* Adds the full name of each ref, and the hash of each commit, that `name` could stand for. */
static void list_meanings(struct git *git, const char *name, struct strings *meanings)
{
    static const char *const rules[][2] = {
        {"refs/heads/", ""}, {"refs/remotes/", ""}, {"refs/remotes/", "/HEAD"},
        {"refs/tags/", ""},  {"refs/", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        AUTO_FREE char *full = xformat("%s%s%s", rules[i][0], name, rules[i][1]);
        AUTO_FREE char *found = ask(git, GIT_ARGS("show-ref", "--verify", full));
        if (found)
            strings_add(meanings, full);
    }
    AUTO_FREE char *option = xformat("--disambiguate=%s", name);
    AUTO_FREE char *listed = ask(git, GIT_ARGS("rev-parse", option));
    AUTO(strings) objects = {0};
    strings_split(&objects, listed ? listed : "", "\n");
    for (size_t i = 0; i < objects.count; i++) {
        AUTO_FREE char *commit = resolve(git, objects.items[i], "");
        if (commit)
            strings_add(meanings, objects.items[i]);
    }
}

char *review_git_find_commit(struct git *git, const char *name, struct error *error)
{
    const char *reflog = strstr(name, "@{");
    size_t length = strcspn(name, "^~:");
    if (reflog && (size_t)(reflog - name) < length)
        length = (size_t)(reflog - name);
    AUTO_FREE char *stem = xstrndup(name, length);
    AUTO(strings) meanings = {0};
    /* Git looks for these first where they belong, so nothing can stand in for them. */
    if (*name != '-' && !text_in(stem, GIT_ARGS("", "@", "HEAD")) && !text_after(stem, "refs/"))
        list_meanings(git, stem, &meanings);
    AUTO_FREE char *first = meanings.count > 1 ? resolve(git, meanings.items[0], "") : NULL;
    for (size_t i = 1; i < meanings.count; i++) {
        AUTO_FREE char *other = resolve(git, meanings.items[i], "");
        if (!text_equal(first, other)) {
            error_set(error, "\"%s\" could mean %s or %s, which differ. Give the full name", stem,
                      meanings.items[0], meanings.items[i]);
            return NULL;
        }
    }
    /* The full name also passes by a file such as .git/main, which git would prefer. */
    const char *full = meanings.count && name[length] != '@' ? meanings.items[0] : stem;
    char *hash = *name == '-' ? NULL : resolve(git, full, name + length);
    if (!hash)
        error_set(error, "\"%s\" names no commit here", name);
    return hash;
}

/* The shallow list is heeded only where the history really has a gap. */
char *review_git_find_fork(struct git *git, const char *commit)
{
    char *fork = ask(git, GIT_ARGS("merge-base", commit, "HEAD"));
    if (fork)
        return fork;
    git_set_variable(git, SHALLOW_VARIABLE, NULL);
    return ask(git, GIT_ARGS("merge-base", commit, "HEAD"));
}

/* Git reads a file that is no older than the index, so the copy must keep the index's time. */
static bool copy_index(const char *index, const char *copy, struct error *error)
{
    AUTO(buffer) bytes = {0};
    struct stat status;
    if (lstat(index, &status) != 0)
        return true;
    if (!file_read_real(index, 1024 * MIB, &bytes, error) ||
        !file_create_real(copy, 0600, &bytes, error))
        return false;
    const struct timespec times[] = {os_modified(&status), os_modified(&status)};
    return utimensat(AT_FDCWD, copy, times, AT_SYMLINK_NOFOLLOW) == 0 ||
           error_system(error, "cannot set the time of %s", copy);
}

static bool use_copy_of_index(struct git *git, struct error *error)
{
    const struct plan *plan = sandbox_plan(git->sandbox, error);
    AUTO_FREE char *git_dir =
        plan ? git_ask(git, git->host.project, GIT_ARGS("rev-parse", "--absolute-git-dir"), error)
             : NULL;
    if (!git_dir)
        return false;
    AUTO_FREE char *index = path_join(git_dir, "index");
    AUTO_FREE char *copy = xformat("%s/%s/%s", plan->storage, STORAGE_TMP, INDEX_COPY);
    AUTO_FREE char *inside = path_join(variables_get(&plan->environment, "TMPDIR"), INDEX_COPY);
    git_set_variable(git, "GIT_INDEX_FILE", inside);
    return copy_index(index, copy, error);
}

/* Appends the entries that match `pathspec` and have one of `tags`, as update-index reads them. */
static bool list_entries(struct git *git, const char *pathspec, const char *tags, bool is_sparse,
                         struct buffer *entries, struct error *error)
{
    AUTO(strings) lines = {0};
    if (!git_list(git, git->host.project,
                  GIT_ARGS("ls-files", "-z", "-v", "--stage", "--", ".", pathspec), &lines, error))
        return false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *tab = strchr(line, '\t');
        if (!tab || !strchr(tags, *line))
            continue;
        AUTO_FREE char *file = path_join(git->host.project, tab + 1);
        /* What a sparse checkout leaves out is no deletion. */
        if (!is_sparse || text_lower(*line) != 's' || file_mode(file))
            buffer_add_with_nul(entries, line + strlen("H "));
    }
    return true;
}

/*
 * An entry that is entered anew loses its flags and its times, so git reads the file. LFS files
 * with no flag are spared, since reading one means copying it.
 */
bool review_git_distrust_index(struct git *git, struct error *error)
{
    AUTO_FREE char *sparse = ask(git, GIT_ARGS("config", "--type=bool", "core.sparseCheckout"));
    bool is_sparse = text_equal(sparse, "true");
    AUTO(buffer) entries = {0};
    if (!list_entries(git, ":(exclude,attr:filter=lfs)", "H", is_sparse, &entries, error) ||
        !list_entries(git, NULL, "hsS", is_sparse, &entries, error) ||
        !use_copy_of_index(git, error) ||
        !git_run_with_input(git, git->host.project, GIT_ARGS("update-index", "-z", "--index-info"),
                            &entries, error))
        return false;
    /* This only saves time: the diff compares whatever it leaves. */
    git_run(git, git->host.project, GIT_ARGS("update-index", "-q", "--unmerged", "--refresh"), NULL,
            NULL);
    return true;
}
