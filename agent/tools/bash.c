/* The tools that run commands and look after those in the background. */
#include <string.h>

#include "agent/jobs/background.h"
#include "agent/jobs/unattended.h"
#include "agent/tool_api/tool.h"
#include "agent/tools/grant_offer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/skill_folders.h"
#include "sandbox/traits.h"

enum {
    /* This is long enough for a job that cannot start at all to say so. */
    BACKGROUND_START_MS = 100,
    CHECK_MS = 20,
};

/* Returns why the command should run without the sandbox, borrowed. That is NULL unless the model
 * asks for it while the sandbox is on. */
static const char *outside_reason(const struct tool_use *use)
{
    const char *reason = json_get_text(use->arguments, "outside_reason");
    bool is_confined = use->context->config->settings.policy.mode != SANDBOX_OFF;
    return is_confined && !text_is_empty(reason) ? reason : NULL;
}

static void fill_request(const struct tool_use *use, struct permission_request *request)
{
    request->command = json_get_text(use->arguments, "command");
    request->outside_reason = outside_reason(use);
}

static void on_output(void *data, const char *bytes, size_t length)
{
    tool_add_output(data, bytes, length);
}

/* Adds the sandbox's notes for both the user and the model. Refused hosts go only to the model,
 * since the user has heard of each already. */
static void add_notes(struct tool_use *use, const char *output, bool ran_and_failed, int status)
{
    AUTO(strings) notes = {0};
    const struct context *context = use->context;
    const struct job_report report = {context->host->directory, ran_and_failed,
                                      use->summary->subject, .output = output, .status = status};
    /* The usual notes would name settings that have no say in the boundary for reading. */
    if (tool_sandbox(use) != context->sandbox && strstr(output, "Permission denied"))
        strings_add(
            &notes,
            "A command that only reads cannot open what a Read rule or /sandbox hide covers.");
    if (tool_sandbox(use) == context->sandbox && !tool_request(use).outside_reason)
        sandbox_add_notes(context->sandbox, &report, &notes);
    for (size_t i = 0; i < notes.count; i++)
        context_notice(context, "%s", notes.items[i]);
    sandbox_take_refusals(context->sandbox, &notes);
    for (size_t i = 0; i < notes.count; i++)
        buffer_format(&use->result.text, "\n[Sandbox, for the user to decide: %s]", notes.items[i]);
}

static void on_finished(void *data, const struct job_result *result)
{
    struct tool_use *use = data;
    const struct context *context = use->context;
    AUTO_FREE char *ending = command_describe(result);
    /* The usual advice is to turn the sandbox off, which would not help this command. */
    if (result->outcome == JOB_UNAVAILABLE && use->reading_sandbox)
        replace_text(&ending, xformat("not run: sandbox unavailable: %s\nA command that only reads "
                                      "always needs one; the file tools do not.",
                                      result->message));
    const struct background_job *job = NULL;
    if (sandbox_job_is_alive(tool_sandbox(use), use->command.job))
        job = background_adopt(context->background, &use->command, use->summary->subject, ending);
    command_release(&use->command);
    use->result.summary =
        job ? xformat("%s; what it started goes on as job %u", ending, job->number)
            : take_text(&ending);
    use->result.failed = !command_succeeded(result);
    excerpt_write(&use->output, &use->result.text);
    AUTO_FREE char *output = xstrdup(buffer_text(&use->result.text));
    buffer_end_line(&use->result.text);
    buffer_format(&use->result.text, "[%s]", use->result.summary);
    int status = result->outcome == JOB_SIGNALLED ? 128 + result->code : result->code;
    add_notes(use, output, command_ran_and_failed(result), status);
    if (result->outcome != JOB_EXITED || use->is_from_skill || !grant_offer_start(use))
        use->finished(use->data);
}

static struct background_job *find_job(const struct tool_use *use, struct error *error)
{
    return background_find(use->context->background, json_get_text(use->arguments, "id"), error);
}

