/* The guests of one boundary. They share a label, by which even a later launch can remove them. */
#ifndef SANDBOX_BACKENDS_MICROVM_FLEET_H
#define SANDBOX_BACKENDS_MICROVM_FLEET_H

#include "sandbox/backends/microvm/msb.h"

/* A fleet owns all its members. */
struct fleet {
    struct msb msb;
    /* The arguments of `msb create`. */
    struct strings arguments;
    /* The script that a new guest runs first. */
    char *provisioning;
    bool reuse;
    /* The reused guest is paused while no command runs. */
    bool pauses;
    /* The socket to the warden, or -1. */
    int warden;
    /* The name of a running guest for the next command to take, or NULL. */
    char *ready;
    /* The fleet's label. An empty directory of this name in `records` is locked while it lives. */
    char *name;
    int records;
    int lock;
};

/* Records the fleet in the directory `records`, and removes the guests of killed fleets there. */
bool fleet_open(struct fleet *fleet, const char *records, struct error *error);
/* Returns a name for a new guest. The caller frees it. */
char *fleet_new_name(const struct fleet *fleet);
/*
 * Boots a guest, and gives up soon after `cancel_fd` becomes readable. The caller must remove the
 * guest even after a failure.
 */
bool fleet_boot(const struct fleet *fleet, const char *guest, int cancel_fd, const char *notice,
                struct error *error);
/* Returns true only if msb says that the guest no longer runs. */
bool fleet_guest_is_gone(const struct fleet *fleet, const char *guest);
bool fleet_remove(const struct fleet *fleet, const char *guest, struct error *error);
/* Removes every guest. On failure the record stays, so that a later launch tries again. */
bool fleet_close(const struct fleet *fleet, struct error *error);
void fleet_release(struct fleet *fleet);

#endif
