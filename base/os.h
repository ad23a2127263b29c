/* What POSIX has no call for. Each system gives these in a file of its own. */
#ifndef BASE_OS_H
#define BASE_OS_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>

#include "base/strings.h"

/* Returns the path of the running program, or NULL. The caller frees it. */
char *os_own_path(void);
/* Opens `name` only to refer to it, following no link at its end. Returns -1 with errno. */
int os_open_handle(int directory, const char *name, int extra_flags);
/* Opens such a handle through no link at all. Fails with ENOSYS where one call cannot do that. */
int os_open_direct(int directory, const char *path, int extra_flags);
/* The ends of these two close on exec. They return false with errno on failure. */
bool os_pipe(int ends[2]);
bool os_socket_pair(int ends[2]);
/* Moves bytes to or from a pipe without copying or waiting, or fails with ENOSYS. */
ssize_t os_splice(int from, int to, size_t length);
/* Enlarges a pipe's buffer, where the system can. */
void os_widen_pipe(int fd, size_t size);
/* Closes every descriptor from `lowest`, which is above 0, upwards. */
void os_close_from(int lowest);
/* Opens a pseudo-terminal from the /dev under `root`: the master, then the slave. */
bool os_open_terminal(int root, int ends[2]);

/* This fork may share the parent's memory, so the child must not allocate before exec or exit. */
#if defined(__linux__)
#define OS_FORK_TO_EXEC vfork
#else
#define OS_FORK_TO_EXEC fork
#endif

/* Keeps other processes of the same user out of this one's memory and descriptors. */
bool os_forbid_inspection(void);
void os_die_with_parent(void);
/* Cancels `os_die_with_parent`. */
void os_outlive_parent(void);
/* Makes orphaned descendants children of this process, where the system can. */
bool os_adopt_orphans(void);
/* Where orphans cannot be adopted, these two go by the session that this process leads. */
void os_signal_children(int signal_number);
bool os_has_orphans(void);

/* Returns a descriptor that becomes readable when a watched directory changes, or -1. */
int os_changes_open(void);
bool os_changes_add(int changes, const char *directory);
/* Reads pending changes, and returns whether one may concern an entry called one of `names`. */
bool os_changes_read(int changes, const struct strings *names);
struct timespec os_modified(const struct stat *status);
struct timespec os_changed(const struct stat *status);

/* POSIX has this variable, but not every system declares it. */
extern char **environ; // NOLINT(readability-redundant-declaration)

#endif
