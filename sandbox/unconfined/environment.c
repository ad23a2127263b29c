#include "sandbox/unconfined/environment.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/plan/sensitive.h"

/* These say where the user is, and no program looks for code through them. */
static const char *const harmless_names[] = {"PWD",  "OLDPWD", "HOME", "TMPDIR",
                                             "TEMP", "TMP",    "_",    NULL};
static const char *const list_names[] = {
    "PATH",     "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "CLASSPATH",
    "PERL5LIB", "PERLLIB",    "RUBYLIB",   "GEM_PATH",        "XDG_DATA_DIRS",     NULL};

const char *environment_search_path(const struct strings *environment)
{
    const char *list = variables_get(environment, "PATH");
    return list ? list : "/usr/bin:/bin";
}

bool environment_loads_code(const char *name)
{
    return text_in(name, list_names) || text_equal(name, "VIRTUAL_ENV") || sensitive_variable(name);
}

/* A bare word is a file only if there is one, except that node looks for it in node_modules. */
static bool may_load_from(const struct places *places, const char *name, const char *value)
{
    AUTO(strings) words = {0};
    strings_split(&words, value, ENVIRONMENT_SEPARATORS);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        AUTO_FREE char *path = path_expand(word, places->directory, places->home);
        bool is_module = text_equal(name, "NODE_OPTIONS") && !strchr("-0123456789", *word);
        if ((strchr(word, '/') || is_module || file_mode(path)) && places_touch(places, path))
            return true;
    }
    return false;
}

/* Returns the st_mode of a directory or changed file that the value names in a place, or 0. */
static mode_t find_writable(const struct places *places, const char *value)
{
    AUTO(strings) words = {0};
    strings_add(&words, value);
    strings_split(&words, value, ENVIRONMENT_SEPARATORS);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        AUTO(route) route = {0};
        if (*word == '/' && route_find(&route, word, NULL) && places_touch(places, word) &&
            (S_ISDIR(route.mode) || (S_ISREG(route.mode) && places_have_changed(places, word))))
            return route.mode;
    }
    return 0;
}

static bool is_expanded(const char *scripts, const char *name)
{
    AUTO_FREE char *bare = xformat("$%s", name);
    AUTO_FREE char *braced = xformat("${%s", name);
    return strstr(scripts, bare) || strstr(scripts, braced);
}

/* Returns the value to pass, which the caller frees, or NULL for none. */
static char *clean_value(const struct places *places, const char *scripts, const char *name,
                         const char *value)
{
    if (text_in(name, list_names))
        return places_filter(places, value);
    if (environment_loads_code(name))
        return may_load_from(places, name, value) ? NULL : xstrdup(value);
    bool stays = text_in(name, harmless_names) || is_expanded(scripts, name);
    mode_t mode = stays ? 0 : find_writable(places, value);
    /* Without a variable such as KUBECONFIG, a tool would go on with some other account. */
    if (S_ISREG(mode))
        return xstrdup("/dev/null");
    return mode ? NULL : xstrdup(value);
}

void environment_clean(struct strings *environment, const struct places *places,
                       const char *scripts, struct strings *left_out)
{
    if (!places->paths.count)
        return;
    /* A shell's own default for PATH may end with the working directory. */
    if (!variables_get(environment, "PATH"))
        variables_set(environment, "PATH", environment_search_path(environment));
    AUTO(strings) given = *environment;
    *environment = (struct strings){0};
    for (size_t i = 0; i < given.count; i++) {
        AUTO_FREE char *name = variable_name(given.items[i]);
        const char *value = variable_value(given.items[i]);
        AUTO_FREE char *safe = clean_value(places, scripts, name, value);
        if (safe)
            variables_set(environment, name, safe);
        if (!text_equal(safe, value))
            strings_format(left_out, "%s%s", text_in(name, list_names) ? "a part of " : "", name);
    }
}
