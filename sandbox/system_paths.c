#include "sandbox/system_paths.h"

#include "sandbox/secrets.h"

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
    /* Only the stores: beside them lie the sockets of daemons that build as root. */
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

void system_paths_add(struct plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(system_paths); i++) {
        AUTO(route) route = {0};
        if (route_find(&route, system_paths[i], NULL) && route.mode &&
            !plan_route_is_steerable(plan, &route))
            plan_add_route(plan, PLAN_READ, &route, "the system");
    }
    plan_rules_set(&plan->paths, PLAN_DEVICES, "/dev", NULL, "the private /dev");
    plan_rules_set(&plan->paths, PLAN_PROCESSES, "/proc", NULL, "the sandbox's own processes");
    if (plan->host->user != 0)
        return;
    /* The kernel lets user 0 write settings such as core_pattern without any capability. */
    plan_rules_set(&plan->paths, PLAN_READ, "/proc/sys", NULL, "the kernel's settings");
    secrets_mask_roots(plan);
}
