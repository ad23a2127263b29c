/* Follows a command line to the files that it would run: programs, interpreters and scripts. */
#ifndef SANDBOX_UNCONFINED_INSPECTION_H
#define SANDBOX_UNCONFINED_INSPECTION_H

#include "sandbox/unconfined/evidence.h"

/* The owner sets the first two members, which are borrowed, and the evidence's places. */
struct inspection {
    const struct unconfined_spec *spec;
    const struct places *places;
    struct evidence evidence;
    /* The variables that the program must get for the result to hold. */
    struct strings variables;
    /* The text of the shell lines and scripts on the way. */
    struct buffer scripts;
    /* The programs and scripts that were followed already. */
    struct strings followed;
    /* The working directories that Python imports from, unless PYTHONSAFEPATH can be used. */
    struct strings import_directories;
    bool bars_safe_path;
};

void inspection_run(struct inspection *inspection, const struct strings *argv);
void inspection_release(struct inspection *inspection);

#endif
