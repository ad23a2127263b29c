#include "agent/prompt/system_prompt.h"

#include "agent/prompt/nested.h"
#include "agent/prompt/sections.h"
#include "base/text.h"

/* Returns the text as it is saved, so that a path that is not UTF-8 compares equal to itself. */
static json_t *write_section(const struct section *section, const struct context *context)
{
    AUTO(buffer) text = {0};
    section->write(&text, context);
    return json_text(text.data);
}

static json_t *write_all(const struct context *context)
{
    json_t *sections = json_object();
    for (const struct section *section = prompt_sections; section->name; section++)
        json_object_set_new(sections, section->name, write_section(section, context));
    return sections;
}

static void describe_change(struct buffer *out, const struct section *section, const char *text)
{
    const char *gap = out->length ? "\n" : "";
    if (*text)
        buffer_format(out, "%s[From dgc: this replaces what you were told about %s]\n%s", gap,
                      section->subject, text);
    else
        buffer_format(out, "%s[From dgc: what you were told about %s no longer holds]\n", gap,
                      section->subject);
}

static void tell_changes(const struct conversation *conversation, const struct context *context,
                         json_t *changed, struct buffer *message)
{
    for (const struct section *section = prompt_sections; section->name; section++) {
        AUTO_JSON json_t *now = section->subject ? write_section(section, context) : NULL;
        const char *text = json_string_value(now);
        if (!text || text_equal(text, conversation_section(conversation, section->name)))
            continue;
        json_object_set(changed, section->name, now);
        describe_change(message, section, text);
    }
}

bool system_prompt_update(struct conversation *conversation, const struct context *context)
{
    AUTO_JSON json_t *changed = json_object();
    AUTO(buffer) message = {0};
    bool is_new = !conversation->system;
    if (is_new)
        conversation_set_system(conversation, write_all(context));
    else
        tell_changes(conversation, context, changed, &message);
    nested_tell_changes(conversation, context, changed, &message);
    if (message.length)
        conversation_add_update(conversation, message.data, changed);
    return is_new;
}

char *system_prompt(const struct conversation *conversation, const struct context *context)
{
    AUTO_JSON json_t *sections =
        conversation->system ? json_incref(conversation->system) : write_all(context);
    struct buffer prompt = {0};
    for (void *at = json_object_iter(sections); at; at = json_object_iter_next(sections, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        buffer_add_text(&prompt, text ? text : "");
    }
    return buffer_take(&prompt);
}
