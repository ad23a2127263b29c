#include "sandbox/unconfined/places.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/route.h"
#include "base/search_path.h"

/* If the record lacks such a place, no command has written there yet. */
static void add_coming(struct roots *roots, const char *path)
{
    roots->items = array_grow(roots->items, roots->count, sizeof(*roots->items));
    roots->items[roots->count++] = (struct root){ROOT_GRANT, INT64_MAX, route_locate(path)};
}

bool places_read(struct places *places, const struct unconfined_spec *spec, struct error *error)
{
    const struct host *host = spec->host;
    *places = (struct places){spec->directory, .home = host->home};
    if (!roots_read(&places->roots, host, error))
        return false;
    if (spec->policy->mode != SANDBOX_OFF || spec->origin == UNCONFINED_TOOL) {
        for (const struct host *owner = host; owner; owner = owner->parent)
            add_coming(&places->roots, owner->project);
        for (size_t i = 0; i < spec->policy->write_allow.count; i++) {
            AUTO_FREE char *grant =
                path_expand(spec->policy->write_allow.items[i], host->project, host->home);
            add_coming(&places->roots, grant);
        }
    }
    for (size_t i = 0; i < places->roots.count; i++)
        strings_add(&places->paths, places->roots.items[i].path);
    if (spec->trusts_project_settings)
        places->trusted = path_join(host->project, ".dgc");
    return true;
}

bool places_touch(const struct places *places, const char *path)
{
    return places->paths.count &&
           !search_path_trusts(path, &(struct writable_places){.roots = &places->paths});
}

bool places_have_changed(const struct places *places, const char *path)
{
    AUTO(route) route = {0};
    if (!route_find(&route, path, NULL))
        return true;
    strings_add(&route.links, route.real);
    for (size_t i = 0; i < route.links.count; i++) {
        const char *step = route.links.items[i];
        if (!(places->trusted && path_within(step, places->trusted)) &&
            roots_have_changed(&places->roots, step))
            return true;
    }
    return false;
}

char *places_filter(const struct places *places, const char *list)
{
    if (!places->paths.count)
        return xstrdup(list);
    AUTO_FREE char *kept =
        search_path_filter(list, &(struct writable_places){.roots = &places->paths});
    /* An empty list would mean the working directory. */
    return *kept ? take_text(&kept) : xstrdup("/nonexistent");
}

char *places_find_installed(const struct places *places, const char *list, const char *name)
{
    return search_path_find(list, name, &(struct writable_places){.roots = &places->paths});
}

char *places_find_any(const char *list, const char *name, const char *directory)
{
    for (const char *at = list;; at++) {
        AUTO_FREE char *entry = xstrndup(at, strcspn(at, ":"));
        AUTO_FREE char *folder = path_expand(entry, directory, NULL);
        AUTO_FREE char *program = path_join(folder, name);
        struct stat status;
        if (stat(program, &status) == 0 && S_ISREG(status.st_mode) && access(program, X_OK) == 0)
            return take_text(&program);
        at += strlen(entry);
        if (!*at)
            return NULL;
    }
}

void places_release(struct places *places)
{
    roots_release(&places->roots);
    strings_release(&places->paths);
    free_pointer(&places->trusted);
}
