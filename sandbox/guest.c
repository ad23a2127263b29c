#include "sandbox/guest.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/traits.h"

/* Returns NULL when `path` is not within `from`. The caller frees the result. */
static char *move(const char *path, const char *from, const char *to)
{
    const char *relative = path_below(path, from);
    return relative ? path_join(to, relative) : NULL;
}

char *guest_path(const struct policy *policy, const struct host *host, const char *path)
{
    const char *place = traits_of(policy).guest_project;
    char *moved = place ? move(path, host->project, place) : NULL;
    return moved ? moved : xstrdup(path);
}

/* With the project at /work/app, /work/app/x has two readings. The guest's needs an app/ in it. */
static bool is_in_hosts_spelling(const struct host *host, const char *place, const char *path)
{
    AUTO_FREE char *namesake = move(host->project, place, host->project);
    return path_within(path, host->project) && !(namesake && file_mode(namesake));
}

char *guest_host_path(const struct policy *policy, const struct host *host, const char *path)
{
    const char *place = traits_of(policy).guest_project;
    char *moved =
        place && !is_in_hosts_spelling(host, place, path) ? move(path, place, host->project) : NULL;
    return moved ? moved : xstrdup(path);
}

bool guest_owns(const struct plan *plan, const char *path)
{
    return plan->layout == LAYOUT_GUEST && !plan_shows(plan, path) &&
           (text_equal(plan->host->home, "/") || !path_within(path, plan->host->home));
}

void guest_add_preface(const struct plan *plan, struct buffer *out)
{
    if (plan->layout == LAYOUT_GUEST)
        buffer_format(out,
                      "Commands run in a guest, with the project at %s. Its system, home, /tmp and "
                      "localhost are its own; the paths below are the host's, whose localhost is "
                      "out of reach.\n",
                      plan->guest_project);
    if (traits_of(&plan->policy).has_own_files)
        buffer_format(out, "It has a copy, without what git ignores. %s\n",
                      plan->policy.mode == SANDBOX_READ_ONLY
                          ? "That may change, but nothing returns to the host."
                          : "What may not be changed is refused when the changes come back.");
}
