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
/* Syncs all of the file system that holds the open `fd`. Returns false with errno. */
bool os_sync_file_system(int fd);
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
/* Returns the parent, or -1, on Linux alone. Unless `name` is NULL it gets the name of `process`,
 * which the caller frees. */
pid_t os_parent_of(pid_t process, char **name);
bool os_has_orphans(void);
/*
 * Returns text that differs once `root` or any descendant has run, which the caller frees. It
 * returns NULL if one of them is running now, or if the system cannot tell.
 */
char *os_describe_sleepers(pid_t root);

enum os_change {
    /* An entry of a directory has come or gone. */
    OS_ENTRIES = 1,
    /* A mode, an owner or a count of links has changed, or the watch has ended. */
    OS_ATTRIBUTES = 2,
    OS_WRITTEN = 4,
    OS_OPENED = 8,
    /* A file that was open for writing has been closed. */
    OS_SAVED = 16,
    /* This is reported in the place of OS_ENTRIES if the entry is a directory. */
    OS_SUBDIRECTORIES = 32,
};

/* What a file system reports. One that other machines or programs serve reports nothing for sure.
 */
enum os_reports {
    OS_REPORTS_NOTHING,
    /* It reports all but the end of a mapping. */
    OS_REPORTS_CALLS,
    OS_REPORTS_ALL,
};

/* `name` is the entry of a watched directory, or NULL. A `watch` of -1 means that events were lost.
 */
typedef void os_change_callback(void *data, int watch, enum os_change change, const char *name);

/* Returns a descriptor that becomes readable when something that is watched changes, or -1. */
int os_changes_open(void);
/* Watches `path` for the `kinds` of `enum os_change` too. Returns the watch, or -1 with errno. */
int os_changes_add(int changes, const char *path, unsigned kinds);
void os_changes_remove(int changes, int watch);
/* Reports each change that is pending at the call. */
void os_changes_read(int changes, os_change_callback *callback, void *data);
/* Returns how many watches a user may have. */
size_t os_changes_limit(void);
enum os_reports os_changes_reported(const char *path);
/* Returns a descriptor for which `poll` gives POLLPRI once after a change of mounts, or -1. */
int os_mount_changes_open(void);
/* Returns false only if the directory is sure to tell names apart by their case. */
bool os_folds_case(const char *directory);
/*
 * Returns false only if no process of this user can have the file open or mapped for writing. `fd`
 * is that file, opened for reading, and the caller must close it at once.
 */
bool os_may_have_writer(int fd, const char *path);
/* Swaps two entries of `directory` in one step. Fails with ENOSYS where that cannot be done. */
bool os_exchange(int directory, const char *one, const char *other);
/* Renames unless `to` exists. Fails with ENOSYS where one step cannot do that. */
bool os_rename_to_new(int directory, const char *from, const char *to);
/* Gives the open file `to` just the extended attributes and ACL of `from`, or fails with errno. */
bool os_copy_attributes(int from, int to);
/* Returns whether an overlay has marked the open directory as replacing the one below it. */
bool os_is_opaque(int directory);
/* Returns where the open directory is, or NULL. The caller frees it. */
char *os_path_of(int directory);
struct timespec os_modified(const struct stat *status);
struct timespec os_changed(const struct stat *status);

/* POSIX has this variable, but not every system declares it. */
extern char **environ; // NOLINT(readability-redundant-declaration)

#endif
