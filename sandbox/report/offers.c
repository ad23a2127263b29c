#include "sandbox/report/offers.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/report/explain.h"
#include "sandbox/report/preview.h"
#include "sandbox/secret_names.h"
#include "sandbox/traits.h"

enum {
    MAX_ENTRIES = 2000,
    /* An unbroken run of this many letters and digits may be a token. */
    SHORTEST_TOKEN = 20,
};

#define MAX_SETTINGS_FILE (64 * KIB)
#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+="

/* An `@` after a colon is taken for the password in a URL. */
static bool looks_secret(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (strspn(at, TOKEN_CHARACTERS) >= SHORTEST_TOKEN)
            return true;
    }
    const char *colon = strchr(text, ':');
    return secret_is_mentioned(text) || (colon && strchr(colon, '@'));
}

bool offers_variable_is_secret(const struct host *host, const char *name)
{
    const char *value = variables_get(&host->environment, name);
    return secret_is_mentioned(name) || text_ends_with(name, "_PWD") ||
           text_ends_with(name, "_PAT") || (value && looks_secret(value));
}

/* Programs keep their settings and their logins in the home's hidden entries. */
static bool is_among_settings(const struct host *host, const char *path)
{
    const char *relative = path_below(path, host->home);
    return relative && (*relative == '.' || path_within(relative, "Library")) &&
           !text_after(relative, ".cache/");
}

/* Of `settings`, the text is read too, and what cannot be examined counts as a secret. */
static bool may_hold_secret(const char *path, bool settings, size_t *left)
{
    const char *name = path_name(path);
    mode_t mode = file_mode(path);
    if (secret_file_pattern(name) || S_ISSOCK(mode) || text_ends_with(name, "_history") ||
        text_in(name, (const char *const[]){"token", "auth.json", NULL}) ||
        (settings && secret_is_mentioned(name)))
        return true;
    AUTO(buffer) text = {0};
    if (settings && S_ISREG(mode))
        return !file_read(path, MAX_SETTINGS_FILE, &text, NULL) ||
               strlen(buffer_text(&text)) != text.length || looks_secret(buffer_text(&text));
    AUTO(strings) names = {0};
    if (S_ISDIR(mode))
        directory_list(AT_FDCWD, path, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!*left)
            return settings;
        --*left;
        AUTO_FREE char *entry = path_join(path, names.items[i]);
        if (!text_equal(names.items[i], ".git") && may_hold_secret(entry, settings, left))
            return true;
    }
    return false;
}

static bool is_near_search_path(const struct host *host, const char *path)
{
    AUTO(strings) directories = {0};
    variables_split(&host->environment, "PATH", NULL, &directories);
    for (size_t i = 0; i < directories.count; i++) {
        AUTO_FREE char *real =
            *directories.items[i] == '/' ? route_locate(directories.items[i]) : NULL;
        if (real && (path_within(real, path) || path_within(path, real)))
            return true;
    }
    return false;
}

/* What the plan shows of its own accord is the system or a toolchain, which the user runs too. */
static bool may_hold_programs(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    AUTO_FREE char *git_dir = path_join(path, ".git");
    return is_among_settings(plan->host, path) || is_near_search_path(plan->host, path) ||
           file_mode(git_dir) || strstr(path, "/.git/") || text_ends_with(path, "/.git") ||
           (plan_shows(plan, path) && !text_equal(rule->reason, "sandbox_read_allow"));
}

/* These hold the user's keys, or run any program on the host. */
static bool is_powerful_socket(const struct host *host, const char *path)
{
    static const char *const parts[] = {
        "ssh",  "agent",  "gnupg",   "keyring", "docker", "podman",  "containerd", "crio",
        "lxd",  "incus",  "libvirt", "/bus",    "dbus",   "systemd", "x11",        "wayland",
        "tmux", "screen", "vscode",  "nvim",    "emacs",  NULL};
    const char *agent = variables_get(&host->environment, "SSH_AUTH_SOCK");
    AUTO_FREE char *real_agent = agent && *agent == '/' ? route_real_path(agent) : NULL;
    const char *relative = path_below(path, host->home);
    AUTO_FREE char *lowered = text_lowered(relative ? relative : path);
    return text_equal(path, real_agent) || text_holds_any(lowered, parts);
}

/* A folder that holds the project or another rule, such as /var, is wider than any denial needs. */
static bool is_too_wide(const struct plan *plan, const char *path)
{
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (path_within(rule->path, path) && !text_after(rule->reason, "sandbox_"))
            return true;
    }
    return path_within(path, plan->storage);
}

static bool is_risky(const struct plan *plan, const struct grant *grant)
{
    const char *subject = grant->subject;
    size_t left = MAX_ENTRIES;
    if (grant->kind == GRANT_VARIABLE)
        return offers_variable_is_secret(plan->host, subject);
    if (grant->kind == GRANT_SOCKET)
        return is_powerful_socket(plan->host, subject);
    if (grant->kind != GRANT_READ && grant->kind != GRANT_WRITE)
        return false;
    return is_too_wide(plan, subject) ||
           (grant->kind == GRANT_WRITE && may_hold_programs(plan, subject)) ||
           may_hold_secret(subject, is_among_settings(plan->host, subject), &left);
}

static bool is_cured(const struct plan *plan, const struct grant *grant)
{
    if (grant->kind == GRANT_PORT)
        return true;
    if (grant->kind == GRANT_VARIABLE)
        return variables_get(&plan->environment, grant->subject) != NULL;
    if (grant->kind == GRANT_COMMITS)
        return traits_commits(&plan->policy, plan->host) != COMMITS_IMPOSSIBLE;
    enum visibility visibility = explain_visibility(plan, grant->subject);
    return visibility == VISIBILITY_WRITABLE ||
           (visibility == VISIBILITY_READ_ONLY && grant->kind == GRANT_READ);
}

bool offers_accept(const struct plan *plan, const struct grant *grant)
{
    AUTO(policy) trial = {0};
    AUTO(plan) after = {0};
    policy_copy(&trial, &plan->policy);
    grant_apply(grant, &trial);
    return !is_risky(plan, grant) && preview_plan(&after, plan->host, &trial, NULL) &&
           is_cured(&after, grant);
}
