#include "sandbox/bwrap/filter.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* The kernel reads these arguments as 32 bits, so the upper half must not tell them apart. */
#define LOW_HALF 0xFFFFFFFFU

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
    /* vsock reaches the hypervisor, whatever the network namespace. */
    {"socket", EAFNOSUPPORT, 0, LOW_HALF, AF_VSOCK},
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

static int add_rules(scmp_filter_ctx filter)
{
    /* Another ABI numbers its calls differently, and so would pass every rule. */
    int result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    for (size_t i = 0; !result && i < COUNT_OF(refusals); i++)
        result = refuse(filter, &refusals[i]);
    for (size_t i = 0; !result && i < COUNT_OF(absent_calls); i++)
        result = refuse(filter, &(struct refusal){.call = absent_calls[i], .error_number = ENOSYS});
    for (size_t i = 0; !result && i < COUNT_OF(forbidden_calls); i++)
        result =
            refuse(filter, &(struct refusal){.call = forbidden_calls[i], .error_number = EPERM});
    return result;
}

static bool export_to(int fd)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result = filter ? add_rules(filter) : -ENOSYS;
    if (!result)
        result = seccomp_export_bpf(filter, fd);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}

int filter_compile(struct error *error)
{
    AUTO_CLOSE int fd = memfd_create("dgc-filter", MFD_CLOEXEC);
    if (fd >= 0 && export_to(fd) && lseek(fd, 0, SEEK_SET) == 0)
        return take_fd(&fd);
    error_system(error, "cannot build the seccomp filter, which needs libseccomp 2.5.2 or later");
    return -1;
}
