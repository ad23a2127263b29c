#include "sandbox/network/proxy_variables.h"

#include "base/address.h"
#include "base/text.h"
#include "base/variables.h"

/*
 * Returns the value for NO_PROXY, which the caller frees. A command reaches its own servers
 * directly, unless the user has listed the host's under that name.
 */
static char *direct_names(const struct policy *policy)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "::1"};
    AUTO(strings) direct = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool listed = false;
        for (size_t j = 0; j < policy->network_allow.count; j++) {
            AUTO(address) address = {0};
            listed = listed || (address_parse(&address, policy->network_allow.items[j]) &&
                                text_equal(address.host, names[i]));
        }
        if (!listed)
            strings_add(&direct, names[i]);
    }
    return strings_join(&direct, ",");
}

void proxy_variables_set(struct strings *variables, const struct policy *policy, int port)
{
    static const char *const names[] = {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"};
    AUTO_FREE char *url = xformat("http://127.0.0.1:%d", port);
    AUTO_FREE char *direct = direct_names(policy);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        variables_set(variables, names[i], url);
    variables_set(variables, "no_proxy", direct);
    variables_set(variables, "NO_PROXY", direct);
    variables_set(variables, "NODE_USE_ENV_PROXY", "1");
}
