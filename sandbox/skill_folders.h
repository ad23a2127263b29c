/* The folders of the user's own skills, which commands and file tools may read with no grant. */
#ifndef SANDBOX_SKILL_FOLDERS_H
#define SANDBOX_SKILL_FOLDERS_H

#include "sandbox/plan/plan.h"

#define SKILL_FILE "SKILL.md"

/* Adds the absolute folders that hold personal skills, in the order of their precedence. */
void skill_folders_list_places(const struct host *host, struct strings *places);
/* Returns true when the real `path` lies in the folder of a personal skill that may be shown. */
bool skill_folders_hold(const struct plan *plan, const char *path);
/* Shows each such folder read-only, at its own path. */
void skill_folders_add(struct plan *plan);
/*
 * No plan may show a part of dgc's own directory, so commands get a copy of the skills in it. This
 * brings that copy up to date, and does nothing where the plan has none.
 */
bool skill_folders_update_copy(const struct plan *plan, struct error *error);
/* Returns where commands find the copy of the real `folder`, or NULL. The caller frees it. */
char *skill_folders_locate_copy(const struct plan *plan, const char *folder);

#endif
