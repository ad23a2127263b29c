#include "agent/context.h"

#include <string.h>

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

const char *context_where(const struct context *context)
{
    const struct policy *policy = sandbox_policy(context->sandbox);
    if (policy->mode == SANDBOX_OFF)
        return "NOT SANDBOXED";
    if (sandbox_health(context->sandbox) == SANDBOX_UNAVAILABLE)
        return "sandbox unavailable";
    if (policy->mode == SANDBOX_READ_ONLY)
        return policy->network ? "sandboxed, read-only, network on" : "sandboxed, read-only";
    return policy->network ? "sandboxed, network on" : "sandboxed";
}
