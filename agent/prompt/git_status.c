#include "agent/prompt/git_status.h"

#include <string.h>

#include "agent/permissions/permissions.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/traits.h"
#include "worktree/git.h"
#include "worktree/git_head.h"

enum {
    /* The first request waits for git, and so a very large repository goes without its state. */
    TIMEOUT_MS = 2000
};

/* Each entry is two letters, a space and a path. Only counts are given, since a file's name may be
 * a stranger's text. */
static char *describe_changes(const struct context *context, const struct buffer *entries)
{
    size_t changed = 0;
    size_t untracked = 0;
    size_t conflicted = 0;
    for (size_t at = 0; at + 3 < entries->length; at += strlen(entries->data + at) + 1) {
        const char *entry = entries->data + at;
        AUTO_FREE char *path = path_join(context->host->project, entry + 3);
        /* To a confined git, a hidden file looks changed. */
        if (permissions_concealment(&context->config->settings, context->host, path))
            continue;
        if (*entry == '?')
            untracked++;
        else if (memchr(entry, 'U', 2) || text_after(entry, "AA") || text_after(entry, "DD"))
            conflicted++;
        else
            changed++;
    }
    if (!changed && !untracked && !conflicted)
        return xstrdup("The working tree was clean.");
    return xformat("Uncommitted paths: %zu modified, %zu untracked, %zu in conflict.", changed,
                   untracked, conflicted);
}

/* `git status` runs the filters that the repository names, and the user has not asked for it. So it
 * gets a real boundary, also where commands have none. */
static json_t *ask_git(void *data, struct error *error)
{
    const struct context *context = ((const struct git_status *)data)->context;
    AUTO(policy) policy = {0};
    policy_copy(&policy, sandbox_policy(context->sandbox));
    policy.mode = SANDBOX_READ_ONLY;
    if (traits_of(&policy).is_advisory)
        free_pointer(&policy.backend);
    AUTO(git) git = {0};
    AUTO(buffer) entries = {0};
    git_open(&git, context->host, &policy, NULL);
    if (!git_run(&git, context->host->project,
                 GIT_ARGS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal",
                          "--ignore-submodules=dirty"),
                 &entries, error))
        return NULL;
    AUTO_FREE char *changes = describe_changes(context, &entries);
    return json_pack("{ss}", "changes", changes);
}

/* A failure needs no notice: the prompt then says that the changes are not known. */
static void on_answer(void *data, json_t *result, const char *failure)
{
    struct git_status *status = data;
    (void)failure;
    watch_stop(&status->timeout);
    status->changes = xstrdup(json_get_text(result, "changes"));
    status->done(status->data);
}

static void on_timeout(void *data)
{
    git_status_cancel(data);
}

bool git_status_start(struct git_status *status, const struct context *context,
                      watch_callback *done, void *data)
{
    git_status_release(status);
    AUTO_FREE char *head = context->role == ROLE_MAIN ? git_head_describe(context->host) : NULL;
    if (!head)
        return false;
    *status = (struct git_status){context, .done = done, .data = data};
    watch_timer(&status->timeout, context->loop, TIMEOUT_MS, on_timeout, status);
    worker_start(&status->worker, context->loop, ask_git, on_answer, status);
    return true;
}

void git_status_cancel(const struct git_status *status)
{
    worker_stop(&status->worker);
}

void git_status_write(struct buffer *out, const struct context *context)
{
    if (context->role != ROLE_MAIN)
        return;
    AUTO_FREE char *head = git_head_describe(context->host);
    AUTO_FREE char *marker = path_join(context->host->project, ".git");
    const char *changes = context->git_status->changes;
    if (head)
        buffer_format(out, "At the start, git was %s. %s This is not kept up to date.\n", head,
                      changes ? changes : "Its changes are not known.");
    else if (!file_mode(marker))
        buffer_add_text(out, "At the start, the project was not a git repository.\n");
}

void git_status_release(struct git_status *status)
{
    watch_stop(&status->timeout);
    worker_release(&status->worker);
    free_pointer(&status->changes);
}
