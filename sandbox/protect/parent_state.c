#include "sandbox/protect/parent_state.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/config_copy.h"
#include "sandbox/protect/memory.h"
#include "sandbox/set_aside.h"

enum {
    LISTED_NAMES = 8,
    SHOWN_NAME_LENGTH = 60,
};

static const char reason[] = "the main working tree's own";

/* These entries serve every worktree, or have rules of their own. The rest are the parent's. */
static const char *const shared[] = {"objects",  "refs",      "packed-refs*",    "reftable",
                                     "logs",     "info",      "shallow*",        "lfs",
                                     "rr-cache", "gc.pid*",   "gc.log*",         "config",
                                     "hooks",    "worktrees", CONFIG_COPY_FOLDER};
/* These are the parent's, although they lie in a shared folder. */
static const char *const nested[] = {"logs/HEAD", "info/sparse-checkout", "refs/bisect",
                                     "refs/rewritten", "refs/worktree"};

bool parent_state_is_in(const struct plan *plan, const char *git_dir)
{
    return plan->host->worktree_entry && text_equal(git_dir, plan->host->repository) &&
           text_equal(plan_control_root(plan, git_dir), git_dir);
}

bool parent_state_holds(const struct plan *plan, const char *path)
{
    const char *repository = plan->host->repository;
    if (!repository || !parent_state_is_in(plan, repository) ||
        !text_equal(plan_control_root(plan, path), repository) || text_equal(path, repository))
        return false;
    const char *relative = path_below(path, repository);
    for (size_t i = 0; i < COUNT_OF(nested); i++) {
        if (path_within(relative, nested[i]))
            return true;
    }
    AUTO_FREE char *top = xstrndup(relative, strcspn(relative, "/"));
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        if (glob_match_text(shared[i], top))
            return false;
    }
    return true;
}

/* Adds the paths of the parent's entries that exist, given the `names` at the top. */
static void list_entries(const struct plan *plan, const struct strings *names,
                         struct strings *paths)
{
    const char *repository = plan->host->repository;
    for (size_t i = 0; i < names->count + COUNT_OF(nested); i++) {
        AUTO_FREE char *path =
            path_join(repository, i < names->count ? names->items[i] : nested[i - names->count]);
        if (parent_state_holds(plan, path) && !strstr(path_name(path), SET_ASIDE_MARK) &&
            file_mode(path))
            strings_push(paths, take_text(&path));
    }
}

void parent_state_survey(struct survey *survey, bool commands_running)
{
    const char *repository = survey->plan->host->repository;
    AUTO(strings) names = {0};
    AUTO(strings) paths = {0};
    survey_list(survey, repository, &names);
    list_entries(survey->plan, &names, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        AUTO(route) route = {0};
        /* A new link may be a command's, and what has just gone must not be watched. */
        if (survey_locate(survey, paths.items[i], &route) && route.mode &&
            !(commands_running && route.links.count))
            survey_protect_route(survey, &route, reason);
    }
    /* The parent's git would take a repository that a command put there for its submodule's. */
    AUTO_FREE char *modules = path_join(repository, "modules");
    survey_protect(survey, modules, reason);
}

void parent_state_warn(struct plan *plan, const struct strings *replaced, struct strings *notices)
{
    const char *repository = plan->host->repository;
    if (!repository || !parent_state_is_in(plan, repository))
        return;
    struct strings *named = &survey_memory_of(plan)->named_parent_state;
    AUTO(strings) names = {0};
    AUTO(strings) paths = {0};
    AUTO(strings) news = {0};
    directory_list(AT_FDCWD, repository, &names);
    list_entries(plan, &names, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        bool was_open =
            !plan_rules_at(&plan->controls, path) || (replaced && strings_contain(replaced, path));
        if (!was_open || text_ends_with(path, ".lock") || strings_contain(named, path))
            continue;
        strings_add(named, path);
        strings_push(&news, text_first_line(path_below(path, repository), SHOWN_NAME_LENGTH));
    }
    AUTO_FREE char *summary = strings_summary(&news, LISTED_NAMES);
    if (news.count)
        strings_format(notices,
                       "In %s, the main working tree's %s changed while confined commands ran, "
                       "which could then write there too. Unless you used git there just now, look "
                       "at `git status` there before you commit.",
                       repository, summary);
}
