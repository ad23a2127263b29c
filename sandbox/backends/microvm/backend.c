/* The backend that runs commands in microVMs. This is dgc's side of it; main.c drives msb. */
#include <unistd.h>

#include "base/path.h"
#include "base/search_path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/bwrap/diagnosis.h"
#include "sandbox/backends/bwrap/mounts.h"
#include "sandbox/backends/driver.h"
#include "sandbox/backends/microvm/arguments.h"
#include "sandbox/backends/microvm/view.h"
#include "sandbox/unconfined.h"

#define DRIVER "dgc-microvm"

static void add_system(struct plan *plan)
{
    variables_set(&plan->environment, "HOME", MICROVM_HOME);
}

static bool is_replaceable(const void *plan, const char *path)
{
    return plan_is_replaceable(plan, path);
}

static const char *host_path(const struct plan *plan)
{
    const char *list = variables_get(&plan->host->environment, "PATH");
    return list ? list : "/usr/bin:/bin";
}

static bool is_batch_file(const char *path)
{
    AUTO_FREE char *lowered = text_lowered(path);
    return text_ends_with(lowered, ".cmd") || text_ends_with(lowered, ".bat");
}

/* Returns the path of an msb that commands cannot replace, or NULL. The caller frees it. */
static char *find_msb(const struct plan *plan, struct error *error)
{
    const char *chosen = plan->policy.microvm.msb_path;
    const struct writable_places writable = {.covers = is_replaceable, .data = plan};
    AUTO_FREE char *path = text_is_empty(chosen)
                               ? search_path_find(host_path(plan), "msb", &writable)
                               : plan_expand(plan, chosen);
    if (!path) {
        error_set(error,
                  "msb is not on PATH, outside the project.\nFix: install microsandbox (`npm "
                  "install -g microsandbox`), or set microvm.msb_path.");
        return NULL;
    }
    AUTO_FREE char *real = route_real_path(path);
    if (is_batch_file(path) || (real && is_batch_file(real)))
        error_set(error,
                  "%s is a .cmd or .bat file, so a shell on the host would read the "
                  "command.\nFix: set microvm.msb_path to the program itself.",
                  path);
    else if (!real || access(real, X_OK) != 0)
        error_set(error,
                  "msb is missing: there is no program at %s.\nFix: correct microvm.msb_path, "
                  "or remove it to search PATH.",
                  path);
    else if (plan_is_replaceable(plan, path))
        error_set(error,
                  "msb at %s could be replaced by a confined command.\nFix: keep it outside "
                  "the project and paths granted for writing.",
                  path);
    else
        return take_text(&path);
    return NULL;
}

static bool show(const struct launch *launch, struct strings *argv, struct error *error)
{
    AUTO_FREE char *msb = find_msb(launch->plan, error);
    if (!msb)
        return false;
    strings_add_each(argv, msb, "create", NULL);
    return arguments_add(launch->plan, argv, error);
}

/* Returns what the driver must know, which the caller owns, or NULL. `start` starts zeroed. */
static json_t *prepare_driver(const struct plan *plan, struct unconfined *start,
                              struct error *error)
{
    const struct microvm_settings *settings = &plan->policy.microvm;
    AUTO_FREE char *msb = find_msb(plan, error);
    AUTO(strings) arguments = {0};
    if (!msb || !arguments_add(plan, &arguments, error) || !arguments_supply(plan, error))
        return NULL;
    /* msb needs a trusted PATH too, since npm installs it as a script that looks for node. */
    const struct unconfined_spec spec = {plan->host, &plan->policy, UNCONFINED_TOOL,
                                         .argv = (char *const[]){msb, NULL}};
    if (!unconfined_prepare(start, &spec, error)) {
        error_wrap(error, "msb");
        return NULL;
    }
    const char *path = variables_get(&start->environment, "PATH");
    AUTO_FREE char *provisioning = arguments_provisioning(plan);
    AUTO_FREE char *storage = path_parent(plan->supplies);
    return json_pack("{so so so so so so sb sb sb}", "msb", json_text(msb), "path", json_text(path),
                     "storage", json_text(storage), "image", json_text(settings->image),
                     "furnishing", json_text(provisioning), "arguments",
                     json_from_strings(&arguments), "reuse", settings->reuse, "pauses",
                     settings->reuse && settings->view == VIEW_WORKS, "skips_doctor",
                     settings->skips_doctor);
}

