#include "tui/slash/signing_grant.h"

#include "base/text.h"
#include "sandbox/report/log.h"
#include "sandbox/report/preview.h"

#define KEY "sandbox_git_signing"

/* A grant that would leave the sandbox unavailable is not made. */
static bool try_grant(const struct config *config, struct error *error)
{
    AUTO(policy) trial = {0};
    AUTO(plan) plan = {0};
    policy_copy(&trial, &config->settings.policy);
    trial.git_signing = true;
    trial.mode = SANDBOX_ON;
    return preview_plan(&plan, &config->host, &trial, error);
}

bool signing_grant_give(struct shell *shell, const char *words, struct buffer *out,
                        struct error *error)
{
    struct config *config = shell->config;
    AUTO_JSON json_t *change = json_pack("{sb}", KEY, true);
    bool saves = text_equal_folded(words, "save") || text_equal_folded(words, "--save");
    if (*words && !saves)
        return error_set(error, "Usage: /sandbox allow signing [save]");
    if (!try_grant(config, error) || !config_set(config, change, error))
        return error_wrap(error, "Nothing was granted");
    log_grant(&config->host, true, KEY, "true");
    agent_apply_policy(shell->agent);
    bool is_saved = saves && config_save(config, change, error);
    buffer_format(
        out, "Set " KEY ", %s. Commands can have commits and tags signed with your key%s.\n",
        is_saved ? "and saved that" : "for this launch",
        config->settings.policy.mode == SANDBOX_READ_ONLY ? ", but not under read-only" : "");
    return is_saved || !saves;
}

bool signing_grant_revoke(struct shell *shell, const char *words, struct buffer *out,
                          struct error *error)
{
    struct config *config = shell->config;
    bool is_named = text_equal_folded(words, "signing") || text_equal_folded(words, "all");
    if (!config->settings.policy.git_signing || (*words && !is_named))
        return true;
    buffer_format(out, "%ssigning\n", is_named ? "Revoked " : "");
    if (!is_named)
        return true;
    log_grant(&config->host, false, KEY, "true");
    return config_turn_off(config, KEY, error);
}
