#include "tui/slash/command.h"

bool slash_misuse(const struct slash_command *command, struct error *error)
{
    return error_set(error, "Usage: %s %s", command->name, command->usage);
}

bool slash_set_and_save(struct shell *shell, json_t *changes, struct error *error)
{
    AUTO_JSON json_t *owned = changes;
    if (!config_set(shell->config, owned, error))
        return false;
    agent_apply_policy(shell->agent);
    return config_save(shell->config, owned, error) ||
           error_wrap(error, "Set for this launch, but not saved");
}
