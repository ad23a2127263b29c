#include "sandbox/planning/grants.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/directory.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/plan/stores.h"

/*
 * The sandbox has its own of some of these. The rest give memory, disks, keystrokes or terminals.
 */
static const char *const forbidden_devices[] = {
    "pts", "ptmx", "shm",  "mqueue", "fd",    "std*",   "tty",  "tty[0-9]*", "console", "vcs*",
    "mem", "kmem", "port", "core",   "input", "uinput", "disk", "mapper",    "block"};

static const char *device_refusal(const struct route *route)
{
    const char *name = path_below(route->real, "/dev");
    if (text_is_empty(name) || (route->mode && !S_ISCHR(route->mode) && !S_ISDIR(route->mode)))
        return "it is no character device below /dev";
    for (size_t i = 0; i < COUNT_OF(forbidden_devices); i++) {
        AUTO_FREE char *below = xformat("%s/**", forbidden_devices[i]);
        if (glob_match_path(forbidden_devices[i], name) || glob_match_path(below, name))
            return "it leads to the host's terminals, disks or memory";
    }
    return NULL;
}

/* A command that replaced such a link would choose the settings of every later launch. */
static bool holds_link_to_settings(const struct host *host, const char *directory)
{
    static const char *const names[] = {OWN_SETTINGS};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(host->state_as_given, names[i]);
        AUTO(route) route = {0};
        route_find(&route, path, NULL);
        for (size_t j = 0; j < route.links.count; j++) {
            const char *link = route.links.items[j];
            if (path_within(link, directory) && !path_within(link, host->state))
                return true;
        }
    }
    return false;
}

/* Returns why the route cannot be granted with this access, or NULL if it can. */
static const char *refusal(const struct plan *plan, enum plan_access access,
                           const struct route *route)
{
    if (access == PLAN_DEVICE)
        return device_refusal(route);
    if (access == PLAN_SOCKET && route->mode && !S_ISSOCK(route->mode))
        return "it is not a socket";
    if (access != PLAN_SOCKET && S_ISSOCK(route->mode))
        return "it is a socket, which commands could connect to. Use /sandbox allow socket";
    if (path_within(plan->host->home, route->real))
        return "it would uncover the whole home directory. Name a narrower path";
    if (path_within(route->real, plan->host->state))
        return "it holds dgc's own settings and keys. Remove it from the list";
    if (access == PLAN_WRITE && !path_within(route->real, plan->host->project) &&
        holds_link_to_settings(plan->host, route->real))
        return "it holds a link that leads to dgc's own settings. Name a narrower path";
    if (path_within(route->real, "/proc") || path_within(route->real, "/dev"))
        return "the sandbox has a /proc and a /dev of its own. Remove it from the list";
    return NULL;
}

static bool add_one(struct plan *plan, const char *given, enum plan_access access, const char *key,
                    struct error *error)
{
    AUTO_FREE char *path = plan_expand(plan, given);
    AUTO(route) route = {0};
    if (!route_find(&route, path, error))
        return error_wrap(error, "%s", key);
    if (plan_route_is_steerable(plan, &route))
        return error_set(
            error,
            "%s cannot hold %s: it leads through a link that commands can change, and now to "
            "%s.\nFix: take it back with /sandbox revoke, or if that is the place you mean, name "
            "its real path.",
            key, given, route.real);
    const char *why = refusal(plan, access, &route);
    if (why)
        return error_set(error, "%s cannot hold %s: %s.", key, given, why);
    if (!route.mode)
        strings_format(&plan->warnings, "%s: %s does not exist, so it is left out.", key, path);
    else if (!path_within(route.real, plan->host->project))
        plan_add_route(plan, access, &route, key);
    return true;
}

static void list_gpu(struct plan *plan, struct strings *devices)
{
    AUTO(strings) names = {0};
    size_t before = devices->count;
    directory_list(AT_FDCWD, "/dev", &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join("/dev", names.items[i]);
        if (policy_grants_gpu(&plan->policy, path))
            strings_add(devices, path);
    }
    if (devices->count == before)
        strings_add(&plan->warnings, "sandbox_device_allow: a gpu does not exist in /dev, so it is "
                                     "left out. /sandbox revoke device gpu takes it back.");
}

bool grants_add(struct plan *plan, struct error *error)
{
    const struct policy *policy = &plan->policy;
    AUTO(strings) devices = {0};
    for (size_t i = 0; i < policy->device_allow.count; i++) {
        if (text_equal_folded(policy->device_allow.items[i], "gpu"))
            list_gpu(plan, &devices);
        else
            strings_add(&devices, policy->device_allow.items[i]);
    }
    const struct {
        const struct strings *paths;
        enum plan_access access;
        const char *key;
    } kinds[] = {
        {&policy->read_allow, PLAN_READ, "sandbox_read_allow"},
        {&policy->write_allow, policy->mode == SANDBOX_READ_ONLY ? PLAN_READ : PLAN_WRITE,
         "sandbox_write_allow"},
        {&policy->socket_allow, PLAN_SOCKET, "sandbox_socket_allow"},
        {&devices, PLAN_DEVICE, "sandbox_device_allow"},
    };
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (size_t i = 0; i < kinds[kind].paths->count; i++) {
            if (!add_one(plan, kinds[kind].paths->items[i], kinds[kind].access, kinds[kind].key,
                         error))
                return false;
        }
    }
    return true;
}
