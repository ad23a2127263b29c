#include "agent/context/seen_files.h"

#include "base/sha256.h"
#include "base/text.h"

static json_t *digest_of(const struct buffer *bytes)
{
    AUTO_FREE char *digest = sha256_hex(buffer_text(bytes), bytes->length);
    return json_string(digest);
}

json_t *sighting_of_read(const char *path, const struct buffer *bytes, struct line_span span)
{
    return json_pack("{so so sI sI sI}", "path", json_text(path), "read", digest_of(bytes), "first",
                     (json_int_t)span.first, "last", (json_int_t)span.last, "total",
                     (json_int_t)span.total);
}

json_t *sighting_of_edit(const char *path, const struct buffer *before, const struct buffer *after)
{
    return json_pack("{so so so*}", "path", json_text(path), "wrote", digest_of(after), "over",
                     before ? digest_of(before) : NULL);
}

static void set_known(struct seen_files *seen, const char *path, const char *digest)
{
    if (!seen->known)
        seen->known = json_object();
    json_object_set_new(seen->known, path, json_pack("{ss}", "digest", digest));
}

/* An edit of a part leaves the model as ignorant of the rest as it was. */
static void apply_edit(struct seen_files *seen, const json_t *sighting)
{
    const char *path = json_get_text(sighting, "path");
    const char *wrote = json_get_text(sighting, "wrote");
    const char *over = json_get_text(sighting, "over");
    if (path && wrote &&
        (!over || text_equal(over, json_get_text(json_object_get(seen->known, path), "digest"))))
        set_known(seen, path, wrote);
}

/* A difference can be in any line, so a newer version is known only when all of it was shown. */
static void apply_read(struct seen_files *seen, const json_t *sighting, bool was_summarised)
{
    const char *path = json_get_text(sighting, "path");
    const char *digest = json_get_text(sighting, "read");
    if (!path || !digest)
        return;
    json_t *entry = json_object_get(seen->known, path);
    if (entry && was_summarised)
        return;
    json_int_t lines =
        text_equal(json_get_text(entry, "newer"), digest) ? json_get_integer(entry, "lines") : 0;
    json_int_t last = json_get_integer(sighting, "last");
    if (json_get_integer(sighting, "first") - 1 <= lines && last > lines)
        lines = last;
    if (!entry || lines >= json_get_integer(sighting, "total")) {
        set_known(seen, path, digest);
        return;
    }
    json_set_text(entry, "newer", digest);
    json_object_set_new(entry, "lines", json_integer(lines));
}

void seen_files_add(struct seen_files *seen, json_t *sightings)
{
    if (!seen->waiting)
        seen->waiting = json_array();
    json_array_extend(seen->waiting, sightings);
    for (size_t i = 0; i < json_array_size(sightings); i++)
        apply_edit(seen, json_array_get(sightings, i));
}

void seen_files_add_instructions(struct seen_files *seen, json_t *sightings)
{
    for (size_t i = 0; i < json_array_size(sightings); i++)
        json_object_set_new(json_array_get(sightings, i), "is_instruction", json_true());
    seen_files_add(seen, sightings);
}

void seen_files_list_recent(const struct seen_files *seen, struct strings *paths)
{
    strings_extend(paths, &seen->summarised);
    for (size_t i = 0; i < json_array_size(seen->waiting); i++) {
        const json_t *sighting = json_array_get(seen->waiting, i);
        if (json_get_text(sighting, "path") && !json_object_get(sighting, "is_instruction"))
            strings_add(paths, json_get_text(sighting, "path"));
    }
}

void seen_files_begin_prompt(struct seen_files *seen)
{
    seen->before_prompt = json_array_size(seen->waiting);
}

void seen_files_retract_prompt(struct seen_files *seen)
{
    while (json_array_size(seen->waiting) > seen->before_prompt)
        json_array_remove(seen->waiting, json_array_size(seen->waiting) - 1);
    /* Where the prompt before this one began is not known, so taking that back drops all. */
    seen->before_prompt = 0;
}

/* Edits count at once. They are applied again here, since one may build on a read before it. */
void seen_files_settle(struct seen_files *seen, bool was_summarised)
{
    struct strings summarised = {0};
    if (was_summarised)
        seen_files_list_recent(seen, &summarised);
    strings_release(&seen->summarised);
    seen->summarised = summarised;
    for (size_t i = 0; i < json_array_size(seen->waiting); i++) {
        apply_read(seen, json_array_get(seen->waiting, i), was_summarised);
        apply_edit(seen, json_array_get(seen->waiting, i));
    }
    json_release(&seen->waiting);
    seen->before_prompt = 0;
}

bool seen_files_is_stale(const struct seen_files *seen, const char *path,
                         const struct buffer *bytes)
{
    AUTO_JSON json_t *key = json_text(path);
    const json_t *entry = json_object_get(seen->known, json_string_value(key));
    AUTO_JSON json_t *digest = entry ? digest_of(bytes) : NULL;
    return entry && !json_equal(digest, json_object_get(entry, "digest"));
}

void seen_files_release(struct seen_files *seen)
{
    json_release(&seen->known);
    strings_release(&seen->summarised);
    json_release(&seen->waiting);
    seen->before_prompt = 0;
}
