/* Makes notes on commits and tags that the sandbox kept from being signed. */
#include <string.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/host_config.h"
#include "sandbox/report/denial/denial.h"
#include "sandbox/supervisor/client.h"

#define GRANT "`/sandbox allow signing` lets dgc sign for commands."

static bool is_offered(const struct plan *plan)
{
    return plan_rules_at(&plan->paths, CLIENT_DIRECTORY) != NULL;
}

static bool names_program(const struct git_config *config)
{
    for (size_t i = 0; i < config->count; i++) {
        if (glob_match_text("gpg*.program", config->settings[i].key))
            return true;
    }
    return false;
}

static void explain_failure(const struct plan *plan, const struct host_config *config,
                            const char *output, struct strings *notes)
{
    bool is_demanded = host_config_is_on(&config->local, "commit.gpgsign") ||
                       host_config_is_on(&config->local, "tag.gpgsign");
    const char *demand = is_demanded ? "This repository's own config demands signatures. " : "";
    if (!is_offered(plan) || !plan->policy.git_signing)
        strings_format(notes,
                       "%sA commit or a tag cannot be signed in the sandbox, which hides the "
                       "user's keys and agents. %s",
                       demand,
                       is_offered(plan) ? GRANT
                                        : "dgc signs only for the main agent, under bwrap and not "
                                          "under read-only.");
    else if (names_program(&config->local))
        strings_add(notes, "This repository's own config names a signing program, which runs in "
                           "the sandbox without the user's keys. dgc runs only the one that the "
                           "global config names: move the setting there.");
    else if (!strstr(output, "dgc: "))
        strings_add(notes, "dgc signs only with the key that the host's git config names, in "
                           "user.signingKey or for gpg by the global user.name and user.email.");
}

void denial_find_signing(const struct plan *plan, const char *script, const char *output,
                         bool failed, struct strings *notes)
{
    static const char *const complaints[] = {"failed to sign",
                                             "cannot run gpg",
                                             "Couldn't load public key",
                                             "Couldn't get agent socket",
                                             "user.signingkey",
                                             "user.signingKey",
                                             "error: \nfatal: failed to write commit object",
                                             "/sandbox allow signing",
                                             NULL};
    AUTO_FREE char *keys = path_join(plan->host->home, ".gnupg");
    bool is_refused = failed && text_holds_any(output, complaints) && !plan_shows(plan, keys);
    bool may_lack = !failed && strstr(script, "git commit") && !plan->policy.git_signing;
    AUTO(host_config) config = {0};
    if (!(is_refused || may_lack) || !host_config_read(&config, plan->host, NULL))
        return;
    if (is_refused)
        explain_failure(plan, &config, output, notes);
    else if (host_config_is_on(&config.user, "commit.gpgsign") &&
             !git_config_find(&config.local, "commit.gpgsign"))
        strings_format(notes,
                       "That commit is not signed, although commit.gpgSign is set: the sandbox "
                       "hides the user's keys. %s `git commit --amend --no-edit` signs it.",
                       is_offered(plan) ? GRANT " Then" : "Outside,");
}
