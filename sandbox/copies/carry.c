#include "sandbox/copies/carry.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/keys.h"
#include "sandbox/git/names.h"
#include "sandbox/git/values.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

/* A key in its three parts. `name` is NULL where it has only two. */
struct key {
    const char *whole;
    char *section;
    char *name;
    const char *variable;
};

struct choice {
    const struct carry *carry;
    json_t *changes;
    json_t *chosen;
    /* All that the user's git reads: the host's file with its includes, and the user's files. */
    json_t *effective;
};

static struct key key_split(const char *whole)
{
    const char *first = strchr(whole, '.');
    const char *last = strrchr(whole, '.');
    return (struct key){whole, xstrndup(whole, (size_t)(first - whole)),
                        first == last ? NULL : xstrndup(first + 1, (size_t)(last - first - 1)),
                        last + 1};
}

static void key_release(struct key *key)
{
    free_pointer(&key->section);
    free_pointer(&key->name);
}

static json_t *effective_values(struct choice *choice)
{
    if (choice->effective)
        return choice->effective;
    const struct host *host = choice->carry->plan->host;
    AUTO(git_config) config = {.home = host->home};
    AUTO_FREE char *file = path_join(choice->carry->git_dir, "config");
    git_config_read_user(&config, host);
    git_config_read(&config, file, NULL);
    choice->effective = git_values_of(&config);
    return choice->effective;
}

static bool is_out_of_reach(const struct plan *plan, const char *path)
{
    AUTO(route) route = {0};
    return route_find(&route, path, NULL) && !plan_commands_can_write(plan, route.real) &&
           !plan_route_is_steerable(plan, &route);
}

/* A push runs the hooks at a path. Git also tries two other spellings of it. */
static bool is_ordinary_path(const struct plan *plan, const char *path)
{
    AUTO_FREE char *real = *path == '/' && !strchr(path, '%') ? route_real_path(path) : NULL;
    AUTO_FREE char *inner = path_join(path, ".git");
    AUTO_FREE char *suffixed = xformat("%s.git", real ? real : path);
    return real && plan_shows(plan, real) && is_out_of_reach(plan, path) &&
           is_out_of_reach(plan, inner) && is_out_of_reach(plan, suffixed);
}

bool carry_is_ordinary_url(const struct plan *plan, const char *url)
{
    enum git_key_kind kind = git_key_classify("remote.any.url", url);
    if (kind == GIT_KEY_LOCAL_URL)
        return is_ordinary_path(plan, text_after(url, "file://") ? url + strlen("file://") : url);
    const char *scheme_end = strstr(url, "://");
    if (kind != GIT_KEY_REMOTE ||
        (scheme_end && !text_after(url, "https://") && !text_after(url, "ssh://")))
        return false;
    const char *authority = scheme_end ? scheme_end + strlen("://") : url;
    size_t user_length = strcspn(authority, "@/");
    bool has_password = authority[user_length] == '@' && strcspn(authority, ":") < user_length;
    return !has_password;
}

/* The user's own `insteadOf` may turn a URL into a path or a helper. */
static bool is_ordinary_for_user(struct choice *choice, const char *url)
{
    const struct plan *plan = choice->carry->plan;
    const char *whole = NULL;
    json_t *list = NULL;
    json_object_foreach (effective_values(choice), whole, list) {
        AUTO(key) key = key_split(whole);
        for (size_t i = 0; glob_match_text("url.*.*insteadof", whole) && i < json_array_size(list);
             i++) {
            const char *rest = text_after(url, json_string_value(json_array_get(list, i)));
            AUTO_FREE char *rewritten = rest ? xformat("%s%s", key.name, rest) : NULL;
            if (rewritten && !carry_is_ordinary_url(plan, rewritten))
                return false;
        }
    }
    return carry_is_ordinary_url(plan, url);
}

