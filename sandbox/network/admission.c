#include "sandbox/network/admission.h"

#include <stdlib.h>

#include "base/text.h"
#include "sandbox/network/rules.h"

/* A place that the user is being asked about, or has allowed for one job. */
struct host_request {
    struct host_request *next;
    char *place;
    unsigned job;
    bool is_allowed;
};

static struct host_request *find_request(const struct admission *admission, const char *place)
{
    struct host_request *request = admission->requests;
    while (request && !text_equal(request->place, place))
        request = request->next;
    return request;
}

static void remove_request(struct admission *admission, struct host_request *request)
{
    struct host_request **link = &admission->requests;
    while (*link != request)
        link = &(*link)->next;
    *link = request->next;
    free(request->place);
    free(request);
}

bool admission_allows(const struct admission *admission, const struct address *address)
{
    AUTO_FREE char *place = address_text(address);
    const struct host_request *request = find_request(admission, place);
    return (request && request->is_allowed) ||
           rules_list_host(&admission->policy->network_allow, address);
}

bool admission_allows_ip(const struct admission *admission, const char *ip, int port)
{
    AUTO(address) address = {xstrdup(ip), port};
    return rules_allow_ip(&admission->policy->network_allow, ip, port) ||
           admission_allows(admission, &address);
}

/* Returns the id of the newest confined job that has a process, or 0. */
static unsigned newest_job(const struct admission *admission)
{
    unsigned job = 0;
    for (const struct channel *channel = *admission->channels; channel; channel = channel->next) {
        if (channel->state == CHANNEL_OPEN && channel->spec.lane != LANE_OUTSIDE)
            job = channel->id;
    }
    return job;
}

static bool is_running(const struct admission *admission, unsigned job)
{
    const struct channel *channel = *admission->channels;
    while (channel && channel->id != job)
        channel = channel->next;
    return channel && channel->state == CHANNEL_OPEN;
}

static bool waits_for(const struct connection *connection, const char *place)
{
    return connection->awaits_answer && address_matches(&connection->request.address, place);
}

static bool is_awaited(const struct admission *admission, const char *place)
{
    const struct connection *connection = *admission->connections;
    while (connection && !(waits_for(connection, place) && !connection_is_abandoned(connection)))
        connection = connection->next;
    return connection != NULL;
}

static void hold_timeouts(const struct admission *admission)
{
    const struct host_request *open = admission->requests;
    while (open && open->is_allowed)
        open = open->next;
    for (struct channel *channel = *admission->channels; channel; channel = channel->next)
        channel_hold_timeout(channel, open != NULL);
}

static bool ask(struct admission *admission, const struct address *address)
{
    const struct host_asker *asker = &admission->asker;
    AUTO_FREE char *place = address_text(address);
    if (find_request(admission, place))
        return true;
    if (admission->policy->mode != SANDBOX_ON || !rules_may_ask(address) || !asker->ask ||
        !asker->ask(asker->data, place))
        return false;
    struct host_request *request = xcalloc(1, sizeof(*request));
    *request =
        (struct host_request){admission->requests, take_text(&place), .job = newest_job(admission)};
    admission->requests = request;
    hold_timeouts(admission);
    return true;
}

void admission_decide(struct admission *admission, struct connection *connection)
{
    if (admission_allows(admission, &connection->request.address))
        connection_allow(connection, &admission->host->environment);
    else if (ask(admission, &connection->request.address))
        connection->awaits_answer = true;
    else
        connection_deny(connection);
}

static void conclude(struct admission *admission, struct host_request *request, bool allowed)
{
    for (struct connection *connection = *admission->connections; connection;
         connection = connection->next) {
        if (!waits_for(connection, request->place))
            continue;
        connection->awaits_answer = false;
        if (allowed)
            connection_allow(connection, &admission->host->environment);
        else
            connection_deny(connection);
    }
    if (allowed)
        request->is_allowed = true;
    else
        remove_request(admission, request);
}

void admission_answer(struct admission *admission, const char *place, bool allowed)
{
    struct host_request *request = find_request(admission, place);
    if (request && !request->is_allowed)
        conclude(admission, request, allowed);
    hold_timeouts(admission);
}

void admission_review(struct admission *admission)
{
    for (struct host_request *request = admission->requests, *next = NULL; request;
         request = next) {
        next = request->next;
        if (is_running(admission, request->job))
            continue;
        /* A connection that still waits came from an older job. */
        request->job = is_awaited(admission, request->place) ? newest_job(admission) : 0;
        if (request->job)
            continue;
        if (!request->is_allowed)
            admission->asker.withdraw(admission->asker.data, request->place);
        conclude(admission, request, false);
    }
    hold_timeouts(admission);
}

void admission_revoke(struct admission *admission)
{
    for (struct host_request *request = admission->requests, *next = NULL; request;
         request = next) {
        next = request->next;
        if (request->is_allowed)
            remove_request(admission, request);
    }
}

void admission_release(struct admission *admission)
{
    while (admission->requests)
        remove_request(admission, admission->requests);
}
