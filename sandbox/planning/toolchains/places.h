/*
 * Where a toolchain keeps something, and whether commands may be shown it. A place is written as
 * choices between bars, of which the first that is set counts: `$NAME/rest` for a variable,
 * `@key/rest` for one of the tool's settings, and last the usual `~/path`.
 */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_PLACES_H
#define SANDBOX_PLANNING_TOOLCHAINS_PLACES_H

#include "sandbox/plan/edit.h"

/* Returns the path that `place` stands for. `settings` may be NULL. The caller frees it. */
char *place_find(const char *place, const struct strings *environment,
                 const struct strings *settings, const char *home);
/* Returns the path of the last choice in `place`. The caller frees it. */
char *place_usual(const char *place, const char *home);
/* Returns the name in the first choice. The caller frees it. */
char *place_variable(const char *place);
/* Sets the variable of the first choice to `path`, unless the tool finds that by itself, or
 * the choice has a rest. */
void place_set_variable(struct plan *plan, const char *place, const char *path);

/*
 * Finds a file or directory that may be shown: no command chose the way to it, and it is no
 * crowded, secret or private place, and not within the real paths in `concealed`.
 */
bool place_find_showable(const struct plan *plan, const struct strings *concealed, const char *path,
                         struct route *route);
/* Adds the directories of the host's PATH, made absolute, in order and each once. */
void place_list_path(const struct plan *plan, bool with_relative, struct strings *directories);
/*
 * Returns true for a directory of the distribution's own programs. Those are not worth examining:
 * they are many, and never lead outside the system.
 */
bool place_is_distribution(const char *directory);

#endif
