/* Makes a note when git failed to reach a remote by itself, and dgc could do that for it. */
#include <string.h>

#include "base/text.h"
#include "sandbox/report/denial/denial.h"
#include "sandbox/supervisor/client.h"

void denial_find_remotes(const struct plan *plan, const char *output, struct strings *notes)
{
    static const char *const of_ssh[] = {"Permission denied (", "Host key verification failed",
                                         "ssh: Could not resolve", "ssh: connect to host", NULL};
    static const char *const of_http[] = {"could not read Username for",
                                          "could not read Password for", NULL};
    /* dgc's own complaints about a remote have the cause already. */
    if (!plan_rules_at(&plan->paths, CLIENT_DIRECTORY) || strstr(output, "dgc: "))
        return;
    bool is_offline_submodule = !plan->policy.network && strstr(output, "unable to access") &&
                                strstr(output, "into submodule path");
    if (is_offline_submodule || text_holds_any(output, of_http) ||
        (text_holds_any(output, of_ssh) && strstr(output, "Could not read from remote repository")))
        strings_add(notes, "Commands have none of your credentials for git, but dgc can connect "
                           "for it. To allow that: /sandbox allow remote NAME, or for a submodule "
                           "or a new clone its URL");
}
