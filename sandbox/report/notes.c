#include "sandbox/report/notes.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/report/denial/denial.h"

/* Git goes on when it cannot write its config, and a pipe hides a failure. */
static bool complains(const struct job_report *report)
{
    static const char *const complaints[] = {"Read-only file system",      "resource busy",
                                             "packed-refs.lock",           "unsupported file type",
                                             "can only add regular files", NULL};
    return report->failed || (report->output && text_holds_any(report->output, complaints));
}

bool notes_need_plan(const struct job_report *report)
{
    return complains(report) || (report->script && strstr(report->script, "commit"));
}

void notes_add_denials(const struct plan *plan, const struct job_report *report,
                       bool *told_of_signing, struct strings *notes, struct grant *cure)
{
    if (report->argv) {
        denial_find_in_words(plan, report->directory, report->argv, notes);
        return;
    }
    if (complains(report))
        denial_find_paths(plan, report, notes, cure);
    if (report->failed) {
        denial_find_variables(plan, report->output, notes, cure);
        denial_find_port(plan, report->output, notes, cure);
        denial_find_remotes(plan, report->output, notes);
    }
    size_t before = notes->count;
    if (report->failed || !*told_of_signing)
        denial_find_signing(plan, report->script, report->output, report->failed, notes);
    *told_of_signing = *told_of_signing || notes->count > before;
}

static void add_limit(const char *event, struct limit_settings limit, struct strings *notes)
{
    AUTO_FREE char *amount = limits_describe(&limit);
    strings_format(notes,
                   "%s the limit of %s. sandbox_limits sets it, in ~/.dgc/config.json or the "
                   "project's .dgc/config.json.",
                   event, amount);
}

/* RLIMIT_NPROC has no counter, so there is only what programs say of EAGAIN. */
static bool may_have_lacked_a_process(const struct job_report *report)
{
    static const char *const complaints[] = {"esource temporarily unavailable", "Cannot fork",
                                             "can't start new thread", "EAGAIN", NULL};
    return report->output ? text_holds_any(report->output, complaints) : report->status != 0;
}

void notes_add_limits(struct boundary *boundary, const struct job_report *report,
                      struct strings *notes)
{
    struct limits *limits = &boundary->limits;
    const struct limit_settings processes = {.processes = limits->wanted.processes};
    if (limits_refused_a_process(limits))
        add_limit("A command ran into", processes, notes);
    else if (limits->process_rlimit && may_have_lacked_a_process(report))
        add_limit("If the command could not start a process, it ran into", processes, notes);
    if (!limits_killed_for_memory(limits))
        return;
    add_limit("A process was killed at", (struct limit_settings){.memory = limits->wanted.memory},
              notes);
    if (!limits_shared_memory_is_full(limits))
        return;
    boundary_close(boundary, "its shared memory was full");
    strings_add(notes,
                "Shared memory, such as /dev/shm, held most of that, so the sandbox starts anew.");
}

void notes_add_home(struct home_watch *watch, struct strings *notes)
{
    AUTO_FREE char *written = home_watch_check(watch);
    if (written)
        strings_format(notes,
                       "~/%s was written to the sandbox's private home, which is discarded when "
                       "dgc exits. /sandbox allow write PATH gives commands a real one.",
                       written);
}
