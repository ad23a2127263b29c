/* Sets of the directories where the shell may be, and how `cd` changes them. */
#ifndef SANDBOX_BACKENDS_GATE_DIRECTORIES_H
#define SANDBOX_BACKENDS_GATE_DIRECTORIES_H

#include "sandbox/backends/gate/state.h"

/* Where the shell may be after a command. An empty set means that it cannot end that way. */
struct gate_exits {
    struct strings succeeded;
    struct strings failed;
};

/* Adds `directory` to the set, or GATE_UNKNOWN once the set has grown too large. */
void directories_add(struct strings *set, const char *directory);
void directories_merge(struct strings *set, const struct strings *more);
/* Adds the directories of both kinds of exit to `set`. */
void directories_merge_exits(struct strings *set, const struct gate_exits *exits);

/* Adds `directories` to both kinds of exit. */
void gate_exits_add(struct gate_exits *exits, const struct strings *directories);
void gate_exits_merge(struct gate_exits *exits, const struct gate_exits *more);
void gate_exits_release(struct gate_exits *exits);

/*
 * Follows `cd`, `pushd` or `popd`, given the words after its name, and adds the result to `exits`.
 */
void gate_change_directory(const struct gate_call *call, const struct strings *words,
                           struct gate_exits *exits);

#endif
