#include "sandbox/planning/git_identity.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/git/config.h"
#include "sandbox/git/layout.h"
#include "sandbox/protect/sweep.h"
#include "sandbox/roots.h"
#include "sandbox/supervisor/client.h"

static const char *const identity_keys[] = {
    "user.name",      "user.email",      "author.name", "author.email",
    "committer.name", "committer.email", NULL};

/* No key here holds or fetches a credential. None is about signing, whose keys stay outside. */
static const char *const harmless_keys[] = {"user.useconfigonly",
                                            "core.autocrlf",
                                            "core.eol",
                                            "core.safecrlf",
                                            "core.whitespace",
                                            "core.quotepath",
                                            "core.abbrev",
                                            "core.commentchar",
                                            "init.defaultbranch",
                                            "safe.directory",
                                            "color.*",
                                            "advice.*",
                                            "status.*",
                                            "log.date",
                                            "log.decorate",
                                            "pull.rebase",
                                            "pull.ff",
                                            "push.default",
                                            "push.autosetupremote",
                                            "fetch.prune",
                                            "merge.ff",
                                            "merge.conflictstyle",
                                            "rebase.autostash",
                                            "rebase.autosquash",
                                            "rebase.updaterefs",
                                            "rerere.*",
                                            "diff.algorithm",
                                            "diff.renames",
                                            "branch.sort",
                                            "tag.sort",
                                            "filter.lfs.*",
                                            "alias.*",
                                            NULL};

/* In git these variables outrank the files. EMAIL is not here, since it is only a last resort. */
static const struct {
    const char *variable;
    const char *key;
} identity_variables[] = {
    {"GIT_AUTHOR_NAME", "author.name"},
    {"GIT_AUTHOR_EMAIL", "author.email"},
    {"GIT_COMMITTER_NAME", "committer.name"},
    {"GIT_COMMITTER_EMAIL", "committer.email"},
};

/* The facts that includeIf conditions are tested against. */
struct repository {
    const struct host *host;
    struct git_layout layout;
    struct git_config local;
};

/* To git, a pattern that ends in a slash covers everything below. */
static bool matches(const char *pattern, const char *text, bool any_case)
{
    AUTO_FREE char *full = xformat("%s%s", pattern, text_ends_with(pattern, "/") ? "**" : "");
    AUTO_FREE char *lowered_pattern = text_lowered(full);
    AUTO_FREE char *lowered_text = text_lowered(text);
    return any_case ? glob_match_path(lowered_pattern, lowered_text) : glob_match_path(full, text);
}

static bool in_git_dir(const struct repository *repository, const char *pattern, const char *origin,
                       bool any_case)
{
    AUTO_FREE char *base = text_after(pattern, "./") ? path_parent(origin) : xstrdup("**");
    const char *rest = text_after(pattern, "./") ? pattern + 2 : pattern;
    AUTO_FREE char *expanded = path_expand(rest, base, repository->host->home);
    AUTO_FREE char *full = xformat("%s%s", expanded, text_ends_with(pattern, "/") ? "/" : "");
    return matches(full, repository->layout.pointer.real, any_case);
}

static bool on_branch(const struct repository *repository, const char *pattern)
{
    AUTO_FREE char *file = path_join(repository->layout.pointer.real, "HEAD");
    AUTO_FREE char *head = file_read_trimmed(file);
    const char *branch = head ? text_after(head, "ref: refs/heads/") : NULL;
    return branch && matches(pattern, branch, false);
}

static bool has_remote(const struct repository *repository, const char *pattern)
{
    for (size_t i = 0; i < repository->local.count; i++) {
        const struct git_setting *setting = &repository->local.settings[i];
        if (glob_match_text("remote.*.url", setting->key) &&
            glob_match_path(pattern, setting->value))
            return true;
    }
    return false;
}

static bool condition_holds(const void *data, const char *condition, const char *origin)
{
    const struct repository *repository = data;
    const char *pattern = NULL;
    if (!repository->layout.common_dir)
        return false;
    if ((pattern = text_after(condition, "gitdir:")))
        return in_git_dir(repository, pattern, origin, false);
    if ((pattern = text_after(condition, "gitdir/i:")))
        return in_git_dir(repository, pattern, origin, true);
    if ((pattern = text_after(condition, "onbranch:")))
        return on_branch(repository, pattern);
    pattern = text_after(condition, "hasconfig:remote.*.url:");
    return pattern && has_remote(repository, pattern);
}

static void add_matching(struct buffer *out, const struct git_config *config,
                         const char *const *patterns)
{
    for (size_t i = 0; i < config->count; i++) {
        const struct git_setting *setting = &config->settings[i];
        /* An alias that is a shell command, or that sets an option, may well spell out a token. */
        if (text_after(setting->key, "alias.") &&
            (strchr("!-", setting->value[0]) || strstr(setting->value, "://")))
            continue;
        for (const char *const *pattern = patterns; *pattern; pattern++) {
            if (glob_match_text(*pattern, setting->key))
                git_config_add_text(out, setting->key, setting->value);
        }
    }
}

