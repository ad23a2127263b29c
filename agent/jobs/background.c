#include "agent/jobs/background.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"

enum {
    MAX_JOBS = 64
};

static void on_output(void *data, const char *bytes, size_t length)
{
    struct background_job *job = data;
    excerpt_add(&job->output, bytes, length);
    excerpt_add(&job->unread, bytes, length);
}

static void on_finished(void *data, const struct job_result *result)
{
    struct background_job *job = data;
    job->ending = command_describe(result);
    job->failed = command_ran_and_failed(result);
}

bool background_job_is_alive(const struct background_job *job)
{
    return sandbox_job_is_alive(job->command.sandbox, job->command.job);
}

static void free_job(struct background_job *job)
{
    command_release(&job->command);
    excerpt_release(&job->output);
    excerpt_release(&job->unread);
    free(job->script);
    free(job->ending);
    free(job);
}

/* Forgets the oldest finished job when the list is full. */
static bool make_room(struct background *background)
{
    size_t count = 0;
    for (const struct background_job *job = background->first; job; job = job->next)
        count++;
    for (struct background_job **link = &background->first; count == MAX_JOBS && *link;
         link = &(*link)->next) {
        struct background_job *job = *link;
        if (!background_job_is_alive(job)) {
            *link = job->next;
            free_job(job);
            return true;
        }
    }
    return count < MAX_JOBS;
}

static struct background_job *new_job(struct background *background, const char *script,
                                      struct error *error)
{
    if (!make_room(background)) {
        error_set(error,
                  "%d background jobs are running, which is the limit; end one with bash_kill",
                  MAX_JOBS);
        return NULL;
    }
    struct background_job *job = xcalloc(1, sizeof(*job));
    *job = (struct background_job){
        .script = xstrdup(script), .output.limit = 512 * KIB, .unread.limit = MAX_TOOL_OUTPUT};
    return job;
}

static struct background_job *append_job(struct background *background, struct background_job *job)
{
    struct background_job **link = &background->first;
    while (*link)
        link = &(*link)->next;
    *link = job;
    job->number = ++background->last_number;
    return job;
}

struct background_job *background_start(const struct context *context, struct command_spec spec,
                                        struct error *error)
{
    struct background_job *job = new_job(context->background, spec.script, error);
    if (!job)
        return NULL;
    spec.output = on_output;
    spec.finished = on_finished;
    spec.data = job;
    if (command_start(&job->command, context, &spec, error))
        return append_job(context->background, job);
    free_job(job);
    return NULL;
}

struct background_job *background_adopt(struct background *background, struct command *command,
                                        const char *script, const char *ending)
{
    struct background_job *job = new_job(background, script, NULL);
    if (!job)
        return NULL;
    job->ending = xstrdup(ending);
    job->command = (struct command){.sandbox = command->sandbox, .job = command->job};
    reader_move(&job->command.output, &command->output, on_output, job);
    return append_job(background, job);
}

char *background_job_state(const struct background_job *job)
{
    if (!job->ending)
        return xstrdup("running");
    return xformat("%s%s", job->ending,
                   background_job_is_alive(job) ? "; what it started is still running" : "");
}

size_t background_count_alive(const struct background *background)
{
    size_t count = 0;
    for (const struct background_job *job = background->first; job; job = job->next)
        count += background_job_is_alive(job);
    return count;
}

struct background_job *background_find(const struct background *background, const char *id,
                                       struct error *error)
{
    for (struct background_job *job = background->first; job; job = job->next) {
        AUTO_FREE char *number = xformat("%u", job->number);
        if (text_equal(number, id))
            return job;
    }
    error_set(error, "there is no background job with the id \"%s\"", id);
    return NULL;
}

void background_release(struct background *background)
{
    while (background->first) {
        struct background_job *job = background->first;
        background->first = job->next;
        free_job(job);
    }
}
