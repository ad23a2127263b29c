#include "worktree/step_text.h"

#include "base/path.h"
#include "base/route.h"
#include "sandbox/obeyed.h"
#include "worktree/bulk.h"

enum {
    LISTED = 20
};

/* What an obeyed link leads to is obeyed too, whatever its own name is. */
static void mark_link_targets(const char *project, const struct manifest *links,
                              struct changes *changes)
{
    for (size_t i = 0; i < links->count; i++) {
        const struct entry *entry = &links->entries[i];
        const char *program = S_ISLNK(entry->mode) ? obeyed_by(entry->path) : NULL;
        AUTO_FREE char *link = program ? path_join(project, entry->path) : NULL;
        AUTO_FREE char *real = link ? route_real_path(link) : NULL;
        const char *target = real ? path_below(real, project) : NULL;
        for (size_t j = 0; target && j < changes->count; j++) {
            if (!*target || path_within(changes->items[j].path, target))
                changes->items[j].obeyed_by = program;
        }
    }
}

static bool read_changes(struct snapshots *snapshots, const struct step *step,
                         struct changes *changes, struct strings *unrecorded, struct error *error)
{
    AUTO(strings) paths = {0};
    step_list(step, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const struct entry *old = manifest_find(&step->before, paths.items[i]);
        const struct entry *new = manifest_find(&step->after, paths.items[i]);
        AUTO(version) before = {0};
        AUTO(version) after = {0};
        if (new != NULL && entry_is_bulk(new))
            continue;
        if ((old && !old->hash) || (new != NULL && !new->hash))
            strings_add(unrecorded, paths.items[i]);
        else if (!objects_get(&snapshots->objects, old, &before, error) ||
                 !objects_get(&snapshots->objects, new, &after, error) ||
                 !changes_add(changes, paths.items[i], &before, &after, error))
            return false;
    }
    return true;
}

bool step_read_changes(struct snapshots *snapshots, const struct step *step,
                       struct changes *changes, struct strings *unrecorded, struct error *error)
{
    const struct host *host = snapshots->host;
    AUTO(manifest) project = {0};
    if (!read_changes(snapshots, step, changes, unrecorded, error))
        return false;
    scan_tree(
        &(struct scan){host, host->project, .hidden = snapshots->hidden, .includes_obeyed = true},
        &project, NULL);
    mark_link_targets(host->project, &project, changes);
    return true;
}

bool step_write_diff(struct snapshots *snapshots, const struct step *step, struct buffer *out,
                     struct strings *unrecorded, struct error *error)
{
    const struct host *host = snapshots->host;
    AUTO(changes) changes = {0};
    if (!step_read_changes(snapshots, step, &changes, unrecorded, error) ||
        !changes_write_diff(&changes, out, error))
        return false;
    for (size_t i = 0; i < step->after.count; i++) {
        if (entry_is_bulk(&step->after.entries[i]))
            bulk_describe(&(struct bulk){host, snapshots->hidden, step->after.entries[i].path},
                          out);
    }
    step_write_folders(step, "=== ", out);
    return true;
}

static bool has_something_below(const struct manifest *side, const struct entry *folder)
{
    const struct entry *end = side->folders->entries + side->folders->count;
    return manifest_mentions(side, folder->path) ||
           (folder + 1 < end && path_within(folder[1].path, folder->path));
}

void step_write_folders(const struct step *step, const char *prefix, struct buffer *out)
{
    AUTO(strings) paths = {0};
    size_t count = 0;
    step_list_folders(step, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const struct entry *old = manifest_find(step->before.folders, paths.items[i]);
        const struct entry *new = manifest_find(step->after.folders, paths.items[i]);
        if ((!old && has_something_below(&step->after, new)) ||
            (!new &&has_something_below(&step->before, old)) || count++ >= LISTED)
            continue;
        const char *verb = old ? "deleted" : "added";
        buffer_format(out, "%s%s ", prefix, old && new != NULL ? "changed" : verb);
        changes_add_name(out, paths.items[i]);
        buffer_add_char(out, '/');
        if (old && new != NULL)
            buffer_format(out, " (mode %o to %o)", (unsigned)old->mode & ALLPERMS,
                          (unsigned)new->mode &ALLPERMS);
        buffer_add_char(out, '\n');
    }
    if (count > LISTED)
        buffer_format(out, "%sand %zu more folders\n", prefix, count - LISTED);
}
