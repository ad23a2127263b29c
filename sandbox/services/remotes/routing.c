#include "sandbox/services/remotes/routing.h"

#include <string.h>

#include "base/glob.h"
#include "base/sha256.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "sandbox/network/rules.h"
#include "sandbox/services/remotes/remote_list.h"

static bool commands_reach(const struct policy *policy, const char *url)
{
    AUTO(address) address = {0};
    if (policy->network || !url_find_address(url, &address))
        return policy->network;
    return (url_is_http(url) && rules_list_host(&policy->network_allow, &address)) ||
           rules_list_port(&policy->port_allow, &address);
}

/* A remote without a grant is left alone if commands can reach it by themselves. */
static bool is_routed(const struct policy *policy, const struct listed_remote *remote)
{
    return remote->fetches &&
           ((remote->name && strings_contain(&policy->git_remotes, remote->name)) ||
            strings_contain(&policy->git_remotes, remote->shown_url) ||
            !commands_reach(policy, remote->url));
}

static void add_setting(struct buffer *out, const char *section, const char *subsection,
                        const char *name, const char *value)
{
    AUTO_FREE char *key = xformat("%s.%s.%s", section, subsection, name);
    git_config_add_text(out, key, value);
}

/* Git LFS picks a transfer agent by the server's URL, so the remote gets one that leads nowhere.
 * The agent is told only the remote's name, so a shell finds the rest. */
static void add_lfs_agent(struct buffer *out, const char *name, const char *id)
{
    AUTO_FREE char *server = xformat("https://dgc.invalid/%s", id);
    AUTO_FREE char *agent = xformat("customtransfer.%s", id);
    AUTO_FREE char *quoted = shell_quote(name);
    AUTO_FREE char *arguments =
        xformat("lfs %s \"$(git config remote.%s.url)\" \"$(git config remote.%s.pushurl)\" "
                "\"$(git lfs env | sed -n s/^TempDir=//p)\"",
                quoted, quoted, quoted);
    add_setting(out, "remote", name, "lfsurl", server);
    add_setting(out, "lfs", server, "standalonetransferagent", id);
    add_setting(out, "lfs", server, "locksverify", "false");
    add_setting(out, "lfs", agent, "path", CLIENT_PROGRAM);
    add_setting(out, "lfs", agent, "args", arguments);
    add_setting(out, "lfs", agent, "concurrent", "false");
}

static void add_route(struct service_files *files, const struct listed_remote *remote)
{
    /* A clone, and so a submodule, calls its remote this. */
    const char *name = remote->name ? remote->name : "origin";
    AUTO_FREE char *hash = sha256_hex(name, strlen(name));
    AUTO_FREE char *id = xformat("dgc-%.12s", hash);
    AUTO_FREE char *pattern = glob_escape(remote->url);
    AUTO_FREE char *condition = xformat("hasconfig:remote.*.url:%s", pattern);
    add_setting(&files->git_config, "includeIf", condition, "path", id);
    if (strings_contain(&files->names, id))
        return;
    AUTO(buffer) settings = {0};
    add_setting(&settings, "remote", name, "vcs", "dgc");
    add_lfs_agent(&settings, name, id);
    /* Git runs its helper as `git remote-dgc`, so an alias saves a place on PATH. */
    git_config_add_text(&settings, "alias.remote-dgc", "!" CLIENT_PROGRAM " remote");
    git_config_add_text(&settings, "protocol.dgc.allow", "always");
    service_files_add(files, id, buffer_text(&settings));
}

void routing_configure(struct service_files *files)
{
    AUTO(remote_list) list = {0};
    remote_list_read(&list, files->host, files->policy);
    for (size_t i = 0; i < list.count; i++) {
        if (is_routed(files->policy, &list.items[i]))
            add_route(files, &list.items[i]);
    }
}
