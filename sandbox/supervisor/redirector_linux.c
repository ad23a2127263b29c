#include "sandbox/supervisor/redirector.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/address.h"
#include "base/file.h"
#include "base/loop.h"
#include "base/os.h"
#include "base/text.h"
#include "sandbox/supervisor/connect_call.h"
#include "sandbox/supervisor/protocol.h"

enum {
    /* Each holds two descriptors, which must stay below the usual limit. */
    MAX_REDIRECTS = 400,
    MAX_ANSWER = 1024,
    V4_OFFSET = 12,
};

struct redirector {
    struct loop *loop;
    int listener;
    struct watch calls;
    size_t count;
    pid_t supervisor;
    int signals;
    struct watch supervisor_changed;
};

/* One held call, whose socket is on its way through the proxy. */
struct redirect {
    struct redirector *redirector;
    struct connect_call call;
    /* The socket's status flags, which the caller gets back. */
    int flags;
    struct buffer answer;
    struct watch progress;
    struct watch caller_ended;
};

/* Returns the target, with IPv4 mapped into IPv6 written as IPv4. The caller releases it. */
static struct address describe(const union socket_address *target)
{
    struct address address = {xcalloc(INET6_ADDRSTRLEN, 1), ntohs(target->v4.sin_port)};
    if (target->any.sa_family == AF_INET)
        inet_ntop(AF_INET, &target->v4.sin_addr, address.host, INET6_ADDRSTRLEN);
    else if (IN6_IS_ADDR_V4MAPPED(&target->v6.sin6_addr))
        inet_ntop(AF_INET, target->v6.sin6_addr.s6_addr + V4_OFFSET, address.host,
                  INET6_ADDRSTRLEN);
    else
        inet_ntop(AF_INET6, &target->v6.sin6_addr, address.host, INET6_ADDRSTRLEN);
    return address;
}

static int option_of(int socket, int name)
{
    int value = -1;
    getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof(value)});
    return value;
}

/* Programs call `connect` again to learn how the first call went, which the kernel must answer. */
static bool is_unconnected_tcp(int socket)
{
    struct tcp_info info;
    return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof(info)}) == 0 &&
           info.tcpi_state == TCP_CLOSE;
}

