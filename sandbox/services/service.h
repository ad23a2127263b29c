/*
 * A service is one narrow act that dgc does for a command, on the host and with the user's
 * credentials. To add one, define a `struct service` in this folder, declare it below, and list it
 * in services.c:
 *
 * - `configure` says how git inside finds it. That is by running `CLIENT_PROGRAM NAME ARGUMENT...`.
 *   Where git wants one program without arguments, `service_files_add_program` makes it.
 * - `serve` does the work, with what service_call.h has: the command's arguments and descriptors,
 * its files, and questions to the user. host_program.h runs the user's programs.
 */
#ifndef SANDBOX_SERVICES_SERVICE_H
#define SANDBOX_SERVICES_SERVICE_H

#include "sandbox/services/service_call.h"
#include "sandbox/services/service_files.h"

struct service {
    const char *name;
    /* This is optional. It runs in dgc before each command, so it must be quick. */
    void (*configure)(struct service_files *files);
    /* This runs in a worker of its own, and may block. It must check the policy itself. On failure
     * the command reads the error, and its status is 1. */
    bool (*serve)(struct service_call *call, struct error *error);
};

extern const struct service remote_service, lfs_service, signing_service;

#endif
