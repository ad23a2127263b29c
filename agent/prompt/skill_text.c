#include "agent/prompt/skill_text.h"

#include <fcntl.h>
#include <string.h>

#include "agent/history/conversation_file.h"
#include "agent/prompt/imports.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/guest.h"
#include "sandbox/plan/plan.h"
#include "sandbox/skill_folders.h"

enum {
    MAX_COMMANDS = 32
};

/* Returns the real folder of the skill, which its file need not lie in. The caller frees it. */
static char *folder_of(const struct skill *skill)
{
    AUTO_FREE char *named = path_parent(skill->file.path);
    return route_locate(named);
}

/* Returns where commands find a copy of the skill's folder, or NULL. The caller frees it. */
static char *copy_of(const struct skill *skill, const struct context *context)
{
    const struct plan *plan = sandbox_plan(context->sandbox, NULL);
    AUTO_FREE char *real = folder_of(skill);
    return plan ? skill_folders_locate_copy(plan, real) : NULL;
}

static void list_variables(const struct skill *skill, const struct context *context,
                           struct strings *variables)
{
    const struct policy *policy = sandbox_policy(context->sandbox);
    AUTO_FREE char *real = folder_of(skill);
    AUTO_FREE char *folder = guest_path(policy, context->host, real);
    AUTO_FREE char *project = guest_path(policy, context->host, context->host->project);
    variables_set(variables, "CLAUDE_SKILL_DIR", folder);
    variables_set(variables, "CLAUDE_PROJECT_DIR", project);
    variables_set(variables, "CLAUDE_SESSION_ID", context->conversation_file->id);
}

/* Only variables are filled in, since the one who gives the arguments must not widen a rule. */
static void add_rules(const struct context *context, enum verdict verdict,
                      const struct strings *rules, const struct strings *variables)
{
    const struct strings none = {0};
    struct template_values values = {"", &none, &none, .variables = variables};
    for (size_t i = 0; i < rules->count; i++) {
        AUTO(buffer) rule = {0};
        template_fill(&rule, rules->items[i], &values);
        config_add_turn_rule(context->config, verdict, buffer_text(&rule));
    }
}

static bool apply_rules(const struct skill *skill, bool runs_commands,
                        const struct strings *variables, const struct context *context,
                        struct error *error)
{
    AUTO(error) distrust = {0};
    add_rules(context, VERDICT_DENY, &skill->disallowed, variables);
    if (!runs_commands && !skill->allowed.count)
        return true;
    bool is_trusted = skill_is_trusted(skill, context, &distrust);
    if (!is_trusted && runs_commands)
        return error_set(error, "%s runs commands, which wait for trust: %s", skill->file.name,
                         distrust.message);
    if (!is_trusted)
        setup_file_notice(context, &skill->file, "has allowed-tools, which wait for trust: %s",
                          distrust.message);
    /* Sub-agents share their rules with the main agent and with each other. */
    else if (context->role == ROLE_TASK && skill->allowed.count)
        setup_file_notice(context, &skill->file,
                          "has allowed-tools, which a sub-agent does not get");
    else
        add_rules(context, VERDICT_ALLOW, &skill->allowed, variables);
    return true;
}

static bool fill(struct template *filled, const struct template *template,
                 struct template_values *values, const struct strings *command_variables,
                 struct error *error)
{
    for (size_t i = 0; i < template->texts.count; i++) {
        AUTO(buffer) text = {0};
        template_fill(&text, template->texts.items[i], values);
        strings_push(&filled->texts, buffer_take(&text));
    }
    const struct strings *text_variables = values->variables;
    values->variables = command_variables;
    for (size_t i = 0; i < template->commands.count; i++) {
        AUTO(buffer) command = {0};
        if (!template_fill_command(&command, template->commands.items[i], values, error))
            return false;
        strings_push(&filled->commands, buffer_take(&command));
    }
    values->variables = text_variables;
    return true;
}

/* Returns whether the first name of the path in `word` is an entry of `folder`. */
static bool starts_in(const char *word, const char *folder)
{
    const char *plain = text_after(word, "./") ? word + strlen("./") : word;
    AUTO_FREE char *path = xformat("%s/%.*s", folder, (int)strcspn(plain, "/,;:)#"), plain);
    if (!file_mode(path) && text_ends_with(path, "."))
        path[strlen(path) - 1] = '\0';
    return file_mode(path) != 0;
}

/* A path that holds an argument may be the model's choice, and so must lie in the project, even
 * for a personal skill. */
