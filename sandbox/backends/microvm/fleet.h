/* The guests of one boundary. They share a label, by which even a later launch can remove them. */
#ifndef SANDBOX_BACKENDS_MICROVM_FLEET_H
#define SANDBOX_BACKENDS_MICROVM_FLEET_H

#include "sandbox/backends/microvm/msb.h"

/* Owns everything. */
struct fleet {
    struct msb msb;
    /* Of `msb create`. */
    struct strings arguments;
    /* What a new guest runs first. */
    char *provisioning;
    bool reuse;
    /* A guest that is running and that the next command takes; or NULL. */
    char *ready;
    /* Also the name of an empty directory in `records`, which is locked while the fleet lives. */
    char *name;
    int records;
    int lock;
};

/* Records it in the directory `records`, and removes the guests of fleets there that were killed.
 */
bool fleet_open(struct fleet *fleet, const char *records, struct error *error);
/* A name for a new guest. The caller frees it. */
char *fleet_new_name(const struct fleet *fleet);
/* Gives up soon after `cancel_fd` becomes readable. Remove the guest after a failure too. */
bool fleet_boot(const struct fleet *fleet, const char *guest, int cancel_fd, const char *notice,
                struct error *error);
/* True only when msb says that it no longer runs. */
bool fleet_guest_is_gone(const struct fleet *fleet, const char *guest);
bool fleet_remove(const struct fleet *fleet, const char *guest, struct error *error);
/* Removes every guest. On failure the record stays, so that a later launch tries again. */
bool fleet_close(const struct fleet *fleet, struct error *error);
void fleet_release(struct fleet *fleet);

#endif
