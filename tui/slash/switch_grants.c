#include "tui/slash/switch_grants.h"

#include <stddef.h>
#include <string.h>

#include "base/text.h"
#include "sandbox/report/log.h"
#include "sandbox/report/preview.h"
#include "sandbox/traits.h"

#define BLANKS " \t"

struct switch_grant {
    const char *name;
    const char *key;
    /* Where a policy has the switch. */
    size_t offset;
    const char *effect;
    bool holds_under_read_only;
    /* This is optional. It returns static words for why the `trial` would give nothing, or NULL. */
    const char *(*refusal)(const struct policy *trial, const struct host *host);
};

static const char *commits_refusal(const struct policy *trial, const struct host *host)
{
    enum commits commits = traits_commits(trial, host);
    return commits == COMMITS_IMPOSSIBLE ? traits_describe_commits(commits) : NULL;
}

static const char *localhost_refusal(const struct policy *trial, const struct host *host)
{
    (void)host;
    if (traits_of(trial).can_open_localhost)
        return NULL;
    return "only the seatbelt backend has this grant. Under bwrap, commands have a localhost of "
           "their own, and `/sandbox port allow N` opens a port of the host's";
}

static const struct switch_grant grants[] = {
    {"signing", "sandbox_git_signing", offsetof(struct policy, git_signing),
     "Commands can have commits and tags signed with your key", false, NULL},
    {"commits", "sandbox_worktree_commit", offsetof(struct policy, worktree_commit),
     "In a linked worktree, commands can commit and change any branch of the repository", false,
     commits_refusal},
    {"localhost", "sandbox_localhost", offsetof(struct policy, localhost),
     "Commands can start servers, and reach every server on this machine", true, localhost_refusal},
};

static bool *switch_in(struct policy *policy, const struct switch_grant *grant)
{
    return (bool *)((char *)policy + grant->offset);
}

const struct switch_grant *switch_grant_find(const char *words)
{
    AUTO_FREE char *name = xstrndup(words, strcspn(words, BLANKS));
    for (size_t i = 0; i < COUNT_OF(grants); i++) {
        if (text_equal_folded(name, grants[i].name))
            return &grants[i];
    }
    return NULL;
}

/* A grant that would give nothing, or would leave the sandbox unavailable, is not made. */
static bool try_grant(const struct config *config, const struct switch_grant *grant,
                      struct error *error)
{
    AUTO(policy) trial = {0};
    AUTO(plan) plan = {0};
    policy_copy(&trial, &config->settings.policy);
    *switch_in(&trial, grant) = true;
    trial.mode = SANDBOX_ON;
    const char *refusal = grant->refusal ? grant->refusal(&trial, &config->host) : NULL;
    if (refusal)
        return error_set(error, "%s", refusal);
    return preview_plan(&plan, &config->host, &trial, error);
}

bool switch_grant_give(struct shell *shell, const struct switch_grant *grant, const char *words,
                       struct buffer *out, struct error *error)
{
    struct config *config = shell->config;
    AUTO_JSON json_t *change = json_pack("{sb}", grant->key, true);
    AUTO_FREE char *rest = text_trimmed(words + strlen(grant->name));
    bool saves = slash_is_save(rest);
    if (*rest && !saves)
        return error_set(error, "Usage: /sandbox allow %s [save]", grant->name);
    if (!try_grant(config, grant, error) || !config_set(config, change, error))
        return error_wrap(error, "Nothing was granted");
    log_grant(&config->host, true, grant->key, "true");
    agent_apply_policy(shell->agent);
    bool is_saved = saves && config_save(config, change, error);
    bool is_idle =
        config->settings.policy.mode == SANDBOX_READ_ONLY && !grant->holds_under_read_only;
    buffer_format(out, "Allowed %s, %s. %s%s.\n", grant->name,
                  is_saved ? "and saved that" : "for this launch", grant->effect,
                  is_idle ? ", but not under read-only" : "");
    return is_saved || !saves;
}

bool switch_grants_revoke(struct shell *shell, const char *words, struct buffer *out,
                          struct error *error)
{
    struct config *config = shell->config;
    bool saved = true;
    for (size_t i = 0; i < COUNT_OF(grants); i++) {
        const struct switch_grant *grant = &grants[i];
        bool is_named = text_equal_folded(words, grant->name) || text_equal_folded(words, "all");
        if (!*switch_in(&config->settings.policy, grant) || (*words && !is_named))
            continue;
        buffer_format(out, "%s%s\n", is_named ? "Revoked " : "", grant->name);
        if (!is_named)
            continue;
        log_grant(&config->host, false, grant->key, "true");
        saved = config_turn_off(config, grant->key, error) && saved;
    }
    return saved;
}
