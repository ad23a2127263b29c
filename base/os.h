/* What POSIX has no call for. Each system gives these in a file of its own. */
#ifndef BASE_OS_H
#define BASE_OS_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>

#include "base/strings.h"

/* The running program's file, or NULL. The caller frees it. */
char *os_own_path(void);
/* Opens `name` only to refer to it, following no link at its end. -1 with errno on failure. */
int os_open_handle(int directory, const char *name, int extra_flags);
/* The same, following no link at all, in one call. Fails with ENOSYS where there is no such call.
 */
int os_open_direct(int directory, const char *path, int extra_flags);
/* Both ends close on exec. False with errno on failure. */
bool os_pipe(int ends[2]);
bool os_socket_pair(int ends[2]);
/* As read and write do, without a copy or a wait; one end is a pipe. ENOSYS where there is no such
 * call. */
ssize_t os_splice(int from, int to, size_t length);
/* Where the system can. */
void os_widen_pipe(int fd, size_t size);
void os_close_from(int lowest);
/* Opens a pseudo-terminal from the /dev under `root`: the master, then the slave. */
bool os_open_terminal(int root, int ends[2]);

/* For a child that allocates nothing, and soon executes or exits. It may share its parent's memory.
 */
#if defined(__linux__)
#define OS_FORK_TO_EXEC vfork
#else
#define OS_FORK_TO_EXEC fork
#endif

/* Keeps other processes of the same user out of this one's memory and descriptors. */
bool os_forbid_inspection(void);
void os_die_with_parent(void);
/* Takes that back. */
void os_outlive_parent(void);
/* Makes orphaned descendants children of this process, where the system can. */
bool os_adopt_orphans(void);
/* Where orphans cannot be adopted, these two go by the session that this process leads. */
void os_signal_children(int signal_number);
bool os_has_orphans(void);

/* A descriptor that becomes readable when a watched directory changes; -1 when unavailable. */
int os_changes_open(void);
bool os_changes_add(int changes, const char *directory);
/* Reads pending changes. True when one may concern an entry called one of `names`. */
bool os_changes_read(int changes, const struct strings *names);
struct timespec os_modified(const struct stat *status);
struct timespec os_changed(const struct stat *status);

/* POSIX has it, but not every system declares it. */
extern char **environ; // NOLINT(readability-redundant-declaration)

#endif
