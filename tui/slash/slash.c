#include "tui/slash/slash.h"

#include <string.h>

#include "base/text.h"
#include "tui/slash/command.h"

#define BLANKS " \t\n"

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

static const struct slash_command help_command = {"/help", "", "show this", show_help, NULL, false};
static const struct slash_command clear_command = {"/clear", "",   "start a new conversation",
                                                   clear,    NULL, true};
static const struct slash_command compact_command = {
    "/compact", "", "replace the conversation by a summary", compact, NULL, true};
static const struct slash_command exit_command = {"/exit", "",   "end every job and leave",
                                                  leave,   NULL, false};

static const struct slash_command *const commands[] = {
    &sandbox_command, &mode_command,   &permissions_command, &diff_command,   &undo_command,
    &redo_command,    &git_command,    &review_command,      &tasks_command,  &jobs_command,
    &connect_command, &model_command,  &effort_command,      &engine_command, &mcp_command,
    &trust_command,   &resume_command, &compact_command,     &clear_command,  &help_command,
    &exit_command,
};

static bool show_help(struct shell *shell, const char *words, struct buffer *out,
                      struct error *error)
{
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
             "@PATH         attach that file to the prompt\n");
    buffer_add_text(out, shell->view.keys ? shell->view.keys
                                          : "Ctrl-C ends the turn and its command.\n");
    return true;
}

static const struct slash_command *find_command(const char *line)
{
    AUTO_FREE char *name = xstrndup(line, strcspn(line, BLANKS));
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal_folded(name, commands[i]->name))
            return commands[i];
    }
    if (text_equal_folded(name, "/think"))
        return &effort_command;
    return text_equal_folded(name, "/quit") ? &exit_command : NULL;
}

bool slash_is_command(const char *line)
{
    return line[0] == '/' && line[1 + strcspn(line + 1, "/" BLANKS)] != '/';
}

bool slash_needs_idle_agent(const char *line)
{
    const struct slash_command *command = find_command(line);
    return command && command->needs_idle_agent;
}

const char *slash_help(const char *name)
{
    const struct slash_command *command = find_command(name);
    return command && text_equal(command->name, name) ? command->help : NULL;
}

static bool run_command(struct shell *shell, const char *line, struct buffer *out,
                        struct error *error)
{
    const struct slash_command *command = find_command(line);
    size_t length = strcspn(line, BLANKS);
    AUTO_FREE char *words = text_trimmed(line + length);
    if (!command)
        return error_set(error, "Unknown command %.*s. /help lists the commands.", (int)length,
                         line);
    return *words && !*command->usage ? slash_misuse(command, error)
                                      : command->run(shell, words, out, error);
}

void slash_run(struct shell *shell, const char *line)
{
    AUTO(buffer) out = {0};
    AUTO(error) error = {0};
    bool done = run_command(shell, line, &out, &error);
    if (out.length)
        shell->view.say(shell->view.data, out.data, false);
    if (!done)
        shell->view.say(shell->view.data, error.message, true);
    shell_show_notices(shell);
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