static void compose(struct buffer *out, const struct repository *repository,
                    const struct git_config *user)
{
    const struct strings *environment = &repository->host->environment;
    const char *email = variables_get_filled(environment, "EMAIL");
    if (email)
        git_config_add_text(out, "user.email", email);
    add_matching(out, user, identity_keys);
    add_matching(out, user, harmless_keys);
    /* The repository may take its identity from an include that the sandbox hides. */
    add_matching(out, &repository->local, identity_keys);
    for (size_t i = 0; i < COUNT_OF(identity_variables); i++) {
        const char *value = variables_get_filled(environment, identity_variables[i].variable);
        if (value)
            git_config_add_text(out, identity_variables[i].key, value);
    }
}

static bool create_file(int home, const char *path, const struct buffer *content,
                        struct error *error)
{
    if (!content->length)
        return true;
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = directory_make_below(home, parent, 0700);
    AUTO_CLOSE int fd =
        openat(directory, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return (fd >= 0 && fd_write_all(fd, content->data, content->length)) ||
           error_system(error, "cannot write %s in the private home", path);
}

/* A command must not get to choose, through any project, which file of the host is copied in. */
static bool commands_chose(const struct host *host, const struct roots *roots,
                           const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (path_within(paths->items[i], host->project) ||
            roots_have_changed(roots, paths->items[i]))
            return true;
    }
    return false;
}

static bool is_users_setting(const struct host *host, const struct roots *roots,
                             const struct git_setting *setting)
{
    AUTO(route) route = {0};
    if (!setting || !route_find(&route, setting->origin, NULL))
        return false;
    strings_add(&route.links, route.real);
    return !commands_chose(host, roots, &route.links);
}

static void read_user_list(const struct host *host, const struct roots *roots,
                           const struct git_setting *setting, const char *name,
                           struct buffer *content)
{
    AUTO(route) route = {0};
    AUTO_FREE char *path = is_users_setting(host, roots, setting)
                               ? path_expand(setting->value, host->project, host->home)
                               : git_user_file(host, name);
    if (!route_find(&route, path, NULL) || commands_chose(host, roots, &route.links))
        return;
    file_read_real(route.real, 4 * MIB, content, NULL);
}

static void add_own_ignores(const struct host *host, const struct strings *hidden,
                            struct buffer *ignores)
{
    buffer_end_line(ignores);
    buffer_add_text(ignores, "*" SET_ASIDE_MARK "*\n");
    for (size_t i = 0; i < hidden->count; i++) {
        AUTO_FREE char *path = path_expand(hidden->items[i], host->project, host->home);
        AUTO_FREE char *tidy = path_tidy(path);
        const char *relative = path_below(tidy, host->project);
        AUTO_FREE char *pattern =
            relative && !strchr(relative, '\n') ? glob_escape(relative) : NULL;
        if (pattern)
            buffer_format(ignores, "/%s\n", pattern);
    }
}

static void repository_release(struct repository *repository)
{
    git_layout_release(&repository->layout);
    git_config_release(&repository->local);
}

bool git_identity_install(const struct host *host, const struct strings *hidden, int home,
                          struct error *error)
{
    AUTO(repository) repository = {.host = host};
    repository.local = (struct git_config){
        .home = host->home, .condition = condition_holds, .condition_data = &repository};
    AUTO(git_config) user = repository.local;
    AUTO(roots) roots = {0};
    if (!roots_read(&roots, host, error) ||
        !git_layout_find(&repository.layout, host->project, error))
        return false;
    if (repository.layout.kind == GIT_OWN || repository.layout.kind == GIT_LINKED) {
        AUTO_FREE char *file = path_join(repository.layout.common_dir, "config");
        git_config_read(&repository.local, file, NULL);
    }
    git_config_read_user(&user, host);
    AUTO(buffer) settings = {0};
    AUTO(buffer) ignores = {0};
    AUTO(buffer) attributes = {0};
    compose(&settings, &repository, &user);
    /* Git passes over this file where it is missing, and so where there are no services. */
    git_config_add_text(&settings, "include.path", CLIENT_DIRECTORY "/" CLIENT_GIT_CONFIG);
    read_user_list(host, &roots, git_config_find(&user, "core.excludesfile"), "ignore", &ignores);
    add_own_ignores(host, hidden, &ignores);
    read_user_list(host, &roots, git_config_find(&user, "core.attributesfile"), "attributes",
                   &attributes);
    return create_file(home, ".gitconfig", &settings, error) &&
           create_file(home, ".config/git/ignore", &ignores, error) &&
           create_file(home, ".config/git/attributes", &attributes, error);
}
