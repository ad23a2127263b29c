/* Free space, and a small reserve of it, so that a turn that filled the disk can be undone. */
#ifndef WORKTREE_ROOM_H
#define WORKTREE_ROOM_H

#include <stdint.h>

/* Returns how many bytes may still be written below `directory`, or INT64_MAX if it cannot tell. */
int64_t room_left(const char *directory);
/* Keeps the reserve as a file in `directory` while the disk has room, and frees it when not. */
void room_tend_reserve(const char *directory);

#endif