static void report_job(struct tool_use *use, const struct background_job *job)
{
    AUTO_FREE char *state = background_job_state(job);
    use->result.summary = xformat("job %u: %s", job->number, state);
    buffer_end_line(&use->result.text);
    buffer_format(&use->result.text, "[%s]", use->result.summary);
}

static void on_background_started(void *data)
{
    struct tool_use *use = data;
    const struct background *background = use->context->background;
    if (sandbox_health(use->context->sandbox) == SANDBOX_STARTING) {
        watch_timer(&use->timer, use->context->loop, CHECK_MS, on_background_started, use);
        return;
    }
    const struct background_job *job = background->first;
    while (job->next)
        job = job->next;
    buffer_format(&use->result.text,
                  "The background job has the id %u, for bash_output and bash_kill.", job->number);
    report_job(use, job);
    use->finished(use->data);
}

static double timeout_of(const struct tool_use *use, bool unlimited)
{
    const struct settings *settings = &use->context->config->settings;
    const struct traits traits = traits_of(&settings->policy);
    if (!traits.has_timeout)
        return tool_number(use, "timeout", unlimited ? 0 : settings->bash_timeout);
    const json_t *given = json_object_get(use->arguments, "timeout");
    return json_is_number(given) || unlimited ? json_number_value(given) : traits.timeout;
}

static void update_skills(const struct tool_use *use)
{
    AUTO(error) error = {0};
    AUTO_FREE char *own = path_join(use->context->host->state, "skills");
    const struct plan *plan = file_mode(own) ? sandbox_plan(tool_sandbox(use), NULL) : NULL;
    if (plan && !skill_folders_update_copy(plan, &error))
        context_notice_once(use->context, "%s", error.message);
}

static enum tool_progress start_bash(struct tool_use *use, struct error *error)
{
    const struct config *config = use->context->config;
    bool background = json_is_true(json_object_get(use->arguments, "background"));
    bool leaves_sandbox = outside_reason(use) != NULL;
    bool is_advisory = traits_of(&config->settings.policy).is_advisory;
    bool unlimited = background || use->summary->by_user;
    bool is_by_model = !use->summary->by_user && !use->is_from_skill;
    update_skills(use);
    AUTO(strings) variables = {0};
    unattended_set_variables(&variables);
    struct command_spec spec = {
        .script = json_get_text(use->arguments, "command"),
        .pipefail = is_by_model,
        .excuses_writers = is_by_model,
        .sandbox = tool_sandbox(use),
        .lane = leaves_sandbox && !is_advisory ? LANE_OUTSIDE : LANE_COMMANDS,
        .is_judged = true,
        .directory = use->context->host->directory,
        .variables = &variables,
        .timeout = timeout_of(use, unlimited),
        .output = on_output,
        .finished = on_finished,
        .data = use,
    };
    use->output.limit = MAX_TOOL_OUTPUT;
    AUTO(unconfined) start = {0};
    const struct unconfined_spec how = {.origin = UNCONFINED_APPROVED};
    if (spec.lane == LANE_OUTSIDE && !command_unconfine(&spec, &start, use->context, how, error))
        return TOOL_FAILED;
    if (start.note) {
        context_notice(use->context, "%s", start.note);
        buffer_format(&use->result.text, "[%s]\n", start.note);
    }
    if (!background)
        return command_start(&use->command, use->context, &spec, error) ? TOOL_WAITING
                                                                        : TOOL_FAILED;
    if (!background_start(use->context, spec, error))
        return TOOL_FAILED;
    watch_timer(&use->timer, use->context->loop, BACKGROUND_START_MS, on_background_started, use);
    return TOOL_WAITING;
}