/* A remote of that name would inherit what the user has said of another. */
static bool is_spoken_for(struct choice *choice, const struct key *url_key)
{
    const struct carry *carry = choice->carry;
    const struct policy *policy = carry->policy;
    AUTO_FREE char *prefix = xformat("remote.%s.", url_key->name);
    AUTO_FREE char *old_file = xformat("%s/remotes/%s", carry->git_dir, url_key->name);
    if (json_object_get(carry->remotes->had, url_key->whole) || file_mode(old_file) ||
        glob_match_any(&policy->git_remotes, url_key->name) ||
        glob_match_any(&policy->git_push_allow, url_key->name) ||
        glob_match_any(&policy->git_push_ask, url_key->name) ||
        glob_match_any(&policy->git_push_deny, url_key->name))
        return true;
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (effective_values(choice), key, list) {
        bool picks_remote =
            glob_match_text("branch.*remote", key) || text_equal(key, "remote.pushdefault");
        if (text_after(key, prefix) ||
            (picks_remote && text_equal(git_values_last(choice->effective, key), url_key->name)))
            return true;
    }
    return false;
}

/* `git remote rename` removes one remote and adds another with its URL. */
static bool is_renamed(const struct choice *choice, const char *url)
{
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (choice->changes, key, list) {
        if (!json_array_size(list) && glob_match_text("remote.*.url", key) &&
            text_equal(git_values_last(choice->carry->host, key), url))
            return true;
    }
    return false;
}

static bool is_new_remote(struct choice *choice, const struct key *key, const json_t *list)
{
    const char *url = json_string_value(json_array_get(list, 0));
    return json_array_size(list) == 1 && !key->name[strspn(key->name, NAME_CHARACTERS)] &&
           *key->name != '.' && !strstr(key->name, "..") && !is_spoken_for(choice, key) &&
           !is_renamed(choice, url) && is_ordinary_for_user(choice, url);
}

/* A fetch overwrites whatever its destination names, such as a local branch. And one name that git
 * refuses would make it fail in every command that reads the remotes. */
static bool fetches_into_own_place(const struct key *key, const json_t *list)
{
    AUTO_FREE char *place = xformat(":refs/remotes/%s/", key->name);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *value = json_string_value(json_array_get(list, i));
        value += *value == '+';
        AUTO_FREE char *source = xstrndup(value, strcspn(value, ":"));
        const char *rest = value + strlen(source);
        bool is_pattern = strchr(source, '*') != NULL;
        if (!text_after(rest, place) || !git_is_ref_name(source, is_pattern) ||
            !git_is_ref_name(rest + 1, is_pattern))
            return false;
    }
    return json_array_size(list) > 0;
}

static bool takes_remote(struct choice *choice, const struct key *key, const json_t *list)
{
    if (text_equal(key->variable, "url"))
        return is_new_remote(choice, key, list);
    AUTO_FREE char *url = xformat("remote.%s.url", key->name);
    bool is_same_remote = json_object_get(choice->changes, url)
                              ? json_object_get(choice->chosen, url) != NULL
                              : json_object_get(choice->carry->host, url) != NULL;
    if (!is_same_remote || text_equal(key->variable, "pushurl"))
        return false;
    return !text_equal(key->variable, "fetch") || fetches_into_own_place(key, list);
}

static bool is_users_remote(struct choice *choice, const char *name)
{
    AUTO_FREE char *key = xformat("remote.%s.url", name);
    const char *url = git_values_last(effective_values(choice), key);
    return text_equal(name, ".") ||
           (url && !remotes_match(choice->carry->remotes->added, key, url));
}

/* `git remote remove` and `rename` also change each branch that tracked the remote. */
static bool takes_choice_of_remote(struct choice *choice, const char *key)
{
    const char *before = git_values_last(choice->carry->host, key);
    const char *after = git_values_last(choice->carry->inside, key);
    AUTO_FREE char *old_url = before ? xformat("remote.%s.url", before) : NULL;
    const json_t *old_change = old_url ? json_object_get(choice->changes, old_url) : NULL;
    return (!old_change || json_array_size(old_change)) &&
           json_array_size(json_object_get(choice->carry->inside, key)) <= 1 &&
           (!after || is_users_remote(choice, after));
}

static bool takes_tracking(struct choice *choice, const struct key *key, const json_t *list)
{
    if (!text_equal(key->variable, "merge"))
        return takes_choice_of_remote(choice, key->whole);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!git_is_ref_name(json_string_value(json_array_get(list, i)), false))
            return false;
    }
    AUTO_FREE char *remote = xformat("branch.%s.remote", key->name);
    return !json_object_get(choice->changes, remote) || takes_choice_of_remote(choice, remote);
}

