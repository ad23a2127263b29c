/* Makes notes on commits that the sandbox kept from being signed. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "sandbox/report/denial/denial.h"

static bool user_signs(const struct host *host)
{
    AUTO(git_config) config = {.home = host->home};
    git_config_read_user(&config, host);
    const struct git_setting *setting = git_config_find(&config, "commit.gpgsign");
    bool signs = false;
    return setting && text_to_switch(setting->value, &signs) && signs;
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
                                             NULL};
    AUTO_FREE char *keys = path_join(plan->host->home, ".gnupg");
    if (failed && text_holds_any(output, complaints) && !plan_shows(plan, keys))
        strings_add(
            notes,
            "A commit cannot be signed in the sandbox, which hides the user's keys and agents. "
            "Commit with --no-gpg-sign and sign outside, or run that one command outside.");
    else if (!failed && strstr(script, "git commit") && user_signs(plan->host))
        strings_add(notes,
                    "That commit is not signed, although commit.gpgSign is set: the sandbox hides "
                    "the user's keys. Outside, `git commit --amend --no-edit` signs it.");
}
