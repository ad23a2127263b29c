/*
 * Takes a command's push as a server would, judges it against dgc's own copy of the remote's
 * history, asks, and only then has the user's git push the same.
 */
#ifndef SANDBOX_SERVICES_REMOTES_REMOTE_PUSH_H
#define SANDBOX_SERVICES_REMOTES_REMOTE_PUSH_H

#include "sandbox/services/remotes/host_git.h"

bool remote_push(struct host_git *git, struct error *error);

#endif
