#include "sandbox/host.h"

#include <string.h>

#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/variables.h"

/* Shorter keys are placeholders such as "lm-studio", which may well be part of PATH. */
enum {
    SHORTEST_REAL_KEY = 16
};

void host_copy(struct host *copy, const struct host *host)
{
    *copy = (struct host){
        .user = host->user,
        .home_as_given = xstrdup(host->home_as_given),
        .home = xstrdup(host->home),
        .state_as_given = xstrdup(host->state_as_given),
        .state = xstrdup(host->state),
        .directory = xstrdup(host->directory),
        .project = xstrdup(host->project),
        .repository = xstrdup(host->repository),
        .parent = host->parent,
        .scratch = xstrdup(host->scratch),
    };
    strings_extend(&copy->environment, &host->environment);
    strings_extend(&copy->secret_names, &host->secret_names);
    strings_extend(&copy->secret_values, &host->secret_values);
    strings_extend(&copy->shared_paths, &host->shared_paths);
}

char *host_project_directory(const struct host *host, const char *base)
{
    AUTO_FREE char *digest = sha256_hex(host->project, strlen(host->project));
    return xformat("%s/%.16s", base, digest);
}

char *host_project_state(const struct host *host, const char *kind)
{
    AUTO_FREE char *base = path_join(host->state, kind);
    return host_project_directory(host, base);
}

const char *host_temporary_directory(const struct host *host)
{
    const char *chosen = variables_get_filled(&host->environment, "TMPDIR");
    return chosen && chosen[0] == '/' ? chosen : "/tmp";
}

char *host_storage_place(const struct host *host, bool spare)
{
    return spare ? xformat("%s/dgc-%lu", host_temporary_directory(host), (unsigned long)host->user)
                 : path_join(host->state, "run");
}

bool host_variable_holds_key(const struct host *host, const char *entry)
{
    /* A local server takes any word as its key, and that word may be the user's name, or 1. */
    static const char *const never_keys[] = {"USER", "LOGNAME",          "HOME", "PATH",
                                             "TERM", "GIT_CONFIG_COUNT", NULL};
    AUTO_FREE char *name = variable_name(entry);
    for (size_t i = 0; i < host->secret_values.count; i++) {
        const char *key = host->secret_values.items[i];
        if (strlen(key) >= SHORTEST_REAL_KEY
                ? strstr(variable_value(entry), key) != NULL
                : text_equal(variable_value(entry), key) && !text_in(name, never_keys))
            return true;
    }
    return false;
}

void host_withhold(struct host *host, const char *name)
{
    strings_add_once(&host->secret_names, name);
    variables_unset(&host->environment, name);
}

void host_withhold_value(struct host *host, const char *secret)
{
    if (*secret)
        strings_add_once(&host->secret_values, secret);
    AUTO(strings) holders = {0};
    for (size_t i = 0; i < host->environment.count; i++) {
        if (host_variable_holds_key(host, host->environment.items[i]))
            strings_push(&holders, variable_name(host->environment.items[i]));
    }
    for (size_t i = 0; i < holders.count; i++)
        host_withhold(host, holders.items[i]);
}

void host_release(struct host *host)
{
    free_pointer(&host->home_as_given);
    free_pointer(&host->home);
    free_pointer(&host->state_as_given);
    free_pointer(&host->state);
    free_pointer(&host->directory);
    free_pointer(&host->project);
    strings_release(&host->environment);
    strings_release(&host->secret_names);
    strings_release(&host->secret_values);
    free_pointer(&host->repository);
    strings_release(&host->shared_paths);
    free_pointer(&host->scratch);
    free_pointer(&host->terminal);
}
