/* Stands on the host for one command in the pod: its descriptors, its orders and its reports. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_RELAY_H
#define SANDBOX_BACKENDS_KUBERNETES_RELAY_H

#include "sandbox/supervisor/serving.h"

/* A `command_server`, whose data is a `struct pod`. It stays in the driver's process group. */
void relay_run(void *data, const struct command_request *request, int channel);

#endif
