#include "tui/screen/mode_key.h"

static enum permission_mode mode_after(enum permission_mode mode)
{
    static const enum permission_mode cycle[] = {MODE_DEFAULT, MODE_ACCEPT_EDITS, MODE_CONFINED,
                                                 MODE_PLAN};
    for (size_t i = 0; i + 1 < COUNT_OF(cycle); i++) {
        if (cycle[i] == mode)
            return cycle[i + 1];
    }
    return MODE_DEFAULT;
}

char *mode_key_press(struct shell *shell, bool *skipped)
{
    enum permission_mode mode = mode_after(shell->config->settings.mode);
    const char *obstacle = mode == MODE_CONFINED ? agent_obstacle_to_confined(shell->agent) : NULL;
    *skipped = obstacle != NULL;
    if (obstacle)
        mode = mode_after(mode);
    const char *name = permission_mode_name(mode);
    AUTO(error) error = {0};
    AUTO_JSON json_t *change = json_pack("{ss}", "mode", name);
    if (!config_set(shell->config, change, &error))
        return xstrdup(error.message);
    agent_apply_mode(shell->agent);
    return obstacle ? xformat("%s; confined is skipped, because %s", name, obstacle)
                    : xformat("%s: %s", name, permission_mode_meaning(mode));
}