static void add_import(struct imports *imports, const struct skill *skill, const char *written,
                       struct template_values values)
{
    const struct host *host = imports->context->host;
    AUTO(buffer) filled = {0};
    /* A path ends with the first word, whatever follows that in the line. */
    values.arguments = values.words->count ? values.words->items[0] : "";
    values.has_used_arguments = false;
    template_fill(&filled, written, &values);
    /* People often type an @ of their own before the argument. */
    const char *word = buffer_text(&filled) + strspn(buffer_text(&filled), "@");
    AUTO_FREE char *folder = path_parent(skill->file.path);
    const char *base = values.has_used_arguments ? host->directory : host->project;
    imports_add_word(imports, word, !skill->is_command && starts_in(word, folder) ? folder : base,
                     values.has_used_arguments ? SETUP_PROJECT : skill->file.origin);
}

/* Only the body is searched for paths, and not what is put into it. */
static void attach_files(struct skill_text *text, const struct template *template,
                         const struct template_values *values, const struct context *context)
{
    const struct skill *skill = &text->skill;
    AUTO_FREE char *prose = strings_join(&template->texts, " ");
    AUTO(strings) words = {0};
    AUTO(imports) imports = {.context = context, .from = &skill->file};
    if (!imports_scan(prose, &words))
        setup_file_notice(context, &skill->file, "has too many words with an @ to attach them all");
    for (size_t i = 0; i < words.count; i++)
        add_import(&imports, skill, words.items[i], *values);
    imports_attach(&imports, &text->ending);
}

bool skill_text_prepare(struct skill_text *text, const struct skill *known, const char *arguments,
                        const struct context *context, struct error *error)
{
    struct skill *skill = &text->skill;
    if (!skill_read_again(skill, known, context))
        return error_set(error, "%s can no longer be used", known->file.name);
    AUTO(template) template = {0};
    AUTO(strings) words = {0};
    AUTO(strings) variables = {0};
    AUTO(strings) command_variables = {0};
    AUTO_FREE char *copy = copy_of(skill, context);
    template_parse(&template, skill->body);
    if (template.commands.count > MAX_COMMANDS)
        return error_set(error, "%s is over the limit of %d commands", skill->file.name,
                         MAX_COMMANDS);
    template_split_words(arguments, &words);
    list_variables(skill, context, &variables);
    strings_extend(&command_variables, &variables);
    if (copy)
        variables_set(&command_variables, "CLAUDE_SKILL_DIR", copy);
    struct template_values values = {arguments, &words, &skill->argument_names, &variables,
                                     .counts_from_one = skill->is_command &&
                                                        template_counts_from_one(skill->body)};
    if (!apply_rules(skill, template.commands.count > 0, &command_variables, context, error) ||
        !fill(&text->filled, &template, &values, &command_variables, error))
        return false;
    if (values.counts_from_one && values.has_used_number)
        setup_file_notice(context, &skill->file,
                          "has $1 and no $0, so dgc takes $1 for the first word; $ARGUMENTS[N] "
                          "always counts from 0");
    if (*arguments && !values.has_used_arguments)
        buffer_format(&text->ending, "\n\nARGUMENTS: %s", arguments);
    attach_files(text, &template, &values, context);
    return true;
}

static bool commands_can_read(const struct context *context, const char *folder)
{
    const struct plan *plan = sandbox_plan(context->sandbox, NULL);
    return !plan || plan->policy.mode == SANDBOX_OFF || plan_shows(plan, folder);
}

static void add_heading(struct buffer *out, const struct skill *skill,
                        const struct context *context)
{
    AUTO_FREE char *real = folder_of(skill);
    AUTO_FREE char *folder = guest_path(sandbox_policy(context->sandbox), context->host, real);
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, real, &names);
    buffer_format(out, "[Follow the skill %s. Its relative paths start at %s", skill->name, folder);
    AUTO_FREE char *copy = copy_of(skill, context);
    if (copy && !text_equal(copy, real))
        buffer_format(out, ". Commands cannot read that, so in a command write %s instead", copy);
    if (!copy && names.count > 1 && !commands_can_read(context, real)) {
        buffer_add_text(out, ", which commands cannot read");
        setup_file_notice(context, &skill->file,
                          "is loaded, but this sandbox does not show its folder to commands. If "
                          "it is new, restart dgc; otherwise copy it to .agents/skills in the "
                          "project");
    }
    buffer_add_text(out, "]\n\n");
}

char *skill_text_join(const struct skill_text *text, const struct strings *outputs,
                      const struct context *context)
{
    AUTO(buffer) body = {0};
    struct buffer whole = {0};
    for (size_t i = 0; i < text->filled.texts.count; i++)
        buffer_format(&body, "%s%s", text->filled.texts.items[i],
                      i < outputs->count ? outputs->items[i] : "");
    AUTO_FREE char *trimmed = text_trimmed(buffer_text(&body));
    if (!text->skill.is_command)
        add_heading(&whole, &text->skill, context);
    buffer_format(&whole, "%s%s", *trimmed ? trimmed : text->skill.description,
                  buffer_text(&text->ending));
    return buffer_take(&whole);
}

void skill_text_release(struct skill_text *text)
{
    skill_release(&text->skill);
    template_release(&text->filled);
    buffer_release(&text->ending);
}
