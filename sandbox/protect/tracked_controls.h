/* Gives private copies to the folders of hooks and settings that a checkout may change. */
#ifndef SANDBOX_PROTECT_TRACKED_CONTROLS_H
#define SANDBOX_PROTECT_TRACKED_CONTROLS_H

#include "sandbox/protect/survey.h"

/* Returns whether the real `path`, which need not exist, is a tracked folder that may have a copy.
 * The survey must have found the checkouts. */
bool tracked_controls_consider(const struct survey *survey, const char *path);
/*
 * Returns true if what has appeared at the watched `path` is a tracked folder with nothing in it
 * but files as a known commit has them. It may then stay until the next call, and the user is told.
 */
bool tracked_controls_may_stay(const struct plan *plan, const char *path, struct strings *notices);
/* Returns true if such a folder is staying, in which no event would tell of a change. */
bool tracked_controls_need_polling(const struct plan *plan);
/* Returns true if such a folder has come since the last survey, and so still lacks its copy. */
bool tracked_controls_have_appeared(const struct plan *plan);

#endif
