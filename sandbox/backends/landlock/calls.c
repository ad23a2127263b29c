#include "sandbox/backends/landlock/calls.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "sandbox/backends/linux/filter.h"

#define SOCKET_TYPE 0xFU
/* This call has one number on every architecture, and many a libseccomp does not know its name. */
#define FCHMODAT2 452

struct refused_sockets {
    bool network;
    bool unix_domain;
};

/* Landlock governs neither the host's IPC objects nor a file's mode. */
static const char *const host_object_calls[] = {
    "shmget",     "shmat",   "shmctl",    "semget",        "semop",
    "semtimedop", "semctl",  "msgget",    "msgsnd",        "msgrcv",
    "msgctl",     "mq_open", "mq_unlink", "fanotify_init", "perf_event_open"};
static const struct refusal set_user_id_refusals[] = {
    {"chmod", EPERM, 1, S_ISUID, S_ISUID},
    {"fchmod", EPERM, 1, S_ISUID, S_ISUID},
    {"fchmodat", EPERM, 2, S_ISUID, S_ISUID},
};

/* A datagram socket, or a "raw" one, can send to any address, even as one of a pair. */
static const struct refusal unix_pair_refusals[] = {
    {"socketpair", EACCES, 1, SOCKET_TYPE, SOCK_DGRAM},
    {"socketpair", EACCES, 1, SOCKET_TYPE, SOCK_RAW},
};

static int refuse_host_objects(scmp_filter_ctx filter)
{
    int result = filter_refuse_calls(filter, host_object_calls, COUNT_OF(host_object_calls), EPERM);
    if (!result)
        result = filter_refuse(filter, set_user_id_refusals, COUNT_OF(set_user_id_refusals));
    if (!result)
        result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), FCHMODAT2, 0);
    /* Lowering another process's limits would end it as surely as a signal. */
    return result ? result
                  : seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(prlimit64), 2,
                                     SCMP_A0(SCMP_CMP_NE, 0), SCMP_A2(SCMP_CMP_NE, 0));
}

/* Each call gets tests of one kind, since libseccomp cannot be relied on to combine them. */
static int refuse_sockets(scmp_filter_ctx filter, const struct refused_sockets *refused)
{
    const uint32_t action = SCMP_ACT_ERRNO(EACCES);
    int result = refused->unix_domain
                     ? filter_refuse(filter, unix_pair_refusals, COUNT_OF(unix_pair_refusals))
                     : 0;
    if (result)
        return result;
    if (refused->network)
        return refused->unix_domain ? seccomp_rule_add(filter, action, SCMP_SYS(socket), 0)
                                    : seccomp_rule_add(filter, action, SCMP_SYS(socket), 1,
                                                       SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    result = filter_refuse_vsock(filter, NULL);
    if (!result && refused->unix_domain)
        result =
            filter_refuse(filter, &(struct refusal){"socket", EACCES, 0, LOW_HALF, AF_UNIX}, 1);
    return result;
}

static int add_rules(scmp_filter_ctx filter, const void *refused)
{
    int result = refuse_sockets(filter, refused);
    return result ? result : refuse_host_objects(filter);
}

bool calls_confine(bool refuses_network, bool refuses_unix_sockets)
{
    return filter_build(add_rules, &(struct refused_sockets){refuses_network, refuses_unix_sockets},
                        -1);
}
