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

/* Names one command, and the guest where it runs. Both names are borrowed. */
struct guest_job {
    const char *guest;
    const char *name;
};

/*
 * Returns the value for SCRIPTS_SETUP, which the caller frees. With `merges_errors`, the command's
 * errors go to its standard output.
 */
char *scripts_setup(const struct command_request *request, const char *provisioning,
                    bool merges_errors);

/* These append the arguments of an `msb exec`. */
void scripts_add_command(struct strings *out, struct guest_job job,
                         const struct command_request *request);
/* Signals the process `pid`, or the whole job. Returns false for a signal that is not passed on. */
bool scripts_add_signal(struct strings *out, struct guest_job job, int signal_number, long pid,
                        bool to_all);
/* Kills every process of the job. */
void scripts_add_end(struct strings *out, struct guest_job job);

#endif
