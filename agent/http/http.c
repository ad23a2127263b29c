#include "agent/http/http.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/program.h"
#include "base/text.h"

enum {
    CONNECT_TIMEOUT_S = 20,
    MAX_HEADERS = 1000,
};

struct http {
    struct loop *loop;
    CURLM *multi;
    struct watch timer;
    struct socket *sockets;

    CURL *transfer;
    struct curl_slist *headers;
    struct curl_slist *proxy_headers;
    struct curl_slist *addresses;
    struct http_request request;
    char *cause;
    struct watch silence;
    /* Each name is followed by its value. */
    struct strings answer_headers;
};

struct socket {
    struct socket *next;
    struct http *http;
    curl_socket_t fd;
    struct watch readable;
    struct watch writable;
};

static long status_of(const struct http *http)
{
    long status = 0;
    curl_easy_getinfo(http->transfer, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static void finish(struct http *http, enum http_outcome outcome, const char *cause)
{
    AUTO_FREE char *kept_cause = xstrdup(cause);
    long status = status_of(http);
    http_cancel(http);
    http->request.finished(http->request.data, outcome, status, kept_cause);
}

static enum http_outcome outcome_of(CURLcode code)
{
    switch (code) {
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_OPERATION_TIMEDOUT:
        return HTTP_UNREACHABLE;
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return HTTP_DROPPED;
    default:
        return HTTP_BROKEN;
    }
}

static bool has_too_many_headers(const struct http *http)
{
    return http->answer_headers.count / 2 > MAX_HEADERS;
}

static void drive(struct http *http, curl_socket_t fd, int events)
{
    int count = 0;
    curl_multi_socket_action(http->multi, fd, events, &count);
    const CURLMsg *message = curl_multi_info_read(http->multi, &count);
    if (!message || message->msg != CURLMSG_DONE)
        return;
    CURLcode code = message->data.result;
    /* Any other write error is the receiver's own wish to stop. */
    if (has_too_many_headers(http))
        finish(http, HTTP_BROKEN, "its answer has over 1,000 headers");
    else if (code == CURLE_OK || code == CURLE_WRITE_ERROR)
        finish(http, HTTP_ANSWERED, NULL);
    else
        finish(http, outcome_of(code), *http->cause ? http->cause : curl_easy_strerror(code));
}

static void on_readable(void *data)
{
    const struct socket *socket = data;
    drive(socket->http, socket->fd, CURL_CSELECT_IN);
}

static void on_writable(void *data)
{
    const struct socket *socket = data;
    drive(socket->http, socket->fd, CURL_CSELECT_OUT);
}

static void on_timer(void *data)
{
    drive(data, CURL_SOCKET_TIMEOUT, 0);
}

static void forget_socket(struct socket **link)
{
    struct socket *socket = *link;
    *link = socket->next;
    watch_stop(&socket->readable);
    watch_stop(&socket->writable);
    free(socket);
}

static int change_socket(CURL *transfer, curl_socket_t fd, int wanted, void *data, void *unused)
{
    (void)transfer;
    (void)unused;
    struct http *http = data;
    struct socket **link = &http->sockets;
    while (*link && (*link)->fd != fd)
        link = &(*link)->next;
    if (*link)
        forget_socket(link);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    struct socket *socket = xcalloc(1, sizeof(*socket));
    *socket = (struct socket){.next = http->sockets, .http = http, .fd = fd};
    http->sockets = socket;
    if (wanted & CURL_POLL_IN)
        watch_readable(&socket->readable, http->loop, fd, on_readable, socket);
    if (wanted & CURL_POLL_OUT)
        watch_writable(&socket->writable, http->loop, fd, on_writable, socket);
    return 0;
}

static int change_timer(CURLM *multi, long delay_ms, void *data)
{
    (void)multi;
    struct http *http = data;
    if (delay_ms < 0)
        watch_stop(&http->timer);
    else
        watch_timer(&http->timer, http->loop, delay_ms, on_timer, http);
    return 0;
}

static void on_silence(void *data)
{
    struct http *http = data;
    AUTO_FREE char *cause =
        xformat("it was silent for %g seconds (request_timeout)", http->request.silence_timeout);
    finish(http, HTTP_BROKEN, cause);
}

static void restart_silence_timer(struct http *http)
{
    if (http->request.silence_timeout > 0)
        watch_timer(&http->silence, http->loop, (int64_t)(http->request.silence_timeout * 1000),
                    on_silence, http);
}

static size_t on_body(char *bytes, size_t size, size_t count, void *data)
{
    struct http *http = data;
    restart_silence_timer(http);
    return http->request.received(http->request.data, status_of(http), bytes, size * count)
               ? size * count
               : 0;
}

static size_t on_header(char *bytes, size_t size, size_t count, void *data)
{
    struct http *http = data;
    AUTO_FREE char *line = xstrndup(bytes, size * count);
    AUTO_FREE char *name = xstrndup(line, strcspn(line, ":"));
    strings_push(&http->answer_headers, text_lowered(name));
    strings_push(&http->answer_headers,
                 text_trimmed(line + strlen(name) + (line[strlen(name)] == ':')));
    return has_too_many_headers(http) ? 0 : size * count;
}

const char *http_header(const struct http *http, const char *name)
{
    for (size_t i = http->answer_headers.count; i > 0; i -= 2) {
        if (text_equal(http->answer_headers.items[i - 2], name))
            return http->answer_headers.items[i - 1];
    }
    return NULL;
}

double http_asked_delay(const struct http *http)
{
    const char *exact = http_header(http, "retry-after-ms");
    const char *rough = http_header(http, "retry-after");
    double number = 0;
    if (exact && text_to_number(exact, &number))
        return number / 1000;
    if (!rough)
        return -1;
    return text_to_number(rough, &number) ? number
                                          : difftime(curl_getdate(rough, NULL), time(NULL));
}

/* libcurl reads the proxy's variables itself, but leaves those for certificates to its callers. */
static void use_certificate_variables(CURL *transfer)
{
    static const char *const bundles[] = {"REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CURL_CA_BUNDLE"};
    for (size_t i = 0; i < COUNT_OF(bundles); i++) {
        if (!text_is_empty(getenv(bundles[i]))) {
            curl_easy_setopt(transfer, CURLOPT_CAINFO, getenv(bundles[i]));
            curl_easy_setopt(transfer, CURLOPT_PROXY_CAINFO, getenv(bundles[i]));
        }
    }
    if (!text_is_empty(getenv("SSL_CERT_DIR")))
        curl_easy_setopt(transfer, CURLOPT_CAPATH, getenv("SSL_CERT_DIR"));
}

static bool start_library(struct http *http)
{
    if (http->multi)
        return true;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(http->multi = curl_multi_init()))
        return false;
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, change_socket);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERFUNCTION, change_timer);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERDATA, http);
    return true;
}

