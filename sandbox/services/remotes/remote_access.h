/* Which remote a command means, and whether it may be reached and pushed to. */
#ifndef SANDBOX_SERVICES_REMOTES_REMOTE_ACCESS_H
#define SANDBOX_SERVICES_REMOTES_REMOTE_ACCESS_H

#include "sandbox/services/remotes/remote_list.h"
#include "sandbox/services/service_call.h"

/* The owner sets `call`. It owns the rest, and must not move once a remote has been found. */
struct remote_access {
    const struct service_call *call;
    struct remote_list list;
    const struct listed_remote *remote;
    /* No command can have made the repository, so its names and its settings are the user's. */
    bool trusts_repository;
    /* The keys of the remotes that commands added, whose names prove nothing either. */
    struct strings added;
    /* What grants and rules call the remote: its name or, where that means nothing, its URL. */
    const char *label;
    /* Every name and URL by which a rule could know it. */
    struct strings aliases;
};

/* Finds the remote that git inside calls `name` and `url`, or fails if dgc does not know it. */
bool remote_access_find(struct remote_access *access, const char *name, const char *url,
                        bool pushes, struct error *error);
/* Succeeds if the remote is granted, or the user grants it now. */
bool remote_access_check_grant(const struct remote_access *access, struct error *error);
/* Fails if a rule denies every push to the remote. */
bool remote_access_check_denial(const struct remote_access *access, struct error *error);
/* Succeeds if a rule or the user allows the push that the lines of `changes` describe. A `danger`,
 * such as "deletes a ref", makes it ask in spite of an allow rule. */
bool remote_access_check_push(const struct remote_access *access, const char *changes,
                              const char *danger, struct error *error);
/* Records a "fetch" or a "push" in the sandbox log. `changes` may be NULL. */
void remote_access_log(const struct remote_access *access, const char *event, const char *outcome,
                       const char *changes);
void remote_access_release(struct remote_access *access);

/* Does the work of `sandbox_check_remote`. */
bool remote_access_check_new_grant(const struct host *host, const char *grant, struct error *error);

#endif
