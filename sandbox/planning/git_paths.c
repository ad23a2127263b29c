#include "sandbox/planning/git_paths.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/stores.h"

const char git_worktree_reason[] = "the repository of this worktree";
const char git_others_reason[] = "the other worktrees";
static const char commit_key[] = "sandbox_worktree_commit";

/* Git cannot change the logs of other worktrees, and takes one that is hidden for deleted. */
static const char gc_settings[] = "'gc.reflogExpire=never' 'gc.reflogExpireUnreachable=never' "
                                  "'gc.worktreePruneExpire=never'";

/* Adds a rule for the file or directory `name`. Returns false if there is none. */
static bool add_part(struct plan *plan, enum plan_access access, const char *directory,
                     const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    mode_t mode = file_mode(path);
    if (S_ISDIR(mode) || S_ISREG(mode))
        plan_rules_set(&plan->paths, access, path, NULL,
                       access == PLAN_WRITE
                           ? commit_key
                           : "a control file of git, under /sandbox allow commits");
    return S_ISDIR(mode) || S_ISREG(mode);
}

/* A backend without mounts has no controls outside the project, so it gets only the folders that a
 * commit writes, and each control file in those must exist. */
static bool allow_parts(struct plan *plan, const struct git_layout *layout, struct error *error)
{
    static const char *const shared[] = {"objects", "refs", "logs", "lfs", "reftable"};
    static const char *const controls[] = {"commondir", "gitdir", "config.worktree"};
    const char *record = layout->pointer.real;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        add_part(plan, PLAN_WRITE, layout->common_dir, shared[i]);
    add_part(plan, PLAN_WRITE, record, "");
    add_part(plan, PLAN_READ, record, "modules");
    bool is_protected = add_part(plan, PLAN_READ, layout->common_dir, "objects/info");
    for (size_t i = 0; is_protected && i < COUNT_OF(controls); i++)
        is_protected = add_part(plan, PLAN_READ, record, controls[i]);
    return is_protected ||
           error_set(error,
                     "sandbox_worktree_commit cannot protect the control files of "
                     "%s.\nFix: run `git worktree repair`, or type /sandbox revoke commits.",
                     record);
}

/* One mount keeps all the other worktrees' entries read-only, also those that come later. */
static void fence_off_other_worktrees(struct plan *plan)
{
    const struct host *host = plan->host;
    AUTO_FREE char *entries = path_parent(host->worktree_entry);
    plan_rules_set(&plan->paths, PLAN_READ, entries, NULL, git_others_reason);
    plan_rules_set(&plan->paths, PLAN_WRITE, host->worktree_entry, NULL, commit_key);
    variables_set(&plan->environment, "GIT_CONFIG_PARAMETERS", gc_settings);
    /* People keep their worktrees in a folder of a bare repository. */
    const char *below = path_below(host->project, host->repository);
    const char *slash = below ? strchr(below, '/') : NULL;
    AUTO_FREE char *folder =
        slash ? xstrndup(host->project, (size_t)(slash - host->project)) : NULL;
    if (folder)
        plan_rules_set(&plan->paths, PLAN_READ, folder, NULL, git_others_reason);
}

static bool commits_are_allowed(const struct host *host, const struct policy *policy)
{
    return policy->mode == SANDBOX_ON && host->repository && !host->parent &&
           (policy->worktree_commit || host->links_to_repository);
}

static bool allow_commits(struct plan *plan, const struct git_layout *layout, struct error *error)
{
    const struct host *host = plan->host;
    const char *git_dir = host->worktree_entry ? host->worktree_entry : host->repository;
    if (!commits_are_allowed(host, &plan->policy) || !text_equal(layout->pointer.real, git_dir) ||
        !text_equal(layout->common_dir, host->repository))
        return true;
    if (plan->layout != LAYOUT_MOUNTED)
        return !host->worktree_entry || allow_parts(plan, layout, error);
    plan_rules_set(&plan->paths, PLAN_WRITE, host->repository, NULL,
                   host->links_to_repository ? "the repository that .git links to" : commit_key);
    strings_add(&plan->repositories, host->repository);
    if (host->worktree_entry)
        fence_off_other_worktrees(plan);
    return true;
}

