#include "agent/prompt/skill.h"

#include <string.h>

#include "agent/prompt/front_matter.h"
#include "agent/prompt/yaml_json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

#define MAX_FILE (256 * KIB)
#define BLANKS " \t\n"

enum {
    MAX_NAME = 64,
    MAX_DESCRIPTION = 1024,
    MAX_HINT = 100,
};

/* Returns the words of `text` on one line, of at most `limit` characters. The caller frees it. */
static char *one_line(const char *text, size_t limit)
{
    AUTO(strings) words = {0};
    strings_split(&words, text ? text : "", BLANKS);
    AUTO_FREE char *line = strings_join(&words, " ");
    size_t length = 0;
    for (size_t count = 0; line[length] && count < limit; count++) {
        length++;
        while ((line[length] & 0xC0) == 0x80)
            length++;
    }
    return xformat("%.*s%s", (int)length, line, line[length] ? "..." : "");
}

/* A name must be one word after a slash, and harmless in a list. */
static bool is_name(const char *name)
{
    size_t length = strlen(name);
    for (const char *at = name; *at; at++) {
        if ((unsigned char)*at <= ' ' || strchr("/\x7f", *at))
            return false;
    }
    return length && length <= MAX_NAME && utf8_valid_length(name, length) == length;
}

static bool read_name(struct skill *skill, const struct front_matter *front,
                      const struct context *context, struct error *error)
{
    const char *given = json_get_text(front->members, "name");
    bool takes_given = given && !skill->is_command && is_name(given);
    skill->name = xstrdup(takes_given ? given : skill->default_name);
    if (!is_name(skill->name))
        return error_set(error, "its name must be one word of at most %d bytes", MAX_NAME);
    if (takes_given || !json_object_get(front->members, "name") || text_equal(given, skill->name))
        return true;
    /* Generators give each of their commands a title as its name, and one notice serves for all. */
    if (skill->is_command)
        strings_add(&skill->unused, "name");
    else
        setup_file_notice(context, &skill->file,
                          "is called %s, since its name is not one word of at most %d bytes",
                          skill->name, MAX_NAME);
    return true;
}

/* YAML takes `[file]` for a list, and `{file}` for a map. The caller frees the result. */
static char *text_member(const struct front_matter *front, const char *key)
{
    const json_t *value = json_object_get(front->members, key);
    if (!json_is_array(value))
        return value ? json_as_text(value) : xstrdup("");
    AUTO(strings) items = {0};
    for (size_t i = 0; i < json_array_size(value); i++)
        strings_push(&items, json_as_text(json_array_get(value, i)));
    AUTO_FREE char *inside = strings_join(&items, ", ");
    return xformat("[%s]", inside);
}

static char *first_paragraph(const char *body)
{
    body += strspn(body, "#" BLANKS);
    const char *end = strstr(body, "\n\n");
    return xstrndup(body, end ? (size_t)(end - body) : strlen(body));
}

static void read_description(struct skill *skill, const struct front_matter *front)
{
    AUTO_FREE char *description = text_member(front, "description");
    AUTO_FREE char *occasion = text_member(front, "when_to_use");
    AUTO_FREE char *hint = text_member(front, "argument-hint");
    /* A command is written for the user. Only a description offers it to the model too. */
    skill->is_for_model &= !skill->is_command || *description;
    if (!*description)
        replace_text(&description, first_paragraph(skill->body));
    AUTO_FREE char *both = xformat("%s %s", description, occasion);
    skill->description = one_line(both, MAX_DESCRIPTION);
    skill->argument_hint = one_line(hint, MAX_HINT);
}

static bool read_flag(const struct front_matter *front, const char *key, bool *value,
                      struct error *error)
{
    const char *text = json_get_text(front->members, key);
    return !json_object_get(front->members, key) || (text && text_to_switch(text, value)) ||
           error_set(error, "%s must be true or false", key);
}

/* Rules for pushes are part of the sandbox's policy, which no skill changes. */
static bool check_rule(const char *text, struct error *error)
{
    AUTO(rule) rule = {0};
    return rule_parse(&rule, text, error) &&
           (!text_equal_folded(rule.tool, "GitPush") ||
            error_set(error, "a rule for GitPush belongs in the settings"));
}

static bool read_rules(struct skill *skill, const struct front_matter *front,
                       const struct context *context, struct error *error)
{
    AUTO(strings) allowed = {0};
    if (!front_matter_list(front, "allowed-tools", "," BLANKS, &allowed, error) ||
        !front_matter_list(front, "disallowed-tools", "," BLANKS, &skill->disallowed, error))
        return false;
    for (size_t i = 0; i < skill->disallowed.count; i++) {
        AUTO(rule) rule = {0};
        if (!check_rule(skill->disallowed.items[i], error))
            return error_wrap(error, "disallowed-tools");
        if (rule_parse(&rule, skill->disallowed.items[i], NULL) && !rules_know_tool(rule.tool))
            setup_file_notice(context, &skill->file, "disallows %s, but no tool is called that",
                              rule.tool);
    }
    for (size_t i = 0; i < allowed.count; i++) {
        AUTO(error) fault = {0};
        if (check_rule(allowed.items[i], &fault))
            strings_add(&skill->allowed, allowed.items[i]);
        else
            setup_file_notice(context, &skill->file,
                              "has an item of allowed-tools that allows nothing: %s",
                              fault.message);
    }
    return true;
}

