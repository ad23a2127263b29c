#include "sandbox/outbound.h"

#include "base/text.h"
#include "sandbox/network/lookup.h"
#include "sandbox/network/rules.h"
#include "sandbox/report/log.h"

static bool is_granted(const struct outbound *outbound, const struct address *address)
{
    return rules_list_host(&outbound->policy->network_allow, address) ||
           (outbound->allowed && rules_list_host(outbound->allowed, address)) ||
           rules_list_port(&outbound->policy->port_allow, address);
}

enum outbound_access outbound_judge(const struct outbound *outbound)
{
    const char *name = outbound->target->host;
    if (is_granted(outbound, outbound->target))
        return OUTBOUND_GRANTED;
    bool is_open = outbound->policy->mode == SANDBOX_OFF || outbound->policy->network;
    return is_open && (!rules_is_ip(name) || rules_is_public(name)) ? OUTBOUND_OPEN
                                                                    : OUTBOUND_NEEDS_GRANT;
}

bool outbound_may_ask(const struct outbound *outbound, const char *place)
{
    AUTO(address) address = {0};
    return outbound->policy->mode != SANDBOX_READ_ONLY && address_parse(&address, place) &&
           rules_may_ask(&address);
}

char *outbound_refuse(const struct outbound *outbound, const char *place)
{
    log_refused_host(outbound->host, outbound->target);
    if (address_matches(outbound->target, place))
        return rules_explain_unlisted(outbound->target);
    return xformat("%s leads to %s, a private or local address, which must be allowed by itself; "
                   "/sandbox network allow %s adds it",
                   outbound->target->host, place, place);
}

static bool find_upstream(const struct outbound *outbound, struct upstream *upstream,
                          struct error *error)
{
    return upstream_find(upstream, &outbound->host->environment, outbound->target,
                         outbound->uses_tls, error);
}

json_t *outbound_look_up(const struct outbound *outbound, struct error *error)
{
    AUTO(upstream) upstream = {0};
    return find_upstream(outbound, &upstream, error) ? lookup_run(outbound->target, &upstream)
                                                     : NULL;
}

static bool allows_ip(void *data, const char *ip, int port)
{
    AUTO(address) address = {xstrdup(ip), port};
    return rules_is_public(ip) || is_granted(data, &address);
}

bool outbound_find_route(const struct outbound *outbound, const json_t *found,
                         struct outbound_route *route, struct error *error)
{
    const struct address *target = outbound->target;
    AUTO(upstream) upstream = {0};
    AUTO(lookup_choice) choice = {0};
    if (!find_upstream(outbound, &upstream, error))
        return false;
    struct outbound judged = *outbound;
    lookup_choose(&choice, found, target, &upstream, allows_ip, &judged);
    if (!choice.usable.count && !choice.refused.count)
        return error_set(error, "cannot look up %s",
                         upstream.headers ? "the user's own proxy" : target->host);
    for (size_t i = 0; i < choice.refused.count; i++)
        strings_push(&route->ungranted,
                     address_text(&(struct address){choice.refused.items[i], target->port}));
    strings_extend(&route->ips, &choice.usable);
    route->port = upstream.headers ? upstream.address.port : target->port;
    route->proxy_headers = take_text(&upstream.headers);
    return true;
}

void outbound_route_release(struct outbound_route *route)
{
    strings_release(&route->ips);
    strings_release(&route->ungranted);
    free_pointer(&route->proxy_headers);
}
