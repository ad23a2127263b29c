/* The functions of host.h that copy, change and free a host. */
#include "sandbox/host.h"

#include "base/variables.h"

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
        .worktree_entry = xstrdup(host->worktree_entry),
        .links_to_repository = host->links_to_repository,
        .parent = host->parent,
        .scratch = xstrdup(host->scratch),
        .started = host->started,
        .git = host->git,
    };
    strings_extend(&copy->environment, &host->environment);
    strings_extend(&copy->secret_names, &host->secret_names);
    strings_extend(&copy->secret_values, &host->secret_values);
    strings_extend(&copy->enclosing, &host->enclosing);
    strings_extend(&copy->shared_paths, &host->shared_paths);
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
    free_pointer(&host->worktree_entry);
    strings_release(&host->enclosing);
    strings_release(&host->shared_paths);
    free_pointer(&host->scratch);
    free_pointer(&host->terminal);
}
