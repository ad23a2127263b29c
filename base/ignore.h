/* The patterns of the .gitignore files on the way down to a directory. */
#ifndef BASE_IGNORE_H
#define BASE_IGNORE_H

#include "base/strings.h"

struct ignore {
    /* Those of the directories above; borrowed, and NULL at the top. */
    const struct ignore *outer;
    /* Borrowed. */
    const char *directory;
    struct strings patterns;
};

void ignore_add(struct ignore *ignore, const char *file_content);
/* `path` lies below the directory. */
bool ignore_matches(const struct ignore *ignore, const char *path, bool is_directory);
void ignore_release(struct ignore *ignore);

#endif
