/* Commands that were left running, and their output. */
#ifndef AGENT_JOBS_BACKGROUND_H
#define AGENT_JOBS_BACKGROUND_H

#include "agent/jobs/command.h"
#include "base/excerpt.h"

enum {
    MAX_TOOL_OUTPUT = 30000
};

struct background_job {
    struct background_job *next;
    unsigned number;
    char *script;
    struct command command;
    struct excerpt output;
    /* What the model has not been given yet. */
    struct excerpt unread;
    /* How the main process ended, or NULL while it runs. */
    char *ending;
    bool failed;
};

struct background {
    struct background_job *first;
    unsigned last_number;
};

/* Starts a job, which the context's `background` owns, or returns NULL on failure. The callbacks in
 * `spec` are replaced. */
struct background_job *background_start(const struct context *context, struct command_spec spec,
                                        struct error *error);
/* Makes a job of a command that has ended but left something running. Returns NULL when there is no
 * room. */
struct background_job *background_adopt(struct background *background, struct command *command,
                                        const char *script, const char *ending);
/* Finds a job by its id as the model writes it. The job is borrowed. */
struct background_job *background_find(const struct background *background, const char *id,
                                       struct error *error);
/* True while any of its processes may be left. */
bool background_job_is_alive(const struct background_job *job);
/* Returns words such as "running" or "exit code 0". The caller frees them. */
char *background_job_state(const struct background_job *job);
size_t background_count_alive(const struct background *background);
void background_release(struct background *background);

#endif
