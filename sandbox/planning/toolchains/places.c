#include "sandbox/planning/toolchains/places.h"

#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"

/* These directories of the home hold many programs' data, so they are never shown whole. */
static const char *const crowded_places[] = {".local",  ".local/share", ".local/state",
                                             ".config", ".cache",       NULL};

char *place_usual(const char *place, const char *home)
{
    const char *bar = strrchr(place, '|');
    return path_expand(bar ? bar + 1 : place, "/", home);
}

char *place_find(const char *place, const struct strings *environment,
                 const struct strings *settings, const char *home)
{
    for (const char *choice = place; strchr(choice, '|'); choice = strchr(choice, '|') + 1) {
        AUTO_FREE char *name = xstrndup(choice + 1, strcspn(choice + 1, "/|"));
        const char *rest = choice + 1 + strlen(name);
        const struct strings *source = *choice == '$' ? environment : settings;
        const char *value = source ? variables_get_filled(source, name) : NULL;
        if (!value || (value[0] != '/' && !text_after(value, "~/")))
            continue;
        /* GOPATH is a list, and its first entry holds the cache. */
        AUTO_FREE char *path =
            xformat("%.*s%.*s", (int)strcspn(value, ":"), value, (int)strcspn(rest, "|"), rest);
        return path_expand(path, "/", home);
    }
    return place_usual(place, home);
}

char *place_variable(const char *place)
{
    return xstrndup(place + 1, strcspn(place + 1, "|"));
}

void place_set_variable(struct plan *plan, const char *place, const char *path)
{
    AUTO_FREE char *usual = place_usual(place, plan->host->home_as_given);
    AUTO_FREE char *name = place_variable(place);
    if (place[0] == '$' && !strchr(name, '/') &&
        (!text_equal(path, usual) || variables_get_filled(&plan->host->environment, name)))
        variables_set(&plan->environment, name, path);
}

static bool is_off_limits(const struct plan *plan, const struct strings *concealed,
                          const char *path)
{
    const char *in_home = path_below(path, plan->host->home);
    if (path_within(plan->host->home, path) || path_within(path, plan->host->project) ||
        text_in(in_home, crowded_places))
        return true;
    for (size_t i = 0; i < concealed->count; i++) {
        if (path_within(path, concealed->items[i]))
            return true;
    }
    /*
     * Nothing may show within /dev or /proc, nor at or around a private directory, as /run would.
     */
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        bool special = rule->access == PLAN_DEVICES || rule->access == PLAN_PROCESSES;
        if ((special && path_within(path, rule->path)) ||
            (rule->access == PLAN_PRIVATE && path_within(rule->path, path)))
            return true;
    }
    return false;
}

bool place_find_showable(const struct plan *plan, const struct strings *concealed, const char *path,
                         struct route *route)
{
    return path[0] == '/' && route_find(route, path, NULL) &&
           (S_ISDIR(route->mode) || S_ISREG(route->mode)) &&
           !plan_route_is_steerable(plan, route) && !is_off_limits(plan, concealed, route->real);
}

void place_list_path(const struct plan *plan, bool with_relative, struct strings *directories)
{
    const struct host *host = plan->host;
    AUTO(strings) entries = {0};
    variables_split(&host->environment, "PATH", NULL, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        /* bash expands a tilde in PATH, so people write one. */
        AUTO_FREE char *directory =
            path_expand(entries.items[i], host->directory, host->home_as_given);
        if (with_relative || strchr("/~", entries.items[i][0]))
            strings_add_once(directories, directory);
    }
}

bool place_is_distribution(const char *directory)
{
    static const char *const places[] = {"/usr/bin", "/usr/sbin", "/bin", "/sbin", NULL};
    return text_in(directory, places) || path_within(directory, "/nix/store");
}
