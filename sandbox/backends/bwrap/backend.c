#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "sandbox/backends/bwrap/arguments.h"
#include "sandbox/backends/bwrap/diagnosis.h"
#include "sandbox/backends/bwrap/mounts.h"
#include "sandbox/backends/linux/domain.h"
#include "sandbox/backends/linux/filter.h"
#include "sandbox/planning/system_paths.h"

/* Never PATH, which often leads through the project. */
static const char *const system_places[] = {
    "/usr/bin/bwrap",
    "/bin/bwrap",
    "/usr/local/bin/bwrap",
    "/run/current-system/sw/bin/bwrap",
    "/run/current-system/profile/bin/bwrap",
};

static char *find_system_program(struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(system_places); i++) {
        if (access(system_places[i], X_OK) == 0)
            return xstrdup(system_places[i]);
    }
    diagnose_missing("/", error);
    return NULL;
}

static char *find_program(const struct plan *plan, struct error *error)
{
    const char *chosen = plan->policy.bwrap_path;
    AUTO_FREE char *path = chosen ? plan_expand(plan, chosen) : find_system_program(error);
    AUTO(route) route = {0};
    if (!path || !route_find(&route, path, error))
        return NULL;
    if (plan_route_is_steerable(plan, &route) || plan_commands_can_write(plan, route.real))
        error_set(error,
                  "bubblewrap at %s could be replaced by a confined command.\n"
                  "Fix: keep it outside the project and sandbox_write_allow.",
                  path);
    else if (!S_ISREG(route.mode) || access(route.real, X_OK) != 0)
        error_set(error,
                  "bubblewrap (bwrap) is missing: there is no program at %s.\n"
                  "Fix: correct sandbox_bwrap_path, or remove it to use the system's.",
                  path);
    else
        return take_text(&path);
    return NULL;
}

static pid_t open_sandbox(const struct launch *launch, struct error *error)
{
    AUTO_FREE char *program = find_program(launch->plan, error);
    if (!program)
        return -1;
    AUTO_CLOSE int filter = filter_compile(error);
    AUTO(bwrap_command) command = {0};
    if (filter < 0 || !bwrap_command_build(&command, program, launch, filter, error))
        return -1;
    struct child child = {
        .argv = command.argv.items, .fds = command.fds, .fd_count = command.fd_count};
    if (launch->plan->policy.network && domain_abi() >= ABI_SCOPES)
        child.prepare = domain_close_abstract_sockets;
    return child_start(&child, error);
}

static bool show(const struct launch *launch, struct strings *argv, struct error *error)
{
    AUTO_FREE char *program = find_program(launch->plan, error);
    AUTO_CLOSE int filter = program ? filter_compile(error) : -1;
    AUTO(bwrap_command) command = {0};
    bool built = filter >= 0 && bwrap_command_build(&command, program, launch, filter, error);
    strings_extend(argv, &command.argv);
    return built;
}

/* Asking bubblewrap what it has would cost every launch; this costs only where it is old. */
static bool adapt(const char *log, unsigned *lacking)
{
    unsigned before = *lacking;
    /* Where /proc/sys is read-only, as in containers, the option is known but cannot work. */
    if (strstr(log, "--disable-userns") || strstr(log, "/proc/sys/user/max_user_namespaces:"))
        *lacking |= BWRAP_DISABLE_USERNS;
    if (strstr(log, "Unknown option") && strstr(log, "bind-fd"))
        *lacking |= BWRAP_BIND_FD;
    /* Unknown before 0.11, and refused when set-user-ID, by old kernels and on some file systems.
     */
    if (strstr(log, "overlay"))
        *lacking |= BWRAP_OVERLAY;
    bool host_changed_meanwhile = strstr(log, "Race condition") || strstr(log, "No such file");
    return *lacking != before || host_changed_meanwhile;
}

static void explain(const char *log, struct error *error)
{
    diagnose_launch("/", geteuid(), log, error);
}

static void describe_network(const struct policy *policy, struct strings *guarantees,
                             struct strings *limits)
{
    if (!policy->network) {
        bool has_exceptions = policy->network_allow.count || policy->port_allow.count;
        strings_format(guarantees, "No network but a private loopback%s.",
                       has_exceptions ? ", and the hosts and ports that are granted" : "");
        return;
    }
    strings_add(limits, "The network is the host's, its local servers included.");
    if (domain_abi() >= ABI_SCOPES)
        strings_add(guarantees, "The host's abstract Unix sockets stay closed.");
    else
        strings_add(limits, "The host's abstract Unix sockets (X11, D-Bus) are reachable: this "
                            "kernel has no Landlock scoping.");
}

static void describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    if (policy->mode == SANDBOX_READ_ONLY) {
        strings_add(guarantees, "No file on the host can be changed, in the project or outside.");
    } else {
        strings_format(guarantees, "Only the project%s%s can be changed.",
                       policy->keeps_cache ? " with its own cache" : "",
                       policy->write_allow.count ? " and sandbox_write_allow" : "");
        strings_add(guarantees, "Git's config and hooks, and .dgc/, are read-only.");
        strings_add(limits, "A control file of git that did not exist is set aside when it "
                            "appears: detected, not prevented.");
        strings_add(limits, "The rest of the project, a new repository included, is as untrusted "
                            "as the commands that wrote it.");
    }
    strings_format(guarantees, "Only the project%s%s and system directories are visible.",
                   policy->hides_toolchains ? "" : ", toolchains on PATH, their download caches",
                   policy->read_allow.count ? ", sandbox_read_allow" : "");
    strings_add(guarantees, "The home, /tmp, /dev and processes are private.");
    strings_add(guarantees, "Only allowed environment variables are passed.");
    strings_add(guarantees, "No capabilities, no new privileges, and a seccomp filter.");
    describe_network(policy, guarantees, limits);
    strings_add(
        limits,
        "A file that you redirect into dgc run can be reopened for writing; a pipe cannot.");
    if (host->user == 0)
        strings_add(limits, "dgc runs as root: commands can read root's files in /etc, and change "
                            "the modes of /dev/null and of /proc's entries.");
}

const struct backend bwrap_backend = {
    .name = "bwrap",
    .capabilities =
        {
            [CAPABILITY_BOUNDARY] = "yes",
            [CAPABILITY_READS] = "yes",
            [CAPABILITY_WRITES] = "yes",
            [CAPABILITY_MODES] = "yes",
            [CAPABILITY_GIT_CONTROLS] = "prevented",
            [CAPABILITY_HIDE] = "yes",
            [CAPABILITY_PROTECT] = "yes",
            [CAPABILITY_ENVIRONMENT] = "yes",
            [CAPABILITY_NETWORK] = "yes",
            [CAPABILITY_SOCKETS] = "yes",
            [CAPABILITY_SIGNALS] = "yes",
            [CAPABILITY_ENDS] = "yes",
            [CAPABILITY_TEMPORARY] = "yes",
            [CAPABILITY_PROCESSES] = "yes",
            [CAPABILITY_SERVERS] = "yes",
            [CAPABILITY_SHARED_MEMORY] = "yes",
            [CAPABILITY_TERMINALS] = "yes",
        },
    .layout = LAYOUT_MOUNTED,
    .advice = "The home and /tmp are private and writable, and are discarded when dgc exits. With "
              "the network off, a server that a command starts is reachable on localhost by later "
              "commands, and not by the user.",
    .add_system = system_paths_add,
    .open = open_sandbox,
    .show = show,
    .adapt = adapt,
    .explain = explain,
    .verify = mounts_verify,
    .describe = describe,
};
