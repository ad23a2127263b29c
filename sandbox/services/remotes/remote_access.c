#include "sandbox/services/remotes/remote_access.h"

#include "base/glob.h"
#include "base/text.h"
#include "sandbox/copies/remotes.h"
#include "sandbox/planning/cleaning.h"
#include "sandbox/planning/recording.h"
#include "sandbox/report/log.h"

enum {
    SHOWN_LENGTH = 200,
    LOGGED_CHANGES = 20,
};

static bool is_added(const struct strings *added, const char *name)
{
    AUTO_FREE char *key = xformat("remote.%s.url", name);
    return strings_contain(added, key);
}

static bool name_counts(const struct remote_access *access, const struct listed_remote *remote)
{
    return remote->name && access->trusts_repository && !is_added(&access->added, remote->name);
}

static const char *label_of(const struct remote_access *access, const struct listed_remote *remote)
{
    return name_counts(access, remote) ? remote->name : remote->shown_url;
}

static bool is_granted(const struct remote_access *access, const struct listed_remote *remote)
{
    const struct strings *grants = &access->call->policy->git_remotes;
    return strings_contain(grants, label_of(access, remote)) ||
           strings_contain(grants, remote->shown_url);
}

/* Several remotes may have one URL. One with a grant comes first, and then the one that git named.
 */
static int rank(const struct remote_access *access, const struct listed_remote *remote,
                const char *name)
{
    return 2 * is_granted(access, remote) + text_equal(remote->name, name);
}

bool remote_access_find(struct remote_access *access, const char *name, const char *url,
                        bool pushes, struct error *error)
{
    const struct service_call *call = access->call;
    struct remote_list *list = &access->list;
    remote_list_read(list, call->host, call->policy);
    const char *repository = list->config.layout.common_dir;
    access->trusts_repository = repository && recording_repository_is_users(call->host, repository);
    if (repository && !remotes_list_added(call->host, repository, &access->added, error))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_remote *remote = &list->items[i];
        if (!remote_list_leads_to(list, remote, url))
            continue;
        strings_add_once(&access->aliases, remote->shown_url);
        if (remote->name)
            strings_add_once(&access->aliases, remote->name);
        if ((remote->pushes || !pushes) &&
            (!access->remote || rank(access, remote, name) > rank(access, access->remote, name)))
            access->remote = remote;
    }
    if (access->remote) {
        access->label = label_of(access, access->remote);
        return true;
    }
    AUTO_FREE char *cleaned = cleaned_urls(url);
    AUTO_FREE char *shown = text_first_line(cleaned, SHOWN_LENGTH);
    return error_set(error,
                     "outside the sandbox, no remote has %s as its SSH or HTTP URL%s.\nFix: add "
                     "the remote there, or grant the URL with /sandbox allow remote URL.",
                     shown, pushes ? " for pushes" : "");
}

/* The caller frees the result. */
static char *describe(const struct remote_access *access)
{
    const struct listed_remote *remote = access->remote;
    return remote->name ? xformat("%s (%s)", remote->name, remote->shown_url)
                        : xstrdup(remote->shown_url);
}

bool remote_access_check_grant(const struct remote_access *access, struct error *error)
{
    if (is_granted(access, access->remote))
        return true;
    AUTO_FREE char *subject = describe(access);
    const struct service_question question = {
        "git remote", subject,
        "git wants to reach this remote, which dgc would do with your credentials; yes allows "
        "fetching for this launch, and a push asks again",
        "sandbox_git_remotes", .item = access->label};
    enum service_answer answer = service_call_ask(access->call, &question);
    if (answer == SERVICE_ALLOWED)
        return true;
    remote_access_log(access, "remote", "refused", NULL);
    if (answer == SERVICE_DENIED)
        return error_set(error, "the user did not allow the remote %s.", subject);
    bool name_is_void = access->remote->name && !name_counts(access, access->remote);
    return error_set(
        error,
        "the remote %s is not granted.%s\nTo allow it: /sandbox allow remote %s "
        "(sandbox_git_remotes)",
        subject,
        name_is_void ? " A command may have made this repository or this remote, so a grant or a "
                       "GitPush rule must name the URL."
                     : "",
        access->label);
}

