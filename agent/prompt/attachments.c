#include "agent/prompt/attachments.h"

#include <string.h>

#include "agent/history/images.h"
#include "agent/permissions/permissions.h"
#include "agent/prompt/given_file.h"
#include "agent/workspace/workspaces.h"
#include "base/encoding.h"
#include "base/image_format.h"
#include "base/text.h"

#define ESCAPED "is not UTF-8, so the model gets its other bytes as \\xNN"
#define BLANKS " \t\n"

enum {
    MAX_ATTACHMENTS = 32,
    /* A pasted log may be full of words that start with @. */
    MAX_MENTIONS = 256,
    MAX_COMPLAINTS = 4,
};

/* A file as the model gets it. It owns its members. */
struct attachment {
    struct buffer text;
    json_t *sighting;
    /* A list of one, if the file is an image. The text then describes it. */
    json_t *images;
    bool was_cut;
    bool has_escapes;
};

static void attachment_release(struct attachment *file)
{
    buffer_release(&file->text);
    json_release(&file->sighting);
    json_release(&file->images);
}

static bool take_image(const struct context *context, const struct buffer *bytes,
                       struct attachment *file, struct error *error)
{
    if (context->config->settings.engine)
        return error_set(error, "a vendor's CLI gets only text, so ask it to read the image");
    AUTO_FREE char *words = images_add(&file->images, bytes, error);
    if (words)
        buffer_add_text(&file->text, words);
    return words != NULL;
}

static bool take_lines(const struct buffer *bytes, struct attachment *file, struct error *error)
{
    AUTO(buffer) text = {0};
    if (!encoding_show(bytes, &text, &file->has_escapes, error))
        return false;
    file->was_cut = !given_file_write(&file->text, buffer_text(&text));
    return true;
}

/* A command could have made a file of the project a link to something that the model must not
 * see. */
static bool load_file(const struct context *context, const struct place *place,
                      struct attachment *file, struct error *error)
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
    struct workspace *local = context->workspaces->local;
    if (!local->read(local, place, GIVEN_FILE_LIMIT, &bytes, error))
        return false;
    bool is_image = image_format_find(&(struct image_format){0}, &bytes);
    if (is_image ? !take_image(context, &bytes, file, error) : !take_lines(&bytes, file, error))
        return false;
    file->sighting = given_file_sighting(place->path, &bytes, !file->was_cut);
    return true;
}

/* Reads a name, in which a backslash keeps a space. A terminal may instead put quotes around a file
 * that is dragged in. Returns where the word ends. */
static const char *read_mention(const char *at, struct buffer *name)
{
    bool is_quoted = *at == '\'' || *at == '"';
    const char *end = is_quoted ? strpbrk(at + 1, *at == '"' ? "\"\n" : "'\n") : NULL;
    if (end && *end == *at) {
        buffer_add(name, at + 1, (size_t)(end - at - 1));
        return end + 1;
    }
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
                   struct attachments *out)
{
    AUTO(attachment) file = {0};
    AUTO(error) error = {0};
    if (!load_file(context, place, &file, &error)) {
        context_notice(context, "%s is not attached: %s.", name, error.message);
        return;
    }
    buffer_format(&out->text, "\n\n[The user attached %s]\n%s", name, buffer_text(&file.text));
    out->sightings = out->sightings ? out->sightings : json_array();
    json_array_append(out->sightings, file.sighting);
    if (file.images) {
        out->images = out->images ? out->images : json_array();
        json_array_extend(out->images, file.images);
        context_notice(context, "Attached %s (%s).", name, buffer_text(&file.text));
        return;
    }
    context_notice(context, "Attached %s%s.%s", name, file.was_cut ? ", " GIVEN_FILE_KEPT : "",
                   file.has_escapes ? " It " ESCAPED "." : "");
}

/* Returns `prompt` with newlines in the place of each paste. The caller frees the result. */
static char *without_pastes(const char *prompt, const struct strings *pastes)
{
    char *words = xstrdup(prompt);
    for (size_t i = 0; pastes && i < pastes->count; i++) {
        size_t length = strlen(pastes->items[i]);
        for (const char *at = prompt; (at = strstr(at, pastes->items[i])); at += length)
            memset(words + (at - prompt), '\n', length);
    }
    return words;
}

void attachments_add(const struct context *context, const char *prompt,
                     const struct strings *pastes, struct attachments *out)
{
    AUTO(strings) seen = {0};
    AUTO_FREE char *words = without_pastes(prompt, pastes);
    const char *at = words;
    for (int mentions = 0; (at = strchr(at, '@'));) {
        bool starts_word = at == words || strchr(BLANKS "(", at[-1]);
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

void attachments_release(struct attachments *attachments)
{
    buffer_release(&attachments->text);
    json_release(&attachments->images);
    json_release(&attachments->sightings);
}