static void list_unused(struct skill *skill, const struct front_matter *front)
{
    static const char *const known[] = {"name",
                                        "description",
                                        "when_to_use",
                                        "argument-hint",
                                        "arguments",
                                        "allowed-tools",
                                        "disallowed-tools",
                                        "user-invocable",
                                        "disable-model-invocation",
                                        "license",
                                        "compatibility",
                                        "metadata",
                                        NULL};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (front->members, key, value) {
        if (!text_in(key, known))
            strings_push(&skill->unused, one_line(key, MAX_NAME));
    }
}

/* Codex has this switch in a file beside the skill. One that cannot be read may have had it. */
static bool codex_hides(const struct skill *skill, const struct context *context)
{
    AUTO_FREE char *folder = path_parent(skill->file.path);
    AUTO_FREE char *path = path_join(folder, "agents/openai.yaml");
    AUTO(setup_file) file = {0};
    if (skill->is_command || !file_mode(path))
        return false;
    if (!setup_file_find(context, path, skill->file.origin, &file) ||
        !setup_file_read(context, &file, MAX_FILE))
        return true;
    AUTO(error) fault = {0};
    bool is_too_big = false;
    AUTO_JSON json_t *root = yaml_json_parse(buffer_text(&file.text), &is_too_big, &fault);
    if (fault.message) {
        setup_file_notice(context, &file, "cannot be read, so only you can run its skill: %s",
                          fault.message);
        return true;
    }
    const char *value = json_get_text(json_object_get(root, "policy"), "allow_implicit_invocation");
    bool is_offered = true;
    return value && (!text_to_switch(value, &is_offered) || !is_offered);
}

static bool parse(struct skill *skill, const struct context *context, struct error *error)
{
    AUTO(front_matter) front = {0};
    bool is_hidden = false;
    skill->is_for_user = true;
    if (!front_matter_parse(&front, buffer_text(&skill->file.text), error) ||
        !read_name(skill, &front, context, error) ||
        !read_flag(&front, "disable-model-invocation", &is_hidden, error) ||
        !read_flag(&front, "user-invocable", &skill->is_for_user, error) ||
        !front_matter_list(&front, "arguments", "," BLANKS, &skill->argument_names, error) ||
        !read_rules(skill, &front, context, error))
        return false;
    skill->body = front.body;
    skill->is_for_model = !is_hidden && !codex_hides(skill, context);
    read_description(skill, &front);
    list_unused(skill, &front);
    return *skill->description || error_set(error, "it is empty");
}

bool skill_read(struct skill *skill, const struct context *context)
{
    AUTO(error) error = {0};
    if (!setup_file_read(context, &skill->file, MAX_FILE))
        return false;
    if (!parse(skill, context, &error))
        setup_file_notice(context, &skill->file, "is not used: %s", error.message);
    return !error.message;
}

bool skill_read_again(struct skill *skill, const struct skill *known, const struct context *context)
{
    skill->is_command = known->is_command;
    skill->is_projects = known->is_projects;
    skill->default_name = xstrdup(known->default_name);
    return setup_file_find(context, known->file.path, known->file.origin, &skill->file) &&
           skill_read(skill, context);
}

/* A sub-agent reads its own copy, which it can edit, and trust is in the project's. */
static bool equals_original(const struct skill *skill, const struct host *host)
{
    AUTO_FREE char *original =
        path_join(host->parent->project, path_below(skill->file.path, host->project));
    AUTO(buffer) bytes = {0};
    return file_read(original, MAX_FILE, &bytes, NULL) && buffer_equal(&bytes, &skill->file.bytes);
}

bool skill_is_trusted(const struct skill *skill, const struct context *context, struct error *error)
{
    if (skill->file.origin == SETUP_PERSONAL)
        return true;
    if (!skill->is_projects)
        return error_set(error, "it leads into the project, to a place that trust does not cover");
    if (context->host->parent && !equals_original(skill, context->host))
        return error_set(error, "it differs from the file in the project, which trust covers");
    return project_settings_trusted_now(&context->config->project, error);
}

void skill_release(struct skill *skill)
{
    setup_file_release(&skill->file);
    free_pointer(&skill->name);
    free_pointer(&skill->default_name);
    free_pointer(&skill->description);
    free_pointer(&skill->argument_hint);
    strings_release(&skill->argument_names);
    strings_release(&skill->allowed);
    strings_release(&skill->disallowed);
    strings_release(&skill->unused);
    *skill = (struct skill){0};
}
