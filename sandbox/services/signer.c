#include "sandbox/services/signer.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"

const struct signature_format signature_formats[] = {
    {"openpgp", "gpg.openpgp.program", "gpg.program", "gpg", false},
    {"x509", "gpg.x509.program", NULL, "gpgsm", false},
    {"ssh", "gpg.ssh.program", NULL, "ssh-keygen", true},
    {0},
};

struct search {
    struct signer *signer;
    const struct host_config *config;
    const struct roots *roots;
};

const struct signature_format *signature_format_find(const char *name)
{
    const struct signature_format *format = signature_formats;
    while (format->name && !text_equal(format->name, name))
        format++;
    return format->name ? format : NULL;
}

static void doubt(struct signer *signer, const char *what, const char *path)
{
    error_set(&signer->doubt,
              "a command could have written %s, in %s.\nFix: the user moves that out of the "
              "folders that /sandbox forget lists, or checks it and has dgc forget the folder.",
              what, path);
}

/* Returns the value of `setting`, which may be NULL, borrowed. */
static const char *take_value(const struct search *search, const struct git_setting *setting)
{
    if (setting && !host_config_is_users(search->config, search->roots, setting))
        doubt(search->signer, setting->key, setting->origin);
    return setting ? setting->value : NULL;
}

/* A repository may choose among the user's keys, but never names a program that dgc runs. */
static const char *take_users_value(const struct search *search, const char *key)
{
    return take_value(search, git_config_find(&search->config->user, key));
}

static char *find_program(const struct search *search, const struct signature_format *format)
{
    const struct git_config *user = &search->config->user;
    const struct git_setting *named = git_config_find(user, format->program_key);
    const struct git_setting *alias =
        format->program_alias ? git_config_find(user, format->program_alias) : NULL;
    const char *value = take_value(search, !named || (alias && alias > named) ? alias : named);
    return path_expand(value ? git_path_value(value) : format->program, "", user->home);
}

/* The repository's own identity does not count, since commands may change that. */
static const char *find_identity_part(const struct search *search, const char *variable,
                                      const char *first_key, const char *second_key)
{
    const char *value = variables_get_filled(&search->config->host->environment, variable);
    if (!value)
        value = take_users_value(search, first_key);
    return value ? value : take_users_value(search, second_key);
}

static void set_key(struct signer *signer, enum signer_key_kind kind, char *key)
{
    signer->key_kind = kind;
    signer->key = key;
}

static void use_identity(const struct search *search)
{
    const char *name =
        find_identity_part(search, "GIT_COMMITTER_NAME", "committer.name", "user.name");
    const char *address =
        find_identity_part(search, "GIT_COMMITTER_EMAIL", "committer.email", "user.email");
    if (!address)
        address = variables_get_filled(&search->config->host->environment, "EMAIL");
    if (name && address)
        set_key(search->signer, SIGNER_KEY_IDENTITY, xformat("%s <%s>", name, address));
}

/* A public key picks any key of the agent, and ssh-keygen looks for each half beside the other. */
static void check_key_file(const struct search *search, const char *path)
{
    AUTO(strings) halves = {0};
    strings_add(&halves, path);
    if (text_ends_with(path, ".pub"))
        strings_push(&halves, xstrndup(path, strlen(path) - strlen(".pub")));
    else
        strings_format(&halves, "%s.pub", path);
    for (size_t i = 0; i < halves.count; i++) {
        AUTO(route) route = {0};
        if (!route_find(&route, halves.items[i], NULL) || (i && !route.mode))
            continue;
        strings_add(&route.links, route.real);
        if (host_config_commands_chose(search->config, search->roots, &route.links))
            doubt(search->signer, "the signing key", halves.items[i]);
    }
}

static void use_ssh_key(const struct search *search, const char *key)
{
    const struct host *host = search->config->host;
    struct signer *signer = search->signer;
    if (!key) {
        const char *command = take_users_value(search, "gpg.ssh.defaultkeycommand");
        if (command)
            set_key(signer, SIGNER_KEY_COMMAND, xstrdup(command));
    } else if (signer_key_text(key)) {
        set_key(signer, SIGNER_KEY_TEXT, text_trimmed(signer_key_text(key)));
    } else {
        set_key(signer, SIGNER_KEY_FILE, path_expand(key, host->project, host->home_as_given));
        check_key_file(search, signer->key);
    }
}

const char *signer_key_text(const char *value)
{
    return text_after(value, "ssh-") ? value : text_after(value, "key::");
}

bool signer_find(struct signer *signer, const struct host_config *config, struct error *error)
{
    AUTO(roots) roots = {0};
    if (!roots_read(&roots, config->host, error))
        return false;
    const struct search search = {signer, config, &roots};
    const char *format = take_value(&search, host_config_find(config, "gpg.format"));
    signer->format = format ? signature_format_find(format) : &signature_formats[0];
    if (!signer->format)
        return error_set(error, "gpg.format is \"%s\", and not openpgp, x509 or ssh.", format);
    signer->program = find_program(&search, signer->format);
    const char *key = take_value(&search, host_config_find(config, "user.signingkey"));
    if (signer->format->is_ssh)
        use_ssh_key(&search, text_is_empty(key) ? NULL : key);
    else if (text_is_empty(key))
        use_identity(&search);
    else
        set_key(signer, SIGNER_KEY_NAME, xstrdup(key));
    return true;
}

void signer_release(struct signer *signer)
{
    free_pointer(&signer->program);
    free_pointer(&signer->key);
    error_release(&signer->doubt);
}
