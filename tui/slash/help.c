/* /help, which lists the commands in groups or explains one. */
#include <string.h>

#include "base/text.h"
#include "tui/slash/command.h"
#include "tui/slash/help_pages.h"
#include "tui/slash/slash.h"

enum {
    /* A name that is further than this from a topic is no slip of the hand. */
    MOST_TYPOS = 2,
};

static void write_keys(const struct shell *shell, struct buffer *out)
{
    buffer_add_text(out, "Keys\n");
    buffer_add_text(out, shell->view.keys ? shell->view.keys
                                          : "Ctrl-C        stop the turn and its command\n");
    buffer_add_text(
        out, "!COMMAND      run it under the current sandbox, with no model and no terminal\n"
             "@PATH         attach that file or image to the prompt\n");
}

static void write_overview(const struct shell *shell, struct buffer *out)
{
    buffer_add_text(out, "/help NAME explains one command, and /help keys lists the keys.\n");
    const char *group = NULL;
    for (const struct help_page *page = help_pages; page->name; page++) {
        const struct slash_command *command = slash_find(page->name);
        if (page->group != group)
            buffer_format(out, "\n%s\n", page->group);
        group = page->group;
        buffer_format(out, "%-13s %s\n", command->name, command->help);
    }
    AUTO(strings) names = {0};
    AUTO(strings) helps = {0};
    slash_list_custom(shell, true, &names, &helps);
    if (names.count)
        buffer_add_text(out, "\nYour commands and skills\n");
    for (size_t i = 0; i < names.count; i++)
        buffer_format(out, "%-13s %s\n", names.items[i], helps.items[i]);
    buffer_add_char(out, '\n');
    write_keys(shell, out);
}

/* Returns false when no skill or custom command is called `name`. */
static bool write_skill(const struct shell *shell, const char *name, struct buffer *out)
{
    AUTO_JSON json_t *skills = agent_list_skills(shell->agent, true);
    for (size_t i = 0; i < json_array_size(skills); i++) {
        const json_t *skill = json_array_get(skills, i);
        const char *hint = json_get_text(skill, "argument_hint");
        if (!text_equal_folded(json_get_text(skill, "name"), name))
            continue;
        AUTO_FREE char *description = text_trimmed(json_get_text(skill, "description"));
        if (json_is_false(json_object_get(skill, "is_for_user")))
            buffer_format(out, "%s is a skill that you cannot run by its name.\n", name);
        else
            buffer_format(out, "/%s%s%s\n", json_get_text(skill, "name"), *hint ? " " : "", hint);
        buffer_format(out, "%s\n\nIt comes from %s.\n", description, json_get_text(skill, "file"));
        return true;
    }
    return false;
}

static bool refuse_unknown(const struct shell *shell, const char *name, struct error *error)
{
    AUTO(strings) topics = {0};
    AUTO_FREE char *lowered = text_lowered(name);
    slash_list_topics(shell, &topics);
    const char *nearest = NULL;
    size_t least = MOST_TYPOS + 1;
    for (size_t i = 0; i < topics.count; i++) {
        const char *topic = topics.items[i];
        if (strlen(lowered) > strlen(topic) + MOST_TYPOS)
            continue;
        size_t distance = text_after(topic, lowered) ? 1 : text_distance(lowered, topic);
        if (distance < least) {
            least = distance;
            nearest = topic;
        }
    }
    if (nearest)
        return error_set(error, "No command is called /%s. Did you mean /help %s?", name, nearest);
    return error_set(error, "No command is called /%s. /help lists the commands.", name);
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    const char *start = words + (*words == '/');
    AUTO_FREE char *name = xstrndup(start, strcspn(start, " \t\n"));
    AUTO_FREE char *line = xformat("/%s", name);
    const struct slash_command *command = slash_find(line);
    const struct help_page *page = command ? help_page_find(command->name) : NULL;
    if (!*name)
        write_overview(shell, out);
    else if (page)
        buffer_add_text(out, page->text);
    else if (text_equal_folded(name, "keys"))
        write_keys(shell, out);
    else if (!write_skill(shell, name, out))
        return refuse_unknown(shell, name, error);
    AUTO_FREE char *title = xformat("/help%s%s", *name ? " " : "", name);
    slash_page(shell, title, out);
    return true;
}

const struct slash_command help_command = {
    .name = "/help",
    .usage = "[NAME | keys]",
    .help = "list the commands and keys, or explain one",
    .run = run,
};
