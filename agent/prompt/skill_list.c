#include "agent/prompt/skill_list.h"

#include <string.h>

#include "agent/history/tokens.h"
#include "agent/prompt/template.h"
#include "base/unicode.h"

enum {
    /* The list gets 2% of the context, but no less than MIN_TOKENS. */
    CONTEXT_SHARE = 50,
    MIN_TOKENS = 1000,
    /* A description that would be cut to fewer tokens says nothing. */
    MIN_DESCRIPTION = 4,
};

static size_t tokens_for_name(const struct skill *skill)
{
    return tokens_in_text(skill->name) + 1;
}

/* Returns how many tokens each description may have. Names come first. */
static size_t share_for_descriptions(const struct skills *skills, size_t budget)
{
    AUTO_FREE size_t *sizes = xcalloc(skills->count, sizeof(*sizes));
    for (size_t i = 0; i < skills->count; i++) {
        const struct skill *skill = &skills->items[i];
        if (!skill->is_for_model)
            continue;
        size_t name = tokens_for_name(skill);
        budget -= name < budget ? name : budget;
        sizes[i] = tokens_in_text(skill->description);
    }
    return tokens_fair_share(sizes, skills->count, budget);
}

/* Returns whether the description is whole. */
static bool add_line(struct buffer *out, const struct skill *skill, size_t share)
{
    const char *description = skill->description;
    size_t tokens = tokens_in_text(description);
    buffer_format(out, "- %s", skill->name);
    if (tokens <= share)
        buffer_format(out, ": %s", description);
    else if (share >= MIN_DESCRIPTION)
        buffer_format(out, ": %.*s...",
                      (int)utf8_prefix(description, strlen(description) * (share - 1) / tokens),
                      description);
    buffer_add_char(out, '\n');
    return tokens <= share;
}

void skill_list_write(struct buffer *out, const struct context *context)
{
    struct skills *skills = context->skills;
    skills_update(skills);
    if (!skills->count)
        return;
    size_t budget = client_context_size(skills->client) / CONTEXT_SHARE;
    budget = budget > MIN_TOKENS ? budget : MIN_TOKENS;
    size_t share = share_for_descriptions(skills, budget);
    AUTO(buffer) lines = {0};
    size_t in_names = 0;
    size_t left_out = 0;
    bool is_whole = true;
    for (size_t i = 0; i < skills->count; i++) {
        if (!skills->items[i].is_for_model)
            continue;
        in_names += tokens_for_name(&skills->items[i]);
        if (in_names > budget)
            left_out++;
        else
            is_whole &= add_line(&lines, &skills->items[i], share);
    }
    if (lines.length)
        buffer_format(out,
                      "\nSkills hold instructions for certain tasks. When one fits the task, load "
                      "it with the skill tool before you start.\n%s",
                      lines.data);
    if (left_out)
        buffer_format(out, "There are %zu more. Load the name ? to list all.\n", left_out);
    if ((left_out || !is_whole) && context->role == ROLE_MAIN)
        context_notice_once(context,
                            "The list of skills is over its 2%% of the model's context, so "
                            "the model gets it shortened. /NAME still runs each.");
}

static json_t *describe(const struct skill *skill)
{
    AUTO(template) template = {0};
    template_parse(&template, skill->body);
    return json_pack(
        "{so so so so sb sb sb sb so so so}", "name", json_text(skill->name), "description",
        json_text(skill->description), "argument_hint", json_text(skill->argument_hint), "file",
        json_text(skill->file.name), "is_command", skill->is_command, "is_projects",
        skill->is_projects, "is_for_model", skill->is_for_model, "is_for_user", skill->is_for_user,
        "allows", json_from_strings(&skill->allowed), "runs", json_from_strings(&template.commands),
        "unused", json_from_strings(&skill->unused));
}

json_t *skill_list_describe(struct skills *skills)
{
    json_t *list = json_array();
    skills_update(skills);
    for (size_t i = 0; i < skills->count; i++)
        json_array_append_new(list, describe(&skills->items[i]));
    return list;
}
