#include "sandbox/planning/planner.h"

#include <sys/stat.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/planning/concealment.h"
#include "sandbox/planning/environment.h"
#include "sandbox/planning/git_paths.h"
#include "sandbox/planning/grants.h"
#include "sandbox/planning/kept_cache.h"
#include "sandbox/planning/kept_tools.h"
#include "sandbox/planning/system_paths.h"
#include "sandbox/planning/toolchains/certificates.h"
#include "sandbox/planning/toolchains/git_hooks.h"
#include "sandbox/planning/toolchains/git_lfs.h"
#include "sandbox/planning/toolchains/search.h"
#include "sandbox/planning/toolchains/ssh.h"
#include "sandbox/planning/toolchains/stand_ins.h"
#include "sandbox/planning/workspace_links.h"
#include "sandbox/project.h"
#include "sandbox/protect/controls.h"
#include "sandbox/skill_folders.h"
#include "sandbox/supervisor/client.h"

static void add_stored(struct plan *plan, const char *path, const char *name, const char *reason)
{
    AUTO_FREE char *source = path_join(plan->storage, name);
    plan_rules_set(&plan->paths, PLAN_PRIVATE, path, source, reason);
}

static void add_private_home(struct plan *plan)
{
    static const char reason[] = "the private home";
    const struct host *host = plan->host;
    /* Containers give "/" as the home of a user without an account. Nothing can cover that. */
    bool is_root = text_equal(host->home, "/");
    const char *home = is_root ? "/home/sandbox" : host->home;
    add_stored(plan, home, STORAGE_HOME, reason);
    variables_set(&plan->environment, "HOME", is_root ? home : host->home_as_given);
    AUTO(route) route = {0};
    if (!is_root && route_find(&route, host->home_as_given, NULL))
        plan_add_links(plan, &route, reason);
}

static void add_named_by_variable(struct plan *plan, const char *variable, const char *name,
                                  const char *reason)
{
    AUTO_FREE char *path = path_join(plan->storage, name);
    add_stored(plan, path, name, reason);
    variables_set(&plan->environment, variable, path);
}

static void add_places_by_variable(struct plan *plan)
{
    add_named_by_variable(plan, "TMPDIR", STORAGE_TMP, "the private temporary directory");
    add_named_by_variable(plan, "XDG_RUNTIME_DIR", STORAGE_RUNTIME,
                          "the private runtime directory");
    if (plan->layout == LAYOUT_OPEN)
        variables_set(&plan->environment, "HOME", plan->host->home_as_given);
    else
        add_named_by_variable(plan, "HOME", STORAGE_HOME, "the private home");
}

static void add_places_by_mount(struct plan *plan)
{
    AUTO_FREE char *runtime = xformat("/run/user/%lu", (unsigned long)plan->host->user);
    add_stored(plan, runtime, STORAGE_RUNTIME, "the private runtime directory");
    add_stored(plan, "/tmp", STORAGE_TMP, "the private /tmp");
    add_stored(plan, "/var/tmp", STORAGE_VAR_TMP, "the private /var/tmp");
    variables_set(&plan->environment, "XDG_RUNTIME_DIR", runtime);
    variables_set(&plan->environment, "TMPDIR", "/tmp");
    add_private_home(plan);
}

static void add_services(struct plan *plan)
{
    if (plan->layout != LAYOUT_MOUNTED || plan->lane != LANE_COMMANDS ||
        plan->policy.mode != SANDBOX_ON || plan->host->parent || plan->host->scratch)
        return;
    AUTO_FREE char *source = path_join(plan->storage, STORAGE_SERVICES);
    plan_rules_set(&plan->paths, PLAN_SUPPLIED, CLIENT_DIRECTORY, source,
                   "the way to ask dgc for a fetch, a push or a signature");
}

/* The shared paths were real when dgc chose them, so a link on the way now may be a command's. */
static void add_shared(struct plan *plan)
{
    const struct host *host = plan->host;
    for (size_t i = 0; i < host->shared_paths.count; i++) {
        AUTO_CLOSE int directory = directory_open_real(host->shared_paths.items[i]);
        if (directory >= 0)
            plan_rules_set(&plan->paths, PLAN_READ, host->shared_paths.items[i], NULL,
                           "a directory that git or a sub-agent borrows");
    }
    if (host->scratch)
        plan_rules_set(&plan->paths, PLAN_WRITE, host->scratch, NULL, "a task's directory");
}

/* Every rule costs a mount, and a link cannot be made where the host's already stands. */
static void drop_redundant(struct plan *plan)
{
    struct plan_rules *rules = &plan->paths;
    for (size_t i = rules->count; i-- > 0;) {
        const struct plan_rule *rule = &rules->items[i];
        const struct plan_rule *outer = plan_rules_above(rules, rule->path);
        /* The root is above itself, and the project keeps its name for denials. */
        bool shown = outer && outer != rule && !text_equal(rule->path, plan->host->project) &&
                     plan_shows(plan, outer->path);
        if (shown && (rule->access == PLAN_LINK ||
                      (rule->access == PLAN_READ && outer->access == PLAN_READ)))
            plan_rules_remove(rules, i);
    }
}

