#include "worktree/private_repository.h"

#include <paths.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/glob.h"
#include "base/path.h"
#include "sandbox/git/config.h"

#define SCRIPT "#!" _PATH_BSHELL "\n"
#define REFUSE(what)                                                                               \
    "echo 'A dgc %s cannot " what                                                                  \
    ". Leave the changes in the working tree; dgc brings them into the project.' >&2\nexit 1\n"

static bool write_bytes(const char *git_dir, const char *name, mode_t mode,
                        const struct buffer *content, struct error *error)
{
    AUTO_FREE char *path = path_join(git_dir, name);
    return file_create_real(path, mode, content, error);
}

/* Commands can write these in the project, so a link must not make dgc copy some other file. */
static bool read_source(const char *directory, const char *name, struct buffer *content)
{
    AUTO_FREE char *path = path_join(directory, name);
    return file_read_real(path, 64 * MIB, content, NULL);
}

static bool copy_if_there(const char *from, const char *git_dir, const char *name,
                          struct error *error)
{
    AUTO(buffer) content = {0};
    return !read_source(from, name, &content) || write_bytes(git_dir, name, 0600, &content, error);
}

static bool write_config(const struct private_repository *repository, const char *git_dir,
                         struct error *error)
{
    static const char *const overrides[][2] = {
        {"core.bare", "false"},
        {"core.fsmonitor", "false"},
        {"core.splitIndex", "false"},
        {"gc.auto", "0"},
        {"maintenance.auto", "false"},
        {"lfs.storage", "lfs"},
        {"lfs.skipDownloadErrors", "true"},
    };
    AUTO(buffer) config = {0};
    bool long_hashes = strlen(repository->commit) == 2 * (size_t)GIT_SHA256_SIZE;
    git_config_add_text(&config, "core.repositoryFormatVersion", long_hashes ? "1" : "0");
    if (long_hashes)
        git_config_add_text(&config, "extensions.objectFormat", "sha256");
    /* Git takes the format and the working tree only from the file itself, never from includes. */
    const char *history = repository->history;
    AUTO_FREE char *shared =
        path_join(history ? history : repository->source->common_dir, "config");
    AUTO_FREE char *own = path_join(repository->source->pointer.real, "config.worktree");
    git_config_add_text(&config, "include.path", shared);
    if (!history)
        git_config_add_text(&config, "include.path", own);
    for (size_t i = 0; i < COUNT_OF(overrides); i++)
        git_config_add_text(&config, overrides[i][0], overrides[i][1]);
    AUTO_FREE char *hooks = path_join(git_dir, "hooks");
    git_config_add_text(&config, "core.hooksPath", hooks);
    return write_bytes(git_dir, "config", 0600, &config, error);
}

static bool write_excludes(const struct private_repository *repository, const char *git_dir,
                           struct error *error)
{
    AUTO(buffer) patterns = {0};
    read_source(repository->source->common_dir, "info/exclude", &patterns);
    buffer_end_line(&patterns);
    for (size_t i = 0; repository->ignored && i < repository->ignored->count; i++) {
        AUTO_FREE char *pattern = glob_escape(repository->ignored->items[i]);
        buffer_format(&patterns, "/%s\n", pattern);
    }
    return write_bytes(git_dir, "info/exclude", 0600, &patterns, error);
}

bool private_repository_add_hooks(const char *git_dir, const char *who, struct error *error)
{
    AUTO_FREE char *commit = xformat(SCRIPT REFUSE("commit"), who);
    AUTO_FREE char *stash = xformat(
        SCRIPT "[ \"$1\" = prepared ] && grep -q ' refs/stash$' || exit 0\n" REFUSE("stash"), who);
    return file_create_lines(git_dir, "hooks/prepare-commit-msg", 0700, commit, error) &&
           file_create_lines(git_dir, "hooks/reference-transaction", 0700, stash, error);
}

bool private_repository_make(const struct private_repository *repository, const char *tree,
                             struct error *error)
{
    const char *common_dir = repository->source->common_dir;
    AUTO_FREE char *git_dir = path_join(tree, ".git");
    AUTO_FREE char *objects = path_join(common_dir, "objects");
    AUTO_FREE char *references = path_join(git_dir, "refs/heads");
    if (strchr(objects, '\n'))
        return error_set(error, "git cannot borrow objects from a path with a newline in it");
    return file_create_lines(git_dir, "HEAD", 0600, repository->commit, error) &&
           directory_make_private(references, error) &&
           file_create_lines(git_dir, GIT_ALTERNATES, 0600, objects, error) &&
           private_repository_add_hooks(git_dir, "sub-agent", error) &&
           write_bytes(git_dir, "packed-refs", 0600, repository->references, error) &&
           write_config(repository, git_dir, error) && write_excludes(repository, git_dir, error) &&
           copy_if_there(common_dir, git_dir, "info/attributes", error) &&
           copy_if_there(common_dir, git_dir, "shallow", error) &&
           copy_if_there(repository->source->pointer.real, git_dir, "info/sparse-checkout", error);
}

bool private_repository_detach(const struct private_repository *repository, const char *tree,
                               struct error *error)
{
    AUTO_FREE char *git_dir = path_join(tree, ".git");
    AUTO_FREE char *objects = path_join(repository->history, "objects");
    AUTO_CLOSE int directory = directory_open_real(git_dir);
    unlinkat(directory, GIT_ALTERNATES, 0);
    return file_create_lines(git_dir, GIT_ALTERNATES, 0600, objects, error);
}
