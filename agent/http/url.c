#include "agent/http/url.h"

#include <curl/curl.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define MAX_URL (8 * KIB)
#define AUTO_CURLU __attribute__((cleanup(release_parts)))

static void release_parts(CURLU **parts)
{
    curl_url_cleanup(*parts);
}

/* Returns NULL for a part that is absent. The caller frees the result. */
static char *get_part(CURLU *parts, CURLUPart which, unsigned flags)
{
    char *part = NULL;
    curl_url_get(parts, which, &part, flags);
    char *copy = xstrdup(part);
    curl_free(part);
    return copy;
}

static bool split(CURLU *parts, const char *base, const char *text)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    unsigned flags = CURLU_NON_SUPPORT_SCHEME | CURLU_URLENCODE | CURLU_ALLOW_SPACE |
                     (base ? 0 : CURLU_DEFAULT_SCHEME);
    return (!base || curl_url_set(parts, CURLUPART_URL, base, 0) == CURLUE_OK) &&
           curl_url_set(parts, CURLUPART_URL, trimmed, flags) == CURLUE_OK;
}

/* An IPv4 address has one spelling here, so that a rule for it cannot be passed by in IPv6's. */
static bool read_address(CURLU *parts, struct address *address, struct error *error)
{
    AUTO_FREE char *host = get_part(parts, CURLUPART_HOST, 0);
    AUTO_FREE char *port = get_part(parts, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    AUTO_FREE char *zone = get_part(parts, CURLUPART_ZONEID, 0);
    if (!host || !port || zone || !address_parse(address, host) ||
        !(address->port = address_parse_port(port)))
        return error_set(error, "the URL's host or port is not valid; a name that is not ASCII "
                                "needs its xn-- form");
    const char *mapped = text_after(address->host, "::ffff:");
    if (mapped && strchr(mapped, '.'))
        replace_text(&address->host, xstrdup(mapped));
    return true;
}

bool url_parse(struct url *url, const char *base, const char *text, struct error *error)
{
    AUTO_CURLU CURLU *parts = curl_url();
    if (strlen(text) > MAX_URL)
        return error_set(error, "the URL is over the limit of 8 KiB");
    if (!split(parts, base, text))
        return error_set(error, "it is not a URL such as https://example.com/page");
    AUTO_FREE char *scheme = get_part(parts, CURLUPART_SCHEME, 0);
    url->uses_tls = text_equal(scheme, "https");
    if (!url->uses_tls && !text_equal(scheme, "http"))
        return error_set(error, "only http and https are fetched, not %s", scheme);
    AUTO_FREE char *user = get_part(parts, CURLUPART_USER, 0);
    AUTO_FREE char *password = get_part(parts, CURLUPART_PASSWORD, 0);
    if (user || password)
        return error_set(error, "a URL with a user name or password is not fetched");
    if (!read_address(parts, &url->address, error))
        return false;
    AUTO_FREE char *port = get_part(parts, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    AUTO_FREE char *place =
        address_text(&(struct address){url->address.host, port ? url->address.port : 0});
    AUTO_FREE char *plain_path = get_part(parts, CURLUPART_PATH, CURLU_URLDECODE);
    AUTO_FREE char *path = get_part(parts, CURLUPART_PATH, 0);
    AUTO_FREE char *query = get_part(parts, CURLUPART_QUERY, 0);
    url->text = xformat("%s://%s/%s%s%s", scheme, place, path ? path + (*path == '/') : "",
                        query ? "?" : "", query ? query : "");
    url->plain = plain_path ? xformat("%s://%s%s", scheme, place, plain_path) : xstrdup(url->text);
    return true;
}

void url_release(struct url *url)
{
    free_pointer(&url->text);
    free_pointer(&url->plain);
    address_release(&url->address);
}

char *url_resolve(const char *base, const char *link)
{
    AUTO_CURLU CURLU *parts = curl_url();
    return strlen(link) <= MAX_URL && split(parts, base, link) ? get_part(parts, CURLUPART_URL, 0)
                                                               : NULL;
}
