/* Makes notes on failures that come from the sandbox's network. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/address.h"
#include "base/listeners.h"
#include "base/text.h"
#include "sandbox/backends/refusals.h"
#include "sandbox/report/denial/denial.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_."

/* Programs print these, here in lower case, when there is no network at all. */
static const char *const offline_phrases[] = {"could not resolve host",
                                              "couldn't resolve host",
                                              "could not resolve '",
                                              "unable to resolve host",
                                              "failed to resolve address",
                                              "failed to lookup address",
                                              "failure in name resolution",
                                              "failure resolving",
                                              "name or service not known",
                                              "nodename nor servname",
                                              "network is unreachable",
                                              "eai_again",
                                              "getaddrinfo enotfound",
                                              "enetunreach",
                                              "unknownhostexception",
                                              "unknown host ",
                                              ":53: read udp",
                                              ":53: dial udp",
                                              NULL};
static const char *const refused_phrases[] = {"connection refused", "econnrefused",
                                              "couldn't connect",   "could not connect",
                                              "failed to connect",  NULL};
/* In such a message, one of these comes right before the host's name. */
static const char *const host_markers[] = {"resolve host: ", "resolve hostname ",
                                           "host address ‘", "host address '",
                                           "eai_again ",     "enotfound ",
                                           "host='",         "lookup ",
                                           "resolving '",    "unknownhostexception: ",
                                           "unknown host ",  "https://",
                                           "http://",        NULL};

/* Returns the host that the output names, or NULL. The caller frees it. */
static char *find_host(const char *output)
{
    for (const char *const *marker = host_markers; *marker; marker++) {
        const char *found = strstr(output, *marker);
        const char *start = found ? found + strlen(*marker) : "";
        AUTO_FREE char *name = xstrndup(start, strspn(start, HOST_CHARACTERS));
        AUTO(address) address = {0};
        if (address_parse(&address, name))
            return take_text(&address.host);
    }
    return NULL;
}

static bool host_listens_on(long port)
{
    AUTO(strings) places = {0};
    AUTO_FREE char *ending = xformat(":%ld", port);
    listeners_list(AT_FDCWD, "/proc/net", SIZE_MAX, &places);
    for (size_t i = 0; i < places.count; i++) {
        if (text_ends_with(places.items[i], ending))
            return true;
    }
    return false;
}

static long find_host_port(const char *output)
{
    static const char *const markers[] = {"localhost:",      "127.0.0.1:", "localhost port ",
                                          "127.0.0.1 port ", "localhost/", "127.0.0.1/",
                                          ", port ",         "port="};
    if (!strstr(output, "localhost") && !strstr(output, "127.0.0.1"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        const char *found = strstr(output, markers[i]);
        long port = found ? strtol(found + strlen(markers[i]), NULL, 10) : 0;
        if (port > 0 && host_listens_on(port))
            return port;
    }
    return 0;
}

void denial_find_port(const struct plan *plan, const char *output, struct strings *notes,
                      struct grant *cure)
{
    AUTO_FREE char *lowered = text_lowered(output);
    if (plan->policy.network || plan->layout != LAYOUT_MOUNTED ||
        !text_holds_any(lowered, refused_phrases))
        return;
    long port = find_host_port(lowered);
    AUTO_FREE char *number = xformat("%ld", port);
    if (!port || strings_contain(&plan->policy.port_allow, number))
        return;
    strings_format(notes,
                   "Port %s is served on the host, and the sandbox has a localhost of its own. To "
                   "allow it: /sandbox port allow %s",
                   number, number);
    grant_propose(cure, GRANT_PORT, number);
}

void denial_find_network(const struct plan *plan, const char *output, struct strings *notes)
{
    const struct policy *policy = &plan->policy;
    AUTO_FREE char *lowered = text_lowered(output);
    bool has_proxy = plan->layout == LAYOUT_MOUNTED;
    if (policy->network)
        return;
    if (!text_holds_any(lowered, offline_phrases) &&
        (has_proxy || plan->layout == LAYOUT_GUEST || !text_holds_any(lowered, refused_phrases)))
        return;
    AUTO_FREE char *host = find_host(lowered);
    if (plan->layout == LAYOUT_GUEST)
        strings_add(notes, "The guest's network is off. To allow it: /sandbox network on");
    else if (policy->localhost)
        strings_add(notes, "The sandbox reaches only localhost. To allow all: /sandbox network on");
    else if (!backend_refuses(policy, "sandbox_localhost"))
        strings_add(notes, "The sandbox's network is off, localhost included. To allow that alone: "
                           "/sandbox allow localhost. To allow all: /sandbox network on");
    else if (!has_proxy)
        strings_add(
            notes,
            "The sandbox's network is off, localhost included. To allow it: /sandbox network on");
    else if (!host || policy->network_allow.count)
        strings_add(notes, "The sandbox's network is off, and this program made no connection that "
                           "dgc could pass on. To allow all: /sandbox network on");
    else
        strings_format(notes,
                       "The sandbox's network is off. To allow one host: /sandbox network allow %s",
                       host);
}
