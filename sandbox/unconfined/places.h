/* The places that commands could ever write, and the search for a program outside them. */
#ifndef SANDBOX_UNCONFINED_PLACES_H
#define SANDBOX_UNCONFINED_PLACES_H

#include "sandbox/roots.h"
#include "sandbox/unconfined_spec.h"

/* It owns all but the first two members. */
struct places {
    /* Where relative paths and `~` lead. */
    const char *directory;
    const char *home;
    /* The recorded roots, and those that the policy is about to make writable. */
    struct roots roots;
    struct strings paths;
    /* The directory whose content the user trusts, or NULL. */
    char *trusted;
};

bool places_read(struct places *places, const struct unconfined_spec *spec, struct error *error);
/* Returns true if `path` is relative, cannot be examined, or leads to or through a place. */
bool places_touch(const struct places *places, const char *path);
/* Returns true if a command may have changed what the absolute `path` leads to, or the way there.
 */
bool places_have_changed(const struct places *places, const char *path);

/* These take a `list` in the form of PATH. The caller frees the results. */

/* Returns the directories that touch no place, and never an empty list. */
char *places_filter(const struct places *places, const char *list);
/* Returns the first program called `name` that touches no place, or NULL. */
char *places_find_installed(const struct places *places, const char *list, const char *name);
/* Returns the program that a shell in `directory` would find, or NULL. */
char *places_find_any(const char *list, const char *name, const char *directory);
void places_release(struct places *places);

#endif
