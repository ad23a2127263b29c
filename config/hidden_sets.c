#include "config/hidden_sets.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/stamp.h"
#include "sandbox/hiding.h"
#include "sandbox/roots.h"

#define NS_PER_SECOND INT64_C(1000000000)

/* A command could otherwise turn a pattern into a path, by making a file of that name. */
static bool is_users(const struct host *host, const char *path)
{
    AUTO(roots) roots = {0};
    struct stat status;
    if (!file_status(AT_FDCWD, path, &status) || !roots_read(&roots, host, NULL))
        return false;
    for (size_t i = 0; i < roots.count; i++) {
        const struct root *root = &roots.items[i];
        const struct timespec since = {root->since / NS_PER_SECOND, root->since % NS_PER_SECOND};
        if (path_within(path, root->path) && stamp_is_after(&status, since))
            return false;
    }
    return true;
}

bool hidden_sets_is_pattern(const struct host *host, const char *directory, const char *entry)
{
    AUTO_FREE char *path = path_expand(entry, directory, host->home);
    const char *relative = path_below(path, host->project);
    return strchr(*entry == '/' && relative ? relative : entry, '[') && !hiding_is_pattern(entry) &&
           !is_users(host, path);
}

void hidden_sets_add_patterns(const struct host *host, struct strings *hide)
{
    AUTO(strings) given = {0};
    strings_extend(&given, hide);
    for (size_t i = 0; i < given.count; i++) {
        if (hidden_sets_is_pattern(host, host->project, given.items[i]))
            hiding_add_pattern(host, host->project, given.items[i], hide);
    }
}
