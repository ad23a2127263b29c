#include "sandbox/planning/toolchains/search.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/planning/environment.h"
#include "sandbox/planning/kept_tools.h"
#include "sandbox/planning/secret_files.h"
#include "sandbox/planning/toolchains/downloads.h"
#include "sandbox/planning/toolchains/places.h"

static const char reason[] = "a toolchain on PATH";

/* How far above a script its package.json is looked for. */
enum {
    PACKAGE_DEPTH = 3
};

struct search {
    struct plan *plan;
    const struct strings *concealed;
    /* With toolchains hidden, the search shows nothing new, but still masks visible tokens. */
    bool toolchains_hidden;
    struct strings visited;
    /* Directories that may have a token at their top. */
    struct strings shown;
};

static void search_release(struct search *search)
{
    strings_release(&search->visited);
    strings_release(&search->shown);
}

static void add_directory(struct search *search, const char *path);

static bool find_allowed(const struct search *search, const char *path, struct route *route)
{
    return place_find_showable(search->plan, search->concealed, path, route) &&
           (!search->toolchains_hidden || plan_shows(search->plan, route->real));
}

static void show(struct search *search, const struct route *route)
{
    if (plan_shows(search->plan, route->real))
        plan_add_links(search->plan, route, reason);
    else
        plan_add_route(search->plan, PLAN_READ, route, reason);
    if (S_ISDIR(route->mode))
        strings_add_once(&search->shown, route->real);
}

static bool show_path(struct search *search, const char *path)
{
    AUTO(route) route = {0};
    if (!find_allowed(search, path, &route))
        return false;
    show(search, &route);
    return true;
}

static bool is_program_directory(const char *path)
{
    static const char *const names[] = {"bin", "sbin", "condabin", NULL};
    return text_in(path_name(path), names);
}

static bool holds(const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    return file_mode(path) != 0;
}

/* A marker makes more of its directory visible, so one that a command may have made is ignored. */
static bool has_marker(const struct search *search, const char *directory, const char *marker)
{
    AUTO_FREE char *path = path_join(directory, marker);
    return file_mode(path) && !(*marker && roots_have_changed(&search->plan->roots, path));
}

static void add_prefix(struct search *search, const char *program_directory)
{
    AUTO_FREE char *prefix = path_parent(program_directory);
    if (path_within(search->plan->host->home, prefix))
        return;
    strings_add_once(&search->shown, prefix);
    for (size_t i = 0; i < toolchain_count; i++) {
        if (!toolchains[i].marker)
            continue;
        if (plan_shows(search->plan, prefix))
            return;
        AUTO(strings) parts = {0};
        if (has_marker(search, prefix, toolchains[i].marker))
            strings_split(&parts, toolchains[i].parts, " ");
        for (size_t j = 0; j < parts.count; j++) {
            AUTO_FREE char *part = path_join(prefix, parts.items[j]);
            show_path(search, part);
        }
    }
}

/* A checkout that was linked onto PATH is another project, and stays hidden. */
static void add_package(struct search *search, const char *script)
{
    AUTO_FREE char *directory = path_parent(script);
    for (int depth = 0; depth < PACKAGE_DEPTH && !holds(directory, ".git"); depth++) {
        if (has_marker(search, directory, "package.json")) {
            show_path(search, directory);
            return;
        }
        replace_text(&directory, path_parent(directory));
    }
}

/* Only programs are followed, so a stray link to a document or a key uncovers nothing. */
static void add_link_targets(struct search *search, const char *directory, mode_t needed_bits)
{
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    directory_list_kinds(AT_FDCWD, directory, &names, &others);
    for (size_t i = 0; i < others.count; i++) {
        AUTO_FREE char *path = path_join(directory, others.items[i]);
        AUTO(route) route = {0};
        if (!S_ISLNK(file_mode(path)) || !find_allowed(search, path, &route) ||
            !S_ISREG(route.mode) || !(route.mode & needed_bits))
            continue;
        AUTO_FREE char *parent = path_parent(route.real);
        if (is_program_directory(parent))
            add_directory(search, parent);
        if (!plan_shows(search->plan, route.real))
            add_package(search, route.real);
        show(search, &route);
    }
}

static void add_directory(struct search *search, const char *path)
{
    AUTO(route) route = {0};
    if (!find_allowed(search, path, &route) || !S_ISDIR(route.mode))
        return;
    show(search, &route);
    if (place_is_distribution(route.real) || strings_contain(&search->visited, route.real))
        return;
    strings_add(&search->visited, route.real);
    if (is_program_directory(route.real))
        add_prefix(search, route.real);
    add_link_targets(search, route.real, S_IXUSR | S_IXGRP | S_IXOTH);
}

