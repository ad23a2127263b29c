/* The process above one command in a guest. Its `data` is the fleet. */
#ifndef SANDBOX_BACKENDS_MICROVM_RELAY_H
#define SANDBOX_BACKENDS_MICROVM_RELAY_H

#include "sandbox/supervisor/serving.h"

command_server microvm_relay_run;

#endif
