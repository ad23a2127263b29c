/* What a `struct sandbox` holds. Internal to the sandbox. */
#ifndef SANDBOX_SCHEDULER_SCHEDULER_H
#define SANDBOX_SCHEDULER_SCHEDULER_H

#include "sandbox/boundary/channel.h"
#include "sandbox/boundary/storage.h"
#include "sandbox/network/gateway.h"
#include "sandbox/report/denial/home_watch.h"
#include "sandbox/sandbox.h"

struct sandbox {
    struct loop *loop;
    const struct host *host;
    struct policy policy;
    sandbox_notice *notice;
    void *data;
    struct storage storage[LANE_COUNT];
    struct boundary *boundaries;
    struct channel *channels;
    unsigned last_id;
    struct watch settling;
    /* Why the last boundary did not open. */
    struct error failure;
    /* For file tools, which need one even when no boundary is open. Built when `host` is set. */
    struct plan plan;
    struct strings warnings_given;
    struct gateway gateway;
    struct home_watch home_watch;
    bool told_of_signing;
    char *conversation;
};

#endif
