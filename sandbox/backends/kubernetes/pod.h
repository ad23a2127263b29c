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

/* Owns nothing. It is good only while its driver lives. */
struct pod {
    int port;
    /* It was taken over after a crash, and still has its files. */
    bool resumed;
    /* The path of dgc-kubernetes. NULL, as `pod_open` leaves it, finds it beside this program. */
    const char *helper;
};

/* From the text of the driver's MESSAGE_DETAILS. Connects to nothing yet. */
bool pod_open(struct pod *pod, const char *details, struct error *error);

/* Everything is borrowed. */
struct pod_command {
    char *const *argv;
    /* NULL is the workspace. */
    const char *directory;
    /* Standard input, or NULL for none. */
    const struct buffer *input;
    /* Bytes of standard output. */
    size_t limit;
    /* Seconds; 0 is no limit. */
    double timeout;
};

struct pod_result {
    /* 128+N for a signal. */
    int status;
    struct buffer output;
    /* The start of standard error, as one line that is safe to show. */
    char *errors;
};

/*
 * True when the command ran to its end, whatever its status. Otherwise its process group is killed,
 * and errno is ETIMEDOUT, EFBIG, ENOENT or EACCES (no such program or directory), or EIO.
 * `result` starts zeroed, and then holds what came so far.
 */
bool pod_run(const struct pod *pod, const struct pod_command *command, struct pod_result *result,
             struct error *error);
/* The same, but any status other than 0 is a failure, whose cause is the errors. */
bool pod_run_checked(const struct pod *pod, const struct pod_command *command,
                     struct pod_result *result, struct error *error);
void pod_result_release(struct pod_result *result);

struct pod_entry {
    char *name;
    /* With its type. A link is not followed. */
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
/* Appends the content. */
bool pod_get_file(const struct pod *pod, const char *path, size_t limit, struct buffer *content,
                  struct error *error);
/* Replaces the file at once, and makes missing directories. */
bool pod_put_file(const struct pod *pod, const char *path, const struct buffer *content,
                  mode_t mode, struct error *error);
/* Sorted by name. `listing` starts zeroed. */
bool pod_list(const struct pod *pod, const char *path, struct pod_listing *listing,
              struct error *error);
void pod_listing_release(struct pod_listing *listing);

/* Everything is borrowed. */
struct pod_transfer {
    const char *host_directory;
    const char *pod_directory;
    /* Relative, without `.` or `..`. A directory stands for itself, not for what it holds. */
    const struct strings *paths;
    /* For a fetch: the bytes of all files together. */
    uint64_t limit;
    /* Seconds; 0 is no limit. */
    double timeout;
};

/*
 * These two move files, directories and links with their permissions, and follow no link on the
 * host. Anything else is a failure, but a fetch leaves out what is missing. They run
 * dgc-kubernetes.
 */
bool pod_send(const struct pod *pod, const struct pod_transfer *transfer, struct error *error);
/* Into an empty directory, which the caller discards on failure. Links may point anywhere. */
bool pod_fetch(const struct pod *pod, const struct pod_transfer *transfer, struct error *error);

#endif
