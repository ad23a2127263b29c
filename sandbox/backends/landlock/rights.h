/* Landlock's rights on files, in the four groups that a plan needs. */
#ifndef SANDBOX_BACKENDS_LANDLOCK_RIGHTS_H
#define SANDBOX_BACKENDS_LANDLOCK_RIGHTS_H

#include <stdbool.h>

enum rights {
    RIGHTS_LIST,
    RIGHTS_READ,
    RIGHTS_WRITE,
    RIGHTS_DEVICE,
};

/* Returns a ruleset that refuses every right and scope that dgc knows of at `abi`, or -1 with
 * errno. */
int rights_new_ruleset(int abi);
/* Grants the rights at and below the descriptor `place`. Returns false with errno on failure. */
bool rights_grant(int ruleset, int abi, int place, bool is_directory, enum rights rights);

#endif