static bool is_printable(const char *text)
{
    for (const char *at = text; *at; at++) {
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            return false;
    }
    return true;
}

static bool add_headers(struct http *http, const struct http_request *request, struct error *error)
{
    if (request->body)
        http->headers = curl_slist_append(NULL, "Content-Type: application/json");
    /* Many local servers never answer "Expect: 100-continue", which costs a second each time. */
    http->headers = curl_slist_append(http->headers, "Expect:");
    for (size_t i = 0; request->headers && i < request->headers->count; i++) {
        const char *line = request->headers->items[i];
        if (!is_printable(line))
            return error_set(error,
                             "the key in the header %.*s has a line break or another character "
                             "that no key has; copy it again",
                             (int)strcspn(line, ":"), line);
        http->headers = curl_slist_append(http->headers, line);
    }
    return true;
}

/* Every name resolves to the route's addresses, so libcurl makes no lookup of its own. */
static void follow_route(struct http *http, const struct http_route *route)
{
    AUTO(buffer) entry = {0};
    buffer_format(&entry, "*:%d:", route->port);
    for (size_t i = 0; i < route->ips->count; i++) {
        const char *ip = route->ips->items[i];
        buffer_format(&entry, strchr(ip, ':') ? "%s[%s]" : "%s%s", i ? "," : "", ip);
    }
    http->addresses = curl_slist_append(NULL, entry.data);
    AUTO(strings) lines = {0};
    strings_split(&lines, route->proxy_headers ? route->proxy_headers : "", "\r\n");
    for (size_t i = 0; i < lines.count; i++)
        http->proxy_headers = curl_slist_append(http->proxy_headers, lines.items[i]);
    AUTO_FREE char *proxy = xformat("http://proxy.invalid:%d", route->port);
    curl_easy_setopt(http->transfer, CURLOPT_RESOLVE, http->addresses);
    curl_easy_setopt(http->transfer, CURLOPT_PROXY, route->proxy_headers ? proxy : "");
    curl_easy_setopt(http->transfer, CURLOPT_NOPROXY, "");
    curl_easy_setopt(http->transfer, CURLOPT_PROXYHEADER, http->proxy_headers);
    curl_easy_setopt(http->transfer, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
}

/* Redirects are not followed, so the key goes to no other host than the one that was named. */
static void configure(struct http *http, const struct http_request *request)
{
    CURL *transfer = http->transfer;
    curl_easy_setopt(transfer, CURLOPT_URL, request->url);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, http->headers);
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "dgc/" DGC_VERSION);
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, http->cause);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, http);
    curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(transfer, CURLOPT_HEADERDATA, http);
    use_certificate_variables(transfer);
    curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
    if (request->route)
        follow_route(http, request->route);
    if (request->decompresses)
        curl_easy_setopt(transfer, CURLOPT_ACCEPT_ENCODING, "");
    if (request->body)
        curl_easy_setopt(transfer, CURLOPT_COPYPOSTFIELDS, request->body);
}