static bool takes_submodule(struct choice *choice, const struct key *key, const json_t *list)
{
    if (key->name && strstr(key->name, ".."))
        return false;
    if (!text_equal(key->variable, "url") || !json_array_size(list))
        return true;
    const json_t *had = choice->carry->remotes->had;
    const char *url = json_string_value(json_array_get(list, 0));
    if (json_array_size(list) > 1 || json_object_get(choice->carry->host, key->whole))
        return false;
    return json_object_get(had, key->whole) ? remotes_match(had, key->whole, url)
                                            : is_ordinary_for_user(choice, url);
}

static bool is_harmless_file(const char *directory)
{
    AUTO_FREE char *path = path_join(directory, "config.worktree");
    AUTO(git_config) config = {.skips_includes = true};
    bool is_harmless = git_config_read(&config, path, NULL);
    for (size_t i = 0; is_harmless && i < config.count; i++)
        is_harmless = git_key_is_harmless(&config, &config.settings[i]);
    return is_harmless;
}

/* This switch brings every config.worktree of the repository to life. */
static bool takes_worktree_config(const struct choice *choice)
{
    const struct carry *carry = choice->carry;
    AUTO_FREE char *records = path_join(carry->git_dir, "worktrees");
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, records, &names);
    bool takes = text_equal(git_values_last(carry->inside, "extensions.worktreeconfig"), "true") &&
                 is_harmless_file(carry->git_dir);
    for (size_t i = 0; takes && i < names.count; i++) {
        AUTO_FREE char *record = path_join(records, names.items[i]);
        takes = is_harmless_file(record);
    }
    return takes;
}

/* `git sparse-checkout` sets both. */
static bool takes_format(const struct choice *choice, const char *key, const json_t *list)
{
    bool is_upgrade = text_equal(key, "core.repositoryformatversion") &&
                      text_equal(git_values_last(choice->carry->inside, key), "1");
    return json_array_size(list) == 1 &&
           (is_upgrade || text_equal(key, "extensions.worktreeconfig")) &&
           takes_worktree_config(choice);
}

/* A key that is removed is judged by the values that it had. */
static enum git_key_kind classify(const struct choice *choice, const char *key, const json_t *list)
{
    const json_t *values = json_array_size(list) ? list : json_object_get(choice->carry->host, key);
    enum git_key_kind kind = GIT_KEY_UNLISTED;
    for (size_t i = 0; i < json_array_size(values); i++) {
        enum git_key_kind next =
            git_key_classify(key, json_string_value(json_array_get(values, i)));
        if (i && next != kind)
            return GIT_KEY_UNLISTED;
        kind = next;
    }
    return kind == GIT_KEY_LOCAL_URL ? GIT_KEY_REMOTE : kind;
}

static bool takes(struct choice *choice, const char *whole, const json_t *list)
{
    enum git_key_kind kind = classify(choice, whole, list);
    if (kind == GIT_KEY_PREFERENCE || !choice->carry->remotes)
        return kind == GIT_KEY_PREFERENCE;
    if (kind != GIT_KEY_REMOTE)
        return kind == GIT_KEY_FORMAT && takes_format(choice, whole, list);
    AUTO(key) key = key_split(whole);
    if (text_equal(key.section, "submodule"))
        return takes_submodule(choice, &key, list);
    if (text_equal(key.section, "branch"))
        return takes_tracking(choice, &key, list);
    return key.name && takes_remote(choice, &key, list);
}

static void choose(struct choice *choice, bool urls)
{
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (choice->changes, key, list) {
        if (text_ends_with(key, ".url") == urls && takes(choice, key, list))
            json_object_set_nocheck(choice->chosen, key, list);
    }
}

json_t *carry_choose(const struct carry *carry, json_t *changes)
{
    struct choice choice = {carry, changes, .chosen = json_object()};
    /* The other keys of a remote go where its URL goes. */
    choose(&choice, true);
    choose(&choice, false);
    json_release(&choice.effective);
    return choice.chosen;
}
