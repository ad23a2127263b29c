#include <string.h>

#include "base/text.h"
#include "tui/arguments.h"
#include "tui/shell/slash.h"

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
    return saved;
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    AUTO_FREE char *first = xstrndup(words, strcspn(words, " \t"));
    enum sandbox_mode mode = SANDBOX_ON;
    if (text_equal_folded(first, "network") || text_equal_folded(first, "net"))
        return set_network(shell, words + strlen(first), out, error);
    if (!*words || text_equal_folded(words, "status")) {
        shell_write_status(shell, true, out);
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
    "[on | off | read-only | network [on | off]]",
    "show what the sandbox holds, or change it",
    run,
    (const char *const[]){"on", "off", "read-only", "network on", "network off", NULL},
    false,
};
