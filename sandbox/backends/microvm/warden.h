/*
 * The process that boots a fleet's first guest, and so becomes the parent of that microVM. It can
 * therefore pause the guest from the host, and it removes the fleet if the driver is killed.
 */
#ifndef SANDBOX_BACKENDS_MICROVM_WARDEN_H
#define SANDBOX_BACKENDS_MICROVM_WARDEN_H

#include "sandbox/backends/microvm/fleet.h"

/*
 * Boots `fleet->ready`, and sets `fleet->warden`. The warden ends, and kills that guest, when the
 * last copy of this socket is closed. It prints a failure to boot itself, and leaves `error` unset.
 */
bool warden_start(struct fleet *fleet, const char *notice, struct error *error);
/*
 * A relay calls these around its command. Where the fleet `pauses`, the guest runs only while some
 * relay holds it. They return false if the guest is no longer the warden's to pause.
 */
bool warden_hold(const struct fleet *fleet);
bool warden_let_go(const struct fleet *fleet);

#endif