/* Connects the call's socket to dgc's `port` on 127.0.0.1. Returns 0 or an errno. */
static int connect_to_dgc(const struct connect_call *call, int port)
{
    union socket_address address = {.v6 = {AF_INET6, htons((uint16_t)port)}};
    if (call->target.any.sa_family == AF_INET) {
        address.v4 = (struct sockaddr_in){AF_INET, address.v6.sin6_port,
                                          .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    } else {
        inet_pton(AF_INET6, "::ffff:127.0.0.1", &address.v6.sin6_addr);
        setsockopt(call->socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    }
    return connect_unheld(call->socket, &address) == 0 ? 0 : errno;
}

static void finish(struct redirect *redirect, int error_number)
{
    int socket = redirect->call.socket;
    /* After a failure the caller may try again, so its socket is left as it was before. */
    if (error_number) {
        connect_unheld(socket, &(union socket_address){.v6.sin6_family = AF_UNSPEC});
        option_of(socket, SO_ERROR);
    }
    fcntl(socket, F_SETFL, redirect->flags);
    watch_stop(&redirect->progress);
    watch_stop(&redirect->caller_ended);
    connect_call_answer(&redirect->call, error_number);
    buffer_release(&redirect->answer);
    redirect->redirector->count--;
    free(redirect);
}

static int outcome_of(const char *answer)
{
    const char *header = strstr(answer, "\r\n" PROTOCOL_ERRNO_HEADER);
    long number = header ? strtol(header + strlen("\r\n" PROTOCOL_ERRNO_HEADER), NULL, 10) : 0;
    if (text_after(answer, "HTTP/1.1 200 "))
        return 0;
    return number > 0 ? (int)number : ENETUNREACH;
}

/* The answer is read byte by byte, since what follows it is the server's and is for the caller. */
static void on_answer(void *data)
{
    struct redirect *redirect = data;
    char byte = 0;
    while (!text_ends_with(buffer_text(&redirect->answer), "\r\n\r\n")) {
        ssize_t got = read(redirect->call.socket, &byte, 1);
        if (got < 0 && errno == EAGAIN)
            return;
        if (got <= 0 || redirect->answer.length == MAX_ANSWER) {
            finish(redirect, ENETUNREACH);
            return;
        }
        buffer_add_char(&redirect->answer, byte);
    }
    finish(redirect, outcome_of(buffer_text(&redirect->answer)));
}

static void on_connected(void *data)
{
    struct redirect *redirect = data;
    const struct connect_call *call = &redirect->call;
    AUTO(address) address = describe(&call->target);
    AUTO_FREE char *place = address_text(&address);
    AUTO_FREE char *request = xformat("CONNECT %s HTTP/1.1\r\n\r\n", place);
    /* This second call completes the first, so that the caller's next one gets EISCONN. */
    int error_number = connect_to_dgc(call, PROTOCOL_PROXY_PORT);
    if ((error_number && error_number != EISCONN) ||
        !fd_write_all(call->socket, request, strlen(request)))
        finish(redirect, ENETUNREACH);
    else
        watch_readable(&redirect->progress, redirect->redirector->loop, call->socket, on_answer,
                       redirect);
}

static void on_caller_ended(void *data)
{
    finish(data, ECONNABORTED);
}

/* Takes `call`. Its socket must not block meanwhile, since every other call would wait too. */
static void start_redirect(struct redirector *redirector, const struct connect_call *call)
{
    struct redirect *redirect = xcalloc(1, sizeof(*redirect));
    *redirect = (struct redirect){redirector, *call, .flags = fcntl(call->socket, F_GETFL)};
    redirector->count++;
    fd_set_nonblocking(call->socket);
    int error_number =
        redirector->count > MAX_REDIRECTS ? EAGAIN : connect_to_dgc(call, PROTOCOL_PROXY_PORT);
    if (error_number && error_number != EINPROGRESS) {
        finish(redirect, error_number);
        return;
    }
    watch_writable(&redirect->progress, redirector->loop, call->socket, on_connected, redirect);
    watch_readable(&redirect->caller_ended, redirector->loop, call->process, on_caller_ended,
                   redirect);
}

static void on_call(void *data)
{
    struct redirector *redirector = data;
    struct connect_call call;
    if (!connect_call_receive(&call, redirector->listener))
        return;
    if (call.target.any.sa_family == AF_UNSPEC) {
        connect_call_pass(&call);
        return;
    }
    AUTO(address) address = describe(&call.target);
    bool leaves = !address_is_loopback(&address) && connect_call_open(&call);
    if (leaves && is_unconnected_tcp(call.socket))
        start_redirect(redirector, &call);
    /* The host's own resolv.conf shows through once the host has replaced that file. */
    else if (leaves && address.port == PROTOCOL_DNS_PORT &&
             option_of(call.socket, SO_TYPE) == SOCK_DGRAM)
        connect_call_answer(&call, connect_to_dgc(&call, PROTOCOL_DNS_PORT));
    else
        connect_call_pass(&call);
}

/* Exiting closes the boundary, which must happen once the supervisor has ended or is stopped. */
static void on_child_signal(void *data)
{
    const struct redirector *redirector = data;
    struct signalfd_siginfo received;
    if (!fd_read_all(redirector->signals, &received, sizeof(received)) ||
        waitpid(redirector->supervisor, NULL, WNOHANG | WUNTRACED) != 0)
        _exit(0);
}

static _Noreturn void serve(int listener, pid_t supervisor)
{
    /* The listener takes the control socket's place, and nothing else of dgc's stays open. */
    if (dup2(listener, PROTOCOL_CONTROL_FD) < 0)
        _exit(1);
    os_close_from(PROTOCOL_CONTROL_FD + 1);
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    struct redirector redirector = {loop_new(), .listener = PROTOCOL_CONTROL_FD,
                                    .supervisor = supervisor,
                                    .signals = signalfd(-1, &children, 0)};
    if (redirector.signals < 0)
        _exit(1);
    watch_readable(&redirector.calls, redirector.loop, redirector.listener, on_call, &redirector);
    watch_readable(&redirector.supervisor_changed, redirector.loop, redirector.signals,
                   on_child_signal, &redirector);
    for (;;)
        loop_step(redirector.loop);
}

bool redirector_start(void)
{
    AUTO_CLOSE int listener = connect_calls_hold();
    if (listener < 0)
        return false;
    /* Yama's usual setting lets only an ancestor take a process's socket, so the parent serves. */
    pid_t pid = fork();
    if (pid > 0)
        serve(listener, pid);
    /* The filter cannot be taken back, and with nobody listening no command could connect. */
    if (pid < 0 || !os_adopt_orphans())
        _exit(1);
    return true;
}
