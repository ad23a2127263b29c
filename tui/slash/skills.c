#include "tui/slash/skills.h"

#include <string.h>

#include "base/text.h"
#include "tui/slash/command.h"

#define BLANKS " \t\n"

enum {
    MAX_DESCRIPTION = 100,
    /* With its indent and three dots, this much fits a row of 80 columns. */
    MAX_LISTED = 72,
};

static bool has(const json_t *skill, const char *key)
{
    return json_is_true(json_object_get(skill, key));
}

char *slash_describe_skill(const json_t *skill)
{
    const char *hint = json_get_text(skill, "argument_hint");
    AUTO_FREE char *description =
        text_first_line(json_get_text(skill, "description"), MAX_DESCRIPTION);
    return xformat("%s%s%s", hint, *hint ? "  " : "", description);
}

/* Each item is quoted, since the project wrote it. The caller frees the result. */
static char *join_quoted(const json_t *items)
{
    AUTO(strings) quoted = {0};
    for (size_t i = 0; i < json_array_size(items); i++)
        strings_push(&quoted, json_to_line(json_array_get(items, i)));
    return strings_join(&quoted, ", ");
}

static void write_items(struct buffer *out, const char *verb, const json_t *items)
{
    AUTO_FREE char *line = join_quoted(items);
    if (*line)
        buffer_format(out, "  %s %s\n", verb, line);
}

void slash_write_skill_powers(const struct shell *shell, struct buffer *out)
{
    AUTO_JSON json_t *skills = agent_list_skills(shell->agent, true);
    for (size_t i = 0; i < json_array_size(skills); i++) {
        const json_t *skill = json_array_get(skills, i);
        AUTO(buffer) powers = {0};
        write_items(&powers, "runs", json_object_get(skill, "runs"));
        write_items(&powers, "allows, for its turn,", json_object_get(skill, "allows"));
        if (powers.length && has(skill, "is_projects"))
            buffer_format(out, "%s, when it is used:\n%s", json_get_text(skill, "file"),
                          powers.data);
    }
}

static const char *describe_audience(const json_t *skill)
{
    if (has(skill, "is_for_user"))
        return has(skill, "is_for_model") ? "" : ", for you only";
    return has(skill, "is_for_model") ? ", for the model only" : ", turned off";
}

static void list(const struct shell *shell, struct buffer *out)
{
    AUTO_JSON json_t *skills = agent_list_skills(shell->agent, true);
    for (size_t i = 0; i < json_array_size(skills); i++) {
        const json_t *skill = json_array_get(skills, i);
        const char *hint = json_get_text(skill, "argument_hint");
        AUTO_FREE char *description =
            text_first_line(json_get_text(skill, "description"), MAX_LISTED);
        buffer_format(out, "%s%s%s%s\n  %s\n  %s%s\n", has(skill, "is_for_user") ? "/" : "",
                      json_get_text(skill, "name"), *hint ? " " : "", hint, description,
                      json_get_text(skill, "file"), describe_audience(skill));
        write_items(out, "not used:", json_object_get(skill, "unused"));
    }
    if (!json_array_size(skills))
        buffer_add_text(out, "There are no skills or custom commands. A skill is "
                             ".agents/skills/NAME/SKILL.md, and a command .dgc/commands/NAME.md, "
                             "in the project or the home.\n");
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    if (!*words) {
        list(shell, out);
        return true;
    }
    AUTO_FREE char *line = xformat("/%s", words + (*words == '/'));
    if (!agent_has_skill(shell->agent, line))
        return error_set(error, "No skill or command is called %.*s. /skills lists them.",
                         (int)strcspn(words, BLANKS), words);
    agent_run_skill(shell->agent, line, true);
    return true;
}

const struct slash_command skills_command = {
    "/skills", "[NAME [ARGUMENTS]]", "list the skills and custom commands, or run one", run, NULL,
    true,
};
