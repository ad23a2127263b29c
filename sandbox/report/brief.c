#include "sandbox/report/brief.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/backend.h"
#include "sandbox/traits.h"

enum {
    LABEL_WIDTH = 13,
    ROW_WIDTH = 80 - LABEL_WIDTH,
};

void brief_write_rows(const char *label, const struct strings *rows, struct buffer *out)
{
    for (size_t i = 0; i < rows->count; i++)
        buffer_format(out, "%-*s%s\n", LABEL_WIDTH, i ? "" : label, rows->items[i]);
}

char *brief_list(const char *start, const struct strings *items, const char *lister)
{
    AUTO_FREE char *joined = strings_join(items, ", ");
    if (strlen(start) + strlen(joined) <= ROW_WIDTH && !strchr(joined, '\n'))
        return xformat("%s%s", start, joined);
    return xformat("%s%zu, which %s lists", start, items->count, lister);
}

static bool backend_says(const struct policy *policy, enum capability capability, const char *word)
{
    return text_equal(backend_for(policy, NULL)->capabilities[capability], word);
}

static void list_writable(const struct policy *policy, const struct host *host,
                          struct strings *rows)
{
    const struct traits traits = traits_of(policy);
    bool shares_temporary = backend_for(policy, NULL)->shares_temporary;
    enum commits commits = traits_commits(policy, host);
    if (traits.is_advisory) {
        strings_add_each(rows, "anywhere that you can, from a program or a script",
                         "dgc stops only the writes that a command line shows", NULL);
    } else if (traits.has_own_files) {
        strings_add(rows,
                    policy->mode == SANDBOX_READ_ONLY
                        ? "the pod's copy may change, but nothing returns to the host"
                        : "a copy of the project; changes come back as edits, after each call");
    } else if (policy->mode == SANDBOX_READ_ONLY) {
        strings_add(rows, shares_temporary
                              ? "only temporary folders"
                              : "none of your files; only the sandbox's private folders");
    } else {
        bool has_repository =
            host->repository && commits != COMMITS_NEED_GRANT && commits != COMMITS_IMPOSSIBLE;
        strings_format(rows, "the project%s%s, %s", has_repository ? ", its repository" : "",
                       policy->write_allow.count ? ", granted paths" : "",
                       shares_temporary ? "temporary folders" : "private folders");
        if (backend_says(policy, CAPABILITY_GIT_CONTROLS, "prevented"))
            strings_add(rows, "but not the git config and hooks that you have there");
    }
}

static void list_readable(const struct policy *policy, struct strings *rows)
{
    const struct traits traits = traits_of(policy);
    const char *granted =
        policy->read_allow.count || policy->write_allow.count ? ", granted paths" : "";
    if (traits.is_advisory)
        strings_add(rows, "every file that you can, credentials included");
    else if (traits.has_own_files)
        strings_add(rows, "a copy of the project, without what git ignores; the pod's image");
    else if (traits.guest_project)
        strings_format(rows, "the project, its repository%s, the guest's image", granted);
    else
        strings_format(rows, "the project%s, the system, your %sskills", granted,
                       policy->hides_toolchains ? "" : "toolchains and ");
    if (policy->hide.count)
        strings_push(rows,
                     brief_list("but not what is hidden: ", &policy->hide, "/sandbox unhide"));
}

static void list_reachable(const struct policy *policy, struct strings *rows)
{
    const struct traits traits = traits_of(policy);
    bool has_grants = policy->network_allow.count || policy->port_allow.count;
    if (traits.network_is_unverified)
        strings_add(rows, policy->network
                              ? "whatever the pod's template allows"
                              : "no network if the cluster enforces that, which dgc cannot check");
    else if (policy->network || traits.is_advisory)
        strings_format(rows, "the internet and your network%s",
                       traits.guest_project ? "" : ", with this machine's servers");
    else if (policy->localhost)
        strings_add(rows, "every server on this machine's localhost, and no other host");
    else
        strings_format(rows, "%s%s", has_grants ? "only the granted hosts and ports" : "no network",
                       traits.asks_about_hosts ? ", unless you allow a host" : "");
    if (traits.serves_git && policy->mode == SANDBOX_ON && policy->git_remotes.count)
        strings_add(rows, "the granted git remotes, through dgc and with your credentials");
}

