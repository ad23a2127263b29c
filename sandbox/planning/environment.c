#include "sandbox/planning/environment.h"

#include <string.h>

#include "base/glob.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/planning/cleaning.h"

static const char *const usual_names[] = {"LANG", "LANGUAGE", "TERM", "COLORTERM", "TZ", NULL};
/* These variables name the host's files and accounts, and so would mislead in a guest. */
static const char *const host_names[] = {"PATH",    "LOCALE_ARCHIVE", "USER",
                                         "LOGNAME", "SHELL",          NULL};

/* These are listed one by one, since people also use LC_* to carry any value through ssh. */
static const char *const locale_names[] = {
    "LC_ALL",         "LC_ADDRESS",   "LC_COLLATE",  "LC_CTYPE", "LC_IDENTIFICATION",
    "LC_MEASUREMENT", "LC_MESSAGES",  "LC_MONETARY", "LC_NAME",  "LC_NUMERIC",
    "LC_PAPER",       "LC_TELEPHONE", "LC_TIME",     NULL};

static const char proxy_names[] = "{http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY";

static const char *const private_names[] = {"HOME", "TMPDIR", "XDG_RUNTIME_DIR", NULL};

static void pass(struct plan *plan, const char *name)
{
    const char *value = variables_get(&plan->host->environment, name);
    if (value)
        variables_set(&plan->environment, name, value);
}

/* Returns why sandbox_env_allow cannot pass `name`, or NULL if it can. */
static const char *refusal(const struct plan *plan, const char *name)
{
    if (sensitive_variable(name))
        return "it makes programs load code as they start";
    if (strings_contain(&plan->host->secret_names, name))
        return "it holds a key of the model";
    if (text_in(name, private_names))
        return "the sandbox sets it to a private directory";
    return NULL;
}

static void pass_cleaned(struct plan *plan, const char *name, const char *value)
{
    /* A proxy may be named without a scheme. */
    bool bare = !strstr(value, "://") && strchr(value, '@') && strchr(value, ':');
    AUTO_FREE char *safe = bare ? xstrdup(strrchr(value, '@') + 1) : cleaned_urls(value);
    variables_set(&plan->environment, name, safe);
    if (plan_is_online(plan) && !text_equal(safe, value))
        strings_format(
            &plan->warnings,
            "%s is passed without its credentials. To give them to commands: /sandbox allow env %s",
            name, name);
}

void environment_add_cleaned(struct plan *plan, const char *patterns)
{
    AUTO(strings) names = {0};
    patterns_expand(&names, patterns);
    for (size_t i = 0; names.count && i < plan->host->environment.count; i++) {
        const char *entry = plan->host->environment.items[i];
        AUTO_FREE char *name = variable_name(entry);
        if (glob_match_any(&names, name) && !variables_get(&plan->environment, name))
            pass_cleaned(plan, name, variable_value(entry));
    }
}

void environment_add_allowed(struct plan *plan)
{
    for (const char *const *name = host_names; *name && plan->layout != LAYOUT_GUEST; name++)
        pass(plan, *name);
    for (const char *const *name = usual_names; *name; name++)
        pass(plan, *name);
    for (const char *const *name = locale_names; *name; name++)
        pass(plan, *name);
    for (size_t i = 0; i < plan->policy.env_allow.count; i++) {
        const char *name = plan->policy.env_allow.items[i];
        const char *why = refusal(plan, name);
        if (why)
            strings_format(&plan->warnings,
                           "sandbox_env_allow: %s is not passed, because %s. /sandbox revoke env "
                           "takes a name back.",
                           name, why);
        else
            pass(plan, name);
    }
    if (plan->policy.network)
        environment_add_cleaned(plan, proxy_names);
}
