#include "agent/context/context.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/traits.h"

void context_emit(const struct context *context, struct event event)
{
    if (!event.text)
        event.text = "";
    if (!event.length)
        event.length = strlen(event.text);
    context->listener(context->data, &event);
}

void context_notice(const struct context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    context_emit(context, (struct event){EVENT_NOTICE, .text = text});
}

void context_notice_once(const struct context *context, const char *text)
{
    if (strings_contain(context->said_once, text))
        return;
    strings_add(context->said_once, text);
    context_notice(context, "%s", text);
}

struct workspace *context_workspace(const struct context *context)
{
    return traits_of(sandbox_policy(context->sandbox)).has_own_files ? context->pod_files
                                                                     : context->local_files;
}

const char *context_where(const struct context *context)
{
    const struct policy *policy = sandbox_policy(context->sandbox);
    if (policy->mode == SANDBOX_OFF)
        return "NOT SANDBOXED";
    if (sandbox_health(context->sandbox) == SANDBOX_UNAVAILABLE)
        return "sandbox unavailable";
    if (traits_of(policy).is_advisory)
        return "gate: not a security boundary";
    if (policy->mode == SANDBOX_READ_ONLY)
        return policy->network ? "sandboxed, read-only, network on" : "sandboxed, read-only";
    if (policy->network)
        return "sandboxed, network on";
    return policy->network_allow.count ? "sandboxed, listed hosts" : "sandboxed";
}

void context_allow_always(const struct context *context, const char *rule)
{
    AUTO(error) error = {0};
    AUTO_FREE char *start = text_first_line(rule, 200);
    if (config_add_rule(context->config, VERDICT_ALLOW, rule, &error))
        context_notice(context, "Saved the allow rule %s. /permissions lists and removes rules.",
                       start);
    else
        context_notice(context, "The rule is %s", error.message);
}
