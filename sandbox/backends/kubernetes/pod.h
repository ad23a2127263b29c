/*
 * A client for a pod that a driver holds. Every call blocks, so dgc makes them in a worker.
 * Paths in the pod are absolute. Whatever comes back is bounded, and not to be trusted.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_POD_H
#define SANDBOX_BACKENDS_KUBERNETES_POD_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

#define POD_WORKSPACE "/workspace"
#define POD_HOME "/home/dgc"
/* A file in the mirror's directory, without which nothing runs in the pod. */
#define POD_FILLED_MARK "agreed"
#define POD_NOT_FILLED "the pod is new, and does not have the project yet; try again"

/* How to reach a pod. It is valid only while the pod's driver lives. */
struct pod {
    /* The path of the driver's Unix socket. */
    char *socket;
    /* True if the pod was taken over after a crash, and so still has its files. */
    bool resumed;
    /* The path of dgc-kubernetes. If it is NULL, as `pod_open` leaves it, dgc's own is found. */
    const char *helper;
};

/* Fills in `pod` from the text of the driver's MESSAGE_DETAILS. It connects to nothing yet. */
bool pod_open(struct pod *pod, const char *details, struct error *error);
/* Returns a descriptor, or -1. The pod is not idle until the caller closes it. */
int pod_keep_awake(const struct pod *pod);
void pod_release(struct pod *pod);

/* Every member is borrowed. */
struct pod_command {
    char *const *argv;
    /* The working directory, or NULL for POD_WORKSPACE. */
    const char *directory;
    /* Standard input, or NULL for none. */
    const struct buffer *input;
    /* The most bytes of standard output to accept. */
    size_t limit;
    /* The timeout in seconds, or 0 for none. */
    double timeout;
};

struct pod_result {
    /* The exit status, which is 128+N after signal N. */
    int status;
    struct buffer output;
    /* The start of standard error, as one line that is safe to show. */
    char *errors;
};

/*
 * Returns true if the command ran to its end, whatever its status. Otherwise its process group is
 * killed, and errno is ETIMEDOUT, EFBIG, ENOENT or EACCES (no such program or directory), or EIO.
 * `result` starts zeroed, and gets the output so far even after a failure.
 */
bool pod_run(const struct pod *pod, const struct pod_command *command, struct pod_result *result,
             struct error *error);
/* Like `pod_run`, but also fails for a status other than 0, with the command's standard error. */
bool pod_run_checked(const struct pod *pod, const struct pod_command *command,
                     struct pod_result *result, struct error *error);
void pod_result_release(struct pod_result *result);

struct pod_entry {
    char *name;
    /* The type and permissions. A link is not followed. */
    mode_t mode;
};

struct pod_listing {
    struct pod_entry *items;
    size_t count;
};

/*
 * These three follow links in the pod. On failure errno is ENOENT, EISDIR, ENOTDIR, EACCES, EINVAL
 * (not a regular file), EFBIG, ETIMEDOUT or EIO.
 */
/* Appends the file's content, which may be at most `limit` bytes. */
bool pod_get_file(const struct pod *pod, const char *path, size_t limit, struct buffer *content,
                  struct error *error);
/* Replaces the file atomically, and makes any missing directories. */
bool pod_put_file(const struct pod *pod, const char *path, const struct buffer *content,
                  mode_t mode, struct error *error);
/* Lists a directory, sorted by name. `listing` starts zeroed. */
bool pod_list(const struct pod *pod, const char *path, struct pod_listing *listing,
              struct error *error);
void pod_listing_release(struct pod_listing *listing);

/* Every member is borrowed. */
struct pod_transfer {
    const char *host_directory;
    const char *pod_directory;
    /* Relative paths without `.` or `..`. A directory stands for itself, not for what it holds. */
    const struct strings *paths;
    /* The most bytes that a fetch may bring, in all files together. */
    uint64_t limit;
    /* The timeout in seconds, or 0 for none. */
    double timeout;
};

/*
 * These two move files, directories and links with their permissions, and follow no link on the
 * host. Anything else is a failure, but a fetch leaves out what is missing. They run
 * dgc-kubernetes.
 */
bool pod_send(const struct pod *pod, const struct pod_transfer *transfer, struct error *error);
/*
 * The host's directory must be empty, and the caller discards it on failure. Fetched links may
 * point anywhere.
 */
bool pod_fetch(const struct pod *pod, const struct pod_transfer *transfer, struct error *error);

#endif
