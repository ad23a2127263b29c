/* Fits open boundaries to a host whose variables or working directory have changed. */
#ifndef SANDBOX_SCHEDULER_NEW_CALLER_H
#define SANDBOX_SCHEDULER_NEW_CALLER_H

#include "sandbox/scheduler/scheduler.h"

/*
 * Plans again. A boundary that shows what the new plan shows takes its variables. Any other is
 * outdated, so that the next command gets a new one.
 */
void new_caller_fit(struct scheduler *scheduler, bool has_moved);

#endif
