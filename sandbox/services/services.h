/*
 * Listens for commands that call a service, and gives each call a worker. dgc itself reads nothing
 * that a command sends. service.h says how to add a service.
 */
#ifndef SANDBOX_SERVICES_SERVICES_H
#define SANDBOX_SERVICES_SERVICES_H

#include "base/loop.h"
#include "base/watcher.h"
#include "sandbox/plan/plan.h"
#include "sandbox/service_question.h"
#include "sandbox/services/service_files.h"

/* The owner sets the members of the first group, which are borrowed. */
struct services {
    struct loop *loop;
    const struct host *host;
    const struct policy *policy;
    struct watcher *watcher;
    /* Without this there is no socket, and git is told of nothing. */
    bool are_offered;
    struct service_asker asker;

    /* What commands were last told. The socket is open once there was something to tell. */
    struct service_files files;
    struct read_set reads;
    bool is_listening;
    int listener;
    struct watch accepting;
    struct service_worker *workers;
    size_t worker_count;
    unsigned last_id;
};

/* Brings up to date what the next command under `plan` is offered. */
bool services_prepare(struct services *services, const struct plan *plan, struct error *error);
/* Ends the calls under way, unless `next` allows them all that the current policy does. */
void services_change_policy(struct services *services, const struct policy *next);
/* Passes on the answer to a question. It does nothing if that call has ended. */
void services_answer(struct services *services, unsigned id, enum service_answer answer);
void services_release(struct services *services);

#endif
