#include "tui/slash/grants.h"

#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "config/personal.h"
#include "sandbox/plan/stores.h"
#include "sandbox/report/explain.h"
#include "sandbox/report/log.h"
#include "sandbox/report/preview.h"
#include "tui/slash/command.h"
#include "tui/slash/switch_grants.h"

#define BLANKS " \t"

static const struct kind {
    /* What is typed to grant this kind, and the word for it after "revoke". */
    const char *form;
    const char *name;
    const char *key;
    bool is_path;
} kinds[] = {
    {"allow read", "read", "sandbox_read_allow", true},
    {"allow write", "write", "sandbox_write_allow", true},
    {"allow env", "env", "sandbox_env_allow", false},
    {"allow socket", "socket", "sandbox_socket_allow", true},
    {"allow device", "device", "sandbox_device_allow", true},
    {"allow remote", "remote", "sandbox_git_remotes", false},
    {"network allow", "network", "sandbox_network_allow", false},
    {"net allow", "host", "sandbox_network_allow", false},
    {"port allow", "port", "sandbox_port_allow", false},
    {"port publish", "publish", "sandbox_port_publish", false},
};

static const char usage[] =
    "Usage: /sandbox allow read|write|socket PATH, allow env NAME, allow device gpu|PATH, allow "
    "remote NAME|URL, allow signing|commits|localhost, network allow HOST[:PORT], port "
    "allow|publish N.\n"
    "Each lasts for this launch, unless the word save follows. /sandbox revoke [KIND] [THING | "
    "all] "
    "takes them back.";

/* Returns what follows the words of `form`, which may be in any letter case, or NULL. */
static const char *after_words(const char *words, const char *form)
{
    while (*form) {
        size_t length = strcspn(form, " ");
        if (strncasecmp(words, form, length) != 0 ||
            (words[length] && !strchr(BLANKS, words[length])))
            return NULL;
        words += length + strspn(words + length, BLANKS);
        form += length + strspn(form + length, " ");
    }
    return words;
}

bool grants_recognise(const char *words)
{
    static const char *const starts[] = {"allow", "revoke", "port", "network allow", "net allow"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (after_words(words, starts[i]))
            return true;
    }
    return false;
}

/* A path may be quoted or escaped as for a shell, or simply hold spaces. The caller frees it. */
static char *read_item(const struct host *host, const struct kind *kind, const char *text)
{
    if (!kind->is_path || (text_equal(kind->name, "device") && text_equal_folded(text, "gpu")))
        return xstrdup(text);
    AUTO(shell_line) line = {0};
    shell_lex(text, &line);
    bool is_one_word =
        line.count == 1 && line.commands[0].word_count == 1 && strpbrk(text, "'\"\\");
    AUTO_FREE char *path = path_expand(is_one_word ? line.commands[0].words[0].text : text,
                                       host->directory, host->home_as_given);
    return path_tidy(path);
}

/* A grant that would give nothing, or would leave the sandbox unavailable, is not made. */
static bool try_grant(const struct config *config, const struct kind *kind, json_t *setting,
                      struct error *error)
{
    AUTO(settings) trial = {0};
    AUTO(strings) warnings = {0};
    AUTO(plan) before = {0};
    AUTO(plan) after = {0};
    policy_copy(&trial.policy, &config->settings.policy);
    preview_plan(&before, &config->host, &trial.policy, NULL);
    if (!settings_apply(&trial, setting, &warnings, error) ||
        !preview_plan(&after, &config->host, &trial.policy, error))
        return false;
    for (size_t i = 0; i < after.warnings.count; i++) {
        if (text_after(after.warnings.items[i], kind->key) &&
            !strings_contain(&before.warnings, after.warnings.items[i]))
            return error_set(error, "%s", after.warnings.items[i]);
    }
    const char *item = json_string_value(json_array_get(json_object_get(setting, kind->key), 0));
    AUTO_FREE char *real = kind->is_path ? route_real_path(item) : NULL;
    enum visibility visibility = real ? explain_visibility(&after, real) : VISIBILITY_WRITABLE;
    bool writes = text_equal(kind->name, "write");
    if (visibility == VISIBILITY_WRITABLE || (visibility == VISIBILITY_READ_ONLY && !writes))
        return true;
    AUTO_FREE char *obstacle = explain_obstacle(&after, real, writes);
    return error_set(error, "%s", obstacle);
}

static bool confirm_store(struct shell *shell, const struct kind *kind, const char *path,
                          struct error *error)
{
    const char *content = stores_content_at(&shell->config->host, path);
    if (!content)
        return true;
    bool is_use = !text_equal(kind->name, "read") && !text_equal(kind->name, "write");
    AUTO_FREE char *warning =
        xformat("%s is where credentials are kept: %s. Every command could %s it, and the model "
                "sees what commands print",
                path, content, is_use ? "use" : kind->name);
    return slash_confirm(shell, warning, "Grant it", error);
}

