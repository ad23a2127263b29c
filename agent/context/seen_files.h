/*
 * The version of each file that the model knows, so that no tool drops what it has not seen. It is
 * built from sightings: JSON objects, which cross from a worker and are saved with their message.
 */
#ifndef AGENT_CONTEXT_SEEN_FILES_H
#define AGENT_CONTEXT_SEEN_FILES_H

#include "base/buffer.h"
#include "base/json.h"
#include "base/strings.h"

/* It starts zeroed, and owns its members. */
struct seen_files {
    /* For each real path, the `digest` that the model knows. While it reads a `newer` version in
     * parts, `lines` says how far it has come. */
    json_t *known;
    /* The sightings since the model's last reply. What they show cannot have shaped its calls. */
    json_t *waiting;
    /* How many of those came before the last prompt. */
    size_t before_prompt;
    /* The paths of those that a summary or a shortening has settled since that reply. */
    struct strings summarised;
};

/* The lines from `first` to `last`, counting from 1, of `total`. */
struct line_span {
    size_t first;
    size_t last;
    size_t total;
};

/* The caller owns the results of these two. An edit without `before` gave the whole content. */
json_t *sighting_of_read(const char *path, const struct buffer *bytes, struct line_span span);
json_t *sighting_of_edit(const char *path, const struct buffer *before, const struct buffer *after);

/* Borrows a list of sightings, which may be NULL. */
void seen_files_add(struct seen_files *seen, json_t *sightings);
/* Adds, and marks, the sightings of instruction files, which the model did not go to. */
void seen_files_add_instructions(struct seen_files *seen, json_t *sightings);
/* Adds the path of each file that was read, edited or attached since the model's last reply. */
void seen_files_list_recent(const struct seen_files *seen, struct strings *paths);
/* Takes back the sightings from the last `seen_files_begin_prompt` on. */
void seen_files_retract_prompt(struct seen_files *seen);
void seen_files_begin_prompt(struct seen_files *seen);
/* Makes the waiting reads count. One that was only summarised never replaces what is known. */
void seen_files_settle(struct seen_files *seen, bool was_summarised);
/* Returns true if the model knows a version of the file, and `bytes` are not that one. */
bool seen_files_is_stale(const struct seen_files *seen, const char *path,
                         const struct buffer *bytes);
void seen_files_release(struct seen_files *seen);

#endif
