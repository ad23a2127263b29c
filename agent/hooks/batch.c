#include "agent/hooks/batch.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/guest.h"
#include "sandbox/traits.h"

#define MAX_FLAT_INPUT MIB
#define MAX_FLAT_OUTPUT (64 * KIB)
/* A nested hook may answer with a whole file as the new input. */
#define MAX_NESTED_OUTPUT (16 * MIB)

enum {
    FLAT_BATCH_MS = 20000,
    /* A script is among the first words, as in `uv run script.py`. */
    SCRIPT_WORDS = 3,
};

enum run_state {
    RUN_PENDING,
    RUN_ACTIVE,
    RUN_OVER,
};

struct hook_run {
    struct hook_batch *batch;
    /* The hook is known by its index, since the list grows when a project is trusted. */
    size_t hook;
    enum run_state state;
    struct command command;
    struct excerpt output;
    struct excerpt errors;
};

static void advance(void *data);

static const struct hook *hook_of(const struct hook_run *run)
{
    return &run->batch->context->config->settings.hooks.items[run->hook];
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
    shell_lex(hook_of(run)->command, &line);
    for (size_t i = 0; i < line.count; i++) {
        const struct shell_command *command = &line.commands[i];
        for (size_t j = 0; j < command->word_count && j < command->assignment_count + SCRIPT_WORDS;
             j++) {
            if (is_elsewhere_in_guest(run->batch->context, command->words[j].text))
                return xformat("%s has another path in the guest; name it from $DGC_PROJECT_DIR",
                               command->words[j].text);
            if (is_hidden_file(run->batch->context, command->words[j].text))
                return xformat("the sandbox hides %s; move it to ~/.dgc/hooks/, or list it in "
                               "sandbox_read_allow",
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
    sandbox_add_limit_notes(run->batch->context->sandbox, LANE_HOOKS,
                            &(struct job_report){.output = errors}, &notes);
    if (notes.count)
        return strings_join(&notes, " ");
    /* JSON that is cut would be read as no objection. */
    if (command_succeeded(result) && hook_of(run)->form != HOOK_FLAT &&
        run->output.total > MAX_NESTED_OUTPUT)
        return xstrdup("its output is over the limit of 16 MiB");
    return command_ran_and_failed(result) ? find_hidden_script(run) : NULL;
}

static void on_finished(void *data, const struct job_result *result)
{
    struct hook_run *run = data;
    struct hook_batch *batch = run->batch;
    AUTO(buffer) output = {0};
    AUTO(buffer) errors = {0};
    excerpt_write(&run->output, &output);
    excerpt_write(&run->errors, &errors);
    AUTO_FREE char *fault = find_fault(run, result, buffer_text(&errors));
    const struct job_result not_run = {.outcome = JOB_FAILED, .message = fault};
    const struct hook_answer answer = {fault ? &not_run : result, buffer_text(&output),
                                       buffer_text(&errors)};
    if (!batch->cancelled)
        hook_interpret(batch->context, hook_of(run), &batch->occasion, &answer, &batch->outcome);
    command_release(&run->command);
    run->state = RUN_OVER;
    watch_timer(&batch->step, batch->context->loop, 0, advance, batch);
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
static char *compose_input(const struct hook_batch *batch, enum hook_form form)
{
    const struct context *context = batch->context;
    AUTO_FREE char *text = hook_payload(context, form, &batch->occasion);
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

static bool start_command(struct hook_run *run, struct error *error)
{
    const struct hook_batch *batch = run->batch;
    const struct config *config = batch->context->config;
    const struct hook *hook = hook_of(run);
    bool flat = hook->form == HOOK_FLAT;
    double flat_time_left = (double)(batch->flat_deadline_ms - clock_ms()) / 1000;
    AUTO_FREE char *payload = compose_input(batch, hook->form);
    if (hook->from_project && !project_settings_check(&config->project, error))
        return false;
    if (flat && strlen(payload) > MAX_FLAT_INPUT)
        return error_set(error, "its input is over the limit of 1 MiB");
    if (flat && flat_time_left <= 0)
        return error_set(error, "the hooks before it used up the 20 seconds that they share");
    AUTO(strings) variables = {0};
    const struct host *host = batch->context->host;
    AUTO_FREE char *project =
        guest_path(sandbox_policy(batch->context->sandbox), host, host->project);
    variables_set(&variables, "DGC_PROJECT_DIR", project);
    variables_set(&variables, "CLAUDE_PROJECT_DIR", project);
    /* A cache that Python wrote into .dgc/ would end the trust in it. */
    variables_set(&variables, "PYTHONDONTWRITEBYTECODE", "1");
    run->output.limit = flat ? MAX_FLAT_OUTPUT : MAX_NESTED_OUTPUT;
    run->errors.limit = MAX_FLAT_OUTPUT;
    struct command_spec spec = {
        .script = hook->command,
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
    if (sandbox_policy(batch->context->sandbox)->mode == SANDBOX_OFF &&
        !command_unconfine(&spec, &start, batch->context, how, error))
        return false;
    return command_start(&run->command, batch->context, &spec, error);
}

static void start_run(struct hook_run *run)
{
    AUTO(error) error = {0};
    run->state = RUN_ACTIVE;
    if (!start_command(run, &error))
        on_finished(run, &(struct job_result){.outcome = JOB_FAILED, .message = error.message});
}

static void advance(void *data)
{
    struct hook_batch *batch = data;
    bool flat_is_active = false;
    bool any_is_active = false;
    for (size_t i = 0; i < batch->count; i++) {
        struct hook_run *run = &batch->runs[i];
        bool flat = hook_of(run)->form == HOOK_FLAT;
        bool held = batch->cancelled || (flat && (flat_is_active || batch->outcome.blocked));
        if (run->state == RUN_PENDING && !held)
            start_run(run);
        flat_is_active = flat_is_active || (flat && run->state == RUN_ACTIVE);
        any_is_active = any_is_active || run->state == RUN_ACTIVE;
    }
    if (any_is_active)
        return;
    watch_stop(&batch->step);
    /* A tool's hooks are followed by the tool or the next call, and any others by a wait. */
    if (batch->count && !batch->occasion.use)
        intend_nothing(&batch->intent, batch->context, NULL, NULL);
    intent_release(&batch->intent);
    batch->done(batch->data);
}

void hook_batch_start(struct hook_batch *batch, const struct context *context,
                      const struct hook_occasion *occasion, watch_callback *done, void *data)
{
    const struct hooks *hooks = &context->config->settings.hooks;
    hook_batch_release(batch);
    *batch = (struct hook_batch){.context = context,
                                 .occasion = *occasion,
                                 .done = done,
                                 .data = data,
                                 .flat_deadline_ms = clock_ms() + FLAT_BATCH_MS};
    for (size_t i = 0; i < hooks->count; i++) {
        if (hook_applies(context, &hooks->items[i], occasion)) {
            batch->runs = array_grow(batch->runs, batch->count, sizeof(*batch->runs));
            batch->runs[batch->count++] = (struct hook_run){.batch = batch, .hook = i};
        }
    }
    if (!batch->count || !intend_project(&batch->intent, context, advance, batch))
        watch_timer(&batch->step, context->loop, 0, advance, batch);
}

void hook_batch_cancel(struct hook_batch *batch)
{
    batch->cancelled = true;
    for (size_t i = 0; i < batch->count; i++)
        command_cancel(&batch->runs[i].command);
}

void hook_batch_release(struct hook_batch *batch)
{
    hook_batch_cancel(batch);
    for (size_t i = 0; i < batch->count; i++) {
        command_release(&batch->runs[i].command);
        excerpt_release(&batch->runs[i].output);
        excerpt_release(&batch->runs[i].errors);
    }
    free_pointer(&batch->runs);
    intent_release(&batch->intent);
    batch->count = 0;
    watch_stop(&batch->step);
    hook_outcome_release(&batch->outcome);
}