static pid_t open_driver(const struct launch *launch, struct error *error)
{
    AUTO(unconfined) start = {0};
    AUTO_JSON json_t *parameters = prepare_driver(launch->plan, &start, error);
    return parameters ? backend_open_driver(launch, DRIVER, parameters, &start.environment, error)
                      : -1;
}

static double time_limit(const struct policy *policy)
{
    return policy->microvm.timeout;
}

static void describe_controls(const struct policy *policy, struct strings *guarantees,
                              struct strings *limits)
{
    const struct microvm_settings *settings = &policy->microvm;
    bool writable = policy->mode != SANDBOX_READ_ONLY;
    if (settings->view == VIEW_WORKS) {
        strings_add(guarantees,
                    "Git's config and hooks, .dgc/ and protected paths are read-only, and hidden "
                    "paths are unreadable. This machine enforces that, not the guest.");
        if (settings->reuse)
            strings_add(guarantees, "The guest is paused while no command or background job runs.");
        if (writable)
            strings_add(limits,
                        "A protected path that does not exist can be created, and is then set "
                        "aside. One that you replace while a command runs is open for a moment.");
        if (policy->hide.count)
            strings_add(limits, "A hidden path that appears or is replaced while a command runs "
                                "can be read until dgc has noticed it.");
        return;
    }
    strings_format(limits, "Hidden and protected paths are refused, because %s.",
                   settings->view == VIEW_LACKS_OWNER ? "dgc runs as root in another user's project"
                                                      : "dgc cannot start bubblewrap here");
    if (writable)
        strings_add(limits,
                    "Git's config and hooks, and .dgc/, are read-only in the guest, but "
                    "commands are root there. So dgc also takes back any change made to them "
                    "while a command runs, even yours.");
    if (writable && settings->reuse)
        strings_add(limits,
                    "With microvm.reuse, a hostile command can stay in the guest, and change "
                    "those files unseen between commands.");
}

static void describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    (void)host;
    bool writable = policy->mode != SANDBOX_READ_ONLY;
    strings_format(guarantees, "%s with its own kernel, made from the image %s.",
                   policy->microvm.reuse ? "Commands share one microVM"
                                         : "Each command gets a new microVM",
                   policy->microvm.image);
    strings_add_each(guarantees,
                     "Of your files it has only the project, at " MICROVM_PROJECT
                     ", its repository, and what is granted.",
                     writable ? "Only the project and paths granted for writing can be written."
                              : "None of them can be written.",
                     "Only allowed environment variables are passed.", NULL);
    strings_add(policy->network ? limits : guarantees,
                policy->network ? "The internet and your local network can be reached."
                                : "No network but the guest's own loopback.");
    describe_controls(policy, guarantees, limits);
    if (policy->microvm.extra_flags.count)
        strings_add(limits, "Whatever microvm.extra_flags gives the guest.");
    strings_add(
        limits,
        "dgc's own git, for sub-agents and reviews, runs on this machine under the usual backend.");
}

