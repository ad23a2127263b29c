/* Takes a pod's changes into a task or into the project. It blocks. */
#ifndef AGENT_WORKSPACE_POD_PULL_H
#define AGENT_WORKSPACE_POD_PULL_H

#include "agent/context/context.h"
#include "worktree/remote/mirror.h"
#include "worktree/worktree.h"

#define POD_CHANGES "Changes made in the pod"

enum pull_kind {
    /* The pod is one that an earlier dgc left. */
    PULL_LEFTOVERS,
    /* These two apply what needs no question. After an approved call, the mode needs none. */
    PULL_AFTER_CALL,
    PULL_AFTER_APPROVED_CALL,
    PULL_AT_END,
};

/*
 * Returns an object, which the caller owns, with the "task" that holds the changes, or the "diff"
 * that was applied, or neither. It removes `held`, the task of an earlier pull, if that is open.
 */
json_t *pod_pull(const struct context *context, struct mirror *mirror, const struct worktree *held,
                 enum pull_kind kind, struct error *error);

#endif
