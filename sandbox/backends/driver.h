/* The start of a backend whose supervisor is one of dgc's own programs on the host. */
#ifndef SANDBOX_BACKENDS_DRIVER_H
#define SANDBOX_BACKENDS_DRIVER_H

#include "base/json.h"
#include "sandbox/backends/backend.h"

/* Starts the driver at `path`, with the borrowed `input` as its standard input. */
typedef pid_t driver_starter(const struct launch *launch, char *path, int input,
                             const struct strings *environment, struct error *error);

/* Starts `program` with the host's environment, and `parameters` on its standard input. */
pid_t backend_open_driver(const struct launch *launch, const char *program,
                          const json_t *parameters, const struct strings *environment,
                          struct error *error);
/* Does the same through `start`. */
pid_t backend_open_driver_by(driver_starter *start, const struct launch *launch,
                             const char *program, const json_t *parameters,
                             const struct strings *environment, struct error *error);

#endif
