/* Reads what a command says that it wants to push, up to the pack. It trusts none of it. */
#ifndef SANDBOX_SERVICES_REMOTES_PUSH_REQUEST_H
#define SANDBOX_SERVICES_REMOTES_PUSH_REQUEST_H

#include "base/error.h"
#include "base/strings.h"
#include "sandbox/services/remotes/packet.h"

enum {
    PUSH_MAX_REFS = 2000,
    PUSH_MAX_OPTIONS = 32,
    PUSH_MAX_TEXT = 255,
};

/* It owns its text. An id is in lower-case hex, and at most one of the two is NULL. */
struct ref_update {
    char *name;
    /* NULL when the ref is to be made. */
    char *old_id;
    /* NULL when the ref is to be deleted. */
    char *new_id;
};

struct push_request {
    /* No ref comes twice. There are none when git found nothing to do. */
    struct ref_update *updates;
    size_t count;
    bool is_atomic;
    struct strings options;
};

/* `request` starts zeroed. Each id has `id_length` digits. */
bool push_request_read(struct push_request *request, size_t id_length, packet_source *source,
                       void *data, struct error *error);
/* Returns true when a pack follows the request. */
bool push_request_has_pack(const struct push_request *request);
void push_request_release(struct push_request *request);

#endif
