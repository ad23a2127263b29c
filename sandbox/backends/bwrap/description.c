#include "sandbox/backends/bwrap/description.h"

#include "base/file.h"
#include "sandbox/backends/bwrap/arguments.h"
#include "sandbox/backends/linux/domain.h"
#include "sandbox/backends/linux/filter.h"
#include "sandbox/planning/kept_cache.h"

const char *const bwrap_capabilities[CAPABILITY_COUNT] = {
    [CAPABILITY_BOUNDARY] = "yes",
    [CAPABILITY_READS] = "yes",
    [CAPABILITY_WRITES] = "yes",
    [CAPABILITY_MODES] = "yes",
    [CAPABILITY_GIT_CONTROLS] = "prevented",
    [CAPABILITY_GIT_COPIES] = "yes",
    [CAPABILITY_HIDE] = "yes",
    [CAPABILITY_PROTECT] = "yes",
    [CAPABILITY_ENVIRONMENT] = "yes",
    [CAPABILITY_NETWORK] = "yes",
    [CAPABILITY_HOSTS] = "yes",
    [CAPABILITY_SOCKETS] = "yes",
    [CAPABILITY_SIGNALS] = "yes",
    [CAPABILITY_ENDS] = "yes",
    [CAPABILITY_TEMPORARY] = "yes",
    [CAPABILITY_PROCESSES] = "yes",
    [CAPABILITY_SERVERS] = "yes",
    [CAPABILITY_SHARED_MEMORY] = "yes",
    [CAPABILITY_TERMINALS] = "yes",
    [CAPABILITY_GIT_SERVICES] = "yes",
    [CAPABILITY_CACHE] = "yes",
};

const char bwrap_advice[] =
    "The home and /tmp are private and writable. With the network off, a server that a command "
    "starts is reachable on localhost by later commands, and not by the user.";

static void describe_network(const struct policy *policy, struct strings *guarantees,
                             struct strings *limits)
{
    if (!policy->network) {
        bool has_exceptions =
            policy->network_allow.count || policy->port_allow.count || policy->mode == SANDBOX_ON;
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

void bwrap_describe(const struct policy *policy, const struct host *host,
                    struct strings *guarantees, struct strings *limits)
{
    if (policy->mode == SANDBOX_READ_ONLY) {
        strings_add(guarantees, "No file on the host can be changed, in the project or outside.");
    } else {
        strings_format(
            guarantees, "Only the project%s%s can be changed%s.",
            host->repository && (policy->worktree_commit || host->links_to_repository)
                ? " and its repository"
                : "",
            policy->write_allow.count ? " and paths granted for writing" : "",
            policy->keeps_cache && kept_cache_is_possible(host, NULL) ? ", and its own cache" : "");
        strings_add(guarantees, "Your git config and hooks, and .dgc/, cannot be written. Of a "
                                "private copy, only harmless settings come back.");
        strings_add(limits, "A control file of git that did not exist is set aside when it "
                            "appears: detected, not prevented.");
        strings_add(limits, "The rest of the project, a new repository included, is as untrusted "
                            "as the commands that wrote it.");
    }
    strings_format(guarantees, "Only the project%s%s and system directories are visible.",
                   policy->hides_toolchains ? "" : ", toolchains on PATH, their download caches",
                   policy->read_allow.count ? ", granted paths" : "");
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

bool bwrap_show(const struct launch *launch, struct strings *argv, struct error *error)
{
    AUTO_FREE char *program = bwrap_find_program(launch->plan, error);
    AUTO_CLOSE int filter = program ? filter_compile(error) : -1;
    AUTO(bwrap_command) command = {0};
    bool built = filter >= 0 && bwrap_command_build(&command, program, launch, filter, error);
    strings_extend(argv, &command.argv);
    return built;
}
