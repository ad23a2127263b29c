/* The notes that a command's result gains. */
#include <string.h>

#include "sandbox/denial/denial.h"
#include "sandbox/state.h"

static void add_signing(struct sandbox *sandbox, const struct plan *plan,
                        const struct job_report *report, struct strings *notes)
{
    size_t before = notes->count;
    if (report->failed || !sandbox->told_of_signing)
        denial_find_signing(plan, report->script, report->output, report->failed, notes);
    sandbox->told_of_signing = sandbox->told_of_signing || notes->count > before;
}

/* Git goes on when it cannot write its config, and a pipe hides a failure. */
static bool complains(const struct job_report *report)
{
    return report->failed || (report->output && (strstr(report->output, "Read-only file system") ||
                                                 strstr(report->output, "resource busy")));
}

static void add_denials(struct sandbox *sandbox, const struct job_report *report,
                        struct strings *notes)
{
    const struct plan *plan = sandbox_plan(sandbox, NULL);
    if (!plan)
        return;
    if (report->argv) {
        denial_find_in_words(plan, report->directory, report->argv, notes);
        return;
    }
    if (complains(report))
        denial_find_paths(plan, report, notes);
    if (report->failed)
        denial_find_network(plan, report->output, notes);
    add_signing(sandbox, plan, report, notes);
}

void sandbox_add_notes(struct sandbox *sandbox, const struct job_report *report,
                       struct strings *notes)
{
    if (sandbox->policy.mode == SANDBOX_OFF || backend_only_scans(&sandbox->policy))
        return;
    if (complains(report) || (report->script && strstr(report->script, "commit")))
        add_denials(sandbox, report, notes);
    AUTO_FREE char *written = home_watch_check(&sandbox->home_watch);
    if (written)
        strings_format(notes,
                       "~/%s was written to the sandbox's private home, which is discarded when "
                       "dgc exits. /sandbox allow write PATH gives commands a real one.",
                       written);
}
