#include "agent/prompt/project_text.h"

#include <string.h>

#include "agent/context/seen_files.h"
#include "agent/permissions/permissions.h"
#include "agent/workspace/workspaces.h"
#include "base/encoding.h"
#include "base/excerpt.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_TEXT (64 * KIB)
#define WHAT_IS_KEPT "its first and last 32 KiB"
#define ESCAPED "is not UTF-8, so the model gets its other bytes as \\xNN"
#define BLANKS " \t\n"

enum {
    MAX_ATTACHMENTS = 32,
    /* A pasted log may be full of words that start with @. */
    MAX_MENTIONS = 256,
    MAX_COMPLAINTS = 4,
};

/* A file as the model gets it. It owns its members. */
struct given_file {
    struct buffer text;
    json_t *sighting;
    bool was_cut;
    bool has_escapes;
};

static void given_file_release(struct given_file *file)
{
    buffer_release(&file->text);
    json_release(&file->sighting);
}

/* A command could have made a file of the project a link to something that the model must not
 * see. */
static bool load_file(const struct context *context, const struct place *place,
                      struct given_file *file, struct error *error)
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
    struct workspace *local = context->workspaces->local;
    if (!local->read(local, place, 16 * MIB, &bytes, error) ||
        !encoding_show(&bytes, &text, &file->has_escapes, error))
        return false;
    excerpt_add(&excerpt, buffer_text(&text), text.length);
    excerpt_write(&excerpt, &file->text);
    buffer_end_line(&file->text);
    file->was_cut = text.length > MAX_TEXT;
    /* A file that was cut counts as one line, which was not shown. */
    file->sighting =
        sighting_of_read(place->path, &bytes, (struct line_span){1, !file->was_cut, 1});
    return true;
}

static void tell_once(const struct context *context, const char *name, const char *what)
{
    AUTO_FREE char *notice = xformat("%s %s.", name, what);
    context_notice_once(context, notice);
}

static bool add_instruction_file(const struct context *context, const char *path, const char *name,
                                 struct strings *added, struct buffer *out, struct error *error)
{
    struct workspace *local = context->workspaces->local;
    AUTO(place) place = {0};
    AUTO(given_file) file = {0};
    if (!local->resolve(local, path, &place, error))
        return false;
    if (strings_contain(added, place.path))
        return true;
    strings_add(added, place.path);
    if (!place.exists)
        return error_set(error, "it is a link to a file that does not exist");
    if (!load_file(context, &place, &file, error))
        return false;
    buffer_format(out, "\nThe project's instructions, from %s:\n\n%s", path,
                  buffer_text(&file.text));
    AUTO_JSON json_t *sightings = json_pack("[O]", file.sighting);
    seen_files_add(context->seen_files, sightings);
    if (file.was_cut)
        tell_once(context, name, "is long, so the model gets only " WHAT_IS_KEPT);
    if (file.has_escapes)
        tell_once(context, name, ESCAPED "; save it as UTF-8");
    return true;
}

static void add_instructions(const struct context *context, const char *directory, const char *name,
                             struct strings *added, struct buffer *out)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO(error) error = {0};
    const char *relative = path_below(path, context->host->project);
    const char *shown = relative ? relative : path;
    if (!file_mode(path) || add_instruction_file(context, path, shown, added, out, &error))
        return;
    error_wrap(&error, "is not read");
    tell_once(context, shown, error.message);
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
                   struct buffer *out, json_t *sightings)
{
    AUTO(given_file) file = {0};
    AUTO(error) error = {0};
    if (!load_file(context, place, &file, &error)) {
        context_notice(context, "%s is not attached: %s.", name, error.message);
        return;
    }
    buffer_format(out, "\n\n[The user attached %s]\n%s", name, buffer_text(&file.text));
    json_array_append(sightings, file.sighting);
    context_notice(context, "Attached %s%s.%s", name, file.was_cut ? ", " WHAT_IS_KEPT : "",
                   file.has_escapes ? " It " ESCAPED "." : "");
}

void project_text_add_attachments(const struct context *context, const char *prompt,
                                  struct buffer *out, json_t *sightings)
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
        attach(context, name.data, &place, out, sightings);
    }
}
