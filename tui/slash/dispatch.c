#include "tui/slash/dispatch.h"

#include "base/text.h"
#include "tui/slash/slash.h"
#include "worktree/transaction.h"
#include "worktree/worktree.h"

static void look_for_leftovers(struct config *config)
{
    AUTO(error) error = {0};
    if (!transaction_recover(&config->host, &config->settings.policy, &config->notices, &error))
        strings_add(&config->notices, error.message);
    AUTO_JSON json_t *tasks = worktree_list(&config->host, config->settings.subagent.worktree_root);
    size_t kept = 0;
    for (size_t i = 0; i < json_array_size(tasks); i++)
        kept += json_is_false(json_object_get(json_array_get(tasks, i), "running"));
    if (kept)
        strings_format(&config->notices, "%zu kept task%s here; /tasks lists them.", kept,
                       kept == 1 ? " waits" : "s wait");
}

bool dispatch_start(struct shell *shell, struct error *error)
{
    const struct arguments *arguments = shell->arguments;
    slash_reserve_names(shell);
    /* A review leaves the project as it is, even with a merge half done. */
    if (arguments->subcommand != SUBCOMMAND_REVIEW)
        look_for_leftovers(shell->config);
    if (arguments->resumption == RESUME_CHOSEN && !arguments->conversation)
        slash_run(shell, "/resume");
    else if (arguments->resumption != RESUME_NOTHING)
        shell->misused =
            !agent_resume(shell->agent, arguments->conversation, shell->view.replays, error);
    shell_show_notices(shell);
    return !shell->misused;
}

void dispatch_prompt(struct shell *shell, const char *text)
{
    replace_text(&shell->last_line, xstrdup(text));
    agent_prompt(shell->agent, text, true);
}

void dispatch_line(struct shell *shell, const char *line)
{
    AUTO_FREE char *text = text_trimmed(line);
    if (!agent_is_busy(shell->agent))
        replace_text(&shell->last_line, xstrdup(text));
    if (slash_is_custom(shell, text))
        agent_run_skill(shell->agent, text, true);
    else if (slash_is_command(text))
        slash_run(shell, text);
    else if (text_equal(text, "!"))
        shell->view.say(shell->view.data, "Usage: !COMMAND", true);
    else if (text[0] == '!')
        agent_run_command(shell->agent, text + 1);
    else if (text[0])
        dispatch_prompt(shell, text);
}

char *dispatch_offer_connect(struct shell *shell)
{
    if (!shell->view.choose || agent_is_busy(shell->agent) ||
        !agent_take_missing_model(shell->agent))
        return NULL;
    shell_notice(shell, "Your prompt is kept. Choose a model, then send it with Enter.");
    slash_run(shell, "/connect");
    return take_text(&shell->last_line);
}
