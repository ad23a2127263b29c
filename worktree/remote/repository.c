/* Enough of git in the pod for status and diff: one commit and the index, with no history. */
#include <stdio.h>
#include <string.h>

#include "base/directory.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "worktree/git.h"
#include "worktree/private_repository.h"
#include "worktree/remote/mirror.h"
#include "worktree/scan.h"

/* None of the project's config goes along, since a remote's URL may hold a token. */
static bool write_skeleton(const char *git_dir, const char *commit, const char *branch,
                           struct error *error)
{
    bool long_hashes = strlen(commit) == 2 * (size_t)GIT_SHA256_SIZE;
    bool is_branch = text_after(branch, "refs/heads/") && !strstr(branch, "..");
    AUTO_FREE char *head = is_branch ? xformat("ref: %s", branch) : xstrdup(commit);
    AUTO_FREE char *packs = path_join(git_dir, "objects/pack");
    return directory_make_private(packs, error) &&
           file_create_lines(git_dir, "HEAD", 0644, head, error) &&
           file_create_lines(git_dir, "shallow", 0644, commit, error) &&
           file_create_lines(git_dir, is_branch ? branch : "refs/heads/host", 0644, commit,
                             error) &&
           file_create_lines(
               git_dir, "config", 0644,
               long_hashes
                   ? "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256"
                   : "[core]",
               error);
}

/* Each entry is "MODE HASH STAGE\tPATH". A submodule's commit is not in this repository. */
static void add_staged_objects(const struct buffer *index, struct buffer *list)
{
    AUTO(strings) entries = {0};
    strings_split_at_nul(&entries, buffer_text(index), index->length);
    for (size_t i = 0; i < entries.count; i++) {
        const char *hash = strchr(entries.items[i], ' ');
        if (hash && !text_after(entries.items[i], "160000"))
            buffer_format(list, "%.*s\n", (int)strcspn(hash + 1, " "), hash + 1);
    }
}

static bool fill(struct git *git, const char *staging, const char *commit,
                 const struct buffer *index, struct error *error)
{
    const char *project = git->host.project;
    AUTO_FREE char *git_dir = path_join(staging, ".git");
    AUTO_FREE char *pack = path_join(git_dir, "objects/pack/pack");
    AUTO_FREE char *branch = git_ask(git, project, GIT_ARGS("symbolic-ref", "-q", "HEAD"), NULL);
    AUTO_FREE char *source =
        git_ask(git, project,
                GIT_ARGS("rev-parse", "--path-format=absolute", "--git-path", "objects"), error);
    AUTO(buffer) list = {0};
    add_staged_objects(index, &list);
    AUTO_FREE char *alternates = path_join(git_dir, "objects/info/alternates");
    /* Git packs from the new repository, since it writes a pack beside its own objects first. */
    bool filled =
        source && write_skeleton(git_dir, commit, branch ? branch : "", error) &&
        file_create_lines(git_dir, "objects/info/alternates", 0644, source, error) &&
        git_run(git, staging, GIT_ARGS("rev-list", "--objects", "--missing=allow-any", "HEAD"),
                &list, error) &&
        git_run_with_input(git, staging, GIT_ARGS("pack-objects", "-q", "--window=0", pack), &list,
                           error) &&
        git_run_with_input(git, staging, GIT_ARGS("update-index", "-z", "--index-info"), index,
                           error) &&
        private_repository_add_hooks(git_dir, "pod", error);
    remove(alternates);
    return filled;
}

static bool send_repository(const struct mirror *mirror, const char *staging, struct error *error)
{
    AUTO_FREE char *git_dir = path_join(staging, ".git");
    AUTO(manifest) files = {0};
    AUTO(strings) paths = {0};
    if (!scan_tree(&(struct scan){mirror->host, git_dir, .includes_ignored = true}, &files, error))
        return false;
    for (size_t i = 0; i < files.count; i++)
        strings_push(&paths, path_join(".git", files.entries[i].path));
    const struct pod_transfer transfer = {staging, POD_WORKSPACE, &paths,
                                          .timeout = MIRROR_TIMEOUT_S};
    return mirror_run(mirror, "rm -rf .git", &(struct strings){0}, error) &&
           pod_send(&mirror->pod, &transfer, error);
}

bool mirror_push_git(const struct mirror *mirror, struct error *error)
{
    AUTO_FREE char *pointer = path_join(mirror->host->project, ".git");
    AUTO_FREE char *record = mirror_file(mirror, "commit");
    AUTO_FREE char *sent = file_read_trimmed(record);
    AUTO_FREE char *staging = mirror_staging(mirror, error);
    AUTO(git) git = {0};
    if (!staging || !file_mode(pointer))
        return staging != NULL;
    git_open(&git, mirror->host, mirror->policy, staging);
    AUTO_FREE char *commit = git_ask(&git, mirror->host->project,
                                     GIT_ARGS("rev-parse", "--verify", "HEAD^{commit}"), error);
    if (!commit)
        return strstr(error->message, "Needed a single revision") != NULL;
    AUTO(buffer) index = {0};
    if (!git_run(&git, mirror->host->project, GIT_ARGS("ls-files", "--stage", "-z"), &index, error))
        return false;
    AUTO_FREE char *digest = sha256_hex(index.data, index.length);
    AUTO_FREE char *state = xformat("%s %s", commit, digest);
    if (text_equal(state, sent))
        return true;
    remove(record);
    return fill(&git, staging, commit, &index, error) && send_repository(mirror, staging, error) &&
           file_create_lines(mirror->directory, "commit", 0644, state, error);
}
