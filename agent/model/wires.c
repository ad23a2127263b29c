#include "agent/model/wires.h"

#include <string.h>

#include "agent/http/http.h"
#include "base/text.h"

static const struct choice {
    enum api_mode mode;
    const struct wire *wire;
    /* The host for which `auto` picks the wire, or NULL. */
    const char *host;
} choices[] = {
    {API_CHAT_COMPLETIONS, &chat_wire, NULL},
    {API_RESPONSES, &responses_wire, OPENAI_HOST},
    {API_ANTHROPIC, &anthropic_wire, ANTHROPIC_HOST},
    {API_OLLAMA, &ollama_wire, NULL},
};

/* Returns the URL without its query and its last slashes. The caller frees it. */
static char *without_query(const char *url)
{
    size_t length = strcspn(url, "?");
    while (length && url[length - 1] == '/')
        length--;
    return xstrndup(url, length);
}

/* People paste the whole address from a vendor's example. Returns the wire that it ends in. */
static const struct wire *pasted_wire(const char *url)
{
    AUTO_FREE char *address = without_query(url);
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        AUTO_FREE char *ending = xformat("/%s", choices[i].wire->resource);
        if (text_ends_with(address, ending))
            return choices[i].wire;
    }
    return NULL;
}

const struct wire *wires_choose(const struct endpoint *endpoint)
{
    bool is_auto = endpoint->api_mode == API_UNSET || endpoint->api_mode == API_AUTO;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const struct choice *choice = &choices[i];
        if (is_auto ? choice->host && http_has_host(endpoint->url, choice->host)
                    : choice->mode == endpoint->api_mode)
            return choice->wire;
    }
    const struct wire *pasted = pasted_wire(endpoint->url);
    return pasted ? pasted : &chat_wire;
}

char *wires_url(const char *base_url, const char *resource)
{
    AUTO_FREE char *base = without_query(base_url);
    const struct wire *pasted = pasted_wire(base_url);
    if (pasted)
        base[strlen(base) - strlen(pasted->resource) - 1] = '\0';
    return xformat("%s/%s%s", base, resource, base_url + strcspn(base_url, "?"));
}

char *wires_root_url(const char *base_url, const char *resource)
{
    AUTO_FREE char *url = wires_url(base_url, "");
    AUTO_FREE char *root = without_query(url);
    if (text_ends_with(root, "/v1") || text_ends_with(root, "/api"))
        *strrchr(root, '/') = '\0';
    return xformat("%s/%s%s", root, resource, base_url + strcspn(base_url, "?"));
}
