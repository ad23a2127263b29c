/* Makes notes on what the kernel refuses only in a boundary, and no grant allows. */
#include <signal.h>
#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/backend.h"
#include "sandbox/report/denial/denial.h"

/* A shell gives this status for a program that the filter has ended. */
enum {
    STATUS_FILTERED = 128 + SIGSYS
};

/* Returns true when one line of the `output` holds something of each list. */
static bool has_line(const char *output, const char *const *acts, const char *const *errors)
{
    AUTO(strings) lines = {0};
    strings_split(&lines, output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (text_holds_any(lines.items[i], acts) && text_holds_any(lines.items[i], errors))
            return true;
    }
    return false;
}

static bool tells_of_nesting(const char *output)
{
    static const char *const acts[] = {"unshare",      "bwrap",       "namespace", "clone_newuser",
                                       "cannot clone", "rootlesskit", NULL};
    static const char *const errors[] = {"not permitted", "eperm", "no permissions", "enospc",
                                         NULL};
    return has_line(output, acts, errors) || strstr(output, "no usable sandbox");
}

static bool tells_of_owner(const char *output)
{
    static const char *const acts[] = {"chown", "chgrp", "ownership", "changing group", NULL};
    static const char *const errors[] = {"invalid argument", "einval", NULL};
    /* Python names the call on the line before the error. */
    return has_line(output, acts, errors) ||
           (strstr(output, "chown(") && strstr(output, "[errno 22]"));
}

/* A script goes on after a step that failed, as in `unshare -U true; echo $?`. But one that
 * succeeded may as well have shown a log or a manual, so only these programs' own lines count. The
 * caller frees the result. */
static char *find_complaints(const struct job_report *report)
{
    static const char *const starts[] = {"unshare: ", "bwrap: ", "chown: ",     "chgrp: ",
                                         "install: ", "bash: ",  "/bin/bash: ", "/usr/bin/bash: "};
    if (report->failed || !report->output)
        return text_lowered(report->output ? report->output : "");
    AUTO(strings) lines = {0};
    AUTO(buffer) complaints = {0};
    strings_split(&lines, report->output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        for (size_t j = 0; j < COUNT_OF(starts); j++) {
            if (text_after(lines.items[i], starts[j]))
                buffer_format(&complaints, "%s\n", lines.items[i]);
        }
    }
    return text_lowered(buffer_text(&complaints));
}

/* Without the output, the program's name is all that there is to go by. */
static bool has_failed(const struct job_report *report, const char *const *programs)
{
    return report->failed && report->argv && text_in(path_name(report->argv[0]), programs);
}

void denial_find_kernel(const struct policy *policy, const struct job_report *report,
                        struct strings *notes)
{
    bool maps_users = text_equal(backend_name(policy), "bwrap");
    if (!maps_users && !text_equal(backend_name(policy), "landlock"))
        return;
    AUTO_FREE char *output = find_complaints(report);
    const char *doubt = report->argv ? "If the sandbox is the cause: " : "";
    if (report->status == STATUS_FILTERED || strstr(output, "bad system call"))
        strings_add(notes, "\"Bad system call\" is how the sandbox ends a 32-bit program, whose "
                           "calls its filter cannot judge. Use a 64-bit build, or run that one "
                           "command outside.");
    if (tells_of_nesting(output) ||
        has_failed(report, (const char *const[]){"unshare", "bwrap", NULL}))
        strings_format(notes,
                       "%sA nested sandbox or container cannot start, because commands cannot "
                       "make a user namespace. Turn that program's own sandbox off, or run "
                       "that one command outside.",
                       doubt);
    if (maps_users && (tells_of_owner(output) ||
                       has_failed(report, (const char *const[]){"chown", "chgrp", NULL})))
        strings_format(notes,
                       "%sOnly your own user and primary group exist in the sandbox, so a chown "
                       "to any other, even to one of your other groups, fails with \"Invalid "
                       "argument\". Run that one command outside.",
                       doubt);
}
