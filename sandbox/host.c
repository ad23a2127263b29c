#include "sandbox/host.h"

#include <string.h>

#include "base/path.h"
#include "base/route.h"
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
        .parent = host->parent,
        .scratch = xstrdup(host->scratch),
    };
    strings_extend(&copy->environment, &host->environment);
    strings_extend(&copy->secret_names, &host->secret_names);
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

void host_withhold(struct host *host, const char *name)
{
    strings_add_once(&host->secret_names, name);
    variables_unset(&host->environment, name);
}

void host_withhold_value(struct host *host, const char *secret)
{
    /* A local server takes any word as its key, and that word may be the user's name. */
    static const char *const never_keys[] = {"USER", "LOGNAME", "HOME", "PATH", "TERM", NULL};
    AUTO(strings) holders = {0};
    for (size_t i = 0; *secret && i < host->environment.count; i++) {
        const char *entry = host->environment.items[i];
        AUTO_FREE char *name = variable_name(entry);
        bool holds = strlen(secret) >= SHORTEST_REAL_KEY
                         ? strstr(variable_value(entry), secret) != NULL
                         : text_equal(variable_value(entry), secret) && !text_in(name, never_keys);
        if (holds)
            strings_add(&holders, name);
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
    strings_release(&host->shared_paths);
    free_pointer(&host->scratch);
    free_pointer(&host->terminal);
}