void git_paths_prepare(const struct host *host, const struct policy *policy)
{
    AUTO(git_layout) layout = {0};
    if (!commits_are_allowed(host, policy) || !host->worktree_entry ||
        !git_layout_find(&layout, host->project, NULL) || layout.kind != GIT_LINKED)
        return;
    AUTO_FREE char *config = path_join(host->worktree_entry, "config.worktree");
    AUTO_CLOSE int repository = directory_open_real(host->repository);
    file_create_real(config, 0666, &(struct buffer){0}, NULL);
    mkdirat(repository, "modules", 0777);
}

static bool add_linked(struct plan *plan, const struct git_layout *layout,
                       struct strings *concealed, struct error *error)
{
    const char *reason = git_worktree_reason;
    static const char *const controls[] = {"", "config", "hooks"};
    bool is_writable_anyway = plan->host->links_to_repository && plan->layout == LAYOUT_MOUNTED;
    for (size_t i = is_writable_anyway ? 1 : 0; i < COUNT_OF(controls); i++) {
        AUTO_FREE char *path = path_join(layout->common_dir, controls[i]);
        const struct plan_rule *grant = plan_rules_at(&plan->paths, path);
        if (grant && grant->access == PLAN_WRITE)
            return error_set(error,
                             "sandbox_write_allow cannot hold %s: commands could then make git run "
                             "code on the host. To let them commit, use /sandbox allow commits.",
                             path);
    }
    plan_add_links(plan, &layout->pointer, reason);
    plan_rules_set(&plan->paths, PLAN_READ, layout->common_dir, NULL, reason);
    if (layout->parent_tree && !path_within(plan->host->home, layout->parent_tree))
        strings_add(concealed, layout->parent_tree);
    return allow_commits(plan, layout, error);
}

static bool is_concealed(const struct strings *concealed, const char *path)
{
    for (size_t i = 0; i < concealed->count; i++) {
        if (path_within(path, concealed->items[i]))
            return true;
    }
    return false;
}

/* A write grant that is a repository, bare or with its `.git`, gets controls for that. The mount on
 * `.git` keeps it from being renamed. */
static void add_granted_repositories(struct plan *plan, const struct strings *concealed)
{
    static const char key[] = "sandbox_write_allow";
    AUTO(strings) grants = {0};
    for (size_t i = 0; plan->layout == LAYOUT_MOUNTED && i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (rule->access == PLAN_WRITE && text_equal(rule->reason, key))
            strings_add(&grants, rule->path);
    }
    for (size_t i = 0; i < grants.count; i++) {
        AUTO_FREE char *git_dir = path_join(grants.items[i], ".git");
        if (!S_ISDIR(file_mode(git_dir)))
            replace_text(&git_dir, xstrdup(grants.items[i]));
        const struct plan_rule *rule = plan_rules_at(&plan->paths, git_dir);
        if (!git_is_repository(git_dir) || is_concealed(concealed, git_dir) ||
            (rule && !text_equal(rule->reason, key)))
            continue;
        if (!rule)
            plan_rules_set(&plan->paths, PLAN_WRITE, git_dir, NULL, key);
        strings_add_once(&plan->repositories, git_dir);
    }
}

/* Without these one-line files, git would take the other worktrees for deleted. */
static void add_worktree_pointers(struct plan *plan, const struct strings *concealed,
                                  const char *git_dir)
{
    AUTO_FREE char *records = path_join(git_dir, "worktrees");
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, records, &names);
    if (names.count > GIT_MANY_WORKTREES) {
        variables_set(&plan->environment, "GIT_CONFIG_PARAMETERS", gc_settings);
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *record = path_join(records, names.items[i]);
        AUTO_FREE char *pointer = git_read_path(record, "gitdir");
        AUTO(route) route = {0};
        if (!pointer || !route_find(&route, pointer, NULL) || !S_ISREG(route.mode) ||
            plan_shows(plan, route.real) || plan_route_is_steerable(plan, &route))
            continue;
        AUTO_FREE char *tree = path_parent(route.real);
        AUTO_FREE char *named = git_read_path(tree, path_name(route.real));
        AUTO_FREE char *named_record = named ? route_real_path(named) : NULL;
        if (!is_concealed(concealed, route.real) && text_equal(named_record, record))
            plan_add_route(plan, PLAN_READ, &route, "the pointer of another worktree");
    }
}