/* These three are what the backend's two forms have in common. */
#define COMMON_CAPABILITIES                                                                        \
    [CAPABILITY_BOUNDARY] = "yes", [CAPABILITY_READS] = "yes", [CAPABILITY_WRITES] = "yes",        \
    [CAPABILITY_MODES] = "yes", [CAPABILITY_GIT_COPIES] = "no", [CAPABILITY_ENVIRONMENT] = "yes",  \
    [CAPABILITY_NETWORK] = "yes", [CAPABILITY_HOSTS] = "refused", [CAPABILITY_SOCKETS] = "yes",    \
    [CAPABILITY_SIGNALS] = "yes", [CAPABILITY_ENDS] = "yes", [CAPABILITY_TEMPORARY] = "yes",       \
    [CAPABILITY_PROCESSES] = "yes", [CAPABILITY_SERVERS] = "yes",                                  \
    [CAPABILITY_SHARED_MEMORY] = "yes", [CAPABILITY_TERMINALS] = "yes",                            \
    [CAPABILITY_GIT_SERVICES] = "refused", [CAPABILITY_CACHE] = "no"
#define COMMON_REFUSALS                                                                            \
    "sandbox_cache", "sandbox_worktree_commit", "sandbox_socket_allow", "sandbox_device_allow",    \
        "sandbox_network_allow", "sandbox_port_allow", "sandbox_port_publish", "sandbox_limits",   \
        "sandbox_git_remotes", "sandbox_git_signing"
#define COMMON_MEMBERS                                                                             \
    .name = "microvm", .layout = LAYOUT_GUEST, .guest_project = MICROVM_PROJECT,                   \
    .has_driver = true, .advice = advice, .time_limit = time_limit, .describe = describe

static const char advice[] =
    "Commands run as root in a Linux microVM, with only the programs of its image. Count on "
    "nothing outside the project to last to the next command, /tmp and installed packages "
    "included; file tools cannot reach those either. What a command leaves running ends "
    "with it, so start a server and use it in one command.";

#ifdef WITH_LINUX_BACKENDS

static void add_system_in_view(struct plan *plan)
{
    plan->mounts_late = mounts_can_come_late();
    add_system(plan);
}

static pid_t open_in_view(const struct launch *launch, struct error *error)
{
    AUTO(unconfined) start = {0};
    AUTO_JSON json_t *parameters = prepare_driver(launch->plan, &start, error);
    return parameters ? backend_open_driver_by(view_start, launch, DRIVER, parameters,
                                               &start.environment, error)
                      : -1;
}

static bool show_in_view(const struct launch *launch, struct strings *argv, struct error *error)
{
    return view_show(launch, argv, error) && show(launch, argv, error);
}

/* Only a failure of bubblewrap's own is worth another boot. */
static bool adapt_view(const char *log, unsigned *lacking)
{
    return text_after(log, "bwrap:") && diagnose_lacking(log, lacking);
}

static const struct backend backend_in_view = {
    COMMON_MEMBERS,
    .capabilities =
        (const char *const[CAPABILITY_COUNT]){
            COMMON_CAPABILITIES,
            [CAPABILITY_GIT_CONTROLS] = "prevented",
            [CAPABILITY_HIDE] = "yes",
            [CAPABILITY_PROTECT] = "yes",
        },
    .refused_keys = (const char *const[]){COMMON_REFUSALS, NULL},
    .add_system = add_system_in_view,
    .open = open_in_view,
    .show = show_in_view,
    .adapt = adapt_view,
    .verify = mounts_verify,
};

static const struct backend *variant(const struct policy *policy)
{
    return policy->microvm.view == VIEW_WORKS ? &backend_in_view : &microvm_backend;
}

#endif

const struct backend microvm_backend = {
    COMMON_MEMBERS,
    .capabilities =
        (const char *const[CAPABILITY_COUNT]){
            COMMON_CAPABILITIES,
            [CAPABILITY_GIT_CONTROLS] = "detected",
            [CAPABILITY_HIDE] = "refused",
            [CAPABILITY_PROTECT] = "refused",
        },
    .takes_changes_back = true,
    .refused_keys = (const char *const[]){COMMON_REFUSALS, "sandbox_hide", "sandbox_protect", NULL},
    .add_system = add_system,
    .open = open_driver,
    .show = show,
#ifdef WITH_LINUX_BACKENDS
    .variant = variant,
#endif
};
