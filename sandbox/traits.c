#include "sandbox/traits.h"

#include "base/text.h"
#include "sandbox/backends/backend.h"
#include "sandbox/backends/microvm/view.h"
#include "sandbox/backends/refusals.h"
#include "sandbox/planning/kept_cache.h"

void traits_settle(struct policy *policy, const struct host *host)
{
    if (policy->microvm.view == VIEW_UNTRIED && text_equal(policy->backend, microvm_backend.name))
        policy->microvm.view = view_try(policy, host);
}

struct traits traits_of(const struct policy *policy)
{
    const struct backend *backend = backend_for(policy, NULL);
    struct traits traits = {.backend = backend_name(policy)};
    if (!backend || policy->mode == SANDBOX_OFF)
        return traits;
    traits.exists = true;
    traits.is_advisory = backend->judge != NULL;
    traits.network_is_unverified = text_equal(backend->capabilities[CAPABILITY_NETWORK], "cluster");
    traits.has_own_files = backend->has_own_files;
    traits.has_private_home =
        backend->layout == LAYOUT_MOUNTED || backend->layout == LAYOUT_IN_PLACE;
    traits.asks_about_hosts = backend->layout == LAYOUT_MOUNTED && policy->mode == SANDBOX_ON;
    traits.serves_git = backend->layout == LAYOUT_MOUNTED;
    traits.can_open_localhost = !backend_refuses(policy, "sandbox_localhost");
    traits.copies_controls = backend->layout == LAYOUT_MOUNTED;
    traits.guest_project = backend->guest_project;
    traits.advice = backend->advice;
    traits.has_timeout = backend->default_timeout != NULL;
    traits.timeout = traits.has_timeout ? backend->default_timeout(policy) : 0;
    if (backend->has_own_files)
        traits.terminals = TERMINALS_UNAVAILABLE;
    else if (backend->layout != LAYOUT_MOUNTED)
        traits.terminals = TERMINALS_ON_HOST;
    return traits;
}

enum commits traits_commits(const struct policy *policy, const struct host *host)
{
    const struct traits traits = traits_of(policy);
    if (!host->repository || !traits.exists || traits.is_advisory)
        return COMMITS_WORK;
    if (host->parent || backend_refuses(policy, "sandbox_worktree_commit") ||
        backend_for(policy, NULL)->takes_changes_back ||
        !(traits.copies_controls || host->worktree_entry))
        return COMMITS_IMPOSSIBLE;
    if (!policy->worktree_commit && !host->links_to_repository)
        return COMMITS_NEED_GRANT;
    if (!host->worktree_entry)
        return COMMITS_WORK;
    return traits.copies_controls ? COMMITS_IN_WORKTREE : COMMITS_IN_PART;
}

const char *traits_describe_commits(enum commits commits)
{
    static const char *const texts[] = {
        [COMMITS_IN_WORKTREE] =
            "In this linked worktree git can commit, rebase, stash and gc, and change any branch "
            "of the repository. It cannot change, add or remove another worktree.",
        [COMMITS_IN_PART] =
            "In this linked worktree git can add and commit, and move any branch of the "
            "repository. Under this backend it cannot delete or rename a branch, drop a stash or "
            "gc, and a rebase or a cherry-pick may leave CHERRY_PICK_HEAD behind: do those outside "
            "the sandbox, or use the bwrap backend.",
        [COMMITS_NEED_GRANT] =
            "The repository lies outside the project and is read-only, so git cannot add, commit "
            "or switch branches until the user allows that (/sandbox allow commits).",
        [COMMITS_IMPOSSIBLE] =
            "The repository lies outside the project and is read-only under this backend, so git "
            "cannot add, commit or switch branches. The bwrap backend can allow that.",
    };
    return texts[commits];
}

bool traits_can_hide(const struct policy *policy)
{
    AUTO(policy) confined = {0};
    policy_copy(&confined, policy);
    confined.mode = SANDBOX_ON;
    return !backend_refuses(&confined, "sandbox_hide");
}

bool traits_keep_cache(const struct policy *policy, const struct host *host)
{
    const struct backend *backend = backend_for(policy, NULL);
    return backend && kept_cache_is_wanted(policy, backend->layout) &&
           kept_cache_is_possible(host, NULL);
}

static void describe_cache(const struct policy *policy, const struct host *host,
                           const struct backend *backend, struct strings *guarantees,
                           struct strings *limits)
{
    if (!policy->keeps_cache || policy->mode != SANDBOX_ON || backend->layout == LAYOUT_OPEN)
        return;
    AUTO_FREE char *path = host_project_state(host, KEPT_CACHES);
    AUTO_FREE char *tools = host_project_state(host, TOOLS_STORE);
    AUTO(error) cause = {0};
    if (!kept_cache_is_wanted(policy, backend->layout))
        strings_add(limits, "This backend does not keep ~/.cache between launches.");
    else if (!kept_cache_is_possible(host, &cause))
        strings_format(limits, "~/.cache is not kept between launches: %s.", cause.message);
    else
        strings_format(
            guarantees,
            "Commands keep a ~/.cache of this project's own, in %s, and what tools install, in %s.",
            path, tools);
}

void traits_describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    const struct backend *backend = backend_for(policy, NULL);
    if (!backend || policy->mode == SANDBOX_OFF)
        return;
    backend->describe(policy, host, guarantees, limits);
    describe_cache(policy, host, backend, guarantees, limits);
    const char *commits = traits_describe_commits(traits_commits(policy, host));
    if (commits && policy->mode == SANDBOX_ON)
        strings_add(limits, commits);
    if (!limits_are_set(&policy->limits))
        return;
    AUTO_FREE char *amounts = limits_describe(&policy->limits);
    strings_format(guarantees, "Commands together get at most %s.", amounts);
}
