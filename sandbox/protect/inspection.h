/* One look at files that git obeys, and that no mount could keep commands from writing. */
#ifndef SANDBOX_PROTECT_INSPECTION_H
#define SANDBOX_PROTECT_INSPECTION_H

#include <time.h>

#include "base/buffer.h"
#include "sandbox/protect/memory.h"

/* The owner sets the first four members, which are borrowed. */
struct inspection {
    struct plan *plan;
    const struct protected_git *trusted;
    /* Without `notices` an inspection changes nothing, and only counts its findings. */
    struct strings *notices;
    /* If it is set, no command has run since this time, so what changed later is the user's. */
    const struct timespec *idle_since;

    size_t findings;
};

/* Returns true when this plan lets commands write the real `path`. */
bool inspection_covers(const struct inspection *inspection, const char *path);
/* Returns true if no confined process can have made the last change to the entry at `path`. */
bool inspection_is_users(const struct inspection *inspection, const char *path);
/*
 * These two rename what is at the real `path`, never deleting it, and tell the user the `reason`,
 * which continues a sentence about the path. The second then puts a file with `content` there.
 */
void inspection_set_aside(struct inspection *inspection, const char *path, const char *reason);
void inspection_replace(struct inspection *inspection, const char *path, const char *reason,
                        const struct buffer *content);
/*
 * Returns true for the project's own repository and those of its submodules, if they will get
 * private copies. The next two functions then move into that copy what the two above would set
 * aside.
 */
bool inspection_keeps_private(const struct inspection *inspection, const char *git_dir);
void inspection_take_settings(struct inspection *inspection, const char *path, const char *reason,
                              const struct buffer *kept);
void inspection_take_hook(struct inspection *inspection, const char *path, const char *reason);
/* Opens the real directory `path`, and undoes a chmod that would keep its owner out. */
int inspection_unlock(const char *path);

#endif