struct http *http_new(struct loop *loop)
{
    struct http *http = xcalloc(1, sizeof(*http));
    http->loop = loop;
    http->cause = xcalloc(CURL_ERROR_SIZE, 1);
    return http;
}

bool http_send(struct http *http, const struct http_request *request, struct error *error)
{
    http_cancel(http);
    if (!add_headers(http, request, error))
        return false;
    if (!start_library(http) || !(http->transfer = curl_easy_init()))
        return error_set(error, "libcurl could not start");
    http->request = *request;
    http->cause[0] = '\0';
    strings_release(&http->answer_headers);
    configure(http, request);
    CURLMcode code = curl_multi_add_handle(http->multi, http->transfer);
    if (code != CURLM_OK)
        return error_set(error, "libcurl: %s", curl_multi_strerror(code));
    restart_silence_timer(http);
    return true;
}

void http_cancel(struct http *http)
{
    if (http->transfer) {
        curl_multi_remove_handle(http->multi, http->transfer);
        curl_easy_cleanup(http->transfer);
    }
    curl_slist_free_all(http->headers);
    curl_slist_free_all(http->proxy_headers);
    curl_slist_free_all(http->addresses);
    http->transfer = NULL;
    http->headers = http->proxy_headers = http->addresses = NULL;
    watch_stop(&http->silence);
}

void http_free(struct http *http)
{
    if (!http)
        return;
    http_cancel(http);
    if (http->multi) {
        curl_multi_cleanup(http->multi);
        curl_global_cleanup();
    }
    while (http->sockets)
        forget_socket(&http->sockets);
    watch_stop(&http->timer);
    strings_release(&http->answer_headers);
    free(http->cause);
    free(http);
}

char *http_escape(const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    char *copy = xstrdup(escaped ? escaped : "");
    curl_free(escaped);
    return copy;
}

bool http_has_host(const char *url, const char *host)
{
    CURLU *parsed = curl_url();
    char *named = NULL;
    bool matches = curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                   curl_url_get(parsed, CURLUPART_HOST, &named, 0) == CURLUE_OK &&
                   text_equal_folded(named, host);
    curl_free(named);
    curl_url_cleanup(parsed);
    return matches;
}
