#include "sandbox/backends/linux/filter.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#if defined(__s390__)
#define CLONE_FLAGS_ARGUMENT 1
#else
#define CLONE_FLAGS_ARGUMENT 0
#endif

static const struct refusal refusals[] = {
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

int filter_refuse(scmp_filter_ctx filter, const struct refusal *list, size_t count)
{
    int result = 0;
    for (size_t i = 0; !result && i < count; i++)
        result = refuse(filter, &list[i]);
    return result;
}

int filter_refuse_calls(scmp_filter_ctx filter, const char *const *calls, size_t count,
                        int error_number)
{
    int result = 0;
    for (size_t i = 0; !result && i < count; i++)
        result = refuse(filter, &(struct refusal){.call = calls[i], .error_number = error_number});
    return result;
}

bool filter_build(filter_rules *more, const void *data, int fd)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    /* Another ABI numbers its calls differently, and so would pass every rule. */
    int result =
        filter ? seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) : -ENOSYS;
    if (!result)
        result = filter_refuse(filter, refusals, COUNT_OF(refusals));
    if (!result)
        result = filter_refuse_calls(filter, absent_calls, COUNT_OF(absent_calls), ENOSYS);
    if (!result)
        result = filter_refuse_calls(filter, forbidden_calls, COUNT_OF(forbidden_calls), EPERM);
    if (!result)
        result = more(filter, data);
    if (!result)
        result = fd < 0 ? seccomp_load(filter) : seccomp_export_bpf(filter, fd);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}

/* vsock reaches the hypervisor, whatever the network namespace. */
int filter_refuse_vsock(scmp_filter_ctx filter, const void *data)
{
    (void)data;
    return refuse(filter, &(struct refusal){"socket", EAFNOSUPPORT, 0, LOW_HALF, AF_VSOCK});
}

int filter_compile(struct error *error)
{
    AUTO_CLOSE int fd = memfd_create("dgc-filter", MFD_CLOEXEC);
    if (fd >= 0 && filter_build(filter_refuse_vsock, NULL, fd) && lseek(fd, 0, SEEK_SET) == 0)
        return take_fd(&fd);
    error_system(error, "cannot build the seccomp filter, which needs libseccomp 2.5.2 or later");
    return -1;
}
