#include "sandbox/supervisor/connect_call.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

/* Older headers lack these three, from Linux 5.19 and 6.6. */
#define WAIT_KILLABLE (1UL << 5)
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)
#define WAKE_ON_SAME_CPU 1UL

/* A fourth argument that lets a call pass. Its halves are equal, so byte order does not matter. */
#define UNHELD 0x6467636e6467636eULL

/* Yama's stricter settings, and some containers, keep a process from its children's sockets. */
static bool can_take_sockets(void)
{
    AUTO_FREE char *scope = file_read_trimmed("/proc/sys/kernel/yama/ptrace_scope");
    AUTO_CLOSE int self = (int)syscall(SYS_pidfd_open, getpid(), 0);
    AUTO_CLOSE int copy = (int)syscall(SYS_pidfd_getfd, self, self, 0);
    return copy >= 0 && (!scope || strtol(scope, NULL, 10) <= 1);
}

/*
 * The boundary's own filter has already refused every other architecture. An address as long as a
 * Unix socket's passes at once, since libc tries such a socket whenever it looks up a user.
 */
int connect_calls_hold(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_connect, 0, 5),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, sizeof(struct sockaddr_un), 3, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)UNHELD, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {COUNT_OF(steps), steps};
    if (!can_take_sockets())
        return -1;
    /* A call that any signal could restart would find its socket halfway to the proxy. */
    int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                SECCOMP_FILTER_FLAG_NEW_LISTENER | WAIT_KILLABLE, &program);
    if (listener >= 0)
        ioctl(listener, SET_LISTENER_FLAGS, WAKE_ON_SAME_CPU);
    return listener;
}

int connect_unheld(int socket, const union socket_address *address)
{
    return (int)syscall(SYS_connect, socket, address, sizeof(*address), (unsigned long)UNHELD);
}

static void read_target(struct connect_call *call, uintptr_t place, socklen_t length)
{
    size_t wanted = length < sizeof(call->target) ? length : sizeof(call->target);
    const struct iovec ours = {&call->target, wanted};
    const struct iovec theirs = {(void *)place, wanted}; // NOLINT(performance-no-int-to-ptr)
    ssize_t got = process_vm_readv(call->thread, &ours, 1, &theirs, 1, 0);
    sa_family_t family = call->target.any.sa_family;
    if (!(family == AF_INET && got >= (ssize_t)sizeof(call->target.v4)) &&
        !(family == AF_INET6 && got >= (ssize_t)offsetof(struct sockaddr_in6, sin6_scope_id)))
        call->target.any.sa_family = AF_UNSPEC;
}

bool connect_call_receive(struct connect_call *call, int listener)
{
    struct seccomp_notif held = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held) != 0)
        return false;
    *call = (struct connect_call){
        listener, held.id, (pid_t)held.pid, (int)held.data.args[0], .process = -1, .socket = -1};
    read_target(call, (uintptr_t)held.data.args[1], (socklen_t)held.data.args[2]);
    return true;
}

static pid_t process_of(pid_t thread)
{
    AUTO_FREE char *path = xformat("/proc/%ld/status", (long)thread);
    AUTO_FREE char *status = file_read_trimmed(path);
    const char *line = status ? strstr(status, "\nTgid:") : NULL;
    return line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : thread;
}

bool connect_call_open(struct connect_call *call)
{
    call->process = (int)syscall(SYS_pidfd_open, process_of(call->thread), 0);
    call->socket = (int)syscall(SYS_pidfd_getfd, call->process, call->number, 0);
    /* While the call is held, its thread's id cannot have gone to another process. */
    return call->socket >= 0 && ioctl(call->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
}

static void respond(struct connect_call *call, struct seccomp_notif_resp response)
{
    response.id = call->id;
    fd_close(&call->process);
    fd_close(&call->socket);
    ioctl(call->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void connect_call_pass(struct connect_call *call)
{
    respond(call, (struct seccomp_notif_resp){.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

void connect_call_answer(struct connect_call *call, int error_number)
{
    respond(call, (struct seccomp_notif_resp){.error = -error_number});
}
