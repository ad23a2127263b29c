/*
 * What the guest's /bin/sh runs. msb's own failures look like a command's, so a wrapper reports on
 * standard error, in lines that start with SCRIPTS_MARK and the job's name:
 *
 *   started PID, and later exited STATUS; or one of directory, missing and denied.
 */
#ifndef SANDBOX_BACKENDS_MICROVM_SCRIPTS_H
#define SANDBOX_BACKENDS_MICROVM_SCRIPTS_H

#include "sandbox/supervisor/serving.h"

#define SCRIPTS_MARK '\036'
/* msb takes its value from its own environment, which keeps every value out of an argv. */
#define SCRIPTS_SETUP "DGC_SETUP"

/* Everything is borrowed. */
struct guest_job {
    const char *guest;
    const char *name;
};

/* The value of SCRIPTS_SETUP. With `merges_errors`, errors go to standard output. The caller frees
 * it. */
char *scripts_setup(const struct command_request *request, const char *provisioning,
                    bool merges_errors);

/* These append the arguments of an `msb exec`. */
void scripts_add_command(struct strings *out, struct guest_job job,
                         const struct command_request *request);
/* False for a signal that is not passed on. */
bool scripts_add_signal(struct strings *out, struct guest_job job, int signal_number, long pid,
                        bool to_all);
/* Kills every process of the job. */
void scripts_add_end(struct strings *out, struct guest_job job);

#endif
