/*
 * Encodes and decodes the messages of sandboxd's process.v1.ProcessService, each in its gRPC frame.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_PROTOBUF_H
#define SANDBOX_BACKENDS_KUBERNETES_PROTOBUF_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/strings.h"

enum pod_event_kind {
    /* An event that only a newer sandboxd knows. */
    POD_EVENT_UNKNOWN,
    POD_EVENT_INIT,
    POD_EVENT_STDOUT,
    POD_EVENT_STDERR,
    POD_EVENT_EXIT,
};

struct pod_event {
    enum pod_event_kind kind;
    /* sandboxd's id for the process, or its exit code. */
    int32_t number;
    /* The command's output, which points into the bytes that were decoded. */
    const char *bytes;
    size_t length;
};

/* These append one request. Its text must be UTF-8. `variables` holds NAME=value, or is NULL. */
void protobuf_add_start(struct buffer *out, const struct strings *argv,
                        const struct strings *variables);
/* A length of 0 ends the input. */
void protobuf_add_input(struct buffer *out, int32_t process, const char *bytes, size_t length);
void protobuf_add_signal(struct buffer *out, int32_t process, int signal_number);

/*
 * Decodes the first event in a reply to Start, which may be any bytes at all. Returns how many it
 * took: 0 when more must come first, and -1 when they are malformed or the frame is over 4 MiB.
 */
ssize_t protobuf_decode_event(const char *bytes, size_t length, struct pod_event *event);

#endif
