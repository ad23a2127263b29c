/*
 * A list of records that takes no memory. It lies in two files without a name, so no command can
 * open them, and they go when dgc does.
 */
#ifndef TUI_SCREEN_ARCHIVE_H
#define TUI_SCREEN_ARCHIVE_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/buffer.h"

/* A zeroed archive is empty. */
struct archive {
    bool is_open;
    /* One file holds the records, and the other where each of them lies. */
    int records;
    int places;
    off_t size;
    size_t count;
};

/* Makes the files in `directory` if there are none yet. A failure leaves the list as it was. */
bool archive_add(struct archive *archive, const char *directory, const struct buffer *record);
/* Fills the empty `record`. */
bool archive_get(const struct archive *archive, size_t index, struct buffer *record);
void archive_release(struct archive *archive);

#endif