static bool grant(struct shell *shell, const struct kind *kind, const char *words,
                  struct buffer *out, struct error *error)
{
    struct config *config = shell->config;
    AUTO_FREE char *text = slash_without_save(words);
    bool saves = !text_equal(text, words);
    AUTO_FREE char *item = read_item(&config->host, kind, text);
    AUTO_JSON json_t *setting = json_pack("{s[o]}", kind->key, json_text(item));
    if (!*text || (!kind->is_path && strpbrk(text, BLANKS ",")))
        return error_set(error, "%s", usage);
    if (!try_grant(config, kind, setting, error) ||
        (text_equal(kind->name, "remote") &&
         !sandbox_check_remote(agent_sandbox(shell->agent), item, error)))
        return error_wrap(error, "Nothing was granted");
    /* A link could later lead elsewhere, so the grant is for where it leads now. */
    if (kind->is_path && *item == '/') {
        replace_text(&item, route_locate(item));
        if (!confirm_store(shell, kind, item, error))
            return error_wrap(error, "Nothing was granted");
    }
    bool saved = config_add_item(config, kind->key, item, saves, error);
    log_grant(&config->host, true, kind->key, item);
    buffer_format(out, "Added the grant %s %s, %s.\n", kind->name, item,
                  saves && saved ? "and saved that" : "for this launch");
    agent_apply_policy(shell->agent);
    return saved;
}

static bool is_meant(const struct host *host, const struct kind *kind, const char *item,
                     const char *words)
{
    AUTO_FREE char *meant = read_item(host, kind, words);
    AUTO_FREE char *expanded = path_expand(item, host->project, host->home_as_given);
    AUTO_FREE char *path = path_tidy(expanded);
    AUTO_FREE char *real = kind->is_path && *meant == '/' ? route_locate(meant) : NULL;
    return text_equal_folded(words, "all") || text_equal(item, meant) ||
           (kind->is_path && (text_equal(path, meant) || text_equal(path, real)));
}

/* Revokes the grants that `words` name. With no words it only lists them. */
static bool revoke_kind(struct shell *shell, const struct kind *kind, const char *words,
                        struct buffer *out, struct error *error)
{
    struct config *config = shell->config;
    AUTO(strings) items = {0};
    AUTO(settings) personal = {0};
    personal_read(&config->host, &personal);
    bool saved = true;
    strings_extend(&items, settings_list(&config->settings, kind->key));
    for (size_t i = 0; i < items.count; i++) {
        if (*words && !is_meant(&config->host, kind, items.items[i], words))
            continue;
        bool is_personal = strings_contain(settings_list(&personal, kind->key), items.items[i]);
        buffer_format(out, "%s%s %s%s\n", *words ? "Revoked " : "", kind->name, items.items[i],
                      is_personal ? PERSONAL_MARK : "");
        if (!*words)
            continue;
        saved = config_remove_item(config, kind->key, items.items[i], error) && saved;
        log_grant(&config->host, false, kind->key, items.items[i]);
    }
    return saved;
}

static bool take_back(struct shell *shell, const char *words, struct buffer *out,
                      struct error *error)
{
    const char *key = NULL;
    for (size_t i = 0; !key && i < COUNT_OF(kinds); i++) {
        const char *rest = after_words(words, kinds[i].form);
        if (!rest)
            rest = after_words(words, kinds[i].name);
        if (text_is_empty(rest))
            continue;
        key = kinds[i].key;
        words = rest;
    }
    bool saved = key || switch_grants_revoke(shell, words, out, error);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool is_alias = i && text_equal(kinds[i].key, kinds[i - 1].key);
        if (!is_alias && (!key || text_equal(key, kinds[i].key)))
            saved = revoke_kind(shell, &kinds[i], words, out, error) && saved;
    }
    if (!out->length && *words)
        return error_set(error, "There is no such grant. /sandbox revoke lists them.");
    if (!*words)
        buffer_add_text(out,
                        out->length ? "Name one to revoke, or all.\n" : "There is no grant.\n");
    agent_apply_policy(shell->agent);
    return saved;
}

bool grants_run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    if (after_words(words, "revoke"))
        return take_back(shell, after_words(words, "revoke"), out, error);
    const char *allowed = after_words(words, "allow");
    const struct switch_grant *switched = allowed ? switch_grant_find(allowed) : NULL;
    if (switched)
        return switch_grant_give(shell, switched, allowed, out, error);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (after_words(words, kinds[i].form))
            return grant(shell, &kinds[i], after_words(words, kinds[i].form), out, error);
    }
    return error_set(error, "%s", usage);
}
