/* Makes notes on failures that come from a variable that the sandbox withholds. */
#include <string.h>

#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/report/denial/denial.h"
#include "sandbox/report/offers.h"

enum {
    MAX_NOTES = 3
};

static bool tells_of_absence(const char *line)
{
    static const char *const phrases[] = {
        "unbound variable", "not set",    "unset",    "keyerror",    "undefined",
        "not defined",      "missing",    "required", "must be set", "environment",
        "env var",          "notpresent", NULL};
    AUTO_FREE char *lowered = text_lowered(line);
    return text_holds_any(lowered, phrases);
}

/* A shell sets the first few by itself, and no grant passes one that injects code. */
static bool is_withheld(const struct plan *plan, const char *name)
{
    return !text_in(name, (const char *const[]){"_", "PWD", "OLDPWD", "SHLVL", NULL}) &&
           variables_get(&plan->host->environment, name) &&
           !variables_get(&plan->environment, name) && !sensitive_variable(name);
}

void denial_find_variables(const struct plan *plan, const char *output, struct strings *notes,
                           struct grant *cure)
{
    AUTO(strings) lines = {0};
    AUTO(strings) names = {0};
    strings_split(&lines, output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *at = tells_of_absence(lines.items[i]) ? lines.items[i] : "";
        while (*(at += strcspn(at, SHELL_NAME_CHARACTERS)) && names.count < MAX_NOTES) {
            AUTO_FREE char *word = xstrndup(at, strspn(at, SHELL_NAME_CHARACTERS));
            at += strlen(word);
            if (is_withheld(plan, word))
                strings_add_once(&names, word);
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (offers_variable_is_secret(plan->host, name)) {
            strings_format(notes,
                           "The variable %s is withheld. It may be a credential, so dgc "
                           "proposes no grant.",
                           name);
            continue;
        }
        strings_format(notes, "The variable %s is withheld. To allow it: /sandbox allow env %s",
                       name, name);
        grant_propose(cure, GRANT_VARIABLE, name);
    }
}
