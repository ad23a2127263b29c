#include "sandbox/backends/kubernetes/detour.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/child.h"
#include "base/file.h"
#include "base/listeners.h"
#include "base/os.h"
#include "base/text.h"

enum {
    /* This is shorter than a bridge's wait for an answer, so that the cause is known by then. */
    CONNECT_S = 15,
    USUAL_PROXY_PORT = 80,
    CHUNK = 32 << 10,
};

/* One connection of kubectl's. */
struct passage {
    int client;
    CURL *server;
    struct buffer for_server;
    struct buffer for_client;
};

static void passage_release(struct passage *passage)
{
    curl_easy_cleanup(passage->server);
    buffer_release(&passage->for_server);
    buffer_release(&passage->for_client);
}

/* Makes libcurl read the proxy's URL, and judge its certificate, as kubectl does. */
static void set_proxy(CURL *transfer, const struct proxied_server *server)
{
    const char *socks = text_after(server->proxy, "socks5://");
    AUTO_FREE char *url = socks ? xformat("socks5h://%s", socks) : xstrdup(server->proxy);
    curl_easy_setopt(transfer, CURLOPT_PROXY, url);
    curl_easy_setopt(transfer, CURLOPT_NOPROXY, "");
    if (text_after(url, "http://") || !strstr(url, "://"))
        curl_easy_setopt(transfer, CURLOPT_PROXYPORT, (long)USUAL_PROXY_PORT);
    const char *encoded = json_get_text(server->cluster, "certificate-authority-data");
    AUTO(buffer) authority = {0};
    if (encoded && base64_decode(&authority, encoded)) {
        struct curl_blob blob = {authority.data, authority.length, CURL_BLOB_COPY};
        curl_easy_setopt(transfer, CURLOPT_PROXY_CAINFO_BLOB, &blob);
    }
    if (json_is_true(json_object_get(server->cluster, "insecure-skip-tls-verify"))) {
        curl_easy_setopt(transfer, CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(transfer, CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
    }
}

static bool connect_through_proxy(CURL *transfer, const struct proxied_server *server,
                                  struct error *error)
{
    AUTO_FREE char *place = address_text(&server->address);
    AUTO_FREE char *url = xformat("http://%s", place);
    curl_easy_setopt(transfer, CURLOPT_URL, url);
    curl_easy_setopt(transfer, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(transfer, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    set_proxy(transfer, server);
    CURLcode result = curl_easy_perform(transfer);
    long status = 0;
    curl_easy_getinfo(transfer, CURLINFO_HTTP_CONNECTCODE, &status);
    AUTO_FREE char *cause =
        status ? xformat("HTTP %ld", status) : xstrdup(curl_easy_strerror(result));
    return result == CURLE_OK ||
           error_set(
               error,
               "the proxy gave no connection to %s (%s).\nFix: check the cluster's proxy-url, "
               "or HTTPS_PROXY and NO_PROXY.",
               place, cause);
}

/* These two move what needs no wait, and add its size to `moved`. They fail at the end of input. */
static bool move_outward(struct passage *passage, size_t *moved)
{
    struct buffer *pending = &passage->for_server;
    if (!pending->length) {
        ssize_t got = read(passage->client, buffer_reserve(pending, CHUNK), CHUNK);
        if (got <= 0)
            return got < 0 && errno == EAGAIN;
        buffer_resize(pending, (size_t)got);
    }
    size_t sent = 0;
    CURLcode result = curl_easy_send(passage->server, pending->data, pending->length, &sent);
    /* A server that no longer reads may still have sent the end of its answer. */
    if (result != CURLE_OK)
        sent = result == CURLE_AGAIN ? 0 : pending->length;
    buffer_drop_front(pending, sent);
    *moved += sent;
    return true;
}

static bool move_inward(struct passage *passage, size_t *moved)
{
    struct buffer *pending = &passage->for_client;
    if (!pending->length) {
        size_t got = 0;
        CURLcode result =
            curl_easy_recv(passage->server, buffer_reserve(pending, CHUNK), CHUNK, &got);
        if (result != CURLE_OK || !got)
            return result == CURLE_AGAIN;
        buffer_resize(pending, got);
    }
    ssize_t sent = write(passage->client, pending->data, pending->length);
    if (sent < 0)
        return errno == EAGAIN;
    buffer_drop_front(pending, (size_t)sent);
    *moved += (size_t)sent;
    return true;
}

/* A side with nothing to wait for is left out, or its end would wake `poll` again and again. */
static struct pollfd wait_for(int fd, const struct buffer *from_it, const struct buffer *to_it)
{
    short events = (short)((from_it->length ? 0 : POLLIN) | (to_it->length ? POLLOUT : 0));
    return (struct pollfd){events ? fd : -1, events, 0};
}

static bool carry(int client, const struct proxied_server *server, struct error *error)
{
    AUTO(passage) passage = {client, .server = curl_easy_init()};
    if (!connect_through_proxy(passage.server, server, error))
        return false;
    curl_socket_t far = CURL_SOCKET_BAD;
    curl_easy_getinfo(passage.server, CURLINFO_ACTIVESOCKET, &far);
    fd_set_nonblocking(client);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    size_t moved = 0;
    while (move_outward(&passage, &moved) && move_inward(&passage, &moved)) {
        struct pollfd fds[] = {wait_for(client, &passage.for_server, &passage.for_client),
                               wait_for(far, &passage.for_client, &passage.for_server)};
        if (!moved)
            poll(fds, COUNT_OF(fds), -1);
        moved = 0;
    }
    return true;
}

/* The listener is standard input, and troubles go to standard output. */
static _Noreturn void serve(const struct proxied_server *server)
{
    os_die_with_parent();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        AUTO_CLOSE int client = accept(STDIN_FILENO, NULL, NULL);
        if (client < 0 || listeners_client_is_stranger(client) || fork() != 0)
            continue;
        os_die_with_parent();
        close(STDIN_FILENO);
        AUTO(error) error = {0};
        if (!carry(client, server, &error))
            fd_write_all(STDOUT_FILENO, error.message, strlen(error.message) + 1);
        _exit(0);
    }
}

static int listen_on_loopback(int *port)
{
    union socket_address local = {
        .v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(local.v4);
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 || bind(fd, &local.any, size) != 0 ||
        getsockname(fd, &local.any, &size) != 0 || listen(fd, SOMAXCONN) != 0)
        return -1;
    *port = ntohs(local.v4.sin_port);
    return take_fd(&fd);
}

bool detour_open(struct detour *detour, const struct proxied_server *server, int troubles,
                 struct error *error)
{
    /* Without TLS kubectl sends no credentials, so the password is all that guards the pod. */
    if (!server->has_tls && strchr(server->proxy, '@'))
        return error_set(error,
                         "only the proxy's password guards this cluster, and dgc cannot keep "
                         "confined commands from its use.\nFix: give the cluster an https:// "
                         "server.");
    AUTO_CLOSE int listener = listen_on_loopback(&detour->port);
    if (listener < 0)
        return error_system(error, "cannot open a port that leads through the proxy");
    const int fds[] = {listener, troubles, -1};
    detour->pid = child_fork(fds, COUNT_OF(fds), error);
    if (detour->pid == 0)
        serve(server);
    if (detour->pid > 0)
        detour->listener = take_fd(&listener);
    return detour->pid > 0;
}

void detour_release(struct detour *detour)
{
    if (detour->pid <= 0)
        return;
    kill(detour->pid, SIGKILL);
    child_wait(detour->pid);
    close(detour->listener);
    *detour = (struct detour){0};
}
