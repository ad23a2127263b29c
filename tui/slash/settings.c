/* The slash commands for the permission mode, the rules and the engine. */
#include <string.h>

#include "agent/delegation/vendors.h"
#include "agent/permissions/permissions.h"
#include "base/text.h"
#include "config/personal.h"
#include "tui/slash/command.h"

static bool set_mode(struct shell *shell, const char *words, struct buffer *out,
                     struct error *error)
{
    const struct settings *settings = &shell->config->settings;
    enum permission_mode mode = settings->mode;
    AUTO_FREE char *name = slash_without_save(words);
    bool saves = !text_equal(name, words);
    if (*words && !permission_mode_parse(name, &mode))
        return error_set(error,
                         "Usage: /mode [default | acceptEdits | confined | plan | auto] [save]");
    AUTO_JSON json_t *changes = json_pack("{ss}", "mode", permission_mode_name(mode));
    bool is_done = !*words || (saves ? slash_set_and_save(shell, json_incref(changes), error)
                                     : config_set(shell->config, changes, error));
    agent_apply_mode(shell->agent);
    buffer_format(out, "Mode: %s (%s)%s\n", permission_mode_name(mode),
                  permission_mode_meaning(mode), saves && is_done ? ". That is saved." : "");
    const char *gap = permissions_boundary_gap(&settings->policy);
    if (mode == MODE_CONFINED && settings->engine)
        buffer_add_text(out,
                        "dgc cannot confine a vendor's CLI, which gets acceptEdits instead.\n");
    else if (mode == MODE_CONFINED && gap)
        buffer_format(out, "Commands still ask, because %s.\n", gap);
    return is_done;
}

static void list_rules(const struct config *config, struct buffer *out)
{
    const struct settings *settings = &config->settings;
    AUTO(settings) personal = {0};
    personal_read(&config->host, &personal);
    buffer_format(out, "Mode: %s\n", permission_mode_name(settings->mode));
    size_t before = out->length;
    for (size_t verdict = VERDICT_COUNT; verdict-- > 0;) {
        const struct strings *rules = &settings->rules.lists[verdict];
        for (size_t i = 0; i < rules->count; i++)
            buffer_format(out, "%s %s%s\n", verdict_name((enum verdict)verdict), rules->items[i],
                          strings_contain(&personal.rules.lists[verdict], rules->items[i])
                              ? PERSONAL_MARK
                              : "");
    }
    if (out->length == before)
        buffer_add_text(out, "You have no rules.\n");
    for (const char *const *tool = permissions_sandbox_denials(settings->policy.mode); *tool;
         tool++)
        buffer_format(out, "deny %s (from the sandbox)\n", *tool);
}

static bool change_rules(struct shell *shell, const char *words, struct buffer *out,
                         struct error *error)
{
    AUTO_FREE char *verb = xstrndup(words, strcspn(words, " \t"));
    AUTO_FREE char *rule = text_trimmed(words + strlen(verb));
    enum verdict verdict = 0;
    while (verdict < VERDICT_COUNT && !text_equal_folded(verb, verdict_name(verdict)))
        verdict++;
    bool removes = text_equal_folded(verb, "remove");
    if (*words && (!*rule || (verdict == VERDICT_COUNT && !removes)))
        return slash_misuse(&permissions_command, error);
    bool is_saved = !*words || (removes ? config_remove_rule(shell->config, rule, error)
                                        : config_add_rule(shell->config, verdict, rule, error));
    /* The sandbox applies the rules for pushes. */
    if (*words)
        agent_apply_policy(shell->agent);
    if (!is_saved)
        return false;
    list_rules(shell->config, out);
    return true;
}

static bool set_engine(struct shell *shell, const char *words, struct buffer *out,
                       struct error *error)
{
    const struct settings *settings = &shell->config->settings;
    bool names_vendor =
        *words && !text_equal_folded(words, "dgc") && !text_equal_folded(words, "off");
    const struct vendor *wanted = names_vendor ? vendor_find(words, error) : NULL;
    AUTO(unconfined) start = {0};
    if (names_vendor &&
        !(wanted && vendor_find_program(wanted, agent_context(shell->agent), &start, error)))
        return false;
    bool saved =
        !*words ||
        slash_set_and_save(
            shell, json_pack("{ss}", "subscription_engine", wanted ? wanted->name : "dgc"), error);
    const struct vendor *vendor = settings->engine ? vendor_find(settings->engine, error) : NULL;
    AUTO(error) refusal = {0};
    const char *mode = vendor ? vendor_mode(vendor, settings, &refusal) : NULL;
    if (refusal.message)
        buffer_format(out, "Engine: %s, which is NOT WRAPPED. %s.\n", vendor->name,
                      refusal.message);
    else if (vendor)
        buffer_format(out,
                      "Engine: %s, with %s %s. It is NOT WRAPPED: dgc's sandbox, rules and tool "
                      "hooks do not apply to it.\n",
                      vendor->name, vendor->mode_option, mode);
    else if (!settings->engine)
        buffer_format(out, "Engine: dgc itself, with the model %s.\n", settings->model);
    return saved && (vendor || !settings->engine);
}

const struct slash_command mode_command = {
    "/mode",
    "[MODE [save]]",
    "show the permission mode, or set it for this launch",
    set_mode,
    (const char *const[]){"default", "acceptEdits", "confined", "plan", "auto", NULL},
    false,
};

const struct slash_command permissions_command = {
    "/permissions",
    "[allow | ask | deny | remove RULE]",
    "list the rules, or change them and save that",
    change_rules,
    (const char *const[]){"allow", "ask", "deny", "remove", NULL},
    false,
};

const struct slash_command engine_command = {
    "/engine",
    "[dgc | claude | codex | gemini]",
    "show who takes the turns, or set and save that",
    set_engine,
    (const char *const[]){"dgc", "claude", "codex", "gemini", NULL},
    true,
};
