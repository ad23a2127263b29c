#include "sandbox/planning/toolchains/stand_ins.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/plan/stores.h"
#include "sandbox/planning/toolchains/places.h"

/* The kernel reads this much of a script's first line. */
enum {
    FIRST_LINE_SIZE = 256
};

static bool is_visible(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_verdict(plan, path);
    return plan_shows(plan, path) && rule->access != PLAN_MASKED;
}

/* Returns the hidden file or link that keeps commands from `path`, or NULL. The caller frees it. */
static char *find_hidden(const struct plan *plan, const char *path, struct route *route)
{
    if (!route_find(route, path, NULL) || !S_ISREG(route->mode))
        return NULL;
    if (!is_visible(plan, route->real))
        return take_text(&route->real);
    for (size_t i = 0; plan->layout == LAYOUT_MOUNTED && i < route->links.count; i++) {
        const char *link = route->links.items[i];
        const struct plan_rule *rule = plan_rules_at(&plan->paths, link);
        if (!is_visible(plan, link) && !(rule && rule->access == PLAN_LINK))
            return xstrdup(link);
    }
    return NULL;
}

/* exec takes a script whose interpreter is missing for a missing program, and searches on. */
static char *find_hidden_interpreter(const struct plan *plan, int script)
{
    AUTO_FREE char *start = xcalloc(FIRST_LINE_SIZE + 1, 1);
    if (script < 0 || read(script, start, FIRST_LINE_SIZE) <= 0 || !text_after(start, "#!"))
        return NULL;
    char *interpreter = start + strspn(start, "#! \t");
    interpreter[strcspn(interpreter, " \t\r\n")] = '\0';
    AUTO_FREE char *directory = path_parent(interpreter);
    if (interpreter[0] != '/' || place_is_distribution(directory) || access(interpreter, X_OK) != 0)
        return NULL;
    AUTO(route) route = {0};
    return find_hidden(plan, interpreter, &route);
}

static int open_script(int directory, const char *path)
{
    return openat(directory, path_name(path),
                  O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
}

static char *find_obstacle(const struct plan *plan, const char *program)
{
    AUTO(route) route = {0};
    char *hidden = find_hidden(plan, program, &route);
    if (hidden || !S_ISREG(route.mode))
        return hidden;
    AUTO_FREE char *parent = path_parent(route.real);
    AUTO_CLOSE int directory = directory_open_real(parent);
    AUTO_CLOSE int script = open_script(directory, route.real);
    return find_hidden_interpreter(plan, script);
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !file_is_directory(path);
}

/*
 * Returns the program that commands would get in the place of the one in directory `index`, or NULL
 * if there is none or an earlier directory has the name. The caller frees it.
 */
static char *find_substitute(const struct plan *plan, const struct strings *directories,
                             size_t index, const char *name)
{
    for (size_t i = 0; i < directories->count; i++) {
        AUTO_FREE char *path = path_join(directories->items[i], name);
        if (i == index || !is_program(path))
            continue;
        if (i < index)
            return NULL;
        AUTO_FREE char *obstacle = find_obstacle(plan, path);
        if (!obstacle)
            return take_text(&path);
    }
    return NULL;
}

/* Returns a sentence that says how to uncover `hidden`. The caller frees it. */
static char *describe_remedy(const struct plan *plan, const char *hidden)
{
    const struct host *host = plan->host;
    if (path_within(hidden, host->project))
        return xstrdup("Show it with /sandbox unhide");
    if (host->parent && path_within(hidden, host->parent->project))
        return xstrdup("A sub-agent cannot see its parent's project: make one in this worktree");
    /* A program in PREFIX/bin needs the rest of its prefix, unless that holds much else. */
    AUTO(strings) stores = {0};
    sensitive_list_stores(host, &stores);
    AUTO_FREE char *directory = path_parent(hidden);
    AUTO_FREE char *prefix = path_parent(directory);
    AUTO_FREE char *library = path_join(prefix, "lib");
    AUTO(route) route = {0};
    bool whole = text_equal(path_name(directory), "bin") && file_is_directory(library) &&
                 place_find_showable(plan, &stores, prefix, &route);
    const char *grant = whole ? prefix : S_ISLNK(file_mode(hidden)) ? directory : hidden;
    if (stores_are_near(host, grant))
        return xstrdup("Credentials are kept there, so dgc proposes no grant");
    return xformat("%s with `/sandbox allow read %s`",
                   plan->policy.hides_toolchains ? "Turn sandbox_toolchains on, or allow it"
                                                 : "Allow it",
                   grant);
}

static void add_stand_in(struct plan *plan, const char *program, const char *hidden,
                         const char *substitute)
{
    AUTO_FREE char *remedy = describe_remedy(plan, hidden);
    AUTO_FREE char *message =
        xformat("dgc: %s is %s on your PATH, but the sandbox hides %s. %s was not run in its "
                "place. %s.",
                path_name(program), program, hidden, substitute, remedy);
    AUTO_FREE char *quoted = shell_quote(message);
    AUTO_FREE char *script = xformat("#!/bin/sh\nprintf '%%s\\n' %s >&2\nexit 126\n", quoted);
    plan_supply_program(plan, "hidden-programs", path_name(program), script,
                        "stand-ins for hidden programs on PATH");
}

static void check_directory(struct plan *plan, const struct strings *directories, size_t index)
{
    AUTO_FREE char *real = route_real_path(directories->items[index]);
    if (!real || place_is_distribution(real))
        return;
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, real, &names);
    /* Most programs are reached through no link, and a directory of shims holds hundreds. */
    AUTO_CLOSE int direct = directory_open_real(directories->items[index]);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *program = path_join(directories->items[index], names.items[i]);
        AUTO_FREE char *place = path_join(real, names.items[i]);
        AUTO_CLOSE int script = is_visible(plan, place) ? open_script(direct, place) : -1;
        AUTO_FREE char *hidden =
            script >= 0 ? find_hidden_interpreter(plan, script) : find_obstacle(plan, program);
        if (!hidden || !is_program(program))
            continue;
        AUTO_FREE char *substitute = find_substitute(plan, directories, index, names.items[i]);
        if (substitute)
            add_stand_in(plan, program, hidden, substitute);
    }
}

void stand_ins_add(struct plan *plan)
{
    AUTO(strings) directories = {0};
    place_list_path(plan, true, &directories);
    for (size_t i = 0; i + 1 < directories.count; i++)
        check_directory(plan, &directories, i);
}
