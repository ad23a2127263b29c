/* Puts the program under a filter that forbids user namespaces, as a container's does. */
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdlib.h>

__attribute__((constructor)) static void forbid_user_namespaces(void)
{
    const struct scmp_arg_cmp new_user = SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1, new_user) ||
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 1, new_user) ||
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0) ||
        seccomp_load(filter))
        abort();
    seccomp_release(filter);
}
