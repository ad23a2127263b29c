/*
 * The backend for macOS, through sandbox-exec. Its code is portable, so Linux builds and tests it.
 */
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "sandbox/backends/backend.h"
#include "sandbox/backends/seatbelt/profile.h"
#include "sandbox/planning/system_paths.h"

/* The program is never looked up in PATH, which a command might influence. */
#define PROGRAM "/usr/bin/sandbox-exec"

/*
 * Only parts of /System are listed, since its Volumes/Data is a second way to every user's files.
 */
static const char *const system_paths[] = {
    "/System/Library",
    "/System/Cryptexes",
    "/System/Volumes/Preboot/Cryptexes",
    "/usr",
    "/bin",
    "/sbin",
    "/Library",
    "/etc",
    "/var/db",
    "/var/select",
    "/opt",
    "/nix/store",
    /* /usr/bin's git, cc and python3 are shims that need the whole bundle. */
    "/Applications/Xcode.app",
    "/var/db/xcode_select_link",
};

static void add_system(struct plan *plan)
{
    system_paths_add_each(plan, PLAN_READ, system_paths, COUNT_OF(system_paths), "the system");
}

static bool show(const struct launch *launch, struct strings *argv, struct error *error)
{
    (void)error;
    AUTO(profile) profile = {0};
    profile_build(&profile, launch->plan, launch->supervisor);
    strings_add_each(argv, PROGRAM, "-p", profile.text.data, NULL);
    for (size_t i = 0; i < profile.parameters.count; i++)
        strings_format(argv, "-D%s", profile.parameters.items[i]);
    strings_add_each(argv, "--", launch->supervisor, NULL);
    return true;
}

static pid_t open_sandbox(const struct launch *launch, struct error *error)
{
    if (access(PROGRAM, X_OK) != 0) {
        error_set(error, "there is no " PROGRAM
                         ", which only macOS has.\nFix: type /sandbox backend auto.");
        return -1;
    }
    AUTO(strings) argv = {0};
    show(launch, &argv, error);
    const int fds[] = {-1, -1, launch->log_fd, launch->control_fd};
    return child_start(&(struct child){.argv = argv.items, .fds = fds, .fd_count = COUNT_OF(fds)},
                       error);
}

static void explain(const char *log, struct error *error)
{
    if (strstr(log, "sandbox_apply"))
        error_set(error, "dgc is already inside a sandbox, and macOS allows no nested one.\nFix: "
                         "start it from outside.");
    else if (*log)
        error_set(error,
                  "sandbox-exec did not take dgc's profile.\nFix: report this, with your version "
                  "of macOS.\nsandbox-exec said: %s",
                  log);
    else
        error_set(error, "the supervisor ended at once, as when the profile keeps its libraries "
                         "from it.\nFix: look for a denial with `log show --last 1m --predicate "
                         "'sender == \"Sandbox\"'`, and grant that path with /sandbox allow read.");
}

static void describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    (void)host;
    strings_add_each(
        guarantees,
        policy->mode == SANDBOX_READ_ONLY ? "Only temporary directories can be written."
                                          : "Only the project, paths granted for writing and "
                                            "temporary directories can be written. "
                                            "Git's config and hooks, and .dgc/, cannot.",
        "Your home cannot be read, except the project, toolchains on PATH and granted paths.",
        "Only allowed environment variables are passed.", NULL);
    if (policy->network)
        strings_add(limits, "The network is the host's, its local servers included.");
    else if (policy->localhost)
        strings_add(limits, "With localhost allowed, commands reach every server on this machine, "
                            "proxies included, and your network can reach a server of theirs "
                            "that listens on all addresses.");
    else
        strings_add(guarantees, "No network, and no localhost either, since macOS has no private "
                                "one. `/sandbox allow localhost` opens this machine's.");
    strings_add_each(
        limits, "Temporary files and processes are not private.",
        "A process that detaches itself can outlive its command and dgc, still confined.",
        "This backend has not been run on a Mac.", NULL);
}

const struct backend seatbelt_backend = {
    .name = "seatbelt",
    .capabilities =
        (const char *const[CAPABILITY_COUNT]){
            [CAPABILITY_BOUNDARY] = "yes",
            [CAPABILITY_READS] = "yes",
            [CAPABILITY_WRITES] = "yes",
            [CAPABILITY_MODES] = "yes",
            [CAPABILITY_GIT_CONTROLS] = "prevented",
            [CAPABILITY_GIT_COPIES] = "no",
            [CAPABILITY_HIDE] = "yes",
            [CAPABILITY_PROTECT] = "yes",
            [CAPABILITY_ENVIRONMENT] = "yes",
            [CAPABILITY_NETWORK] = "yes",
            [CAPABILITY_HOSTS] = "refused",
            [CAPABILITY_SOCKETS] = "yes",
            [CAPABILITY_SIGNALS] = "yes",
            [CAPABILITY_ENDS] = "no",
            [CAPABILITY_TEMPORARY] = "no",
            [CAPABILITY_PROCESSES] = "no",
            [CAPABILITY_SERVERS] = "no",
            [CAPABILITY_SHARED_MEMORY] = "yes",
            [CAPABILITY_TERMINALS] = "yes",
            [CAPABILITY_GIT_SERVICES] = "refused",
            [CAPABILITY_CACHE] = "yes",
        },
    .layout = LAYOUT_IN_PLACE,
    .shares_temporary = true,
    .refused_keys =
        (const char *const[]){"sandbox_device_allow", "sandbox_network_allow", "sandbox_port_allow",
                              "sandbox_port_publish", "sandbox_limits", "sandbox_git_remotes",
                              "sandbox_git_signing", NULL},
    .advice =
        "$HOME and $TMPDIR are private and writable. /tmp is the host's. With the network "
        "off there is no localhost either, unless the user has typed /sandbox allow localhost.",
    .add_system = add_system,
    .open = open_sandbox,
    .show = show,
    .explain = explain,
    .describe = describe,
};
