/*
 * A tracked folder holds hooks or dgc's settings, and lies in a working tree, where a checkout may
 * change it. What counts as the user's there is what a known commit has: one that was there before
 * this launch, or that dgc fetched.
 */
#ifndef SANDBOX_COPIES_TRACKED_H
#define SANDBOX_COPIES_TRACKED_H

#include "sandbox/copies/folder.h"
#include "sandbox/git/history.h"
#include "sandbox/plan/plan.h"

/* It owns all its members. The paths are real, and the folder need not exist. */
struct tracked_folder {
    char *path;
    char *tree;
    char *git_dir;
    size_t hash_size;
    /* The first survey that finds the folder there decides whether it is too large for a copy. */
    bool is_measured;
    bool is_source;
    /* The listing that was last found in order, for a folder that appeared while commands ran. */
    json_t *admitted;
};

struct tracked_folders {
    struct tracked_folder *items;
    size_t count;
};

/* Returns the folder at `path`, borrowed, or NULL. */
struct tracked_folder *tracked_folders_find(const struct tracked_folders *folders,
                                            const char *path);
void tracked_folders_release(struct tracked_folders *folders);

/* Returns whether the index lists the folder's `name`, or with "" anything in the folder. */
bool tracked_is_indexed(const struct tracked_folder *folder, const char *name);
/* Notes, once in a launch, the tips that the repository has, before commands move them. */
void tracked_note_tips(const struct tracked_folder *folder, const struct plan *plan);
/* Adds to `versions` the question whether a commit has `entry` under `name`. */
void tracked_add_version(const struct tracked_folder *folder, const char *name,
                         const struct folder_entry *entry, struct git_versions *versions);
/* Marks the versions that a known commit has. It blocks for a few seconds at most. */
bool tracked_find_versions(const struct tracked_folder *folder, const struct plan *plan,
                           struct git_versions *versions, struct error *error);
/*
 * Makes `name` in the copy at `live` what the index lists, which commands can read there anyway.
 * Returns false if it lists nothing, or git cannot give it. It blocks like the function above.
 */
bool tracked_write_staged(const struct tracked_folder *folder, const struct plan *plan,
                          const char *live, const char *name);
/* Tells the user of the `names`, if there are any, that a checkout has changed on the host. */
void tracked_announce(const struct tracked_folder *folder, const struct host *host,
                      const struct strings *names, struct strings *notices);

#endif
