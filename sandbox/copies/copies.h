/*
 * Private copies of control files. Commands write a copy that is mounted over the host's file, and
 * which lasts between launches. dgc carries back what an allowlist calls harmless, and the rest
 * waits for the user.
 */
#ifndef SANDBOX_COPIES_COPIES_H
#define SANDBOX_COPIES_COPIES_H

#include "sandbox/copies/store.h"

/* These return true if a lane of this launch gets private copies, and if the plan's own does. */
bool copies_could_be_given(const struct plan *plan);
bool copies_are_given(const struct plan *plan);
/*
 * A mount needs an entry to sit on. The first function returns whether the real `git_dir` has all
 * of them, and the second makes them, empty. Every lane does that, so that none takes them for a
 * command's.
 */
bool copies_have_room(const struct host *host, const char *git_dir);
bool copies_make_room(const struct plan *plan, const char *git_dir);
/* These replace the read-only `rules` for a git directory's config files, for a folder, or for a
 * submodule's `.git` file. */
void copies_set_settings_rules(const struct host *host, const char *git_dir,
                               struct plan_rules *rules);
void copies_set_folder_rule(const struct host *host, const char *folder, struct plan_rules *rules);
void copies_set_pointer_rule(const struct host *host, const char *file, struct plan_rules *rules);
/* Returns true if the copy of `git_dir` has the config file `name`. */
bool copies_cover_setting(const struct host *host, const char *git_dir, const char *name);
/* Adds the paths that `copies_set_settings_rules` gives a rule. */
void copies_list_settings(const struct host *host, const char *git_dir, struct strings *paths);

/*
 * Makes each copy that the plan names, and merges both sides' changes. It adds a sentence to
 * `faults` for each that fails, and to `unusable` the place of each that cannot be mounted.
 */
void copies_sync(const struct sync *sync, struct strings *faults, struct strings *unusable);
/*
 * These two take what a command wrote in a new repository off the host and into its copy: all of
 * the config file at `path` but `kept`, or the hook at `path`.
 */
bool copies_take_settings(const struct plan *plan, const char *path, const struct buffer *kept);
bool copies_take_hook(const struct plan *plan, const char *path);

#endif
