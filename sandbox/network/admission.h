/*
 * Decides which of the proxy's requests go on: by the policy, or by asking the user while the
 * connection waits. dgc cannot tell which job a connection comes from, so a question, and a yes to
 * it, belong to the newest job that runs and end with it.
 */
#ifndef SANDBOX_NETWORK_ADMISSION_H
#define SANDBOX_NETWORK_ADMISSION_H

#include "sandbox/boundary/channel.h"
#include "sandbox/host_question.h"
#include "sandbox/network/connection.h"

/* The owner sets all but the last member, and they are borrowed. */
struct admission {
    const struct host *host;
    const struct policy *policy;
    struct channel *const *channels;
    struct connection *const *connections;
    struct host_asker asker;
    struct host_request *requests;
};

/* Returns true when the policy lists `address`, or the user has allowed it for a running job. */
bool admission_allows(const struct admission *admission, const struct address *address);
/* Returns true when an allowed name may lead to `ip`. */
bool admission_allows_ip(const struct admission *admission, const char *ip, int port);
/* Allows or denies the connection's request, now or when the user has answered. */
void admission_decide(struct admission *admission, struct connection *connection);
/* Gives the user's answer about `place`, which does nothing unless that was asked. */
void admission_answer(struct admission *admission, const char *place, bool allowed);
/* Ends what belonged to jobs that are gone, and stops all timeouts while a question is open. */
void admission_review(struct admission *admission);
/* Takes back every yes. */
void admission_revoke(struct admission *admission);
void admission_release(struct admission *admission);

#endif
