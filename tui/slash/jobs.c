/* /jobs: the commands in the background. */
#include "agent/jobs/background.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tui/call_words.h"
#include "tui/safe_text.h"
#include "tui/slash/command.h"

enum {
    SHOWN_COMMAND = 60,
    SHOWN_OUTPUT = 8000,
};

static void describe(const struct shell *shell, const struct background_job *job,
                     struct buffer *out)
{
    AUTO_FREE char *state = background_job_state(job);
    /* A script that reads the list keeps its exit codes. */
    if (shell->view.choose)
        replace_text(&state, call_words_ending(state));
    AUTO_FREE char *command = text_first_line(job->script, SHOWN_COMMAND);
    buffer_format(out, "%u  %s  [%s]\n", job->number, command, state);
}

static void show(const struct shell *shell, const struct background_job *job, struct buffer *out)
{
    AUTO(buffer) all = {0};
    excerpt_write(&job->output, &all);
    size_t skipped =
        all.length > SHOWN_OUTPUT ? utf8_prefix(all.data, all.length - SHOWN_OUTPUT) : 0;
    describe(shell, job, out);
    buffer_add_text(out, skipped ? "..." : "");
    struct text_filter filter = {TEXT_COMMAND, {0}};
    text_filter_add(&filter, buffer_text(&all) + skipped, all.length - skipped, out);
    text_filter_end(&filter, out);
    buffer_add_text(out, all.length ? "" : "It has printed nothing.");
    buffer_end_line(out);
}

static void stop(const struct background_job *job, struct buffer *out)
{
    bool alive = background_job_is_alive(job);
    command_cancel(&job->command);
    buffer_format(out, alive ? "Stopping job %u.\n" : "Job %u has already ended.\n", job->number);
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    const struct background *background = agent_background(shell->agent);
    AUTO_FREE char *lowered = text_lowered(words);
    AUTO(strings) parts = {0};
    strings_split(&parts, lowered, " \t");
    bool stops = parts.count == 2 && text_equal(parts.items[0], "stop");
    if (parts.count && !stops && !(parts.count == 2 && text_equal(parts.items[0], "show")))
        return slash_misuse(&jobs_command, error);
    if (parts.count && !(stops && text_equal(parts.items[1], "all"))) {
        const struct background_job *job = background_find(background, parts.items[1], error);
        if (job && stops)
            stop(job, out);
        else if (job)
            show(shell, job, out);
        return job != NULL;
    }
    for (const struct background_job *job = background->first; job; job = job->next) {
        if (!stops)
            describe(shell, job, out);
        else if (background_job_is_alive(job))
            stop(job, out);
    }
    if (!out->length)
        buffer_add_text(out, "No job is running in the background.\n");
    return true;
}

const struct slash_command jobs_command = {
    "/jobs",
    "[show N | stop N | stop all]",
    "list, show or stop background commands",
    run,
    (const char *const[]){"show", "stop", "stop all", NULL},
    false,
};
