#include "tui/shell/slash.h"

#include <string.h>

#include "base/text.h"

static slash_handler show_help;

static bool clear(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    (void)words;
    (void)error;
    agent_clear(shell->agent);
    buffer_add_text(out, "Started a new conversation.\n");
    return true;
}

static bool compact(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    (void)words;
    (void)out;
    (void)error;
    agent_compact(shell->agent);
    return true;
}

static bool leave(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    (void)words;
    (void)out;
    (void)error;
    shell->exiting = true;
    return true;
}

static const struct slash_command help_command = {"/help", "", "show this", show_help, NULL};
static const struct slash_command clear_command = {"/clear", "", "start a new conversation", clear,
                                                   NULL};
static const struct slash_command compact_command = {
    "/compact", "", "replace the conversation by a summary", compact, NULL};
static const struct slash_command exit_command = {"/exit", "", "end every job and leave", leave,
                                                  NULL};

static const struct slash_command *const commands[] = {
    &sandbox_command, &mode_command,  &permissions_command, &model_command, &trust_command,
    &compact_command, &clear_command, &help_command,        &exit_command,
};

static bool show_help(struct shell *shell, const char *words, struct buffer *out,
                      struct error *error)
{
    (void)shell;
    (void)words;
    (void)error;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct slash_command *command = commands[i];
        buffer_format(out, "%-13s %s\n", command->name, command->help);
        if (*command->usage)
            buffer_format(out, "%-13s   %s\n", "", command->usage);
    }
    buffer_add_text(
        out, "!COMMAND      run it under the current sandbox, with no model and no terminal\n"
             "Anything else goes to the model. Ctrl-C ends the turn and its command.\n");
    return true;
}

bool slash_misuse(const struct slash_command *command, struct error *error)
{
    return error_set(error, "Usage: %s %s", command->name, command->usage);
}

bool slash_run(struct shell *shell, const char *line, struct buffer *out, struct error *error)
{
    AUTO_FREE char *name = xstrndup(line, strcspn(line, " \t\n"));
    AUTO_FREE char *words = text_trimmed(line + strlen(name));
    const char *wanted = text_equal_folded(name, "/quit") ? exit_command.name : name;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct slash_command *command = commands[i];
        if (text_equal_folded(wanted, command->name))
            return *words && !*command->usage ? slash_misuse(command, error)
                                              : command->run(shell, words, out, error);
    }
    return error_set(error, "Unknown command %s. /help lists the commands.", name);
}

void slash_complete(const char *typed, struct strings *lines)
{
    AUTO_FREE char *start = text_lowered(typed);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct slash_command *command = commands[i];
        if (text_after(command->name, start))
            strings_add(lines, command->name);
        for (const char *const *choice = command->choices; strchr(start, ' ') && choice && *choice;
             choice++) {
            AUTO_FREE char *line = xformat("%s %s", command->name, *choice);
            AUTO_FREE char *lowered = text_lowered(line);
            if (text_after(lowered, start))
                strings_add(lines, line);
        }
    }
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
