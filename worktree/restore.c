#include "worktree/restore.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/os.h"
#include "base/path.h"
#include "worktree/transaction.h"

static enum direction opposite(enum direction direction)
{
    return direction == DIRECTION_UNDO ? DIRECTION_REDO : DIRECTION_UNDO;
}

/* Stores what each change replaces, and fills the zeroed `step` with the way from there. */
static bool save_replaced(const struct reversal *reversal, struct step *step, struct error *error)
{
    struct objects *objects = &reversal->snapshots->objects;
    for (size_t i = 0; i < reversal->changes.count; i++) {
        const struct change *change = &reversal->changes.items[i];
        const struct version *now = &change->before;
        AUTO_FREE char *hash = now->mode ? objects_put(objects, &now->bytes, error) : NULL;
        if (now->mode && !hash)
            return false;
        const struct entry replaced = {change->path, now->mode, (int64_t)now->bytes.length,
                                       .hash = hash};
        step_add(step, hash ? &replaced : NULL,
                 manifest_find(&reversal->step->before, change->path));
    }
    folders_describe(&reversal->folders, step);
    step_sort(step);
    return true;
}

/* The turn that /redo adds is pruned in time, so the edits that it replaces are kept apart. */
static bool set_edits_aside(struct restore *restore, const struct step *way_back,
                            struct error *error)
{
    const struct reversal *reversal = restore->reversal;
    AUTO(step) edits = {0};
    for (size_t i = 0; restore->direction == DIRECTION_REDO && i < reversal->edited.count; i++) {
        const char *path = reversal->edited.items[i];
        step_add(&edits, manifest_find(&way_back->before, path),
                 manifest_find(&way_back->after, path));
    }
    step_sort(&edits);
    return timeline_set_aside(reversal->snapshots, &restore->author, &edits, &restore->edits_id,
                              error);
}

/* Makes the way back durable. `*id` becomes its record's id, or NULL if nothing is to change. */
static bool record_way_back(struct restore *restore, char **id, struct error *error)
{
    struct snapshots *snapshots = restore->reversal->snapshots;
    AUTO(step) step = {0};
    if (!save_replaced(restore->reversal, &step, error))
        return false;
    if (step_is_empty(&step))
        return true;
    struct author author = restore->author;
    author.id = NULL;
    json_t *record = timeline_ensure(snapshots, opposite(restore->direction), &author);
    AUTO_FREE char *branch = timeline_branch(snapshots->host);
    if (branch)
        json_set_text(record, "branch", branch);
    json_object_set_new(record, "exact", json_true());
    *id = xstrdup(json_get_text(record, "id"));
    return timeline_store(snapshots, record, &step, error) &&
           set_edits_aside(restore, &step, error) && snapshots_save(snapshots, error);
}

static bool change_project(const struct restore *restore, struct error *error)
{
    struct reversal *reversal = restore->reversal;
    const struct host *host = reversal->snapshots->host;
    AUTO_CLOSE int root = directory_open_real(host->project);
    folders_unlock(&reversal->folders, root);
    for (size_t i = 0; i < reversal->in_the_way.count; i++) {
        AUTO_CLOSE int parent = directory_open_parent(root, reversal->in_the_way.items[i]);
        unlinkat(parent, path_name(reversal->in_the_way.items[i]), AT_REMOVEDIR);
    }
    /* A folder that comes back stays private until it has its own mode. */
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    bool done =
        transaction_apply(host, restore->policy, &reversal->changes, error) == TRANSACTION_DONE;
    umask(mask);
    if (done)
        folders_apply(&reversal->folders, root, path_below(host->directory, host->project),
                      &reversal->obstacles);
    else
        folders_restore(&reversal->folders, root);
    return done;
}

/*
 * The old record goes only after the project has changed, so a crash leaves both. Either of them
 * can then be used, and the one that finds nothing to do says so.
 */
bool restore_apply(struct restore *restore, struct error *error)
{
    struct snapshots *snapshots = restore->reversal->snapshots;
    AUTO_FREE char *way_back = NULL;
    if (!transaction_is_allowed(restore->policy, error))
        return false;
    if (!record_way_back(restore, &way_back, error))
        return error_wrap(error, "what it would replace cannot be saved");
    signal(SIGTERM, SIG_IGN);
    os_outlive_parent();
    if (!change_project(restore, error)) {
        if (way_back)
            timeline_remove(snapshots, opposite(restore->direction), way_back);
        if (restore->edits_id)
            timeline_remove(snapshots, DIRECTION_REDO, restore->edits_id);
        snapshots_save(snapshots, NULL);
        return false;
    }
    if (timeline_set_aside(snapshots, &restore->author, &restore->reversal->left, &restore->left_id,
                           NULL)) {
        timeline_remove(snapshots, restore->direction, restore->author.id);
        if (!snapshots_save(snapshots, NULL))
            restore->left_id = NULL;
    }
    return true;
}