/* Returns the first pattern that matches one of `names`, borrowed, or NULL. */
static const char *find_rule(const struct strings *patterns, const struct strings *names)
{
    for (size_t i = 0; i < patterns->count; i++) {
        for (size_t j = 0; j < names->count; j++) {
            if (glob_match_text(patterns->items[i], names->items[j]))
                return patterns->items[i];
        }
    }
    return NULL;
}

bool remote_access_check_denial(const struct remote_access *access, struct error *error)
{
    const char *pattern = find_rule(&access->call->policy->git_push_deny, &access->aliases);
    if (pattern)
        remote_access_log(access, "push", "refused", NULL);
    return !pattern || error_set(error, "the deny rule GitPush(%s) forbids pushes to %s.", pattern,
                                 access->label);
}

bool remote_access_check_push(const struct remote_access *access, const char *changes,
                              const char *danger, struct error *error)
{
    const struct policy *policy = access->call->policy;
    AUTO(strings) names = {0};
    strings_add_each(&names, access->label, access->remote->shown_url, NULL);
    const char *asking = find_rule(&policy->git_push_ask, &access->aliases);
    if (!danger && !asking && find_rule(&policy->git_push_allow, &names))
        return true;
    AUTO_FREE char *remote = describe(access);
    AUTO_FREE char *subject = xformat("%s\n%s", remote, changes);
    AUTO_FREE char *pattern = glob_escape(access->label);
    AUTO_FREE char *rule = danger || asking ? NULL : xformat("GitPush(%s)", pattern);
    AUTO_FREE char *reason = NULL;
    if (danger)
        reason = xformat("this push %s, which always asks", danger);
    else if (asking)
        reason = xformat("the ask rule GitPush(%s) covers this push", asking);
    else
        reason = xstrdup("no rule allows this push");
    const struct service_question question = {"git push", subject, reason, .rule = rule};
    enum service_answer answer = service_call_ask(access->call, &question);
    if (answer == SERVICE_ALLOWED)
        return true;
    remote_access_log(access, "push", "refused", changes);
    if (answer == SERVICE_DENIED)
        return error_set(error, "the user denied this push.");
    if (rule)
        return error_set(error, "%s, and nobody can be asked.\nTo allow it: /permissions allow %s",
                         reason, rule);
    return error_set(error, "%s, and nobody can be asked.\nFix: push from dgc's shell.", reason);
}

void remote_access_log(const struct remote_access *access, const char *event, const char *outcome,
                       const char *changes)
{
    AUTO(strings) lines = {0};
    strings_split(&lines, changes ? changes : "", "\n");
    AUTO_FREE char *summary = strings_summary(&lines, LOGGED_CHANGES);
    log_event(access->call->host, event,
              json_pack("{so so ss so*}", "remote", json_text(access->label), "url",
                        json_text(access->remote->shown_url), "outcome", outcome, "changes",
                        changes ? json_text(summary) : NULL));
}

void remote_access_release(struct remote_access *access)
{
    remote_list_release(&access->list);
    strings_release(&access->aliases);
    strings_release(&access->added);
}

bool remote_access_check_new_grant(const struct host *host, const char *grant, struct error *error)
{
    AUTO(policy) trial = {0};
    AUTO(remote_list) list = {0};
    strings_add(&trial.git_remotes, grant);
    remote_list_read(&list, host, &trial);
    AUTO(strings) added = {0};
    if (list.config.layout.common_dir &&
        !remotes_list_added(host, list.config.layout.common_dir, &added, error))
        return false;
    if (is_added(&added, grant))
        return error_set(error,
                         "a command added the remote %s.\nFix: check its URL with /git, and "
                         "type /git accept remote.%s first.",
                         grant, grant);
    for (size_t i = 0; i < list.count; i++) {
        const struct listed_remote *remote = &list.items[i];
        if (text_equal(remote->shown_url, grant))
            return true;
        if (text_equal(remote->name, grant))
            return recording_repository_is_users(host, list.config.layout.common_dir) ||
                   error_set(error,
                             "a command may have made this repository, so its names prove nothing."
                             "\nFix: check the URL, and type /sandbox allow remote %s",
                             remote->shown_url);
    }
    return error_set(error,
                     "outside the sandbox, this project has no remote %s with an SSH or HTTP URL. "
                     "A submodule is granted by its URL.",
                     grant);
}
