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
static void find_matches(const char *base, const char *pattern, bool directories,
                         struct strings *paths)
{
    AUTO_FREE char *full = path_join(base, pattern);
    glob_t found = {0};
    if (glob(full, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_FREE char *real = route_real_path(found.gl_pathv[i]);
        if (real && holds_secret(real, directories))
            strings_add(paths, real);
    }
    globfree(&found);
}

static void mask_shown(struct plan *plan, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (plan_shows(plan, path) && !path_within(path, plan->host->project))
            plan_rules_set(&plan->paths, PLAN_MASKED, path, NULL, "a file of secrets");
    }
}

void secret_files_mask_system(struct plan *plan)
{
    AUTO(strings) paths = {0};
    for (size_t i = 0; i < COUNT_OF(system_secrets); i++)
        find_matches("/etc", system_secrets[i], true, &paths);
    mask_shown(plan, &paths);
}

void secret_files_find_tokens(const char *directory, const struct strings *patterns,
                              struct strings *paths)
{
    AUTO_FREE char *base = glob_escape(directory);
    for (size_t i = 0; i < patterns->count; i++)
        find_matches(base, patterns->items[i], false, paths);
}

void secret_files_mask_tokens(struct plan *plan, const struct strings *directories,
                              const struct strings *patterns)
{
    AUTO(strings) paths = {0};
    for (size_t i = 0; i < directories->count; i++)
        secret_files_find_tokens(directories->items[i], patterns, &paths);
    mask_shown(plan, &paths);
}
