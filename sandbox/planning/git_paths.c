#include "sandbox/planning/git_paths.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/stores.h"

const char git_worktree_reason[] = "the repository of this worktree";

/* Adds a rule for the file or directory `name`. Returns false if there is none. */
static bool add_part(struct plan *plan, enum plan_access access, const char *directory,
                     const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    mode_t mode = file_mode(path);
    if (S_ISDIR(mode) || S_ISREG(mode))
        plan_rules_set(&plan->paths, access, path, NULL,
                       access == PLAN_WRITE ? "sandbox_worktree_commit" : "a control file of git");
    return S_ISDIR(mode) || S_ISREG(mode);
}

/* Nothing is watched outside the project, so each control file there must exist to be mounted. */
static bool allow_commits(struct plan *plan, const struct git_layout *layout, struct error *error)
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
    return is_protected || error_set(error,
                                     "sandbox_worktree_commit cannot protect the control files of "
                                     "%s.\nFix: run `git worktree repair`, or drop that setting.",
                                     record);
}

static bool commits_are_allowed(const struct policy *policy, const struct git_layout *layout)
{
    return policy->worktree_commit && policy->mode == SANDBOX_ON && layout->kind == GIT_LINKED &&
           !text_equal(layout->pointer.real, layout->common_dir);
}

void git_paths_prepare(const struct host *host, const struct policy *policy)
{
    AUTO(git_layout) layout = {0};
    if (!policy->worktree_commit || !git_layout_find(&layout, host->project, NULL) ||
        !commits_are_allowed(policy, &layout))
        return;
    AUTO_FREE char *config = path_join(layout.pointer.real, "config.worktree");
    file_create_real(config, 0666, &(struct buffer){0}, NULL);
}

static bool add_linked(struct plan *plan, const struct git_layout *layout,
                       struct strings *concealed, struct error *error)
{
    const char *reason = git_worktree_reason;
    static const char *const controls[] = {"", "config", "hooks"};
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        AUTO_FREE char *path = path_join(layout->common_dir, controls[i]);
        const struct plan_rule *grant = plan_rules_at(&plan->paths, path);
        if (grant && grant->access == PLAN_WRITE)
            return error_set(error,
                             "sandbox_write_allow cannot hold %s: commands could then make git run "
                             "code on the host. Commit from outside the sandbox instead.",
                             path);
    }
    plan_add_links(plan, &layout->pointer, reason);
    plan_rules_set(&plan->paths, PLAN_READ, layout->common_dir, NULL, reason);
    if (layout->parent_tree && !path_within(plan->host->home, layout->parent_tree))
        strings_add(concealed, layout->parent_tree);
    return !commits_are_allowed(&plan->policy, layout) || allow_commits(plan, layout, error);
}

/* Without these one-line files, git would take the other worktrees for deleted. */
static void add_worktree_pointers(struct plan *plan, const struct strings *concealed,
                                  const char *git_dir)
{
    AUTO_FREE char *records = path_join(git_dir, "worktrees");
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, records, &names);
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
        bool is_concealed = false;
        for (size_t j = 0; j < concealed->count; j++)
            is_concealed = is_concealed || path_within(route.real, concealed->items[j]);
        if (!is_concealed && text_equal(named_record, record))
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
                           "that is your doing, list it in sandbox_read_allow.",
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

bool git_paths_add(struct plan *plan, struct strings *concealed, struct error *error)
{
    AUTO(git_layout) layout = {0};
    if (!git_layout_find(&layout, plan->host->project, error))
        return false;
    if (layout.kind == GIT_UNCONFIRMED && !plan_shows(plan, layout.pointer.real)) {
        strings_format(&plan->warnings,
                       "%s/.git names a repository that does not point back at it, so git will not "
                       "find it in the sandbox. For a moved worktree run `git worktree repair`; "
                       "otherwise list the repository in sandbox_read_allow.",
                       plan->host->project);
    }
    if (layout.kind == GIT_LINKED && may_be_forged(plan, &layout)) {
        strings_format(
            &plan->warnings,
            "%s/.git names the repository %s, but a command could have made it so, and git will "
            "not "
            "find it in the sandbox. If that is your doing, list it in sandbox_read_allow.",
            plan->host->project, layout.common_dir);
        return true;
    }
    if (layout.kind == GIT_LINKED && !add_linked(plan, &layout, concealed, error))
        return false;
    if (layout.kind == GIT_OWN)
        add_worktree_pointers(plan, concealed, layout.pointer.real);
    if (layout.kind == GIT_OWN || layout.kind == GIT_LINKED)
        warn_of_alternates(plan, layout.common_dir);
    return true;
}
