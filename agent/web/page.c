#include "agent/web/page.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/http/http.h"
#include "agent/jobs/background.h"
#include "agent/web/content.h"
#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"

#define MAX_BODY (10 * MIB)
#define MAX_ERROR_PAGE (2 * KIB)

struct download {
    struct http *http;
    long status;
    struct buffer body;
    struct error failure;
    bool is_finished;
};

static void download_release(struct download *download)
{
    http_free(download->http);
    buffer_release(&download->body);
    error_release(&download->failure);
}

static const char *find_redirect(const struct http *http, long status)
{
    bool redirects = (status >= 301 && status <= 303) || status == 307 || status == 308;
    return redirects ? http_header(http, "location") : NULL;
}

static bool on_body(void *data, long status, const char *bytes, size_t length)
{
    struct download *download = data;
    if (find_redirect(download->http, status) ||
        !content_is_text(http_header(download->http, "content-type")))
        return false;
    if (download->body.length + length > MAX_BODY)
        return error_set(&download->failure, "the page is over the limit of 10 MiB");
    buffer_add(&download->body, bytes, length);
    return true;
}

static void on_finished(void *data, enum http_outcome outcome, long status, const char *cause)
{
    struct download *download = data;
    download->is_finished = true;
    download->status = status;
    if (outcome != HTTP_ANSWERED)
        error_set(&download->failure, "cannot get the page: %s", cause);
}

static bool transfer(struct download *download, struct loop *loop, const struct url *url,
                     const struct outbound_route *route, struct error *error)
{
    AUTO(strings) headers = {0};
    strings_add(&headers, "Accept: text/markdown, text/html;q=0.9, */*;q=0.8");
    const struct http_request request = {
        .url = url->text,
        .headers = &headers,
        .route = &(struct http_route){&route->ips, route->port, route->proxy_headers},
        .decompresses = true,
        .received = on_body,
        .finished = on_finished,
        .data = download};
    download->http = http_new(loop);
    if (!http_send(download->http, &request, error))
        return false;
    while (!download->is_finished)
        loop_step(loop);
    return !download->failure.message || error_set(error, "%s", download->failure.message);
}

static json_t *take_part(const struct buffer *text, size_t offset, struct error *error)
{
    if (offset && offset >= text->length) {
        error_set(error, "the offset is past the end of the text, which has %zu bytes",
                  text->length);
        return NULL;
    }
    const char *whole = buffer_text(text);
    size_t start = utf8_prefix(whole, offset);
    size_t end = start + utf8_prefix(whole + start, MAX_TOOL_OUTPUT);
    AUTO(buffer) part = {0};
    buffer_add(&part, whole + start, end - start);
    if (!text->length)
        buffer_add_text(&part, "[The page has no text. Scripts are not run.]");
    if (end < text->length)
        buffer_format(&part, "\n[Bytes %zu to %zu of %zu. Read on with offset %zu.]", start, end,
                      text->length, end);
    AUTO_FREE char *summary = end - start == text->length
                                  ? xformat("%zu bytes of text", text->length)
                                  : xformat("bytes %zu to %zu of %zu", start, end, text->length);
    return json_pack("{so ss}", "text", json_text(part.data), "summary", summary);
}

static json_t *read_answer(const struct download *download, const struct url *url, size_t offset,
                           struct error *error)
{
    const char *location = find_redirect(download->http, download->status);
    if (location)
        return json_pack("{so}", "location", json_text(location));
    AUTO(buffer) text = {0};
    bool is_read = content_to_text(http_header(download->http, "content-type"), &download->body,
                                   url->text, &text, error);
    if (download->status / 100 == 2)
        return is_read ? take_part(&text, offset, error) : NULL;
    error_set(error, "the server answered with status %ld%s%.*s", download->status,
              text.length ? "\n" : "", (int)utf8_prefix(buffer_text(&text), MAX_ERROR_PAGE),
              buffer_text(&text));
    return NULL;
}

/* A parser that aborts must neither write on the user's screen nor leave a core file. */
static void silence_crashes(void)
{
    AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

json_t *page_download(const struct url *url, const struct outbound_route *route, size_t offset,
                      struct error *error)
{
    silence_crashes();
    struct loop *loop = loop_new();
    struct download download = {0};
    json_t *page = transfer(&download, loop, url, route, error)
                       ? read_answer(&download, url, offset, error)
                       : NULL;
    download_release(&download);
    loop_free(loop);
    return page;
}
