#include "sandbox/network/lookup.h"

#include <netdb.h>

static json_t *look_up_name(const char *name)
{
    json_t *ips = json_array();
    struct addrinfo *found = NULL;
    if (!name ||
        getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return ips;
    AUTO_FREE char *text = xcalloc(NI_MAXHOST, 1);
    for (const struct addrinfo *one = found; one; one = one->ai_next) {
        if (getnameinfo(one->ai_addr, one->ai_addrlen, text, NI_MAXHOST, NULL, 0, NI_NUMERICHOST) ==
            0)
            json_array_append_new(ips, json_text(text));
    }
    freeaddrinfo(found);
    return ips;
}

json_t *lookup_run(const struct address *target, const struct upstream *upstream)
{
    return json_pack("{so so}", "target", look_up_name(target->host), "upstream",
                     look_up_name(upstream->address.host));
}

void lookup_choose(struct lookup_choice *choice, const json_t *found, const struct address *target,
                   const struct upstream *upstream, lookup_filter *allows, void *data)
{
    const json_t *ips = json_object_get(found, "target");
    for (size_t i = 0; i < json_array_size(ips); i++) {
        const char *ip = json_string_value(json_array_get(ips, i));
        strings_add_once(allows(data, ip, target->port) ? &choice->usable : &choice->refused, ip);
    }
    if (!upstream->headers) {
        if (choice->usable.count)
            strings_release(&choice->refused);
        return;
    }
    /* The user's proxy may pick any address of the name, so all must be allowed. */
    strings_release(&choice->usable);
    const json_t *proxy_ips = json_object_get(found, "upstream");
    for (size_t i = 0; !choice->refused.count && i < json_array_size(proxy_ips); i++)
        strings_add(&choice->usable, json_string_value(json_array_get(proxy_ips, i)));
}

void lookup_choice_release(struct lookup_choice *choice)
{
    strings_release(&choice->usable);
    strings_release(&choice->refused);
}
