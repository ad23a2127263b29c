/*
 * Reads a command before it runs, and judges the writes that it can see. It runs nothing, and it is
 * not a security boundary: a program may write anywhere without naming the place.
 */
#ifndef SANDBOX_BACKENDS_GATE_SCAN_H
#define SANDBOX_BACKENDS_GATE_SCAN_H

#include "sandbox/backends/gate/fence.h"
#include "sandbox/backends/gate/finding.h"

/* Judges `argv`, which ends with NULL. `finding` starts zeroed, and gets the strictest verdict. */
void gate_scan_argv(const struct gate_fence *fence, char *const *argv,
                    struct gate_finding *finding);

#endif
