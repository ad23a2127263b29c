/* /sandbox, except for the forms that have a file of their own. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sandbox/approvals.h"
#include "sandbox/report/explain.h"
#include "sandbox/report/log.h"
#include "sandbox/report/preview.h"
#include "sandbox/roots_edit.h"
#include "sandbox/traits.h"
#include "tui/arguments.h"
#include "tui/slash/command.h"
#include "tui/slash/grants.h"
#include "tui/slash/hide.h"
#include "tui/slash/restore.h"
#include "tui/slash/sandbox_status.h"
#include "tui/status.h"

static bool set_network(struct shell *shell, const char *word, struct buffer *out,
                        struct error *error)
{
    const struct policy *policy = &shell->config->settings.policy;
    bool on = false;
    if (*word && !text_to_switch(word, &on))
        return slash_misuse(&sandbox_command, error);
    bool saved =
        !*word || slash_set_and_save(shell, json_pack("{sb}", "sandbox_network", on), error);
    buffer_format(out, "Sandbox network: %s\n", policy->network ? "on" : "off");
    if (policy->mode == SANDBOX_OFF)
        buffer_add_text(out, "That has no effect while the sandbox is off.\n");
    else if (traits_of(policy).is_advisory)
        buffer_format(
            out,
            "That has no effect: the %s is not a security boundary, and the network is open.\n",
            traits_of(policy).backend);
    return saved;
}

static bool set_backend(struct shell *shell, const char *words, struct buffer *out,
                        struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(words);
    AUTO_FREE char *name = text_lowered(trimmed);
    if (*name && !traits_of(&(struct policy){SANDBOX_ON, .backend = name}).exists &&
        !text_equal(name, "auto"))
        return error_set(
            error, "This dgc has no backend called \"%s\". /sandbox backend lists them.", trimmed);
    bool saved =
        !*name || slash_set_and_save(shell, json_pack("{ss}", "sandbox_backend", name), error);
    shell_write_status(shell, false, out);
    if (shell->config->settings.policy.mode == SANDBOX_OFF)
        buffer_format(out, "Once it is on, its backend is %s.\n",
                      traits_of(&shell->config->settings.policy).backend);
    if (!*name) {
        status_write_backends(&shell->config->settings.policy, &shell->config->host, out);
        slash_page(shell, "/sandbox backend", out);
    }
    return saved;
}

static bool explain(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    const struct config *config = shell->config;
    AUTO(plan) plan = {0};
    AUTO_FREE char *thing = text_trimmed(words);
    if (!*thing)
        sandbox_status_write_guarantees(shell, out);
    if (config->settings.policy.mode == SANDBOX_OFF)
        buffer_add_text(out,
                        "The sandbox is off, so nothing is kept from commands. If it were on:\n");
    if (!preview_plan(&plan, &config->host, &config->settings.policy, error))
        return false;
    if (!*thing && sandbox_health(agent_sandbox(shell->agent)) == SANDBOX_UNAVAILABLE)
        buffer_add_text(out, "If it were available:\n");
    if (*thing)
        explain_thing(&plan, thing, out);
    else
        explain_plan(&plan, out);
    slash_page(shell, "/sandbox explain", out);
    return true;
}

static bool show_log(const struct host *host, const char *words, struct buffer *out,
                     struct error *error)
{
    enum {
        DEFAULT_COUNT = 30,
        MOST = 100000,
    };
    double count = DEFAULT_COUNT;
    if (*words && !(text_to_number(words + strspn(words, " \t"), &count) && count >= 1 &&
                    count <= (double)MOST))
        return error_set(error, "Usage: /sandbox log [COUNT]");
    log_write_recent(host, (size_t)count, out);
    return true;
}

static bool forget(const struct host *host, const char *words, struct buffer *out,
                   struct error *error)
{
    AUTO_FREE char *given = text_trimmed(words);
    AUTO(roots) roots = {0};
    if (*given) {
        AUTO_FREE char *expanded = path_expand(given, host->directory, host->home);
        AUTO_FREE char *path = path_tidy(expanded);
        if (!roots_forget(host, path, error))
            return false;
        buffer_format(out,
                      "dgc takes what is in %s for yours, until commands can write there again.\n",
                      path);
        return true;
    }
    if (!roots_read(&roots, host, error))
        return false;
    buffer_add_text(
        out,
        roots.count
            ? "Commands could write in these folders, so dgc trusts no new link or program there:\n"
            : "Commands could not write anywhere yet.\n");
    for (size_t i = 0; i < roots.count; i++)
        buffer_format(out, "  %s\n", roots.items[i].path);
    if (roots.count)
        buffer_add_text(out,
                        "When you have checked one, /sandbox forget PATH takes it off the list.\n");
    return true;
}

static bool approve(const struct host *host, const char *words, struct buffer *out,
                    struct error *error)
{
    AUTO_FREE char *request = text_trimmed(words);
    size_t before = out->length;
    if (*request ? !approvals_grant(host, request, error)
                 : !approvals_write_waiting(host, out, error))
        return false;
    if (*request)
        buffer_add_text(out, "It may start outside the sandbox, until those files change again.\n");
    else if (out->length == before)
        buffer_add_text(out, "No program waits for your approval.\n");
    else
        buffer_add_text(out, "/sandbox approve ID lets one start with all your rights.\n");
    return true;
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    AUTO_FREE char *first = xstrndup(words, strcspn(words, " \t"));
    enum sandbox_mode mode = SANDBOX_ON;
    if (grants_recognise(words))
        return grants_run(shell, words, out, error);
    if (text_equal_folded(first, "explain"))
        return explain(shell, words + strlen(first), out, error);
    if (text_equal_folded(first, "approve"))
        return approve(&shell->config->host, words + strlen(first), out, error);
    if (text_equal_folded(first, "forget"))
        return forget(&shell->config->host, words + strlen(first), out, error);
    if (text_equal_folded(first, "hide"))
        return hide_run(shell, words + strlen(first), out, error);
    if (text_equal_folded(first, "unhide"))
        return hide_undo(shell, words + strlen(first), out, error);
    if (text_equal_folded(first, "restore"))
        return restore_run(shell, words + strlen(first), out, error);
    if (text_equal_folded(first, "log"))
        return show_log(&shell->config->host, words + strlen(first), out, error);
    if (text_equal_folded(first, "network") || text_equal_folded(first, "net"))
        return set_network(shell, words + strlen(first), out, error);
    if (text_equal_folded(first, "backend"))
        return set_backend(shell, words + strlen(first), out, error);
    if (!*words || text_equal_folded(words, "status")) {
        sandbox_status_write(shell, out);
        return true;
    }
    if (!sandbox_mode_parse(words, &mode))
        return slash_misuse(&sandbox_command, error);
    json_t *changes = json_object();
    set_sandbox_keys(changes, mode);
    bool saved = slash_set_and_save(shell, changes, error);
    shell_write_status(shell, false, out);
    return saved;
}

const struct slash_command sandbox_command = {
    "/sandbox",
    "[on | off | read-only | network [on | off] | backend [NAME] | explain [THING] | log | "
    "allow ... | port ... | revoke ... | hide PATH... | unhide PATH... | forget [PATH] | "
    "approve [ID] | restore [PATH]]",
    "show what the sandbox holds, or change it",
    run,
    (const char *const[]){"on",
                          "off",
                          "read-only",
                          "network on",
                          "network off",
                          "network allow",
                          "explain",
                          "log",
                          "allow read",
                          "allow write",
                          "allow env",
                          "allow socket",
                          "allow device",
                          "allow remote",
                          "allow signing",
                          "allow localhost",
                          "allow commits",
                          "port allow",
                          "port publish",
                          "revoke",
                          "hide",
                          "unhide",
                          "forget",
                          "approve",
                          "restore",
                          "backend",
                          "backend auto",
                          "backend bwrap",
                          "backend landlock",
                          "backend seatbelt",
                          "backend microvm",
                          "backend kubernetes",
                          "backend gate",
                          NULL},
    false,
};
