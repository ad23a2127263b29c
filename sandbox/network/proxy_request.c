#include "sandbox/network/proxy_request.h"

#include <stdlib.h>
#include <string.h>

#include "base/strings.h"
#include "base/text.h"

#define TOKEN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

enum {
    HTTP_PORT = 80,
    MAX_LENGTH_DIGITS = 18,
};

size_t proxy_head_length(const struct buffer *bytes)
{
    const char *end = memmem(buffer_text(bytes), bytes->length, "\r\n\r\n", 4);
    return end ? (size_t)(end - bytes->data) + 4 : 0;
}

/*
 * Refuses control characters. A server further on may end a line at a lone CR or LF, and so see a
 * request that was not checked.
 */
static bool is_clean(const char *head, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (head[i] == '\r' && i + 1 < length && head[i + 1] == '\n')
            i++;
        else if ((unsigned char)head[i] < ' ' && head[i] != '\t')
            return false;
    }
    return true;
}

static bool parse_target(struct proxy_request *request, const char *target, struct error *error)
{
    if (text_equal(request->method, "CONNECT"))
        return (address_parse(&request->address, target) && request->address.port) ||
               error_set(error, "CONNECT takes HOST:PORT");
    AUTO_FREE char *lowered = text_lowered(target);
    if (!text_after(lowered, "http://"))
        return error_set(error, "this is a proxy; it takes an http:// URL, or CONNECT");
    const char *start = target + strlen("http://");
    AUTO_FREE char *authority = xstrndup(start, strcspn(start, "/?"));
    const char *rest = start + strlen(authority);
    request->path = xformat("%s%s", *rest == '/' ? "" : "/", rest);
    if (!address_parse(&request->address, authority))
        return error_set(error, "the URL has no plain host name");
    if (!request->address.port)
        request->address.port = HTTP_PORT;
    return true;
}

static bool take_header(struct proxy_request *request, const char *line, bool *has_length,
                        struct error *error)
{
    static const char *const dropped[] = {"host",       "connection",          "proxy-connection",
                                          "keep-alive", "proxy-authorization", "upgrade",
                                          NULL};
    size_t length = strspn(line, TOKEN);
    if (!length || line[length] != ':')
        return error_set(error, "a header is malformed");
    AUTO_FREE char *as_written = xstrndup(line, length);
    AUTO_FREE char *name = text_lowered(as_written);
    AUTO_FREE char *value = text_trimmed(line + length + 1);
    if (text_equal(name, "content-length")) {
        if (*has_length || !*value || value[strspn(value, "0123456789")] ||
            strlen(value) > MAX_LENGTH_DIGITS)
            return error_set(error, "Content-Length is not one number");
        *has_length = true;
        request->body_length = strtoull(value, NULL, 10);
    }
    request->chunked = request->chunked || text_equal(name, "transfer-encoding");
    if (!text_in(name, dropped))
        buffer_format(&request->headers, "%s\r\n", line);
    return true;
}

bool proxy_request_parse(struct proxy_request *request, const char *head, size_t length,
                         struct error *error)
{
    AUTO_FREE char *text = xstrndup(head, length);
    AUTO(strings) lines = {0};
    AUTO(strings) words = {0};
    strings_split(&lines, text, "\r\n");
    strings_split(&words, lines.count ? lines.items[0] : "", " \t");
    if (!is_clean(head, length) || words.count != 3 ||
        words.items[0][strspn(words.items[0], TOKEN)] || !text_after(words.items[2], "HTTP/1."))
        return error_set(error, "that is no HTTP/1 request");
    request->method = xstrdup(words.items[0]);
    bool has_length = false;
    for (size_t i = 1; i < lines.count; i++) {
        if (!take_header(request, lines.items[i], &has_length, error))
            return false;
    }
    return parse_target(request, words.items[1], error);
}

void proxy_request_write(const struct proxy_request *request, const char *for_proxy,
                         struct buffer *out)
{
    bool usual_port = request->path && request->address.port == HTTP_PORT;
    AUTO_FREE char *host = address_text(
        &(struct address){request->address.host, usual_port ? 0 : request->address.port});
    if (!request->path)
        buffer_format(out, "CONNECT %s HTTP/1.1\r\n", host);
    else
        buffer_format(out, "%s %s%s%s HTTP/1.1\r\nConnection: close\r\n%s", request->method,
                      for_proxy ? "http://" : "", for_proxy ? host : "", request->path,
                      buffer_text(&request->headers));
    buffer_format(out, "Host: %s\r\n%s\r\n", host, for_proxy ? for_proxy : "");
}

void proxy_request_release(struct proxy_request *request)
{
    free_pointer(&request->method);
    free_pointer(&request->path);
    address_release(&request->address);
    buffer_release(&request->headers);
}
