/* What dgc remembers of a folder's private copy from one comparison to the next. */
#ifndef SANDBOX_COPIES_FOLDER_RECORD_H
#define SANDBOX_COPIES_FOLDER_RECORD_H

#include "sandbox/copies/folder.h"
#include "sandbox/copies/store.h"

/* A record owns all its members. */
struct folder_record {
    char *file;
    json_t *saved;
    /* The listings of folder.h, of both sides as they were last seen. */
    json_t *host;
    json_t *inside;
    /* The rest is for a tracked folder, in which a sample is a file like any other. */
    bool is_tracked;
    /* The listing of the user's files that no known commit has, and that a checkout replaced. */
    json_t *replaced;
    /* The keys are "STATE NAME" for each version that has had to wait for the user. */
    json_t *withheld;
};

bool folder_record_load(struct folder_record *record, const struct copy *copy, struct error *error);
/* Notes that both sides have `entry` under `name`. */
void folder_record_note(struct folder_record *record, const char *name,
                        const struct folder_entry *entry);
/* Fails if a folder or a file of the user's stands where `name` would go, and so would be lost. */
bool folder_record_check_way(const struct folder_record *record, const struct copy *copy,
                             const char *name, struct error *error);
bool folder_record_save(const struct folder_record *record, struct error *error);
void folder_record_release(struct folder_record *record);

#endif
