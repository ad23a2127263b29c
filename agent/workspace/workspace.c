#include "agent/workspace/workspace.h"

#include <sys/stat.h>

#include "sandbox/traits.h"

bool workspace_is_remote(const struct policy *policy)
{
    return traits_of(policy).has_own_files;
}

void workspace_add_name(struct strings *names, const char *name, mode_t mode)
{
    strings_format(names, "%s%s%s", name, S_ISDIR(mode) ? "/" : "", S_ISLNK(mode) ? "@" : "");
}
