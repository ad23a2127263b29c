/* The start of a backend whose supervisor is one of dgc's own programs on the host. */
#ifndef SANDBOX_BACKENDS_DRIVER_H
#define SANDBOX_BACKENDS_DRIVER_H

#include "base/json.h"
#include "sandbox/backends/backend.h"

/* Starts `program` with the host's environment, and `parameters` on its standard input. */
pid_t backend_open_driver(const struct launch *launch, const char *program,
                          const json_t *parameters, const struct strings *environment,
                          struct error *error);

#endif
