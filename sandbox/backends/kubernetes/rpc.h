/* One gRPC call to sandboxd, through the driver's Unix socket. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_RPC_H
#define SANDBOX_BACKENDS_KUBERNETES_RPC_H

#include <curl/curl.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum rpc_status {
    /* No answer came from sandboxd. */
    RPC_UNANSWERED = -1,
    RPC_OK = 0,
    RPC_NOT_FOUND = 5,
    RPC_INTERNAL = 13,
};

/* A zeroed call is not running, and is safe to release. A running one must not move in memory. */
struct rpc {
    CURLM *multi;
    CURL *transfer;
    struct curl_slist *headers;
    /* While there is a transfer, the descriptor that its address depends on, or -1. */
    int directory;
    /* The reply so far, which the owner empties as it fills. */
    struct buffer received;
    bool done;
    CURLcode result;
    long status;
    char *message;
};

/* Returns a group for calls, or NULL. The caller ends it with curl_multi_cleanup. */
CURLM *rpc_new_group(struct error *error);
/*
 * Starts a call with a copy of `request`. A timeout of 0 is none. A failure shows once it is done.
 */
void rpc_start(struct rpc *rpc, CURLM *multi, const char *socket, const char *method,
               const struct buffer *request, long timeout_ms);
/* Moves all the calls of the group along. */
void rpc_advance(CURLM *multi);
/* Returns true if a call that is done succeeded, and otherwise says why it did not. */
bool rpc_succeeded(const struct rpc *rpc, struct error *error);
void rpc_release(struct rpc *rpc);

/* Returns the start of text from the pod, as one line that is safe to show. The caller frees it. */
char *rpc_safe_text(const char *bytes, size_t length);

#endif
