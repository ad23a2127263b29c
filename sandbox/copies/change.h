/* One private change, and its words for the user. */
#ifndef SANDBOX_COPIES_CHANGE_H
#define SANDBOX_COPIES_CHANGE_H

#include "sandbox/copies/folder.h"
#include "sandbox/copies/store.h"

enum change_kind {
    CHANGE_SETTING,
    CHANGE_FILE,
    /* A remote that a command added, which is on the host but which no branch may track there. */
    CHANGE_REMOTE,
};

/* A change owns everything but the static `file`. */
struct private_change {
    enum change_kind kind;
    struct copy copy;
    /* The key, or the file's path below the copy's place. */
    char *name;
    /* For a key, its config file, and the lists of its values on both sides. */
    const char *file;
    json_t *before;
    json_t *after;
    /* For a file, what both sides have. */
    struct folder_entry old;
    struct folder_entry entry;
};

/* Returns the key, or the file's path as the user would type it. The caller frees it. */
char *change_label(const struct private_change *change, const struct host *host);
void change_add_line(const struct private_change *change, const struct host *host,
                     struct buffer *out);
void change_add_whole(const struct private_change *change, const struct host *host,
                      struct buffer *out);
/* Adds the real paths in the project that the key makes git run or read: files, and hook folders.
 */
void change_find_targets(const struct private_change *change, const struct host *host,
                         struct strings *paths);
void private_change_release(struct private_change *change);

#endif
