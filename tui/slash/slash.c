#include "tui/slash/slash.h"

#include <string.h>

#include "base/text.h"
#include "tui/safe_text.h"
#include "tui/slash/command.h"
#include "tui/slash/skills.h"

#define BLANKS " \t\n"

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
    (void)out;
    (void)error;
    agent_compact(shell->agent, words);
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

static const struct slash_command clear_command = {"/clear", "",   "start a new conversation",
                                                   clear,    NULL, true};
static const struct slash_command compact_command = {
    "/compact", "[FOCUS]", "replace the conversation by a summary that keeps FOCUS",
    compact,    NULL,      true};
static const struct slash_command exit_command = {"/exit", "",   "end every job and leave",
                                                  leave,   NULL, false};

const struct slash_command *const slash_commands[] = {
    &sandbox_command, &mode_command,  &permissions_command, &diff_command,   &undo_command,
    &redo_command,    &git_command,   &review_command,      &tasks_command,  &jobs_command,
    &connect_command, &model_command, &effort_command,      &engine_command, &mcp_command,
    &skills_command,  &trust_command, &resume_command,      &status_command, &init_command,
    &compact_command, &clear_command, &help_command,        &exit_command,   NULL,
};

static const struct {
    const char *name;
    const struct slash_command *command;
} aliases[] = {{"/think", &effort_command}, {"/quit", &exit_command}};

const struct slash_command *slash_find(const char *line)
{
    AUTO_FREE char *name = xstrndup(line, strcspn(line, BLANKS));
    for (size_t i = 0; slash_commands[i]; i++) {
        if (text_equal_folded(name, slash_commands[i]->name))
            return slash_commands[i];
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (text_equal_folded(name, aliases[i].name))
            return aliases[i].command;
    }
    return NULL;
}

void slash_list_custom(const struct shell *shell, bool anew, struct strings *names,
                       struct strings *helps)
{
    AUTO_JSON json_t *skills = agent_list_skills(shell->agent, anew);
    for (size_t i = 0; i < json_array_size(skills); i++) {
        const json_t *skill = json_array_get(skills, i);
        AUTO_FREE char *name = xformat("/%s", json_get_text(skill, "name"));
        if (json_is_false(json_object_get(skill, "is_for_user")) || slash_find(name))
            continue;
        AUTO_FREE char *help = slash_describe_skill(skill);
        strings_push(names, safe_text(name));
        strings_push(helps, safe_text(help));
    }
}

void slash_list_topics(const struct shell *shell, struct strings *topics)
{
    AUTO(strings) names = {0};
    AUTO(strings) helps = {0};
    for (size_t i = 0; slash_commands[i]; i++)
        strings_add(topics, slash_commands[i]->name + 1);
    strings_add(topics, "keys");
    slash_list_custom(shell, false, &names, &helps);
    for (size_t i = 0; i < names.count; i++)
        strings_add(topics, names.items[i] + 1);
}

bool slash_is_command(const char *line)
{
    return line[0] == '/' && line[1 + strcspn(line + 1, "/" BLANKS)] != '/';
}

bool slash_is_custom(const struct shell *shell, const char *line)
{
    return slash_is_command(line) && !slash_find(line) && agent_has_skill(shell->agent, line);
}

bool slash_needs_idle_agent(const struct shell *shell, const char *line)
{
    const struct slash_command *command = slash_find(line);
    return command ? command->needs_idle_agent : slash_is_custom(shell, line);
}

void slash_reserve_names(const struct shell *shell)
{
    for (size_t i = 0; slash_commands[i]; i++)
        agent_reserve_name(shell->agent, slash_commands[i]->name + 1);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        agent_reserve_name(shell->agent, aliases[i].name + 1);
}

static bool run_command(struct shell *shell, const char *line, struct buffer *out,
                        struct error *error)
{
    const struct slash_command *command = slash_find(line);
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

static void offer(const char *start, const char *line, const char *help, struct strings *lines,
                  struct strings *helps)
{
    AUTO_FREE char *lowered = text_lowered(line);
    if (text_after(lowered, start)) {
        strings_add(lines, line);
        strings_add(helps, help);
    }
}

static void offer_topics(const struct shell *shell, const char *start, struct strings *lines,
                         struct strings *helps)
{
    AUTO(strings) topics = {0};
    slash_list_topics(shell, &topics);
    for (size_t i = 0; i < topics.count; i++) {
        AUTO_FREE char *line =
            xformat("/help %s%s", text_after(start, "/help /") ? "/" : "", topics.items[i]);
        offer(start, line, "", lines, helps);
    }
}

void slash_complete(const struct shell *shell, const char *typed, struct strings *lines,
                    struct strings *helps)
{
    AUTO_FREE char *start = text_lowered(typed);
    bool has_words = strchr(start, ' ') != NULL;
    for (size_t i = 0; slash_commands[i]; i++) {
        const struct slash_command *command = slash_commands[i];
        offer(start, command->name, command->help, lines, helps);
        for (const char *const *choice = command->choices; has_words && choice && *choice;
             choice++) {
            AUTO_FREE char *line = xformat("%s %s", command->name, *choice);
            offer(start, line, "", lines, helps);
        }
    }
    if (text_after(start, "/help "))
        offer_topics(shell, start, lines, helps);
    AUTO(strings) names = {0};
    AUTO(strings) descriptions = {0};
    /* The folders are searched when the menu opens, and not again for each key. */
    if (!has_words)
        slash_list_custom(shell, text_equal(typed, "/"), &names, &descriptions);
    for (size_t i = 0; i < names.count; i++)
        offer(start, names.items[i], descriptions.items[i], lines, helps);
}
