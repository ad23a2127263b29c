#include "sandbox/backends/gate/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/gate/words.h"

enum {
    MAX_EFFORT = 200000,
    MAX_DEPTH = 64,
    BYTES_PER_EFFORT = 16,
};

static const char *const watched_variables[] = {
    "HOME", "CDPATH", "OLDPWD", "TMPDIR", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", NULL};

void gate_scan_release(struct gate_scan *scan)
{
    for (size_t i = 0; i < scan->link_count; i++) {
        free(scan->links[i].path);
        free(scan->links[i].target);
    }
    free(scan->links);
    strings_release(&scan->disturbed);
    strings_release(&scan->visited);
    strings_release(&scan->jumps);
    strings_release(&scan->assigned);
    strings_release(&scan->traps);
}

void gate_report(struct gate_scan *scan, enum gate_verdict verdict, const char *format, ...)
{
    if (verdict <= scan->finding->verdict)
        return;
    va_list arguments;
    va_start(arguments, format);
    replace_text(&scan->finding->reason, xvformat(format, arguments));
    va_end(arguments);
    scan->finding->verdict = verdict;
}

bool gate_spend(struct gate_scan *scan, size_t effort)
{
    scan->effort += effort;
    if (scan->effort > MAX_EFFORT)
        gate_report(scan, GATE_ASK, "the command is too large for the scan to follow");
    return scan->effort <= MAX_EFFORT;
}

bool gate_spend_on_text(struct gate_scan *scan, const char *text)
{
    return gate_spend(scan, 0) && gate_spend(scan, 1 + strlen(text) / BYTES_PER_EFFORT);
}

bool gate_descend(struct gate_scan *scan)
{
    if (scan->depth == MAX_DEPTH) {
        gate_report(scan, GATE_ASK, "the command is nested too deeply for the scan to follow");
        return false;
    }
    scan->depth++;
    return true;
}

void gate_ascend(struct gate_scan *scan)
{
    scan->depth--;
}

void gate_assign(struct gate_scan *scan, const char *assignment)
{
    AUTO_FREE char *name = variable_name(assignment);
    if (text_in(name, watched_variables))
        variables_set(&scan->assigned, name, variable_value(assignment));
    else if (text_ends_with(name, "+"))
        gate_forget(scan, name);
}

void gate_forget(struct gate_scan *scan, const char *word)
{
    AUTO_FREE char *name = xstrndup(word, strcspn(word, "+=["));
    AUTO_FREE char *unseen = xformat("$%s", name);
    if (text_in(name, watched_variables))
        variables_set(&scan->assigned, name, unseen);
}

void gate_restore(struct gate_scan *scan, const struct strings *before)
{
    strings_release(&scan->assigned);
    strings_extend(&scan->assigned, before);
}

char *gate_variable(const struct gate_scan *scan, const char *name)
{
    const char *assigned = variables_get(&scan->assigned, name);
    if (assigned)
        return *assigned ? xstrdup(assigned) : NULL;
    if (text_equal(name, "HOME"))
        return word_from_text(scan->fence->home);
    const struct strings *environment = scan->fence->environment;
    const char *value = environment ? variables_get_filled(environment, name) : NULL;
    return value ? word_from_text(value) : NULL;
}