static bool is_in_use(const struct search *search, const struct toolchain *toolchain,
                      const struct strings *directories)
{
    const struct host *host = search->plan->host;
    AUTO(strings) programs = {0};
    strings_split(&programs, toolchain->programs ? toolchain->programs : "", " ");
    for (size_t i = 0; i < programs.count; i++) {
        for (size_t j = 0; j < directories->count; j++) {
            AUTO_FREE char *program = path_join(directories->items[j], programs.items[i]);
            if (access(program, X_OK) == 0)
                return true;
        }
    }
    if (!toolchain->root || !search->visited.count)
        return false;
    AUTO_FREE char *root =
        place_find(toolchain->root, &host->environment, NULL, host->home_as_given);
    AUTO_FREE char *real = route_real_path(root);
    for (size_t i = 0; real && i < search->visited.count; i++) {
        if (path_within(search->visited.items[i], real))
            return true;
    }
    return false;
}

/* A version manager's shims are useless without its tree. */
static void add_trees(struct search *search, const char *places)
{
    const struct host *host = search->plan->host;
    AUTO(strings) trees = {0};
    strings_split(&trees, places ? places : "", " ");
    for (size_t i = 0; i < trees.count; i++) {
        AUTO_FREE char *tree =
            place_find(trees.items[i], &host->environment, NULL, host->home_as_given);
        if (show_path(search, tree))
            place_set_variable(search->plan, trees.items[i], tree);
    }
}

static void cover_shims(struct search *search, const char *place)
{
    struct plan *plan = search->plan;
    AUTO_FREE char *path =
        place_find(place, &plan->host->environment, NULL, plan->host->home_as_given);
    AUTO(route) route = {0};
    if (plan->layout != LAYOUT_MOUNTED || !find_allowed(search, path, &route) ||
        !S_ISDIR(route.mode))
        return;
    const struct plan_rule *over = plan_rules_over(&plan->paths, route.real);
    if (over && over->access == PLAN_READ)
        plan_rules_set(&plan->paths, PLAN_CACHE, route.real, route.real, kept_tools_shims_reason);
}

/* Without the file that picks its version, a shim would quietly run another. */
static void add_version_files(struct search *search, const char *name)
{
    const struct host *host = search->plan->host;
    AUTO_FREE char *in_home = path_join(host->home, name);
    show_path(search, in_home);
    AUTO_FREE char *directory = xstrdup(host->project);
    while (!text_equal(directory, "/")) {
        replace_text(&directory, path_parent(directory));
        AUTO_FREE char *path = path_join(directory, name);
        /* A link there may be a stranger's, as in /tmp. */
        if (S_ISREG(file_mode(path)))
            show_path(search, path);
    }
}

static void add_toolchain(struct search *search, const struct toolchain *toolchain)
{
    add_trees(search, toolchain->trees);
    AUTO(strings) names = {0};
    patterns_expand(&names, toolchain->version_files);
    for (size_t i = 0; i < names.count; i++)
        add_version_files(search, names.items[i]);
    if (search->toolchains_hidden)
        return;
    if (toolchain->shims)
        cover_shims(search, toolchain->shims);
    environment_add_cleaned(search->plan, toolchain->variables);
    downloads_add(search->plan, search->concealed, toolchain);
}

static void pass_visible_location(struct plan *plan, const char *name)
{
    const char *value = variables_get_filled(&plan->host->environment, name);
    AUTO_FREE char *programs = value ? path_join(value, "bin") : NULL;
    AUTO(route) route = {0};
    if (programs && programs[0] == '/' && route_find(&route, programs, NULL) &&
        plan_shows(plan, route.real)) {
        plan_add_links(plan, &route, reason);
        variables_set(&plan->environment, name, value);
    }
}

void toolchains_add(struct plan *plan, const struct strings *concealed)
{
    AUTO(strings) directories = {0};
    place_list_path(plan, false, &directories);
    AUTO(search) search = {.plan = plan, .concealed = concealed};
    search.toolchains_hidden = plan->policy.hides_toolchains;
    for (size_t i = 0; i < directories.count; i++)
        add_directory(&search, directories.items[i]);
    for (size_t i = 0; i < toolchain_count; i++) {
        if (is_in_use(&search, &toolchains[i], &directories))
            add_toolchain(&search, &toolchains[i]);
        if (toolchains[i].location)
            pass_visible_location(plan, toolchains[i].location);
    }
    for (size_t i = search.shown.count; i-- > 0;) {
        if (place_is_distribution(search.shown.items[i]))
            strings_remove(&search.shown, i);
    }
    AUTO(strings) tokens = {0};
    for (size_t i = 0; search.shown.count && i < toolchain_count; i++)
        patterns_expand(&tokens, toolchains[i].tokens);
    secret_files_mask_tokens(plan, &search.shown, &tokens);
}

void toolchains_add_hook_scripts(struct plan *plan, const struct strings *stores)
{
    AUTO(search) search = {.plan = plan, .concealed = stores};
    AUTO_FREE char *hooks = path_join(plan->host->state_as_given, "hooks");
    AUTO(route) route = {0};
    if (find_allowed(&search, hooks, &route) && S_ISDIR(route.mode)) {
        plan_add_route(plan, PLAN_READ, &route, "your hook scripts");
        /* These may be run through an interpreter, and so need not be executable. */
        add_link_targets(&search, route.real, S_IRUSR | S_IRGRP | S_IROTH);
    }
}
