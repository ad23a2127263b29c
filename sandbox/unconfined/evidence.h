/* Collects the files that a program would load and that a command may have written. */
#ifndef SANDBOX_UNCONFINED_EVIDENCE_H
#define SANDBOX_UNCONFINED_EVIDENCE_H

#include "base/buffer.h"
#include "sandbox/unconfined/places.h"

/* The owner sets `places`, which is borrowed. */
struct evidence {
    const struct places *places;
    struct strings changed;
    /* Why the list is incomplete, if it is. */
    struct error failure;
    struct strings walked;
    size_t entries;
};

/* Returns true when the name is that of plain data, such as a log or a picture. */
bool evidence_is_data(const char *path);
/* Examines the file at the absolute `path`, if there is one. */
void evidence_add_file(struct evidence *evidence, const char *path);
/*
 * Examines the file or the whole directory at `path`. Of a directory it takes the files with one of
 * the `suffixes`, which end with NULL, or without those every file that is not plain data.
 */
void evidence_add_tree(struct evidence *evidence, const char *path, const char *const *suffixes);
/* Names the first changed files, and counts the rest. The caller frees the text. */
char *evidence_summary(const struct evidence *evidence);
/* Returns a digest that changes whenever one of the changed files does. The caller frees it. */
char *evidence_digest(const struct evidence *evidence);
void evidence_release(struct evidence *evidence);

#endif
