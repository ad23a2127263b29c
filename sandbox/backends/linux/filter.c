#include "sandbox/backends/linux/filter.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel reads these arguments as 32 bits, so the upper half must not tell them apart. */
#define LOW_HALF 0xFFFFFFFFU
#define SOCKET_TYPE 0xFU
/* The same on every architecture, and newer than many a libseccomp. */
#define FCHMODAT2 452

#if defined(__s390__)
#define CLONE_FLAGS_ARGUMENT 1
#else
#define CLONE_FLAGS_ARGUMENT 0
#endif

static const struct refusal {
    const char *call;
    int error_number;
    /* With a mask, only when the masked argument equals the value. */
    unsigned argument;
    scmp_datum_t mask;
    scmp_datum_t value;
} refusals[] = {
    {"ioctl", EPERM, 1, LOW_HALF, TIOCSTI},
    {"ioctl", EPERM, 1, LOW_HALF, TIOCLINUX},
    {"unshare", EPERM, 0, CLONE_NEWUSER, CLONE_NEWUSER},
    {"clone", EPERM, CLONE_FLAGS_ARGUMENT, CLONE_NEWUSER, CLONE_NEWUSER},
};

/* A filter cannot see what these are asked to do. ENOSYS makes libraries use the older calls. */
static const char *const absent_calls[] = {"clone3", "io_uring_setup", "io_uring_enter",
                                           "io_uring_register"};

static const char *const forbidden_calls[] = {
    "add_key",         "keyctl",
    "request_key",     "bpf",
    "mount",           "umount",
    "umount2",         "pivot_root",
    "fsopen",          "fsconfig",
    "fsmount",         "fspick",
    "move_mount",      "open_tree",
    "mount_setattr",   "setns",
    "init_module",     "finit_module",
    "delete_module",   "kexec_load",
    "kexec_file_load", "open_by_handle_at",
    "userfaultfd",     "syslog",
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

/* A datagram socket can send to any address, even as one of a pair. Linux takes "raw" for one too.
 */
static const struct refusal unix_pair_refusals[] = {
    {"socketpair", EACCES, 1, SOCKET_TYPE, SOCK_DGRAM},
    {"socketpair", EACCES, 1, SOCKET_TYPE, SOCK_RAW},
};

/* Returns 0 or a negative errno, as libseccomp does. */
static int refuse(scmp_filter_ctx filter, const struct refusal *refusal)
{
    int call = seccomp_syscall_resolve_name(refusal->call);
    if (call == __NR_SCMP_ERROR)
        return -ENOSYS;
    const struct scmp_arg_cmp test = {refusal->argument, SCMP_CMP_MASKED_EQ, refusal->mask,
                                      refusal->value};
    uint32_t action = SCMP_ACT_ERRNO((uint32_t)refusal->error_number);
    return seccomp_rule_add_array(filter, action, call, refusal->mask ? 1 : 0, &test);
}

static int refuse_each(scmp_filter_ctx filter, const struct refusal *list, size_t count)
{
    int result = 0;
    for (size_t i = 0; !result && i < count; i++)
        result = refuse(filter, &list[i]);
    return result;
}

static int refuse_calls(scmp_filter_ctx filter, const char *const *calls, size_t count,
                        int error_number)
{
    int result = 0;
    for (size_t i = 0; !result && i < count; i++)
        result = refuse(filter, &(struct refusal){.call = calls[i], .error_number = error_number});
    return result;
}

static int refuse_host_objects(scmp_filter_ctx filter)
{
    int result = refuse_calls(filter, host_object_calls, COUNT_OF(host_object_calls), EPERM);
    if (!result)
        result = refuse_each(filter, set_user_id_refusals, COUNT_OF(set_user_id_refusals));
    if (!result)
        result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), FCHMODAT2, 0);
    /* Lowering another process's limits would end it as surely as a signal. */
    return result ? result
                  : seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(prlimit64), 2,
                                     SCMP_A0(SCMP_CMP_NE, 0), SCMP_A2(SCMP_CMP_NE, 0));
}

/* Each call gets tests of one kind, since libseccomp cannot be relied on to combine them. */
static int refuse_sockets(scmp_filter_ctx filter, unsigned extras)
{
    const uint32_t action = SCMP_ACT_ERRNO(EACCES);
    bool no_unix = extras & FILTER_UNIX_SOCKETS;
    int result =
        no_unix ? refuse_each(filter, unix_pair_refusals, COUNT_OF(unix_pair_refusals)) : 0;
    if (result)
        return result;
    if (extras & FILTER_NETWORK)
        return no_unix ? seccomp_rule_add(filter, action, SCMP_SYS(socket), 0)
                       : seccomp_rule_add(filter, action, SCMP_SYS(socket), 1,
                                          SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    /* vsock reaches the hypervisor, whatever the network namespace. */
    static const struct refusal families[] = {{"socket", EAFNOSUPPORT, 0, LOW_HALF, AF_VSOCK},
                                              {"socket", EACCES, 0, LOW_HALF, AF_UNIX}};
    return refuse_each(filter, families, no_unix ? COUNT_OF(families) : 1);
}

static int add_rules(scmp_filter_ctx filter, unsigned extras)
{
    /* Another ABI numbers its calls differently, and so would pass every rule. */
    int result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    if (!result)
        result = refuse_each(filter, refusals, COUNT_OF(refusals));
    if (!result)
        result = refuse_calls(filter, absent_calls, COUNT_OF(absent_calls), ENOSYS);
    if (!result)
        result = refuse_calls(filter, forbidden_calls, COUNT_OF(forbidden_calls), EPERM);
    if (!result)
        result = refuse_sockets(filter, extras);
    return !result && (extras & FILTER_HOST_OBJECTS) ? refuse_host_objects(filter) : result;
}

/* Exports it to `fd`, or without one loads it. */
static bool build(unsigned extras, int fd)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result = filter ? add_rules(filter, extras) : -ENOSYS;
    if (!result)
        result = fd < 0 ? seccomp_load(filter) : seccomp_export_bpf(filter, fd);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}

bool filter_load(unsigned extras)
{
    return build(extras, -1);
}

int filter_compile(struct error *error)
{
    AUTO_CLOSE int fd = memfd_create("dgc-filter", MFD_CLOEXEC);
    if (fd >= 0 && build(0, fd) && lseek(fd, 0, SEEK_SET) == 0)
        return take_fd(&fd);
    error_system(error, "cannot build the seccomp filter, which needs libseccomp 2.5.2 or later");
    return -1;
}
