/*
 * The process on the host that stands for one command in a guest. It passes on the command's input,
 * output and signals, and reports its end. Its `data` is the fleet.
 */
#ifndef SANDBOX_BACKENDS_MICROVM_RELAY_H
#define SANDBOX_BACKENDS_MICROVM_RELAY_H

#include "sandbox/supervisor/serving.h"

command_server microvm_relay_run;

#endif
