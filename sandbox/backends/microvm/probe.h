/* Checks that msb works on this machine. */
#ifndef SANDBOX_BACKENDS_MICROVM_PROBE_H
#define SANDBOX_BACKENDS_MICROVM_PROBE_H

#include "sandbox/backends/microvm/msb.h"

/* Asks msb once, and keeps the verdict in the launch's directory `storage`. */
bool probe_check(const struct msb *msb, const char *storage, bool skips_doctor,
                 struct error *error);

#endif
