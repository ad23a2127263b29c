#include "agent/checkpoints/undo.h"

#include "base/text.h"
#include "worktree/bulk.h"
#include "worktree/checkpoint.h"
#include "worktree/transaction.h"

enum {
    LISTED = 20
};

static json_t *summary_of(const struct strings *paths)
{
    AUTO_FREE char *text = strings_summary(paths, LISTED);
    return json_text(text);
}

json_t *undo_describe(const struct config *config, struct error *error)
{
    AUTO(snapshots) snapshots = {&config->host, .hidden = &config->settings.policy.hide};
    AUTO(checkpoint) checkpoint = {0};
    AUTO(changes) undoing = {0};
    AUTO(strings) edited = {0};
    AUTO(buffer) diff = {0};
    if (!snapshots_open(&snapshots, error) ||
        !checkpoint_load_last(&snapshots, &checkpoint, error) ||
        !changes_write_diff(&checkpoint.changes, &diff, error) ||
        !checkpoint_reverse(&checkpoint, &config->host, false, &undoing, &edited, error))
        return NULL;
    for (size_t i = 0; i < checkpoint.bulk.count; i++)
        bulk_describe(&(struct bulk){&config->host, snapshots.hidden, checkpoint.bulk.items[i]},
                      &diff);
    return json_pack("{so so so so sb sb so so}", "id", json_text(checkpoint.id), "conversation",
                     json_text(checkpoint.conversation), "prompt", json_text(checkpoint.prompt),
                     "diff", json_text(diff.data), "unfinished", checkpoint.unfinished, "moved",
                     checkpoint.irreplaceable.count || checkpoint.doubtful_bulk.count, "edited",
                     summary_of(&edited), "unrecorded", summary_of(&checkpoint.unrecorded));
}

bool undo_is_allowed(const struct config *config, struct error *error)
{
    return transaction_is_allowed(&config->settings.policy, error);
}

json_t *undo_apply(const struct config *config, const char *id, bool overwrite, struct error *error)
{
    AUTO(snapshots) snapshots = {&config->host, .hidden = &config->settings.policy.hide};
    AUTO(checkpoint) checkpoint = {0};
    AUTO(changes) undoing = {0};
    AUTO(strings) edited = {0};
    AUTO(buffer) done = {0};
    if (!snapshots_open(&snapshots, error) || !checkpoint_load_last(&snapshots, &checkpoint, error))
        return NULL;
    if (!text_equal(checkpoint.id, id)) {
        error_set(error, "another turn has changed the project in the meantime");
        return NULL;
    }
    if (!checkpoint_reverse(&checkpoint, &config->host, overwrite, &undoing, &edited, error) ||
        transaction_apply(&config->host, &config->settings.policy, &undoing, error) !=
            TRANSACTION_DONE)
        return NULL;
    changes_list(&undoing, LISTED, &done);
    checkpoint_remove_bulk(&snapshots, &checkpoint, overwrite, &done);
    /* If this fails, the next /undo finds nothing left to do, and tries again. */
    checkpoint_forget(&snapshots, id, NULL);
    AUTO_FREE char *kept = strings_summary(&edited, LISTED);
    if (edited.count && !overwrite)
        buffer_format(&done, "Left as they are: %s.\n", kept);
    return json_text(done.data);
}
