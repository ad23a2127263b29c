#include "sandbox/toolchains.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/secrets.h"

static const char reason[] = "a toolchain on PATH";

/* A version manager's shims are useless without its tree. */
static const struct manager {
    /* The manager is in use when PATH has a directory here. */
    const char *variable;
    const char *usual_place;
    /* Where its versions are, if that is somewhere else. */
    const char *tree_variable;
    const char *usual_tree;
    /* Optional; the file that picks a version. */
    const char *choice;
} managers[] = {
    {.variable = "PYENV_ROOT", .usual_place = "~/.pyenv"},
    {.variable = "RBENV_ROOT", .usual_place = "~/.rbenv"},
    {.variable = "NODENV_ROOT", .usual_place = "~/.nodenv"},
    {.variable = "VOLTA_HOME", .usual_place = "~/.volta"},
    {.variable = "HOMEBREW_PREFIX", .usual_place = "/home/linuxbrew/.linuxbrew"},
    {.variable = "ASDF_DATA_DIR", .usual_place = "~/.asdf", .choice = "~/.tool-versions"},
    {.variable = "MISE_DATA_DIR", .usual_place = "~/.local/share/mise"},
    {.variable = "CARGO_HOME",
     .usual_place = "~/.cargo",
     .tree_variable = "RUSTUP_HOME",
     .usual_tree = "~/.rustup"},
};

/* Passed on when the place they name is visible anyway. */
static const char *const location_names[] = {"JAVA_HOME", "GOROOT", "VIRTUAL_ENV", "CONDA_PREFIX",
                                             "RUSTUP_HOME"};

/* What a program in PREFIX/bin looks for in PREFIX, if that has the marker. Never all of `etc`. */
static const struct {
    const char *marker;
    const char *parts;
} prefix_layouts[] = {
    {"", "lib lib32 lib64 libexec include share pyvenv.cfg"},
    /* Go, a JDK, Maven. */
    {"pkg/tool", "pkg src api go.env VERSION"},
    {"lib/jrt-fs.jar", "conf release jmods"},
    {"bin/m2.conf", "boot conf/logging"},
};

/* How far above a script its package.json is looked for. */
enum {
    PACKAGE_DEPTH = 3
};

/* Below the home. These hold many programs' data, so they are never shown whole. */
static const char *const crowded_places[] = {".local",  ".local/share", ".local/state",
                                             ".config", ".cache",       NULL};
static const char *const secret_places[] = {".ssh", ".gnupg", ".aws", ".kube", ".password-store"};

struct search {
    struct plan *plan;
    const struct strings *concealed;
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

static bool is_off_limits(const struct search *search, const char *path)
{
    const struct plan *plan = search->plan;
    const char *in_home = path_below(path, plan->host->home);
    if (path_within(plan->host->home, path) || path_within(path, plan->host->project) ||
        text_in(in_home, crowded_places))
        return true;
    for (size_t i = 0; in_home && i < COUNT_OF(secret_places); i++) {
        if (path_within(in_home, secret_places[i]))
            return true;
    }
    for (size_t i = 0; i < search->concealed->count; i++) {
        if (path_within(path, search->concealed->items[i]))
            return true;
    }
    /* Neither in place of something private, nor around it, as /run or /var would be. */
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        bool special = rule->access == PLAN_DEVICES || rule->access == PLAN_PROCESSES;
        if ((special && path_within(path, rule->path)) ||
            (rule->access == PLAN_PRIVATE && path_within(rule->path, path)))
            return true;
    }
    return false;
}

static bool find_allowed(const struct search *search, const char *path, struct route *route)
{
    return path[0] == '/' && route_find(route, path, NULL) &&
           (S_ISDIR(route->mode) || S_ISREG(route->mode)) &&
           !plan_route_is_steerable(search->plan, route) && !is_off_limits(search, route->real);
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
    return text_equal(path_name(path), "bin") || text_equal(path_name(path), "sbin");
}

static bool holds(const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    return file_mode(path) != 0;
}

static void add_prefix(struct search *search, const char *program_directory)
{
    AUTO_FREE char *prefix = path_parent(program_directory);
    if (path_within(search->plan->host->home, prefix))
        return;
    strings_add_once(&search->shown, prefix);
    for (size_t i = 0; i < COUNT_OF(prefix_layouts) && !plan_shows(search->plan, prefix); i++) {
        AUTO(strings) parts = {0};
        strings_split(&parts,
                      holds(prefix, prefix_layouts[i].marker) ? prefix_layouts[i].parts : "", " ");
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
        if (holds(directory, "package.json")) {
            show_path(search, directory);
            return;
        }
        replace_text(&directory, path_parent(directory));
    }
}

