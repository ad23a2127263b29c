#include "agent/prompt/nested.h"

#include "agent/prompt/instructions.h"
#include "base/path.h"
#include "base/text.h"

/* A section's name is this and a path from the project's root. It is saved with conversations. */
#define PREFIX "instructions for "

/* Adds the files that have brought instructions, and then those that the model has just met. */
static void list_triggers(const struct conversation *conversation, const struct context *context,
                          struct strings *triggers)
{
    for (size_t i = 0; i < conversation_length(conversation); i++) {
        json_t *told = json_object_get(json_array_get(conversation->messages, i), "sections");
        for (void *at = json_object_iter(told); at; at = json_object_iter_next(told, at)) {
            const char *relative = text_after(json_object_iter_key(at), PREFIX);
            if (relative && path_is_plain(relative))
                strings_add_once(triggers, relative);
        }
    }
    AUTO(strings) paths = {0};
    seen_files_list_recent(&conversation->seen_files, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *relative = path_below(paths.items[i], context->host->project);
        if (relative && path_is_plain(relative))
            strings_add_once(triggers, relative);
    }
}

/* Returns what the file adds, as it is saved. The caller owns the result. */
static json_t *write_section(struct instructions *instructions, const char *trigger)
{
    AUTO_FREE char *path = path_join(instructions->context->host->project, trigger);
    AUTO(buffer) text = {0};
    instructions_add_for(instructions, path, &text);
    return json_text(text.data);
}

static void announce(const struct instructions *instructions, size_t first, const char *trigger)
{
    const struct strings added = {instructions->names.items + first,
                                  instructions->names.count - first};
    AUTO_FREE char *names = strings_summary(&added, 8);
    context_notice(instructions->context, "Loaded %s for %s.", names, trigger);
}

void nested_tell_changes(const struct conversation *conversation, const struct context *context,
                         json_t *changed, struct buffer *message)
{
    AUTO(strings) triggers = {0};
    list_triggers(conversation, context, &triggers);
    if (!triggers.count)
        return;
    AUTO(instructions) instructions = {.context = context};
    AUTO(buffer) start = {0};
    instructions_add_start(&instructions, &start);
    for (size_t i = 0; i < triggers.count; i++) {
        const char *trigger = triggers.items[i];
        size_t first = instructions.names.count;
        AUTO_FREE char *name = xformat(PREFIX "%s", trigger);
        AUTO_JSON json_t *now = write_section(&instructions, trigger);
        const char *text = json_string_value(now);
        const char *told = conversation_section(conversation, name);
        if (text_equal(text, told))
            continue;
        json_object_set(changed, name, now);
        const char *news = !*text  ? "no longer hold"
                           : *told ? "are now these"
                                   : "hold from now on, and outweigh those of folders above";
        buffer_format(message, "%s[From dgc: the instructions that came with %s %s]\n%s",
                      message->length ? "\n" : "", trigger, news, text);
        if (!*told)
            announce(&instructions, first, trigger);
    }
    seen_files_add_instructions(context->seen_files, instructions.sightings);
}

void nested_list_files(const struct conversation *conversation, const struct context *context,
                       struct strings *names)
{
    AUTO(strings) triggers = {0};
    AUTO(instructions) instructions = {.context = context};
    AUTO(buffer) start = {0};
    list_triggers(conversation, context, &triggers);
    instructions_add_start(&instructions, &start);
    for (size_t i = 0; i < triggers.count; i++)
        json_decref(write_section(&instructions, triggers.items[i]));
    strings_extend(names, &instructions.names);
}
