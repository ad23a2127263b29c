/* Connects a command to the remote's git-upload-pack, which can only read. */
#ifndef SANDBOX_SERVICES_REMOTES_REMOTE_FETCH_H
#define SANDBOX_SERVICES_REMOTES_REMOTE_FETCH_H

#include "sandbox/services/remotes/host_git.h"

bool remote_fetch(struct host_git *git, struct error *error);

#endif
