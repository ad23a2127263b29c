/*
 * The process on the host that stands for one command in the pod. It passes on the command's input,
 * output and signals, and reports its end.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_RELAY_H
#define SANDBOX_BACKENDS_KUBERNETES_RELAY_H

#include "sandbox/supervisor/serving.h"

/*
 * This is a `command_server` whose `data` is a `struct pod`. It stays in the driver's process
 * group.
 */
void relay_run(void *data, const struct command_request *request, int channel);

#endif
