#include "agent/prompt/project_text.h"

#include <string.h>

#include "agent/permissions/permissions.h"
#include "agent/workspace/workspaces.h"
#include "base/encoding.h"
#include "base/excerpt.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_TEXT (64 * KIB)
#define WHAT_IS_KEPT "its first and last 32 KiB"
#define BLANKS " \t\n"

enum {
    MAX_ATTACHMENTS = 32,
    /* A pasted log may be full of words that start with @. */
    MAX_MENTIONS = 256,
    MAX_COMPLAINTS = 4,
};

/* A command could have made a file of the project a link to something that the model must not
 * see. */
static bool add_file(const struct context *context, const struct place *place, struct buffer *out,
                     struct error *error)
{
    const struct config *config = context->config;
    const struct permission_request request = {"Read", ACTION_READ, .place = place};
    AUTO(decision) decision = {0};
    permissions_decide(&config->settings, context->host, &request, &decision);
    if (decision.verdict == VERDICT_DENY)
        return error_set(error, "%s", decision.reason);
    if (place->zone == ZONE_OUTSIDE && !text_equal(place->named, place->path))
        return error_set(error,
                         "it is a link to %s, outside the project; name that path to attach it",
                         place->path);
    AUTO(buffer) bytes = {0};
    AUTO(buffer) text = {0};
    AUTO(excerpt) excerpt = {.limit = MAX_TEXT};
    struct encoding encoding;
    struct workspace *local = context->workspaces->local;
    if (!local->read(local, place, 16 * MIB, &bytes, error) ||
        !encoding_decode(&bytes, &encoding, &text, error))
        return false;
    excerpt_add(&excerpt, buffer_text(&text), text.length);
    excerpt_write(&excerpt, out);
    buffer_end_line(out);
    return true;
}

/* An excerpt that was cut has a line that says so, while a whole text gains at most a newline. */
static bool was_cut(const struct buffer *text)
{
    return text->length > MAX_TEXT + 1;
}

static void add_instructions(const struct context *context, const char *directory, const char *name,
                             struct strings *seen, struct buffer *out)
{
    struct workspace *local = context->workspaces->local;
    AUTO_FREE char *path = path_join(directory, name);
    AUTO(place) place = {0};
    AUTO(buffer) text = {0};
    if (!file_mode(path) || !local->resolve(local, path, &place, NULL) ||
        strings_contain(seen, place.path))
        return;
    AUTO(error) error = {0};
    strings_add(seen, place.path);
    AUTO_FREE char *notice = NULL;
    if (add_file(context, &place, &text, &error))
        buffer_format(out, "\nThe project's instructions, from %s:\n\n%s", path,
                      buffer_text(&text));
    else if (place.exists && !place.is_directory)
        notice = xformat("%s is not read: %s.", name, error.message);
    if (was_cut(&text))
        notice = xformat("%s is long, so the model gets only " WHAT_IS_KEPT ".", name);
    if (notice)
        context_notice_once(context, notice);
}

void project_text_add_instructions(const struct context *context, struct buffer *out)
{
    static const char *const names[] = {"AGENTS.md", "DGC.md"};
    const struct host *host = context->host;
    AUTO(strings) seen = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_instructions(context, host->project, names[i], &seen, out);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_instructions(context, host->directory, names[i], &seen, out);
}

/* Reads a name, in which a backslash keeps a space. Returns where the word ends. */
static const char *read_mention(const char *at, struct buffer *name)
{
    for (; *at && !strchr(BLANKS, *at); at++) {
        at += at[0] == '\\' && at[1];
        buffer_add_char(name, *at);
    }
    return at;
}

/* Punctuation after a name belongs to the sentence, unless the file really ends so. */
static bool find_mentioned(const struct context *context, struct buffer *name, struct place *place)
{
    struct workspace *local = context->workspaces->local;
    for (int tries = 0; name->length && tries < 4; tries++) {
        place_release(place);
        if (local->resolve(local, name->data, place, NULL) && place->exists)
            return true;
        if (!strchr(".,;:!?)'\"", name->data[name->length - 1]))
            break;
        buffer_resize(name, name->length - 1);
    }
    return false;
}

static void attach(const struct context *context, const char *name, const struct place *place,
                   struct buffer *out)
{
    AUTO(buffer) text = {0};
    AUTO(error) error = {0};
    if (!add_file(context, place, &text, &error)) {
        context_notice(context, "%s is not attached: %s.", name, error.message);
        return;
    }
    buffer_format(out, "\n\n[The user attached %s]\n%s", name, buffer_text(&text));
    context_notice(context, "Attached %s%s.", name, was_cut(&text) ? ", " WHAT_IS_KEPT : "");
}

void project_text_add_attachments(const struct context *context, const char *prompt,
                                  struct buffer *out)
{
    AUTO(strings) seen = {0};
    const char *at = prompt;
    for (int mentions = 0; (at = strchr(at, '@'));) {
        bool starts_word = at == prompt || strchr(BLANKS "(", at[-1]);
        AUTO(buffer) name = {0};
        AUTO(place) place = {0};
        at = read_mention(at + 1, &name);
        mentions += starts_word;
        if (mentions > MAX_MENTIONS) {
            context_notice(context, "Only the first %d words with an @ were tried as files.",
                           MAX_MENTIONS);
            return;
        }
        bool found = starts_word && find_mentioned(context, &name, &place);
        /* Only a word that looks like a path gets a notice. Any other may be a person's handle, or
         * a decorator. */
        if (starts_word && !found && strpbrk(buffer_text(&name), "./") &&
            mentions <= MAX_COMPLAINTS)
            context_notice(context, "%s is not attached: there is no such file.", name.data);
        if (!found || strings_contain(&seen, place.path))
            continue;
        if (seen.count == MAX_ATTACHMENTS) {
            context_notice(
                context, "%s and what follows are not attached: a prompt has a limit of %d files.",
                name.data, MAX_ATTACHMENTS);
            return;
        }
        strings_add(&seen, place.path);
        attach(context, name.data, &place, out);
    }
}
