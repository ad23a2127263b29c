/* The backend for Linux without user namespaces, through Landlock and seccomp. */
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "sandbox/backends/landlock/calls.h"
#include "sandbox/backends/landlock/rights.h"
#include "sandbox/backends/landlock/ruleset.h"
#include "sandbox/backends/linux/domain.h"
#include "sandbox/planning/system_paths.h"
#include "sandbox/supervisor/protocol.h"
#include "sandbox/supervisor/waiting.h"

enum {
    RULESET_FD = PROTOCOL_CONTROL_FD + 1,
    /* A message on this socket says that the ruleset is complete. */
    FILLED_FD,
};

static bool drop_capabilities(void)
{
    /* Emptying the bounding set needs a capability; without one, no_new_privs does that job. */
    for (long capability = 0; prctl(PR_CAPBSET_DROP, capability, 0L, 0L, 0L) == 0;)
        capability++;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capset, &header, none) == 0;
}

static _Noreturn void become_supervisor(const struct launch *launch, int abi)
{
    struct message filled;
    if (chdir("/") == 0 && drop_capabilities() &&
        calls_confine(!launch->plan->policy.network, abi < ABI_UNIX_SOCKETS) &&
        fd_read_all(FILLED_FD, &filled, sizeof(filled)) && domain_enter(RULESET_FD))
        execle(launch->supervisor, launch->supervisor, (char *)NULL, (char *const[]){NULL});
    perror("cannot confine the supervisor");
    _exit(1);
}

/*
 * With no process namespace, commands can kill the supervisor. This process stays outside the
 * domain, where they cannot reach it once signals are scoped, and ends all that they leave.
 */
static _Noreturn void run_monitor(const struct launch *launch, int abi)
{
    pid_t supervisor = os_adopt_orphans() ? fork() : -1;
    if (supervisor == 0)
        become_supervisor(launch, abi);
    waiting_prepare();
    os_close_from(PROTOCOL_CONTROL_FD);
    if (supervisor > 0)
        waitpid(supervisor, NULL, WUNTRACED);
    waiting_kill_descendants();
    _exit(0);
}

static bool check_kernel(int abi, struct error *error)
{
    if (abi >= ABI_TRUNCATE)
        return true;
    if (abi > 0)
        return error_set(error,
                         "this kernel has Landlock ABI %d, which cannot keep files from being "
                         "truncated.\nFix: use Linux 6.2 or later.",
                         abi);
    return error_set(error,
                     "%s.\nFix: use Linux 6.2 or later, with `landlock` in its lsm= list, and "
                     "outside any filter that refuses it.",
                     errno == EOPNOTSUPP ? "Landlock is turned off in this kernel"
                                         : "there is no Landlock here");
}

static pid_t open_sandbox(const struct launch *launch, struct error *error)
{
    int abi = domain_abi();
    if (!check_kernel(abi, error))
        return -1;
    AUTO_CLOSE int ruleset = rights_new_ruleset(abi);
    int ends[2];
    if (ruleset < 0 || !os_socket_pair(ends)) {
        error_system(error, "cannot make a Landlock ruleset");
        return -1;
    }
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    const int fds[] = {-1, -1, launch->log_fd, launch->control_fd, ruleset, theirs};
    pid_t monitor = child_fork(fds, COUNT_OF(fds), error);
    if (monitor == 0)
        run_monitor(launch, abi);
    if (monitor < 0)
        return -1;
    /* The rules take about as long as the forks and the filter, so they are added meanwhile. */
    if (ruleset_fill(ruleset, launch, abi, error) &&
        (message_send(ours, (struct message){0}, NULL, 0) ||
         error_system(error, "cannot confine the supervisor")))
        return monitor;
    fd_close(&ours);
    child_wait(monitor);
    return -1;
}

static void describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    int abi = domain_abi();
    bool read_only = policy->mode == SANDBOX_READ_ONLY;
    strings_format(guarantees,
                   "Outside the private directories, %s can be written (Landlock ABI %d).",
                   read_only ? "no file" : "only the project and paths granted for writing", abi);
    strings_add_each(guarantees,
                     "Only the project, system directories, toolchains on PATH and "
                     "granted paths can be read.",
                     "HOME and TMPDIR name private directories; /tmp itself is closed.",
                     "Only allowed environment variables are passed.",
                     "No capabilities, no new privileges, and a seccomp filter.",
                     "The host's Unix sockets are closed.", NULL);
    if (!read_only)
        strings_add(limits, "A change to git's config or hooks, or to .dgc/, is taken back and "
                            "reported: detected, not prevented.");
    strings_format(limits,
                   "Commands can tell that any file exists, and change the mode and times of every "
                   "file that %s.",
                   host->user ? "you own" : "root owns, the system's included");
    strings_add(limits, "The host's processes and their command lines are visible.");
    if (abi < ABI_SCOPES)
        strings_add(limits, "Commands can signal your other processes, and so outlive dgc.");
    if (abi < ABI_UNIX_SOCKETS)
        strings_add(limits, "Commands have no Unix sockets of their own, except connected pairs.");
    strings_add(policy->network ? limits : guarantees,
                policy->network ? "The network is the host's, its local servers included."
                                : "No network, and no loopback either.");
}

const struct backend landlock_backend = {
    .name = "landlock",
    .capabilities =
        (const char *const[CAPABILITY_COUNT]){
            [CAPABILITY_BOUNDARY] = "yes",
            [CAPABILITY_READS] = "yes",
            [CAPABILITY_WRITES] = "yes",
            [CAPABILITY_MODES] = "no",
            [CAPABILITY_GIT_CONTROLS] = "detected",
            [CAPABILITY_GIT_COPIES] = "no",
            [CAPABILITY_HIDE] = "refused",
            [CAPABILITY_PROTECT] = "refused",
            [CAPABILITY_ENVIRONMENT] = "yes",
            [CAPABILITY_NETWORK] = "yes",
            [CAPABILITY_HOSTS] = "refused",
            [CAPABILITY_SOCKETS] = "yes",
            [CAPABILITY_SIGNALS] = "ABI 6",
            [CAPABILITY_ENDS] = "ABI 6",
            [CAPABILITY_TEMPORARY] = "TMPDIR",
            [CAPABILITY_PROCESSES] = "no",
            [CAPABILITY_SERVERS] = "no",
            [CAPABILITY_SHARED_MEMORY] = "no",
            [CAPABILITY_TERMINALS] = "no",
            [CAPABILITY_GIT_SERVICES] = "refused",
            [CAPABILITY_CACHE] = "yes",
        },
    .layout = LAYOUT_IN_PLACE,
    .takes_changes_back = true,
    .refused_keys =
        (const char *const[]){"sandbox_hide", "sandbox_protect", "sandbox_socket_allow",
                              "sandbox_network_allow", "sandbox_port_allow", "sandbox_port_publish",
                              "sandbox_git_remotes", "sandbox_git_signing", NULL},
    .advice = "$HOME and $TMPDIR are private and writable. /tmp and /dev/shm are closed. With the "
              "network off there is no localhost either.",
    .add_system = system_paths_add,
    .open = open_sandbox,
    .describe = describe,
};
