#include "sandbox/system_paths.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"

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

/* Without capabilities root still owns these, and so could read them. */
static const char *const root_secrets[] = {
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/ssh/ssh_host_*_key",
    "/etc/ssl/private",
    "/etc/pki/tls/private",
};

static bool holds_something(const char *path)
{
    AUTO(strings) names = {0};
    mode_t mode = file_mode(path);
    return S_ISREG(mode) ||
           (S_ISDIR(mode) && directory_list(AT_FDCWD, path, &names) && names.count);
}

static void hide_root_secrets(struct plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(root_secrets); i++) {
        glob_t found = {0};
        if (glob(root_secrets[i], GLOB_NOSORT, NULL, &found) != 0)
            continue;
        for (size_t j = 0; j < found.gl_pathc; j++) {
            AUTO_FREE char *real = route_real_path(found.gl_pathv[j]);
            if (real && plan_shows(plan, real) && holds_something(real))
                plan_rules_set(&plan->paths, PLAN_MASKED, real, NULL, "a secret of the system");
        }
        globfree(&found);
    }
}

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
    hide_root_secrets(plan);
}
