/* The files and links in a folder that a command may be changing. No link in it is followed. */
#ifndef SANDBOX_COPIES_FOLDER_H
#define SANDBOX_COPIES_FOLDER_H

#include "base/buffer.h"
#include "base/json.h"

enum entry_kind {
    ENTRY_ABSENT,
    ENTRY_FILE,
    ENTRY_PROGRAM,
    ENTRY_LINK,
};

struct folder_entry {
    enum entry_kind kind;
    /* A file's bytes, or a link's text. */
    struct buffer content;
};

/* In these two, `folder` is a real path, and `name` is a plain path below it. */
bool folder_read(const char *folder, const char *name, struct folder_entry *entry,
                 struct error *error);
/* Replaces whatever is at `name` or on the way to it, and removes folders that it leaves empty. */
bool folder_write(const char *folder, const char *name, const struct folder_entry *entry,
                  struct error *error);
/*
 * Writes anew the file at the real `path`, or each one in that folder, if it has a second name. A
 * command could go on changing it by that name after the file has become a control file.
 */
bool folder_cut_hard_links(const char *path, struct error *error);
bool folder_entry_equal(const struct folder_entry *left, const struct folder_entry *right);
void folder_entry_release(struct folder_entry *entry);

/*
 * Returns a listing, which the caller owns, or NULL: a JSON object that describes each entry under
 * its name. It reads only the files that have changed since the `previous` one, which may be NULL.
 */
json_t *folder_scan(const char *folder, const json_t *previous, bool with_samples,
                    struct error *error);
/* Puts the entry into a listing, or takes an absent one out. */
void folder_note(json_t *listing, const char *name, const struct folder_entry *entry);
/* Returns borrowed text that stands for the kind and the content of `name`, even if it is absent.
 */
const char *folder_state(const json_t *listing, const char *name);
/* Adds, sorted, the names whose entries differ in the two listings. */
void folder_compare(json_t *left, json_t *right, struct strings *names);
bool folder_is_sample(const char *name);

#endif
