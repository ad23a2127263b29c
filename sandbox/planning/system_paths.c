#include "sandbox/planning/system_paths.h"

#include "base/path.h"
#include "sandbox/planning/secret_files.h"

static const char *const system_paths[] = {
    "/usr",
    "/etc",
    "/opt",
    "/sys",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    /* Only the stores are shown, since beside them lie sockets of daemons that build as root. */
    "/nix/store",
    "/nix/var/nix/profiles",
    "/gnu/store",
    "/run/current-system",
    "/run/opengl-driver",
    /* These are often links that lead out of the directories above. */
    "/usr/local",
    "/etc/resolv.conf",
    "/etc/hosts",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/ssl/certs",
    "/etc/ssl/ca-bundle.pem",
    "/etc/machine-id",
};

void system_paths_add_each(struct plan *plan, enum plan_access access, const char *const *paths,
                           size_t count, const char *reason)
{
    for (size_t i = 0; i < count; i++) {
        AUTO(route) route = {0};
        if (route_find(&route, paths[i], NULL) && route.mode &&
            !plan_route_is_steerable(plan, &route))
            plan_add_route(plan, access, &route, reason);
    }
}

void system_paths_share_temporary(struct plan *plan)
{
    const char *own = host_temporary_directory(plan->host);
    AUTO_FREE char *real = route_real_path(own);
    const char *const paths[] = {"/tmp", "/var/tmp", own};
    /* TMPDIR may name the home itself. */
    bool own_is_narrow =
        real && !path_within(plan->host->home, real) && !path_within(real, plan->host->project);
    system_paths_add_each(plan, PLAN_WRITE, paths, COUNT_OF(paths) - !own_is_narrow,
                          "a shared temporary directory");
}

/* Without the file, programs ask 127.0.0.1 anyway. */
static void supply_resolver(struct plan *plan)
{
    AUTO_FREE char *real = route_real_path("/etc/resolv.conf");
    if (real && plan_has_proxy(plan) && plan_shows(plan, real))
        plan_supply_file(plan, real, "nameserver 127.0.0.1\n", "the way to dgc's name server");
}

void system_paths_add(struct plan *plan)
{
    system_paths_add_each(plan, PLAN_READ, system_paths, COUNT_OF(system_paths), "the system");
    supply_resolver(plan);
    plan_rules_set(&plan->paths, PLAN_DEVICES, "/dev", NULL, "the private /dev");
    plan_rules_set(&plan->paths, PLAN_PROCESSES, "/proc", NULL, "the sandbox's own processes");
    if (plan->host->user != 0)
        return;
    /* The kernel lets user 0 write settings such as core_pattern without any capability. */
    plan_rules_set(&plan->paths, PLAN_READ, "/proc/sys", NULL, "the kernel's settings");
    secret_files_mask_system(plan);
}
