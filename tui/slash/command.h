/* What a slash command is. Each is defined in a file of this folder, declared here, and listed in
 * slash.c. */
#ifndef TUI_SLASH_COMMAND_H
#define TUI_SLASH_COMMAND_H

#include "tui/shell/shell.h"

/* Appends the answer to `out`. `words` is what follows the name, trimmed. */
typedef bool slash_handler(struct shell *shell, const char *words, struct buffer *out,
                           struct error *error);

struct slash_command {
    const char *name;
    const char *usage;
    const char *help;
    slash_handler *run;
    /* What may follow the name, for completion. The list ends with NULL, and may itself be NULL. */
    const char *const *choices;
    /* The command would disturb a turn, and so waits for its end. */
    bool needs_idle_agent;
};

extern const struct slash_command sandbox_command, mode_command, permissions_command, model_command,
    effort_command, trust_command, jobs_command, resume_command, connect_command, tasks_command,
    review_command, diff_command, undo_command, redo_command, mcp_command, engine_command,
    git_command, help_command, skills_command, status_command, init_command;

/* Sets the command's usage as the error, and returns false. */
bool slash_misuse(const struct slash_command *command, struct error *error);
/* Offers Cancel and `act`, and returns true for `act`. The view must have somebody to ask. */
bool slash_offer(const struct shell *shell, const char *title, const char *act);
/*
 * Returns true once the user has confirmed an act after reading `warning`, which is a clause. Where
 * there is nobody to ask, giving the same command again confirms it.
 */
bool slash_confirm(struct shell *shell, const char *warning, const char *act, struct error *error);
/* Shows the answer in `out` in a pager and empties `out`, if the view has a pager and the answer
 * needs one. Call it last: it returns when the user has closed the pager. */
void slash_page(struct shell *shell, const char *title, struct buffer *out);
/* Returns whether `word` asks for a change to be saved. */
bool slash_is_save(const char *word);
/* Returns `words` without the word "save" after them, if it is there. The caller frees the result.
 */
char *slash_without_save(const char *words);
/* Sets the keys for this launch and saves them. Takes `changes`. */
bool slash_set_and_save(struct shell *shell, json_t *changes, struct error *error);

#endif