static void select_lines(struct tool_use *use, const struct background_job *job)
{
    const char *query = json_get_text(use->arguments, "query");
    size_t first = (size_t)tool_number(use, "offset", 1);
    size_t left = (size_t)tool_number(use, "limit", MAX_TOOL_OUTPUT);
    AUTO(buffer) all = {0};
    excerpt_write(&job->output, &all);
    use->output.limit = MAX_TOOL_OUTPUT;
    const char *at = buffer_text(&all);
    for (size_t number = 1; *at && left; number++) {
        AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n") + 1);
        at += strlen(line);
        if (number >= first && (!query || strstr(line, query))) {
            excerpt_add(&use->output, line, strlen(line));
            left--;
        }
    }
    excerpt_write(&use->output, &use->result.text);
}

static enum tool_progress start_output(struct tool_use *use, struct error *error)
{
    struct background_job *job = find_job(use, error);
    if (!job)
        return TOOL_FAILED;
    reader_catch_up(&job->command.output);
    if (tool_number(use, "offset", 0) > 0 || tool_number(use, "limit", 0) > 0 ||
        !text_is_empty(json_get_text(use->arguments, "query"))) {
        select_lines(use, job);
    } else {
        excerpt_write(&job->unread, &use->result.text);
        excerpt_release(&job->unread);
    }
    AUTO_FREE char *output = xstrdup(buffer_text(&use->result.text));
    report_job(use, job);
    add_notes(use, output, job->failed, 0);
    return TOOL_DONE;
}

static void wait_for_end(void *data)
{
    struct tool_use *use = data;
    const struct background_job *job = find_job(use, NULL);
    if (background_job_is_alive(job) || !job->ending) {
        watch_timer(&use->timer, use->context->loop, CHECK_MS, wait_for_end, use);
        return;
    }
    report_job(use, job);
    use->finished(use->data);
}

static enum tool_progress start_kill(struct tool_use *use, struct error *error)
{
    const struct background_job *job = find_job(use, error);
    if (!job)
        return TOOL_FAILED;
    command_cancel(&job->command);
    watch_timer(&use->timer, use->context->loop, 0, wait_for_end, use);
    return TOOL_WAITING;
}

const struct tool bash_tool = {
    .name = BASH_TOOL,
    .rule_name = "Bash",
    .action = ACTION_RUN,
    .description = "Run a bash command in the working directory, with no input. Returns its output "
                   "and exit code. Each call is a new shell.",
    .parameters =
        (const struct parameter[]){
            {"command", JSON_STRING, true, .description = "The command line."},
            {"timeout", JSON_REAL, false, .description = "Seconds after which it is ended."},
            {"background", JSON_TRUE, false,
             .description = "Return at once with a job id; for servers."},
            {"outside_reason", JSON_STRING, false,
             .description = "Only after the sandbox stopped this command: why it must run without. "
                            "The user is "
                            "asked."},
            {0},
        },
    .start = start_bash,
    .cancel = grant_offer_cancel,
    .release = grant_offer_release,
    .fill_request = fill_request,
};

const struct tool bash_output_tool = {
    .name = "bash_output",
    .rule_name = "BashOutput",
    .action = ACTION_MANAGE,
    .description = "Get the state of a background job and its output since the last call. With "
                   "offset, limit or query, select lines from all its output.",
    .parameters =
        (const struct parameter[]){
            {"id", JSON_STRING, true, .description = "The job's id."},
            {"offset", JSON_REAL, false, .description = "The first line, counting from 1."},
            {"limit", JSON_REAL, false, .description = "How many lines."},
            {"query", JSON_STRING, false, .description = "Only lines that contain this text."},
            {0},
        },
    .start = start_output,
};

const struct tool bash_kill_tool = {
    .name = "bash_kill",
    .rule_name = "BashKill",
    .action = ACTION_MANAGE,
    .description = "End a background job and everything it started.",
    .parameters =
        (const struct parameter[]){
            {"id", JSON_STRING, true, .description = "The job's id."},
            {0},
        },
    .start = start_kill,
};
