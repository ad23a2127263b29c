#include "worktree/transaction.h"

#include <signal.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/os.h"
#include "base/path.h"

struct transaction {
    char *directory;
    char *journal;
    int lock;
    int root;
    /* The working directory, relative to the project and borrowed. */
    const char *in_use;
};

static void transaction_release(struct transaction *transaction)
{
    free_pointer(&transaction->directory);
    free_pointer(&transaction->journal);
    fd_close(&transaction->root);
    fd_close(&transaction->lock);
}

static struct transaction locate(const struct host *host)
{
    char *directory = host_project_state(host, "applying");
    return (struct transaction){directory, path_join(directory, "journal"), -1, -1,
                                path_below(host->directory, host->project)};
}

static bool begin(struct transaction *transaction, const struct host *host, struct error *error)
{
    transaction->lock = directory_await_lock(transaction->directory, error);
    transaction->root = directory_open_real(host->project);
    return transaction->lock >= 0 &&
           (transaction->root >= 0 || error_system(error, "cannot open %s", host->project));
}

/* Restores each file. One that is in neither state was edited since, and stays. */
static bool write_back(const struct transaction *transaction, const struct changes *changes,
                       struct error *error)
{
    int root = transaction->root;
    bool complete = true;
    for (int removing = 1; removing >= 0; removing--) {
        for (size_t i = 0; i < changes->count; i++) {
            const struct change *change = &changes->items[i];
            if ((change->before.mode == 0) != removing)
                continue;
            version_clean_up(root, change->path);
            /* Removing a file that was never written also removes the directories made for it. */
            if (version_is_at(&change->after, root, change->path) ||
                (removing && version_is_at(&change->before, root, change->path)))
                complete = version_write(&change->before, root, change->path, transaction->in_use,
                                         error) &&
                           complete;
        }
    }
    return complete;
}

static bool recover(const struct transaction *transaction, struct strings *notices,
                    struct error *error)
{
    AUTO(changes) changes = {0};
    if (!file_mode(transaction->journal))
        return true;
    if (!changes_load(&changes, transaction->journal, error))
        return false;
    bool finished = true;
    for (size_t i = 0; finished && i < changes.count; i++)
        finished = version_is_at(&changes.items[i].after, transaction->root, changes.items[i].path);
    if (!finished && !write_back(transaction, &changes, error))
        return error_wrap(error,
                          "a change to the project was cut off, and cannot be taken back from %s",
                          transaction->journal);
    if (!finished)
        strings_format(notices,
                       "A change to %zu files was cut off by a crash, and has been taken back.",
                       changes.count);
    return unlink(transaction->journal) == 0 ||
           error_system(error, "cannot remove %s", transaction->journal);
}

bool transaction_is_allowed(const struct policy *policy, struct error *error)
{
    return policy->mode != SANDBOX_READ_ONLY ||
           error_set(error, "the sandbox is read-only. /sandbox on lets dgc write to the project");
}

bool transaction_recover(const struct host *host, const struct policy *policy,
                         struct strings *notices, struct error *error)
{
    AUTO(transaction) transaction = locate(host);
    if (!file_mode(transaction.journal))
        return true;
    if (!transaction_is_allowed(policy, NULL))
        return error_set(error, "A change to the project may have been cut off by a crash. A "
                                "launch that is not read-only takes it back.");
    return begin(&transaction, host, error) && recover(&transaction, notices, error);
}

enum transaction_outcome transaction_apply(const struct host *host, const struct policy *policy,
                                           const struct changes *changes, struct error *error)
{
    AUTO(transaction) transaction = locate(host);
    AUTO(strings) notices = {0};
    if (!transaction_is_allowed(policy, error) || !begin(&transaction, host, error) ||
        !recover(&transaction, &notices, error))
        return TRANSACTION_FAILED;
    /* The user approved against files that have just been put back, and must hear of that. */
    if (notices.count) {
        error_set(error, "%s Nothing else was changed; try again", notices.items[0]);
        return TRANSACTION_FAILED;
    }
    for (size_t i = 0; i < changes->count; i++) {
        if (!version_is_at(&changes->items[i].before, transaction.root, changes->items[i].path)) {
            error_set(error, "%s changed in the meantime", changes->items[i].path);
            return TRANSACTION_STALE;
        }
    }
    signal(SIGTERM, SIG_IGN);
    os_outlive_parent();
    if (!changes_save(changes, transaction.journal, error))
        return TRANSACTION_FAILED;
    fsync(transaction.lock);
    bool done = changes_apply(changes, transaction.root, transaction.in_use, error);
    if (done || write_back(&transaction, changes, NULL))
        unlink(transaction.journal);
    else
        error_wrap(error, "it is half done, and the next launch tries again to take it back");
    return done ? TRANSACTION_DONE : TRANSACTION_FAILED;
}
