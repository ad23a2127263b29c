#include "agent/tasks/isolation.h"

#include "base/directory.h"
#include "base/path.h"
#include "base/variables.h"
#include "sandbox/hiding.h"
#include "worktree/git.h"

/* An environment that the user has activated would import the project's source. */
static void move_variable(struct host *host, const struct origin *origin, const char *name)
{
    AUTO(strings) entries = {0};
    bool has_moved = false;
    variables_split(&host->environment, name, NULL, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        AUTO_FREE char *real = *entries.items[i] == '/' ? route_real_path(entries.items[i]) : NULL;
        const char *relative = real ? path_below(real, host->parent->project) : NULL;
        for (size_t j = 0; relative && j < origin->shared.count; j++) {
            if (path_within(relative, origin->shared.items[j])) {
                replace_text(&entries.items[i], path_join(host->project, relative));
                has_moved = true;
            }
        }
    }
    AUTO_FREE char *value = strings_join(&entries, ":");
    if (has_moved)
        variables_set(&host->environment, name, value);
}

void isolation_make_host(struct host *host, const struct host *parent, const struct origin *origin,
                         const struct worktree *worktree)
{
    const char *tree = worktree->tree;
    AUTO_FREE char *same_place = path_join(tree, path_below(parent->directory, parent->project));
    AUTO_CLOSE int exists = directory_open_real(same_place);
    host_copy(host, parent);
    host->parent = parent;
    host->links_to_repository = false;
    replace_text(&host->project, xstrdup(tree));
    replace_text(&host->directory, path_tidy(exists >= 0 ? same_place : tree));
    origin_list_shared(origin, parent, &host->shared_paths);
    strings_push(&host->shared_paths, worktree_file(worktree, WORKTREE_HISTORY));
    move_variable(host, origin, "PATH");
    move_variable(host, origin, "VIRTUAL_ENV");
    git_forget_repository(&host->environment);
}

/* Returns where a path from the settings really leads. The caller frees the result. */
static char *locate(const struct host *parent, const char *configured)
{
    AUTO_FREE char *path = path_expand(configured, parent->project, parent->home);
    return route_locate(path);
}

/* A grant inside the project is dropped: it gives the parent nothing, and must not uncover the
 * project to the sub-agent. */
static void move_grants(struct strings *paths, const struct host *parent)
{
    for (size_t i = paths->count; i-- > 0;) {
        AUTO_FREE char *real = locate(parent, paths->items[i]);
        if (path_within(real, parent->project))
            strings_remove(paths, i);
        else
            replace_text(&paths->items[i],
                         path_expand(paths->items[i], parent->project, parent->home_as_given));
    }
}

/* A pattern stays as it is, since it is read against the parent's project in any case. */
static void move_restrictions(struct strings *paths, const struct host *parent)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (hiding_is_pattern(paths->items[i]))
            continue;
        AUTO_FREE char *real = locate(parent, paths->items[i]);
        const char *relative = path_below(real, parent->project);
        replace_text(&paths->items[i], relative ? path_join(".", relative) : take_text(&real));
    }
}

void isolation_make_policy(struct policy *policy, const struct policy *parents,
                           const struct host *parent)
{
    policy_copy(policy, parents);
    move_grants(&policy->read_allow, parent);
    move_grants(&policy->write_allow, parent);
    move_grants(&policy->socket_allow, parent);
    policy->keeps_cache = policy->worktree_commit = false;
    policy_drop_services(policy);
    strings_release(&policy->port_publish);
    move_restrictions(&policy->protect, parent);
    move_restrictions(&policy->hide, parent);
    if (policy->bwrap_path)
        replace_text(&policy->bwrap_path,
                     path_expand(policy->bwrap_path, parent->project, parent->home));
}
