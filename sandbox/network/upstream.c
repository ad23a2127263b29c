#include "sandbox/network/upstream.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/base64.h"
#include "base/buffer.h"
#include "base/no_proxy.h"
#include "base/text.h"
#include "base/variables.h"

enum {
    USUAL_PROXY_PORT = 80
};

static const char *find_variable(const struct strings *environment, const char *name)
{
    AUTO_FREE char *lowered = text_lowered(name);
    const char *value = variables_get_filled(environment, lowered);
    return value ? value : variables_get_filled(environment, name);
}

static void add_unescaped(struct buffer *out, const char *text, const char *end)
{
    for (; text < end; text++) {
        bool escaped =
            text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        AUTO_FREE char *digits = escaped ? xstrndup(text + 1, 2) : NULL;
        if (digits)
            buffer_add_char(out, (char)strtol(digits, NULL, 16));
        else
            buffer_add_char(out, *text);
        text += escaped ? 2 : 0;
    }
}

static char *authorization(const char *start, const char *end)
{
    AUTO(buffer) credentials = {0};
    struct buffer line = {0};
    add_unescaped(&credentials, start, end);
    buffer_add_text(&line, "Proxy-Authorization: Basic ");
    base64_encode(&line, &credentials);
    buffer_add_text(&line, "\r\n");
    return buffer_take(&line);
}

bool upstream_find(struct upstream *upstream, const struct strings *environment,
                   const struct address *target, bool tunnels, struct error *error)
{
    const char *url = find_variable(environment, tunnels ? "HTTPS_PROXY" : "HTTP_PROXY");
    if (!url)
        url = find_variable(environment, "ALL_PROXY");
    if (!url || no_proxy_exempts(find_variable(environment, "NO_PROXY"), target))
        return true;
    const char *start = text_after(url, "http://") ? url + strlen("http://") : url;
    const char *at = strrchr(start, '@');
    const char *host = at ? at + 1 : start;
    AUTO_FREE char *authority = xstrndup(host, strcspn(host, "/"));
    /* The message leaves out the URL, which may hold a password. */
    if (strstr(start, "://") || !address_parse(&upstream->address, authority))
        return error_set(
            error,
            "the user's own proxy is not an http:// one, the only kind that dgc can chain to");
    if (!upstream->address.port)
        upstream->address.port = USUAL_PROXY_PORT;
    upstream->headers = at ? authorization(start, at) : xstrdup("");
    return true;
}

void upstream_release(struct upstream *upstream)
{
    address_release(&upstream->address);
    free_pointer(&upstream->headers);
}
