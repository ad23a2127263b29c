/* Reads and writes the three versions of a config file that has a private copy. */
#ifndef SANDBOX_COPIES_CONFIG_FILES_H
#define SANDBOX_COPIES_CONFIG_FILES_H

#include "base/json.h"
#include "sandbox/copies/store.h"

enum config_side {
    SIDE_HOST,
    SIDE_INSIDE,
    /* The host's text as it was when the two were last merged. */
    SIDE_BASE,
    SIDE_COUNT,
};

/* The owner sets the first two members, which are borrowed. */
struct config_files {
    const struct copy *copy;
    const char *name;
    /* What was read, and what is to be written, which starts as the same. */
    struct buffer found[SIDE_COUNT];
    struct buffer wanted[SIDE_COUNT];
    /* The mode of the file inside, or 0 where a command has left no readable file. */
    mode_t inside_mode;
};

/* A file that is missing inside, or is no text that can be read, counts as unchanged there. */
bool config_files_read(struct config_files *files, struct error *error);
void config_files_set(struct config_files *files, enum config_side side, const struct buffer *text);
/*
 * Writes what differs from what was found, under git's locks. If somebody has changed a file since
 * it was read, it writes nothing and fails with EAGAIN.
 */
bool config_files_write(const struct config_files *files, struct error *error);
void config_files_release(struct config_files *files);

#endif
