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
