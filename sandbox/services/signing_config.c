#include "sandbox/services/signing_config.h"

#include <string.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/services/signer.h"

static const char *const describing_keys[] = {"gpg.format", "user.signingkey", NULL};
/* Without the grant these stay out, or no commit could be made at all. */
static const char *const demanding_keys[] = {"commit.gpgsign", "tag.gpgsign",
                                             "tag.forcesignannotated", NULL};

static bool has_any(const struct host_config *config, const char *const *keys)
{
    while (*keys && !host_config_find(config, *keys))
        keys++;
    return *keys != NULL;
}

/* gpg needs no setting to find a key. */
static bool user_may_sign(const struct host_config *config)
{
    AUTO_FREE char *keys = path_join(config->host->home, ".gnupg");
    return has_any(config, describing_keys) || has_any(config, demanding_keys) ||
           variables_get_filled(&config->host->environment, "GNUPGHOME") || file_mode(keys);
}

static void copy_settings(struct service_files *files, const struct git_config *user,
                          const char *const *keys)
{
    for (; *keys; keys++) {
        const struct git_setting *setting = git_config_find(user, *keys);
        if (setting)
            git_config_add_text(&files->git_config, setting->key, setting->value);
    }
}

static void add_programs(struct service_files *files)
{
    for (const struct signature_format *format = signature_formats; format->name; format++) {
        AUTO_FREE char *name = xformat(SIGNING_PROGRAM_PREFIX "%s", format->name);
        AUTO_FREE char *path = path_join(CLIENT_DIRECTORY, name);
        service_files_add_program(files, name, SIGNING_SERVICE);
        git_config_add_text(&files->git_config, format->program_key, path);
    }
}

static void add_default_key(struct service_files *files, const struct host_config *config)
{
    const struct git_setting *format = host_config_find(config, "gpg.format");
    if (format && text_equal(format->value, "ssh") &&
        git_config_find(&config->user, "gpg.ssh.defaultkeycommand"))
        git_config_add_text(&files->git_config, "user.signingkey", SIGNER_DEFAULT_KEY);
}

/* Passes on a list of public keys. Returns false if the user has one and commands do not get it. */
static bool add_key_list(struct service_files *files, const struct host_config *config,
                         const struct roots *roots, const char *key, const char *name)
{
    const struct git_setting *setting = git_config_find(&config->user, key);
    if (!setting)
        return true;
    AUTO_FREE char *path = path_expand(git_path_value(setting->value), "", config->host->home);
    if (*path != '/') {
        git_config_add_text(&files->git_config, key, setting->value);
        return true;
    }
    AUTO(route) route = {0};
    AUTO(buffer) text = {0};
    /* A command must not get to choose which file of the host is copied in. */
    if (!host_config_is_users(config, roots, setting) || !route_find(&route, path, NULL) ||
        host_config_commands_chose(config, roots, &route.links) ||
        !file_read_real(route.real, MIB, &text, NULL) || strlen(buffer_text(&text)) != text.length)
        return false;
    AUTO_FREE char *copy = path_join(CLIENT_DIRECTORY, name);
    service_files_add(files, name, buffer_text(&text));
    git_config_add_text(&files->git_config, key, copy);
    return true;
}

/* Without the revocations, git would call a revoked key's signature good. */
static void add_key_lists(struct service_files *files, const struct host_config *config)
{
    static const char signers[] = "gpg.ssh.allowedsignersfile";
    AUTO(roots) roots = {0};
    if (host_config_find(config, signers) && roots_read(&roots, config->host, NULL) &&
        add_key_list(files, config, &roots, "gpg.ssh.revocationfile", "revoked-keys"))
        add_key_list(files, config, &roots, signers, "allowed-signers");
}

void signing_configure(struct service_files *files)
{
    AUTO(host_config) config = {0};
    if (!host_config_read(&config, files->host, NULL) ||
        !(files->policy->git_signing || user_may_sign(&config)))
        return;
    add_programs(files);
    add_default_key(files, &config);
    copy_settings(files, &config.user, describing_keys);
    if (!files->policy->git_signing)
        return;
    copy_settings(files, &config.user, demanding_keys);
    add_key_lists(files, &config);
}
