#include "agent/prompt/path_rule.h"

#include <string.h>

#include "agent/prompt/front_matter.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

static bool read_patterns(struct path_rule *rule, const struct front_matter *front,
                          struct error *error)
{
    if (!front_matter_list(front, "paths", ",\n", &rule->written, error))
        return false;
    for (size_t i = 0; i < rule->written.count; i++) {
        if (!glob_expand_braces(&rule->patterns, rule->written.items[i], error))
            return false;
    }
    return true;
}

/* A member such as Cursor's `globs` would otherwise seem to have an effect. */
static void name_unknown_members(const struct context *context, const struct path_rule *rule,
                                 json_t *members)
{
    static const char *const known[] = {"paths", "name", "title", "description", NULL};
    AUTO(strings) unknown = {0};
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        if (!text_in(json_object_iter_key(at), known))
            strings_add(&unknown, json_object_iter_key(at));
    }
    AUTO_FREE char *names = strings_summary(&unknown, 8);
    if (unknown.count)
        setup_file_notice(context, &rule->file,
                          "is used without its %s: only `paths` decides when a rule holds", names);
}

bool path_rule_read(const struct context *context, struct path_rule *rule)
{
    struct buffer *text = &rule->file.text;
    AUTO(front_matter) front = {0};
    AUTO(error) error = {0};
    if (!setup_file_read(context, &rule->file, MIB))
        return false;
    if (front_matter_parse(&front, buffer_text(text), &error) &&
        read_patterns(rule, &front, &error)) {
        name_unknown_members(context, rule, front.members);
        buffer_drop_front(text, (size_t)(front.body - buffer_text(text)));
        return true;
    }
    strings_release(&rule->written);
    strings_release(&rule->patterns);
    setup_file_notice(context, &rule->file, "is used whole, and for every path: %s", error.message);
    return true;
}

/* A pattern that matches a folder covers what that holds. */
static bool pattern_matches(const char *pattern, const char *relative)
{
    pattern += text_after(pattern, "./") ? strlen("./") : strspn(pattern, "/");
    AUTO_FREE char *contents = xformat("%s%s**", pattern, text_ends_with(pattern, "/") ? "" : "/");
    return glob_match_path(pattern, relative) || glob_match_path(contents, relative);
}

bool path_rule_matches(const struct path_rule *rule, const char *path)
{
    const char *relative = path_below(path, rule->base);
    bool matches = false;
    for (size_t i = 0; relative && i < rule->patterns.count; i++) {
        const char *exception = text_after(rule->patterns.items[i], "!");
        if (pattern_matches(exception ? exception : rule->patterns.items[i], relative))
            matches = !exception;
    }
    return matches;
}

void path_rule_release(struct path_rule *rule)
{
    setup_file_release(&rule->file);
    free_pointer(&rule->base);
    strings_release(&rule->written);
    strings_release(&rule->patterns);
}
