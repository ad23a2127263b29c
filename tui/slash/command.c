#include "tui/slash/command.h"

#include <string.h>

#include "base/text.h"

bool slash_misuse(const struct slash_command *command, struct error *error)
{
    return error_set(error, "Usage: %s %s\n/help %s explains it.", command->name, command->usage,
                     command->name + 1);
}

void slash_page(struct shell *shell, const char *title, struct buffer *out)
{
    if (!shell->view.page)
        return;
    shell->view.page(shell->view.data, title, buffer_text(out));
    buffer_resize(out, 0);
}

bool slash_is_save(const char *word)
{
    return text_equal_folded(word, "save") || text_equal_folded(word, "--save");
}

char *slash_without_save(const char *words)
{
    const char *last = strrchr(words, ' ');
    bool saves = last && slash_is_save(last + 1);
    AUTO_FREE char *untrimmed = xstrndup(words, saves ? (size_t)(last - words) : strlen(words));
    return text_trimmed(untrimmed);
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

bool slash_offer(const struct shell *shell, const char *title, const char *act)
{
    AUTO(strings) choices = {0};
    strings_add_each(&choices, "Cancel", act, NULL);
    return shell->view.choose(shell->view.data, title, &choices) == 1;
}

bool slash_confirm(struct shell *shell, const char *warning, const char *act, struct error *error)
{
    if (!shell->view.choose) {
        bool is_repeated = text_equal(shell->last_warning, warning);
        replace_text(&shell->last_warning, is_repeated ? NULL : xstrdup(warning));
        return is_repeated ||
               error_set(error, "%s. To confirm, give the same command again.", warning);
    }
    AUTO_FREE char *sentence = xformat("Take care: %s.\n", warning);
    AUTO_FREE char *title = xformat("%s?", act);
    shell->view.say(shell->view.data, sentence, true);
    return slash_offer(shell, title, act) || error_set(error, "you did not confirm it.");
}