/* A guest cannot also have a path of the host where it has the project. */
static void drop_covered_by_guest(struct plan *plan)
{
    const char *place = plan->guest_project;
    for (size_t i = plan->paths.count; place && i-- > 0;) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (!path_within(rule->path, place) || path_within(rule->path, plan->host->project))
            continue;
        strings_format(&plan->warnings, "%s (%s) is left out, as the guest has the project at %s.",
                       rule->path, rule->reason, place);
        plan_rules_remove(&plan->paths, i);
    }
}

static void warn_of_foreign_owner(struct plan *plan)
{
    struct stat status;
    if (plan->host->user == 0 && stat(plan->host->project, &status) == 0 && status.st_uid != 0 &&
        !(status.st_mode & S_IWOTH))
        strings_format(&plan->warnings,
                       "%s belongs to user %lu. In the sandbox root has no capabilities, so "
                       "commands cannot change it, and perhaps not read it. Run dgc as that user.",
                       plan->host->project, (unsigned long)status.st_uid);
}

static void add_private(struct plan *plan)
{
    if (plan->layout == LAYOUT_MOUNTED)
        add_places_by_mount(plan);
    else
        add_places_by_variable(plan);
    /* Without mounts no private home covers the user's, which may lie below /opt or /tmp. */
    if (plan->layout != LAYOUT_MOUNTED && plan_shows(plan, plan->host->home) &&
        !text_equal(plan->host->home, "/"))
        plan_rules_set(&plan->paths, PLAN_HIDDEN, plan->host->home, NULL, "your home");
    add_services(plan);
}

/* Adds what the user's configuration of git needs. Where nothing is hidden, it needs nothing. */
static bool add_for_git(struct plan *plan, const struct strings *concealed, struct error *error)
{
    AUTO(host_config) config = {0};
    if (plan->layout == LAYOUT_OPEN)
        return true;
    if (!host_config_read(&config, plan->host, error))
        return false;
    git_hooks_add(plan, &config, concealed);
    git_lfs_add(plan, &config.layout);
    return true;
}

static bool add_paths(struct plan *plan, struct error *error)
{
    const struct policy *policy = &plan->policy;
    enum plan_access writable = policy->mode == SANDBOX_READ_ONLY ? PLAN_READ : PLAN_WRITE;
    AUTO(strings) stores = {0};
    AUTO(strings) concealed = {0};
    sensitive_list_stores(plan->host, &stores);
    concealment_list(plan, &stores, &concealed);
    if (plan->shares_temporary)
        system_paths_share_temporary(plan);
    if (plan->layout == LAYOUT_GUEST)
        variables_set(&plan->environment, "TMPDIR", "/tmp");
    else
        add_private(plan);
    plan_rules_set(&plan->paths, writable, plan->host->project, NULL, "the project");
    add_shared(plan);
    if (!grants_add(plan, error) || !git_paths_add(plan, &concealed, error))
        return false;
    /* This comes first, since what the user lists by name outranks a toolchain's cleaned value. */
    environment_add_allowed(plan);
    if (plan->layout != LAYOUT_GUEST) {
        certificates_add(plan, &concealed);
        ssh_add_includes(plan);
        if (plan->layout != LAYOUT_OPEN)
            toolchains_add(plan, &concealed);
    }
    if (!add_for_git(plan, &concealed, error))
        return false;
    skill_folders_add(plan);
    if (plan->lane == LANE_HOOKS)
        toolchains_add_hook_scripts(plan, &stores);
    /* This comes late, so that no file of the plan lies among what earlier commands left. */
    if (!kept_cache_add(plan, error))
        return false;
    kept_tools_add_folders(plan);
    drop_covered_by_guest(plan);
    concealment_apply(plan, &stores, &concealed);
    workspace_links_add(plan);
    drop_redundant(plan);
    return true;
}

bool plan_build(struct plan *plan, const struct plan_request *request, struct error *error)
{
    const struct host *host = request->host;
    *plan = (struct plan){.host = host,
                          .lane = request->lane,
                          .layout = request->layout,
                          .guest_project = request->guest_project,
                          .shares_temporary = request->shares_temporary};
    policy_copy(&plan->policy, request->policy);
    if (plan->policy.mode == SANDBOX_OFF) {
        strings_extend(&plan->environment, &host->environment);
        return true;
    }
    plan->storage = xstrdup(request->storage);
    /* Each plan has its own supplies, since an older boundary may still be using another. */
    AUTO_FREE char *name = random_hex(4);
    plan->supplies = xformat("%s/supplied-%s", plan->storage, name);
    if (!roots_read(&plan->roots, host, error))
        return false;
    if (request->add_system)
        request->add_system(plan);
    if (!host_check_project(host, error) || !add_paths(plan, error))
        return false;
    if (plan->layout != LAYOUT_GUEST)
        warn_of_foreign_owner(plan);
    if (!controls_survey(plan, false, error))
        return false;
    if (plan->layout != LAYOUT_OPEN && plan->layout != LAYOUT_GUEST)
        stand_ins_add(plan);
    kept_tools_add_layers(plan);
    return true;
}
