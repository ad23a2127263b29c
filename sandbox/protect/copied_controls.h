/* Chooses the control files that commands get a private copy of, in the place of a refusal. */
#ifndef SANDBOX_PROTECT_COPIED_CONTROLS_H
#define SANDBOX_PROTECT_COPIED_CONTROLS_H

#include "sandbox/protect/survey.h"

/* Turns read-only rules of a finished survey into copies. It changes nothing on disk. */
void copied_controls_choose(struct survey *survey);
/* Stops watching the entries of `git_dir` that dgc itself has just made for its mounts. */
void copied_controls_unwatch(struct plan *plan, const char *git_dir);

#endif
