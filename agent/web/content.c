#include "agent/web/content.h"

#include <string.h>

#include "agent/web/html.h"
#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    MAX_TYPE = 100,
    /* HTML must declare its charset this early. */
    DECLARATION_LENGTH = 1024,
};

/* Returns the type without its parameters, in lower case. The caller frees it. */
static char *media_type(const char *type)
{
    AUTO_FREE char *lowered = text_lowered(text_is_empty(type) ? "text/plain" : type);
    lowered[strcspn(lowered, ";, \t")] = '\0';
    return text_first_line(lowered, MAX_TYPE);
}

bool content_is_text(const char *type)
{
    static const char *const others[] = {
        "application/json",       "application/x-ndjson", "application/xml",
        "application/javascript", "application/yaml",     "application/x-yaml",
        "application/toml",       "application/x-sh",     NULL};
    AUTO_FREE char *media = media_type(type);
    return text_after(media, "text/") || text_in(media, others) || text_ends_with(media, "+json") ||
           text_ends_with(media, "+xml");
}

/* Returns the value of `charset=` in `text`, or NULL. The caller frees it. */
static char *find_charset(const char *text)
{
    AUTO_FREE char *lowered = text_lowered(text ? text : "");
    const char *name = strstr(lowered, "charset=");
    if (!name)
        return NULL;
    name += strlen("charset=");
    name += strspn(name, "\"' ");
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    return length && length < MAX_TYPE ? xstrndup(name, length) : NULL;
}

/* Returns the charset that an early meta tag declares, or NULL. The caller frees it. */
static char *find_declared_charset(const char *html)
{
    AUTO_FREE char *start = xstrndup(html, strnlen(html, DECLARATION_LENGTH));
    char *charset = NULL;
    for (const char *at = start; !charset && (at = strcasestr(at, "<meta")); at++) {
        AUTO_FREE char *tag = xstrndup(at, strcspn(at, ">"));
        charset = find_charset(tag);
    }
    return charset;
}

static bool decode(const char *type, bool is_html, const struct buffer *body, struct buffer *text,
                   struct error *error)
{
    AUTO_FREE char *charset = find_charset(type);
    if (!charset && is_html)
        charset = find_declared_charset(buffer_text(body));
    struct encoding encoding = encoding_of(body);
    if (!encoding.mark && !text_equal(charset, "utf-8"))
        encoding.name = charset;
    AUTO(buffer) decoded = {0};
    if (!encoding_decode(encoding, body, &decoded, error))
        return error_wrap(error, "cannot read the page");
    utf8_add_repaired(text, buffer_text(&decoded), decoded.length);
    return true;
}

bool content_to_text(const char *type, const struct buffer *body, const char *url,
                     struct buffer *text, struct error *error)
{
    AUTO_FREE char *media = media_type(type);
    if (!content_is_text(type))
        return error_set(error, "its type is %s, and only HTML, text and JSON are read", media);
    if (!text_equal(media, "text/html") && !text_equal(media, "application/xhtml+xml"))
        return decode(type, false, body, text, error);
    AUTO(buffer) html = {0};
    AUTO(buffer) markdown = {0};
    if (!decode(type, true, body, &html, error) || !html_to_markdown(&html, url, &markdown, error))
        return false;
    /* The number of a character reference can overflow in gumbo, which then writes any byte. */
    utf8_add_repaired(text, buffer_text(&markdown), markdown.length);
    return true;
}
