#include "agent/hooks/run.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/guest.h"
#include "sandbox/traits.h"

#define MAX_FLAT_INPUT MIB
#define MAX_FLAT_OUTPUT (64 * KIB)
/* A nested hook may answer with a whole file as the new input. */
#define MAX_NESTED_OUTPUT (16 * MIB)

enum {
    /* A script is among the first words, as in `uv run script.py`. */
    SCRIPT_WORDS = 3,
};

const struct hook *hook_run_hook(const struct hook_run *run)
{
    return &run->context->config->settings.hooks.items[run->hook];
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct hook_run *run = data;
    excerpt_add(&run->output, bytes, length);
}

static void on_errors(void *data, const char *bytes, size_t length)
{
    struct hook_run *run = data;
    excerpt_add(&run->errors, bytes, length);
}

static bool is_hidden_file(const struct context *context, const char *word)
{
    const struct host *host = context->host;
    const char *in_home =
        text_after(word, "$HOME/") ? text_after(word, "$HOME/") : text_after(word, "${HOME}/");
    AUTO_FREE char *path =
        in_home ? path_join(host->home, in_home) : path_expand(word, host->project, host->home);
    AUTO_FREE char *scripts = path_join(host->state_as_given, "hooks");
    AUTO_FREE char *real = route_real_path(path);
    const struct plan *plan = real && S_ISREG(file_mode(real)) && !path_within(path, scripts)
                                  ? sandbox_plan(context->sandbox, NULL)
                                  : NULL;
    /* A guest has its own interpreters, in the places of the host's. */
    return plan && plan->policy.mode != SANDBOX_OFF && !plan_shows(plan, real) &&
           !(traits_of(&plan->policy).guest_project &&
             (path_within(real, "/usr") || path_within(real, "/bin")));
}

static bool is_elsewhere_in_guest(const struct context *context, const char *word)
{
    AUTO_FREE char *moved = guest_path(sandbox_policy(context->sandbox), context->host, word);
    return !text_equal(moved, word) && S_ISREG(file_mode(word));
}

/* An interpreter that misses its script exits with any status, which must not be read as a
 * verdict. */
static char *find_hidden_script(const struct hook_run *run)
{
    AUTO(shell_line) line = {0};
    shell_lex(run->script, &line);
    for (size_t i = 0; i < line.count; i++) {
        const struct shell_command *command = &line.commands[i];
        for (size_t j = 0; j < command->word_count && j < command->assignment_count + SCRIPT_WORDS;
             j++) {
            if (is_elsewhere_in_guest(run->context, command->words[j].text))
                return xformat("%s has another path in the guest; name it from $DGC_PROJECT_DIR",
                               command->words[j].text);
            if (is_hidden_file(run->context, command->words[j].text))
                return xformat("the sandbox hides %s; move it to ~/.dgc/hooks/, or grant it with "
                               "/sandbox allow read",
                               command->words[j].text);
        }
    }
    return NULL;
}

/* Returns why the hook's result cannot be taken as its answer, or NULL. The caller frees it. */
static char *find_fault(const struct hook_run *run, const struct job_result *result,
                        const char *errors)
{
    /* Meeting a limit is a fault, or a project could disarm the user's hooks by tightening the
     * limits. */
    AUTO(strings) notes = {0};
    sandbox_add_limit_notes(run->context->sandbox, LANE_HOOKS,
                            &(struct job_report){.output = errors}, &notes);
    if (notes.count)
        return strings_join(&notes, " ");
    /* JSON that is cut would be read as no objection. */
    if (command_succeeded(result) && hook_run_hook(run)->form != HOOK_FLAT &&
        run->output.total > MAX_NESTED_OUTPUT)
        return xstrdup("its output is over the limit of 16 MiB");
    return command_ran_and_failed(result) ? find_hidden_script(run) : NULL;
}

static void on_finished(void *data, const struct job_result *result)
{
    struct hook_run *run = data;
    AUTO(buffer) output = {0};
    AUTO(buffer) errors = {0};
    excerpt_write(&run->output, &output);
    excerpt_write(&run->errors, &errors);
    AUTO_FREE char *fault = find_fault(run, result, buffer_text(&errors));
    const struct job_result not_run = {.outcome = JOB_FAILED, .message = fault};
    const struct hook_answer answer = {fault ? &not_run : result, buffer_text(&output),
                                       buffer_text(&errors)};
    run->answered(run->data, &answer);
    command_release(&run->command);
}

static void translate_path(const struct context *context, json_t *object, const char *key)
{
    const char *path = json_get_text(object, key);
    AUTO_FREE char *translated =
        path ? guest_path(sandbox_policy(context->sandbox), context->host, path) : NULL;
    if (translated)
        json_set_text(object, key, translated);
}

