/*
 * Makes git inside the sandbox turn to dgc for a remote. `remote.NAME.vcs` does that and leaves the
 * URL as it is, so it is set wherever a repository has a remote with that URL. Nothing here grants
 * anything.
 */
#ifndef SANDBOX_SERVICES_REMOTES_ROUTING_H
#define SANDBOX_SERVICES_REMOTES_ROUTING_H

#include "sandbox/services/service_files.h"

void routing_configure(struct service_files *files);

#endif