static void add_grants(const char *kind, const struct strings *items, const struct host *host,
                       struct strings *grants)
{
    for (size_t i = 0; i < items->count; i++) {
        const char *item = items->items[i];
        const char *in_home = *item == '/' ? path_below(item, host->home) : NULL;
        strings_format(grants, "%s %s%s", kind, in_home ? "~/" : "", in_home ? in_home : item);
    }
}

/* Under read-only, the grants that would change something are not in force. */
static void list_grants(const struct policy *policy, const struct host *host, struct strings *rows)
{
    AUTO(strings) grants = {0};
    bool writes = policy->mode == SANDBOX_ON;
    add_grants("read", &policy->read_allow, host, &grants);
    add_grants(writes ? "write" : "read", &policy->write_allow, host, &grants);
    add_grants("env", &policy->env_allow, host, &grants);
    add_grants("socket", &policy->socket_allow, host, &grants);
    add_grants("device", &policy->device_allow, host, &grants);
    add_grants("host", &policy->network_allow, host, &grants);
    add_grants("port", &policy->port_allow, host, &grants);
    add_grants("publish", &policy->port_publish, host, &grants);
    if (policy->localhost)
        strings_add(&grants, "localhost");
    if (writes)
        add_grants("remote", &policy->git_remotes, host, &grants);
    if (writes && policy->git_signing)
        strings_add(&grants, "signing");
    if (writes && policy->worktree_commit)
        strings_add(&grants, "commits");
    strings_push(rows, grants.count ? brief_list("", &grants, "/sandbox revoke") : xstrdup("none"));
}

void brief_write_access(const struct policy *policy, const struct host *host, struct buffer *out)
{
    AUTO(strings) writable = {0};
    AUTO(strings) readable = {0};
    AUTO(strings) reachable = {0};
    AUTO(strings) grants = {0};
    list_writable(policy, host, &writable);
    list_readable(policy, &readable);
    list_reachable(policy, &reachable);
    list_grants(policy, host, &grants);
    brief_write_rows("Can write", &writable, out);
    brief_write_rows("Can read", &readable, out);
    brief_write_rows("Can reach", &reachable, out);
    brief_write_rows("Grants", &grants, out);
}

void brief_list_gaps(const struct policy *policy, const struct host *host, struct strings *gaps)
{
    const struct traits traits = traits_of(policy);
    bool writes = policy->mode == SANDBOX_ON;
    if (traits.is_advisory) {
        strings_add(gaps, "whatever a program or a script does");
        return;
    }
    if (writes && backend_says(policy, CAPABILITY_GIT_CONTROLS, "detected"))
        strings_add(gaps, "changes to git's config and hooks: taken back, not prevented");
    if (backend_says(policy, CAPABILITY_MODES, "no"))
        strings_add(gaps, "the modes and times of your files, which commands can change");
    if (backend_says(policy, CAPABILITY_PROCESSES, "no"))
        strings_add(gaps, "your other processes, which commands can see");
    if (traits.has_own_files)
        strings_add(gaps, "the pod, from whoever may port-forward or exec in its namespace");
    if (traits.guest_project && !traits.has_own_files && policy->microvm.extra_flags.count)
        strings_add(gaps, "whatever microvm.extra_flags gives the guest");
    if (policy->socket_allow.count || policy->device_allow.count || policy->port_allow.count ||
        policy->localhost)
        strings_add(gaps, "all that is behind a granted socket, device or port");
    if (host->user == 0 && !traits.guest_project)
        strings_add(gaps, "root's files in /etc, which commands can read, as dgc runs as root");
    if (writes)
        strings_add(gaps, "code that commands write in the project, once you run it yourself");
}
