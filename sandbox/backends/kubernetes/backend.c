/*
 * The backend that runs commands in a pod. This is dgc's side of it: main.c drives the cluster, and
 * agent/workspace/ moves the files.
 */
#include <errno.h>

#include "base/file.h"
#include "base/path.h"
#include "base/variables.h"
#include "sandbox/backends/driver.h"
#include "sandbox/backends/kubernetes/parameters.h"
#include "sandbox/backends/kubernetes/pod.h"
#include "sandbox/unconfined.h"

/* The volume belongs to root, so git would take it for a stranger's repository. */
static void add_system(struct plan *plan)
{
    variables_set(&plan->environment, "HOME", POD_HOME);
    variables_set(&plan->environment, "GIT_CONFIG_COUNT", "1");
    variables_set(&plan->environment, "GIT_CONFIG_KEY_0", "safe.directory");
    variables_set(&plan->environment, "GIT_CONFIG_VALUE_0", POD_WORKSPACE);
}

/* The driver finds the same kubectl in this environment, and hands that on to it. */
static bool prepare_kubectl(struct unconfined *kubectl, const struct plan *plan,
                            struct error *error)
{
    const struct unconfined_spec spec = {plan->host, &plan->policy, UNCONFINED_TOOL,
                                         (char *const[]){(char[]){"kubectl"}, NULL},
                                         .directory = "/"};
    if (!unconfined_prepare(kubectl, &spec, error))
        return errno == ENOENT
                   ? error_set(error,
                               "kubectl is missing.\nFix: install it on PATH, outside the project.")
                   : error_wrap(error, "kubectl");
    /* The driver refuses a doubtful kubeconfig by name, and so must see it. */
    const char *configs = variables_get(&plan->host->environment, "KUBECONFIG");
    if (configs)
        variables_set(&kubectl->environment, "KUBECONFIG", configs);
    return true;
}

static pid_t open_driver(const struct launch *launch, struct error *error)
{
    const struct plan *plan = launch->plan;
    AUTO(unconfined) kubectl = {0};
    if (!prepare_kubectl(&kubectl, plan, error))
        return -1;
    /* A takeover brings files back, so a read-only pod neither takes over nor is taken over. */
    AUTO_FREE char *claim = kubernetes_claim_name(
        plan->host, plan->policy.mode == SANDBOX_READ_ONLY ? NULL : launch->conversation);
    AUTO_JSON json_t *parameters =
        kubernetes_parameters_new(&plan->policy, plan->host, claim, plan->storage);
    return backend_open_driver(launch, "dgc-kubernetes", parameters, &kubectl.environment, error);
}

static bool show(const struct launch *launch, struct strings *argv, struct error *error)
{
    const struct plan *plan = launch->plan;
    (void)error;
    strings_add(argv, "a SandboxClaim");
    strings_format(argv, "namespace=%s",
                   kubernetes_namespace(&plan->policy.kubernetes, &plan->host->environment));
    strings_format(argv, "warm_pool=%s",
                   kubernetes_warm_pool(&plan->policy.kubernetes, &plan->host->environment));
    return true;
}

static bool is_ready(const char *records, struct error *error)
{
    AUTO_FREE char *mark = path_join(records, POD_FILLED_MARK);
    return file_mode(mark) || error_set(error, POD_NOT_FILLED);
}

static double default_timeout(const struct policy *policy)
{
    return policy->kubernetes.command_timeout;
}

static void describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    (void)host;
    bool is_read_only = policy->mode == SANDBOX_READ_ONLY;
    strings_add_each(guarantees,
                     "Commands, hooks and file tools run in a pod, which has a copy of the project "
                     "without what git ignores, and no other file of yours.",
                     is_read_only
                         ? "The pod's copy may change, but nothing returns to the host."
                         : "Changes come back after each call, under the permissions of an edit. "
                           "None to .git or a protected path does.",
                     "dgc opens no port for the pod, so no other user of this machine reaches it.",
                     "Only allowed environment variables are passed.", NULL);
    strings_add_each(limits,
                     policy->network ? "The pod reaches whatever its template allows."
                                     : "The template allows no network, but dgc cannot see whether "
                                       "the cluster enforces that.",
                     "Whoever may port-forward or exec in the namespace can reach the pod.",
                     "Hooks share the pod with commands, which can change their scripts there.",
                     NULL);
    if (!is_read_only)
        strings_add(limits, "If the pod dies, the changes of the running call are lost.");
}

const struct backend kubernetes_backend = {
    .name = "kubernetes",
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
            [CAPABILITY_NETWORK] = "cluster",
            [CAPABILITY_HOSTS] = "refused",
            [CAPABILITY_SOCKETS] = "yes",
            [CAPABILITY_SIGNALS] = "yes",
            [CAPABILITY_ENDS] = "expires",
            [CAPABILITY_TEMPORARY] = "yes",
            [CAPABILITY_PROCESSES] = "yes",
            [CAPABILITY_SERVERS] = "yes",
            [CAPABILITY_SHARED_MEMORY] = "yes",
            [CAPABILITY_TERMINALS] = "yes",
            [CAPABILITY_GIT_SERVICES] = "refused",
            [CAPABILITY_CACHE] = "no",
        },
    .layout = LAYOUT_GUEST,
    .guest_project = POD_WORKSPACE,
    .has_driver = true,
    .has_own_files = true,
    .refused_keys =
        (const char *const[]){"sandbox_read_allow", "sandbox_write_allow", "sandbox_cache",
                              "sandbox_worktree_commit", "sandbox_socket_allow",
                              "sandbox_device_allow", "sandbox_network_allow", "sandbox_port_allow",
                              "sandbox_port_publish", "sandbox_limits", "sandbox_git_remotes",
                              "sandbox_git_signing", NULL},
    .advice =
        "Commands and file tools work in a pod, on a copy of the project without its ignored "
        "files and with only the last commit. Unless the sandbox is read-only, changed files are "
        "merged back; ignored files are not, and git cannot commit or stash. Put other files "
        "for the user in "
        "/outputs, and call download_file.",
    .add_system = add_system,
    .default_timeout = default_timeout,
    .is_ready = is_ready,
    .open = open_driver,
    .show = show,
    .describe = describe,
};
