#include "worktree/step.h"

#include <sys/stat.h>

#include "base/text.h"
#include "worktree/version.h"

/* Where a content was not stored, its size and time have to tell. */
static bool is_same(const struct entry *one, const struct entry *other)
{
    if (!one || !other)
        return one == other;
    if (!entry_is_content(one) || !entry_is_content(other))
        return one->mode == other->mode;
    if (version_mode(one->mode) != version_mode(other->mode))
        return false;
    if (one->hash && other->hash)
        return text_equal(one->hash, other->hash);
    return one->size == other->size && one->modified_ns == other->modified_ns;
}

static void add_to_side(struct manifest *side, const struct entry *entry)
{
    if (!entry)
        return;
    struct entry copy = *entry;
    copy.path = xstrdup(entry->path);
    copy.hash = xstrdup(entry->hash);
    manifest_add(S_ISDIR(entry->mode) ? manifest_folders(side) : side, copy);
}

void step_add(struct step *step, const struct entry *before, const struct entry *after)
{
    add_to_side(&step->before, before);
    add_to_side(&step->after, after);
}

void step_sort(struct step *step)
{
    manifest_sort(&step->before);
    manifest_sort(&step->after);
}

/* Scans mostly agree, so the entry at the same index is tried before the search. */
static const struct entry *counterpart(const struct manifest *manifest, size_t index,
                                       const char *path)
{
    if (index < manifest->count && text_equal(manifest->entries[index].path, path))
        return &manifest->entries[index];
    return manifest_find(manifest, path);
}

static void compare_files(struct step *step, const struct manifest *before,
                          const struct manifest *after, const struct manifest *except)
{
    for (size_t i = 0; i < before->count; i++) {
        const struct entry *old = &before->entries[i];
        const struct entry *new = counterpart(after, i, old->path);
        if (!is_same(old, new) && !S_ISDIR(old->mode) && !manifest_leaves_out(after, old->path) &&
            !manifest_find(except, old->path))
            step_add(step, old, new);
    }
    for (size_t i = 0; i < after->count; i++) {
        const struct entry *new = &after->entries[i];
        if ((entry_is_content(new) || entry_is_bulk(new)) && !counterpart(before, i, new->path) &&
            !manifest_leaves_out(before, new->path) && !manifest_find(except, new->path))
            step_add(step, NULL, new);
    }
}

static void compare_folders(struct step *step, const struct manifest *before,
                            const struct manifest *after)
{
    for (size_t i = 0; i < before->folders->count; i++) {
        const struct entry *old = &before->folders->entries[i];
        const struct entry *new = counterpart(after->folders, i, old->path);
        if (new ? !is_same(old, new) : !manifest_leaves_out(after, old->path))
            step_add(step, old, new);
    }
    for (size_t i = 0; i < after->folders->count; i++) {
        const struct entry *new = &after->folders->entries[i];
        if (!counterpart(before->folders, i, new->path) && !manifest_leaves_out(before, new->path))
            step_add(step, NULL, new);
    }
}

void step_compare(struct step *step, const struct manifest *before, const struct manifest *after,
                  const struct manifest *except)
{
    step->before.taken_ns = before->taken_ns;
    step->after.taken_ns = after->taken_ns;
    compare_files(step, before, after, except);
    if (before->folders && after->folders)
        compare_folders(step, before, after);
    step_sort(step);
}

static void add_paths(const struct manifest *manifest, struct strings *paths)
{
    for (size_t i = 0; manifest && i < manifest->count; i++)
        strings_add(paths, manifest->entries[i].path);
}

void step_list(const struct step *step, struct strings *paths)
{
    add_paths(&step->before, paths);
    add_paths(&step->after, paths);
    strings_sort_unique(paths);
}

void step_list_folders(const struct step *step, struct strings *paths)
{
    add_paths(step->before.folders, paths);
    add_paths(step->after.folders, paths);
    strings_sort_unique(paths);
}

/* One path's entries in a step. Both are NULL if the step did not change it. */
struct pair {
    const struct entry *before;
    const struct entry *after;
};

static struct pair files_at(const struct step *step, const char *path)
{
    return (struct pair){manifest_find(&step->before, path), manifest_find(&step->after, path)};
}

static struct pair folders_at(const struct step *step, const char *path)
{
    return (struct pair){manifest_find(step->before.folders, path),
                         manifest_find(step->after.folders, path)};
}

/* Adds the net change to `sum`. Returns false if that had to drop the first. */
static bool join(struct step *sum, struct pair first, struct pair second)
{
    bool has_first = first.before || first.after;
    bool has_second = second.before || second.after;
    bool connects = !has_first || !has_second || is_same(first.after, second.before);
    const struct entry *before = has_first && connects ? first.before : second.before;
    const struct entry *after = has_second ? second.after : first.after;
    if (!is_same(before, after))
        step_add(sum, before, after);
    return connects;
}

/* A bulk folder's own entry stands for all that is in it. */
static bool is_inside_bulk(const struct step *step, const char *path)
{
    return manifest_leaves_out(&step->after, path) && !manifest_find(&step->after, path);
}

void step_append(struct step *step, const struct step *later, struct step *overtaken)
{
    AUTO(strings) files = {0};
    AUTO(strings) folders = {0};
    struct step sum = {.before.taken_ns =
                           step->before.taken_ns ? step->before.taken_ns : later->before.taken_ns,
                       .after.taken_ns = later->after.taken_ns};
    step_list(step, &files);
    step_list(later, &files);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        const struct pair first = files_at(step, path);
        if (!first.before && (is_inside_bulk(step, path) || is_inside_bulk(later, path)))
            continue;
        if (!join(&sum, first, files_at(later, path)))
            step_add(overtaken, first.before, first.after);
    }
    step_list_folders(step, &folders);
    step_list_folders(later, &folders);
    for (size_t i = 0; i < folders.count; i++)
        join(&sum, folders_at(step, folders.items[i]), folders_at(later, folders.items[i]));
    step_sort(&sum);
    step_sort(overtaken);
    step_release(step);
    *step = sum;
}

static bool is_empty(const struct manifest *side)
{
    return !side->count && !(side->folders && side->folders->count);
}

bool step_is_empty(const struct step *step)
{
    return is_empty(&step->before) && is_empty(&step->after);
}

void step_release(struct step *step)
{
    manifest_release(&step->before);
    manifest_release(&step->after);
}