static void warn_of_alternates(struct plan *plan, const char *common_dir)
{
    AUTO(strings) named = {0};
    strings_push(&named, path_join(common_dir, "objects"));
    for (size_t i = 0; i < named.count; i++) {
        if (!i || plan_shows(plan, named.items[i]))
            git_read_alternates(named.items[i], &(struct roots){0}, &named);
        else if (stores_are_near(plan->host, named.items[i]))
            strings_format(&plan->warnings,
                           "The repository borrows objects from %s, where credentials are kept. "
                           "The sandbox hides it.",
                           named.items[i]);
        else
            strings_format(&plan->warnings,
                           "The repository borrows objects from %s, which the sandbox hides. If "
                           "that is your doing, grant it with /sandbox allow read.",
                           named.items[i]);
    }
}

/* Commands in two roots could each have written one end, to show one root to the other's launch. */
static bool may_be_forged(const struct plan *plan, const struct git_layout *layout)
{
    const char *project = plan->host->project;
    AUTO_FREE char *pointer = path_join(project, ".git");
    AUTO_FREE char *back =
        path_join(layout->pointer.real,
                  text_equal(layout->pointer.real, layout->common_dir) ? "config" : "gitdir");
    for (size_t i = 0; i < plan->roots.count; i++) {
        const struct root *root = &plan->roots.items[i];
        bool is_own = root->kind == ROOT_PROJECT && text_equal(root->path, project);
        if (!is_own && !path_within(layout->common_dir, root->path) &&
            root_has_changed(root, pointer))
            return roots_have_changed(&plan->roots, back) && !plan_shows(plan, layout->common_dir);
    }
    return false;
}

/* Returns why a `.git` link does not count. The caller frees it. */
static char *explain_unfollowed(const struct plan *plan, const struct route *route)
{
    if (!git_is_repository(route->real))
        return xstrdup("that is no git directory");
    if (stores_are_near(plan->host, route->real))
        return xstrdup("credentials are kept there");
    for (size_t i = 0; i < route->links.count; i++) {
        const char *link = route->links.items[i];
        if (roots_have_changed(&plan->roots, link))
            return xformat("a command could have made the link. If it is yours, type /sandbox "
                           "forget %s and start dgc again",
                           roots_cover(&plan->roots, link)->path);
    }
    return xstrdup("dgc follows only a link that was there when it started, to a folder that holds "
                   "nothing but the repository");
}

static void warn_of_unconfirmed(struct plan *plan, const struct git_layout *layout)
{
    AUTO_FREE char *dot_git = path_join(plan->host->project, ".git");
    if (!strings_contain(&layout->pointer.links, dot_git)) {
        strings_format(&plan->warnings,
                       "%s names a repository that does not point back at it, so git will not find "
                       "it in the sandbox. For a moved worktree run `git worktree repair`; "
                       "otherwise grant the repository with /sandbox allow read.",
                       dot_git);
        return;
    }
    AUTO_FREE char *cause = explain_unfollowed(plan, &layout->pointer);
    strings_format(&plan->warnings,
                   "%s is a link to %s, which git will not find in the sandbox: %s.", dot_git,
                   layout->pointer.real, cause);
}

static bool add_own_repository(struct plan *plan, struct strings *concealed, struct error *error)
{
    const struct host *host = plan->host;
    AUTO(git_layout) layout = {0};
    if (!git_layout_find_on(&layout, host, host->project, error))
        return false;
    bool is_users_link =
        host->links_to_repository && text_equal(layout.common_dir, host->repository);
    if (layout.kind == GIT_UNCONFIRMED && !plan_shows(plan, layout.pointer.real))
        warn_of_unconfirmed(plan, &layout);
    if (layout.kind == GIT_LINKED && !is_users_link && may_be_forged(plan, &layout)) {
        strings_format(&plan->warnings,
                       "%s/.git names the repository %s, but a command could have made it so, and "
                       "git will not find it in the sandbox. If that is your doing, grant it with "
                       "/sandbox allow read.",
                       host->project, layout.common_dir);
        return true;
    }
    if (layout.kind == GIT_LINKED && !add_linked(plan, &layout, concealed, error))
        return false;
    if (layout.kind == GIT_OWN || is_users_link)
        add_worktree_pointers(plan, concealed, layout.pointer.real);
    if (layout.kind == GIT_OWN || layout.kind == GIT_LINKED)
        warn_of_alternates(plan, layout.common_dir);
    return true;
}

bool git_paths_add(struct plan *plan, struct strings *concealed, struct error *error)
{
    if (!add_own_repository(plan, concealed, error))
        return false;
    add_granted_repositories(plan, concealed);
    return true;
}