/* A hook in a guest must be able to open the paths that it is told. The caller frees the result. */
static char *compose_input(const struct context *context, enum hook_form form,
                           const struct hook_occasion *occasion)
{
    AUTO_FREE char *text = hook_payload(context, form, occasion);
    AUTO_JSON json_t *payload = traits_of(sandbox_policy(context->sandbox)).guest_project
                                    ? json_loads(text, JSON_ALLOW_NUL, NULL)
                                    : NULL;
    if (!payload)
        return take_text(&text);
    translate_path(context, payload, "project");
    translate_path(context, payload, "cwd");
    translate_path(context, json_object_get(payload, "args"), "path");
    translate_path(context, json_object_get(payload, "tool_input"), "file_path");
    translate_path(context, json_object_get(payload, "tool_response"), "filePath");
    AUTO_FREE char *line = json_to_line(payload);
    return xformat("%s\n", line);
}

/* No shell expands the words of a hook with `args`, so dgc does. The caller frees the result. */
static char *with_project(const char *word, const char *project)
{
    struct buffer expanded = {0};
    while (*word) {
        const char *rest = text_after(word, "${CLAUDE_PROJECT_DIR}");
        if (!rest)
            rest = text_after(word, "${DGC_PROJECT_DIR}");
        if (rest)
            buffer_add_text(&expanded, project);
        else
            buffer_add_char(&expanded, *word);
        word = rest ? rest : word + 1;
    }
    return buffer_take(&expanded);
}

static bool start_command(struct hook_run *run, const struct hook_occasion *occasion,
                          double flat_time_left, struct error *error)
{
    const struct config *config = run->context->config;
    const struct hook *hook = hook_run_hook(run);
    bool flat = hook->form == HOOK_FLAT;
    AUTO_FREE char *payload = compose_input(run->context, hook->form, occasion);
    if (hook->from_project && !project_settings_check(&config->project, error))
        return false;
    if (flat && strlen(payload) > MAX_FLAT_INPUT)
        return error_set(error, "its input is over the limit of 1 MiB");
    if (flat && flat_time_left <= 0)
        return error_set(error, "the hooks before it used up the 20 seconds that they share");
    AUTO(strings) variables = {0};
    const struct host *host = run->context->host;
    AUTO_FREE char *project =
        guest_path(sandbox_policy(run->context->sandbox), host, host->project);
    variables_set_all(&variables, &config->settings.variables);
    variables_set(&variables, "DGC_PROJECT_DIR", project);
    variables_set(&variables, "CLAUDE_PROJECT_DIR", project);
    /* A cache that Python wrote into .dgc/ would end the trust in it. */
    variables_set(&variables, "PYTHONDONTWRITEBYTECODE", "1");
    run->output.limit = flat ? MAX_FLAT_OUTPUT : MAX_NESTED_OUTPUT;
    run->errors.limit = MAX_FLAT_OUTPUT;
    AUTO(strings) argv = {0};
    for (size_t i = 0; i < hook->argv.count; i++)
        strings_push(&argv, with_project(hook->argv.items[i], project));
    run->script = argv.count ? shell_join(strings_vector(&argv)) : xstrdup(hook->command);
    struct command_spec spec = {
        .script = run->script,
        .argv = argv.count ? strings_vector(&argv) : NULL,
        .pipefail = flat,
        .lane = LANE_HOOKS,
        .directory = host->project,
        .variables = &variables,
        .input = payload,
        .timeout = flat ? flat_time_left : hook->timeout,
        .output = on_output,
        .errors = flat ? NULL : on_errors,
        .finished = on_finished,
        .data = run,
    };
    AUTO(unconfined) start = {0};
    const struct unconfined_spec how = {.origin = UNCONFINED_HOOK,
                                        .trusts_project_settings = hook->from_project};
    if (sandbox_policy(run->context->sandbox)->mode == SANDBOX_OFF &&
        !command_unconfine(&spec, &start, run->context, how, error))
        return false;
    return command_start(&run->command, run->context, &spec, error);
}

void hook_run_start(struct hook_run *run, const struct hook_occasion *occasion,
                    double flat_time_left)
{
    AUTO(error) error = {0};
    if (!start_command(run, occasion, flat_time_left, &error))
        on_finished(run, &(struct job_result){.outcome = JOB_FAILED, .message = error.message});
}

void hook_run_release(struct hook_run *run)
{
    command_cancel(&run->command);
    command_release(&run->command);
    excerpt_release(&run->output);
    excerpt_release(&run->errors);
    free_pointer(&run->script);
}
