#include "sandbox/plan/sensitive.h"

#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/route.h"
#include "base/text.h"

/* Each name stands between spaces, in lower case. */
static const char injecting_names[] =
    " ld_preload ld_library_path ld_audit ld_profile dyld_insert_libraries dyld_library_path"
    " dyld_framework_path dyld_fallback_library_path pythonpath pythonstartup pythonhome"
    " pythoninspect node_options node_path node_repl_external_module bash_env env prompt_command"
    " ps4 shellopts bashopts git_ssh_command git_ssh git_external_diff git_pager perl5lib perl5opt"
    " rubyopt rubylib gem_path gem_home classpath java_tool_options _java_options ";

const struct credential_store credential_stores[] = {
    {".ssh", "your SSH keys"},
    {".gnupg", "your GnuPG keys"},
    {".aws", "your AWS access keys"},
    {".kube", "your Kubernetes credentials"},
    {".password-store", "your passwords"},
    {".netrc", "your passwords for servers"},
    {".git-credentials", "your git passwords and tokens"},
    {".docker/config.json", "your logins to container registries"},
    {".config/gh", "your GitHub token"},
    {".config/gcloud", "your Google Cloud credentials"},
    {".local/share/keyrings", "your keyring's passwords"},
    {"Library/Keychains", "your keychain's passwords and keys"},
    {0}};

bool sensitive_variable(const char *name)
{
    AUTO_FREE char *lowered = text_lowered(name);
    AUTO_FREE char *word = xformat(" %s ", lowered);
    return strstr(injecting_names, word) || text_after(lowered, "bash_func_");
}

void sensitive_list_stores(const struct host *host, struct strings *stores)
{
    for (const struct credential_store *store = credential_stores; store->path; store++) {
        AUTO_FREE char *path = path_join(host->home, store->path);
        AUTO(route) route = {0};
        /* People link a file to /dev/null to keep it empty. */
        if (route_find(&route, path, NULL) && (S_ISDIR(route.mode) || S_ISREG(route.mode)))
            strings_add_once(stores, route.real);
    }
}
