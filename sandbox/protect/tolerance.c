#include "sandbox/protect/tolerance.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/keys.h"
#include "sandbox/git/layout.h"
#include "sandbox/protect/memory.h"
#include "sandbox/roots_edit.h"

static bool has_harmless_keys(const char *path)
{
    AUTO(git_config) config = {.skips_includes = true};
    bool is_harmless = git_config_read(&config, path, NULL);
    for (size_t i = 0; is_harmless && i < config.count; i++)
        is_harmless = git_key_classify(config.settings[i].key, config.settings[i].value) ==
                      GIT_KEY_PREFERENCE;
    return is_harmless;
}

static bool has_only_samples(const char *path)
{
    AUTO(strings) names = {0};
    bool is_harmless = directory_list(AT_FDCWD, path, &names);
    for (size_t i = 0; is_harmless && i < names.count; i++)
        is_harmless = text_ends_with(names.items[i], ".sample");
    return is_harmless;
}

/* A fetch runs git in each repository that lends objects, with that repository's config. */
static bool is_users_lender(const struct plan *plan, const char *objects)
{
    AUTO(route) route = {0};
    if (*objects != '/' || !route_find(&route, objects, NULL) || !S_ISDIR(route.mode))
        return false;
    AUTO_FREE char *repository = path_parent(route.real);
    if (!git_is_repository(repository) || plan_commands_can_write(plan, repository))
        return false;
    AUTO_FREE char *storage = path_parent(plan->storage);
    const struct plan_rule *rule = plan_rules_over(&plan->paths, route.real);
    return !plan_is_replaceable(plan, objects) && !(rule && rule->access == PLAN_WRITE) &&
           !route_touches(&route, "/proc") && !route_touches(&route, "/dev") &&
           !route_touches(&route, plan->host->state) && !route_touches(&route, storage);
}

static bool names_users_lenders(const struct plan *plan, const char *path)
{
    AUTO(buffer) content = {0};
    AUTO(strings) lines = {0};
    bool is_harmless = file_read_at(AT_FDCWD, path, 64 * KIB, &content, NULL) &&
                       strlen(buffer_text(&content)) == content.length;
    strings_split(&lines, buffer_text(&content), "\n");
    for (size_t i = 0; is_harmless && i < lines.count; i++)
        is_harmless = is_users_lender(plan, lines.items[i]);
    return is_harmless;
}

/* A launch shows what its repository's list names, unless the record of roots has that list. */
static bool distrust(const struct plan *plan, const char *path, struct strings *notices)
{
    if (strings_contain(&plan->memory->tolerated, path))
        return true;
    if (!roots_add_file(plan->host, path, NULL))
        return false;
    strings_format(notices,
                   "%s appeared while confined commands ran, so the sandbox will not show the "
                   "repositories that it names. If it is yours: /sandbox forget %s",
                   path, path);
    return true;
}

bool tolerance_allows(const struct plan *plan, const char *path, struct strings *notices)
{
    struct stat status;
    if (!file_status(AT_FDCWD, path, &status))
        return false;
    /* A second name would let commands change the file after a mount has protected it. */
    bool is_file = S_ISREG(status.st_mode) && status.st_nlink == 1;
    bool is_allowed = false;
    if (is_file && text_ends_with(path, "/" GIT_ALTERNATES))
        is_allowed = names_users_lenders(plan, path) && distrust(plan, path, notices);
    else if (is_file && text_equal(path_name(path), "config.worktree"))
        is_allowed = has_harmless_keys(path);
    else if (S_ISDIR(status.st_mode) && text_equal(path_name(path), "hooks"))
        is_allowed = has_only_samples(path);
    if (is_allowed)
        strings_add_once(&plan->memory->tolerated, path);
    return is_allowed;
}
