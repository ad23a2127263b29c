#include "agent/context/context.h"

#include <string.h>

#include "base/text.h"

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

void context_notice_once(const struct context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    if (strings_contain(context->said_once, text))
        return;
    strings_add(context->said_once, text);
    context_notice(context, "%s", text);
}

void context_remark(const struct context *context, const char *title, const char *text)
{
    if (context->remarks)
        buffer_format(context->remarks, "\n\n[%s]\n%s", title, text);
}

void context_allow_always(const struct context *context, const char *rule)
{
    AUTO(error) error = {0};
    AUTO_FREE char *start = text_first_line(rule, 200);
    if (config_add_project_rule(context->config, VERDICT_ALLOW, rule, &error))
        context_notice(
            context,
            "Saved the allow rule %s for this project. /permissions lists and removes rules.",
            start);
    else
        context_notice(context, "The rule %s: %s", start, error.message);
}

void context_confine(const struct context *context)
{
    AUTO_JSON json_t *change = json_pack("{ss}", "mode", permission_mode_name(MODE_CONFINED));
    if (config_set(context->config, change, NULL))
        context_notice(context, "Confined mode: edits and sandboxed commands now run without a "
                                "question. /mode confined save keeps that for later launches.");
}

void context_grant(const struct context *context, const char *key, const char *item,
                   const char *name, bool saves)
{
    struct config *config = context->config;
    AUTO(error) error = {0};
    AUTO_JSON json_t *change = json_pack("{sb}", key, true);
    bool is_done = item ? config_add_item(config, key, item, saves, &error)
                        : config_set(config, change, &error) &&
                              (!saves || config_save(config, change, &error));
    sandbox_log_grant(context->sandbox, key, item ? item : "true");
    if (!is_done)
        context_notice(context, "%s: %s", name, error.message);
    else if (saves)
        context_notice(context, "Saved: %s", name);
}