static char *manager_place(const struct plan *plan, const char *variable, const char *usual)
{
    const char *chosen = variables_get_filled(&plan->host->environment, variable);
    return plan_expand(plan, chosen && chosen[0] == '/' ? chosen : usual);
}

static void pass_location(struct plan *plan, const char *variable)
{
    const char *value = variables_get_filled(&plan->host->environment, variable);
    if (value)
        variables_set(&plan->environment, variable, value);
}

static void add_manager(struct search *search, const struct manager *manager, const char *directory)
{
    AUTO_FREE char *place = manager_place(search->plan, manager->variable, manager->usual_place);
    AUTO_FREE char *real = route_real_path(place);
    if (!real || !path_within(directory, real))
        return;
    const char *variable = manager->tree_variable ? manager->tree_variable : manager->variable;
    const char *usual = manager->usual_tree ? manager->usual_tree : manager->usual_place;
    AUTO_FREE char *tree = manager_place(search->plan, variable, usual);
    if (show_path(search, tree))
        pass_location(search->plan, variable);
    if (manager->choice) {
        AUTO_FREE char *choice = plan_expand(search->plan, manager->choice);
        show_path(search, choice);
    }
}

/* Only programs are followed, so a stray link to a document or a key uncovers nothing. */
static void add_link_targets(struct search *search, const char *directory, mode_t needed_bits)
{
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, directory, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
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

/* The distribution's own programs are many, and never lead outside the system. */
static bool is_distribution_directory(const char *path)
{
    static const char *const places[] = {"/usr/bin", "/usr/sbin", "/bin", "/sbin", NULL};
    return text_in(path, places) || path_within(path, "/nix/store");
}

static void add_directory(struct search *search, const char *path)
{
    AUTO(route) route = {0};
    if (!find_allowed(search, path, &route) || !S_ISDIR(route.mode))
        return;
    show(search, &route);
    if (is_distribution_directory(route.real) || strings_contain(&search->visited, route.real))
        return;
    strings_add(&search->visited, route.real);
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        add_manager(search, &managers[i], route.real);
    if (is_program_directory(route.real))
        add_prefix(search, route.real);
    add_link_targets(search, route.real, S_IXUSR | S_IXGRP | S_IXOTH);
}

static void pass_visible_locations(struct plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(location_names); i++) {
        const char *value = variables_get_filled(&plan->host->environment, location_names[i]);
        AUTO_FREE char *programs = value ? path_join(value, "bin") : NULL;
        AUTO(route) route = {0};
        if (programs && programs[0] == '/' && route_find(&route, programs, NULL) &&
            plan_shows(plan, route.real)) {
            plan_add_links(plan, &route, reason);
            pass_location(plan, location_names[i]);
        }
    }
}

void toolchains_add(struct plan *plan, const struct strings *concealed)
{
    const char *path = variables_get(&plan->host->environment, "PATH");
    AUTO(strings) directories = {0};
    strings_split(&directories, path ? path : "", ":");
    AUTO(search) search = {.plan = plan, .concealed = concealed};
    for (size_t i = 0; i < directories.count; i++) {
        /* bash expands a tilde in PATH, so people write one. */
        AUTO_FREE char *directory = plan_expand(plan, directories.items[i]);
        if (directories.items[i][0] == '/' || directories.items[i][0] == '~')
            add_directory(&search, directory);
    }
    for (size_t i = 0; i < search.shown.count; i++) {
        if (!is_distribution_directory(search.shown.items[i]))
            secrets_mask_tokens(plan, search.shown.items[i]);
    }
    pass_visible_locations(plan);
}

void toolchains_add_hook_scripts(struct plan *plan)
{
    const struct strings nothing = {0};
    AUTO(search) search = {.plan = plan, .concealed = &nothing};
    AUTO_FREE char *hooks = path_join(plan->host->state_as_given, "hooks");
    AUTO(route) route = {0};
    if (find_allowed(&search, hooks, &route) && S_ISDIR(route.mode)) {
        plan_add_route(plan, PLAN_READ, &route, "your hook scripts");
        /* These may be run through an interpreter, and so need not be executable. */
        add_link_targets(&search, route.real, S_IRUSR | S_IRGRP | S_IROTH);
    }
}
