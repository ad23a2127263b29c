#include "sandbox/planning/secret_files.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"

static const char *const system_secrets[] = {
    "shadow",      "shadow-",         "gshadow", "gshadow-", "ssh/ssh_host_*_key",
    "ssl/private", "pki/tls/private",
};

static bool holds_secret(const char *path, bool directories)
{
    AUTO(strings) names = {0};
    mode_t mode = file_mode(path);
    /* In a directory on PATH, `token` may well be a program. */
    if (S_ISREG(mode))
        return !(mode & S_IXUSR) || strchr(path_name(path), '.');
    return directories && S_ISDIR(mode) && directory_list(AT_FDCWD, path, &names) && names.count;
}

/* `base` is a directory, with its wildcards escaped. */
static void mask_matches(struct plan *plan, const char *base, const char *pattern, bool directories)
{
    AUTO_FREE char *full = path_join(base, pattern);
    glob_t found = {0};
    if (glob(full, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_FREE char *real = route_real_path(found.gl_pathv[i]);
        if (real && plan_shows(plan, real) && !path_within(real, plan->host->project) &&
            holds_secret(real, directories))
            plan_rules_set(&plan->paths, PLAN_MASKED, real, NULL, "a file of secrets");
    }
    globfree(&found);
}

void secret_files_mask_system(struct plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(system_secrets); i++)
        mask_matches(plan, "/etc", system_secrets[i], true);
}

void secret_files_mask_tokens(struct plan *plan, const struct strings *directories,
                              const struct strings *patterns)
{
    for (size_t i = 0; i < directories->count; i++) {
        AUTO_FREE char *base = glob_escape(directories->items[i]);
        for (size_t j = 0; j < patterns->count; j++)
            mask_matches(plan, base, patterns->items[j], false);
    }
}
