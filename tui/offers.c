#include "tui/offers.h"

#include <string.h>

#include "base/glob.h"
#include "base/text.h"
#include "config/rules.h"

enum {
    /* Only an exact rule is this long, and the question shows its command in full. */
    MAX_SHOWN_RULE = 200
};

const char *offers_warning(const struct call_summary *call)
{
    return call->where && !text_after(call->where, "sandboxed") ? call->where : NULL;
}

char *offers_describe_always(const struct call_summary *call)
{
    if (call->is_about_hosts)
        return xformat("Yes holds %s, and always is for this project.",
                       call->is_for_fetch ? "for this page" : "while this command runs");
    if (call->is_grant)
        return xformat("Always keeps it, as `%s save` does.", call->rule);
    if (!call->rules)
        return call->rule ? xformat("Always saves the rule %s.", call->rule) : NULL;
    AUTO_FREE char *trimmed = text_trimmed(call->subject);
    AUTO_FREE char *escaped = glob_escape(trimmed);
    AUTO_FREE char *exact = xformat("Bash(%s)", escaped);
    if (text_equal(call->rule, exact))
        return xstrdup("Always allows exactly this command, in this project.");
    const char *folder = call->rules->count == 1 ? text_after(call->rule, "Edit(/") : NULL;
    if (folder && *folder == '/' && text_ends_with(folder, "/**)"))
        return xformat("Always allows edits in all of %.*s.",
                       (int)(strlen(folder) - strlen("/**)")), folder);
    AUTO(strings) shown = {0};
    for (size_t i = 0; i < call->rules->count; i++)
        strings_push(&shown, text_first_line(call->rules->items[i], MAX_SHOWN_RULE));
    AUTO_FREE char *list = strings_join(&shown, ", ");
    return xformat("Always allows %s, in this project.", list);
}

char *offers_pattern(const struct strings *rules, size_t index)
{
    AUTO(rule) rule = {0};
    rule_parse(&rule, rules->items[index], NULL);
    return take_text(&rule.pattern);
}

bool offers_are_editable(const struct strings *rules)
{
    for (size_t i = 0; rules && i < rules->count; i++) {
        AUTO_FREE char *pattern = offers_pattern(rules, i);
        if (!pattern)
            return false;
    }
    return rules && rules->count;
}

char *offers_title(const struct strings *rules, size_t index)
{
    AUTO(rule) rule = {0};
    rule_parse(&rule, rules->items[index], NULL);
    if (rules->count == 1)
        return xformat("Always allow %s with this pattern", rule.tool);
    return xformat("Always allow %s with this pattern (%zu of %zu)", rule.tool, index + 1,
                   rules->count);
}

void offers_add_edited(struct strings *edited, const struct strings *rules, size_t index,
                       const char *pattern)
{
    AUTO(rule) rule = {0};
    AUTO_FREE char *trimmed = text_trimmed(pattern);
    if (*trimmed && rule_parse(&rule, rules->items[index], NULL))
        strings_format(edited, "%s(%s)", rule.tool, trimmed);
}
