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
#include "sandbox/git/host_config.h"
#include "sandbox/hiding.h"
#include "sandbox/roots.h"
#include "sandbox/set_aside.h"
#include "sandbox/supervisor/client.h"

static const char *const identity_keys[] = {
    "user.name",      "user.email",      "author.name", "author.email",
    "committer.name", "committer.email", NULL};

/* No key here holds or fetches a credential. The signing service adds its own. */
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

/* Some backends give commands another home, so a tilde must not be left to git. */
static void add_hooks_path(struct buffer *out, const struct host_config *config)
{
    const struct git_setting *setting = git_config_find(&config->user, "core.hookspath");
    if (!setting)
        return;
    const char *path = git_path_value(setting->value);
    AUTO_FREE char *expanded = path_expand(path, "", config->host->home_as_given);
    AUTO_FREE char *value =
        xformat("%.*s%s", (int)(path - setting->value), setting->value, expanded);
    git_config_add_text(out, setting->key, value);
}

static void compose(struct buffer *out, const struct host_config *config)
{
    const struct strings *environment = &config->host->environment;
    const char *email = variables_get_filled(environment, "EMAIL");
    if (email)
        git_config_add_text(out, "user.email", email);
    add_matching(out, &config->user, identity_keys);
    add_matching(out, &config->user, harmless_keys);
    add_hooks_path(out, config);
    /* The repository may take its identity from an include that the sandbox hides. */
    add_matching(out, &config->local, identity_keys);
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
static void read_user_list(const struct host_config *config, const struct roots *roots,
                           const char *key, const char *name, struct buffer *content)
{
    const struct host *host = config->host;
    const struct git_setting *setting = git_config_find(&config->user, key);
    AUTO(route) route = {0};
    AUTO_FREE char *path = setting && host_config_is_users(config, roots, setting)
                               ? path_expand(setting->value, host->project, host->home)
                               : git_user_file(host, name);
    if (!route_find(&route, path, NULL) || host_config_commands_chose(config, roots, &route.links))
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

bool git_identity_install(const struct host *host, const struct strings *hidden, int home,
                          struct error *error)
{
    AUTO(host_config) config = {0};
    AUTO(roots) roots = {0};
    if (!roots_read(&roots, host, error) || !host_config_read(&config, host, error))
        return false;
    AUTO(buffer) settings = {0};
    AUTO(buffer) ignores = {0};
    AUTO(buffer) attributes = {0};
    compose(&settings, &config);
    /* Git passes over this file where it is missing, and so where there are no services. */
    git_config_add_text(&settings, "include.path", CLIENT_DIRECTORY "/" CLIENT_GIT_CONFIG);
    AUTO(hiding) hiding = {0};
    AUTO(buffer) users_ignores = {0};
    hiding_read(&hiding, host, hidden);
    hiding_write_ignores(&hiding, &ignores);
    read_user_list(&config, &roots, "core.excludesfile", "ignore", &users_ignores);
    buffer_add_text(&ignores, buffer_text(&users_ignores));
    add_own_ignores(host, hidden, &ignores);
    read_user_list(&config, &roots, "core.attributesfile", "attributes", &attributes);
    return create_file(home, ".gitconfig", &settings, error) &&
           create_file(home, ".config/git/ignore", &ignores, error) &&
           create_file(home, ".config/git/attributes", &attributes, error);
}
