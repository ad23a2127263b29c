/* One gRPC call to sandboxd, through a forwarded port on loopback. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_RPC_H
#define SANDBOX_BACKENDS_KUBERNETES_RPC_H

#include <curl/curl.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum rpc_status {
    /* No answer came. */
    RPC_UNANSWERED = -1,
    RPC_OK = 0,
    RPC_NOT_FOUND = 5,
    RPC_INTERNAL = 13,
};

/* Zeroed, it is idle. It must not move while it runs. */
struct rpc {
    CURLM *multi;
    CURL *transfer;
    struct curl_slist *headers;
    int64_t connect_deadline;
    /* The owner empties this as it fills. */
    struct buffer received;
    bool done;
    CURLcode result;
    long status;
    char *message;
};

/* NULL on failure. The caller ends it with curl_multi_cleanup. */
CURLM *rpc_new_group(struct error *error);
/* Copies `request`. A timeout of 0 is none. A failure shows when the call is done. */
void rpc_start(struct rpc *rpc, CURLM *multi, int port, const char *method,
               const struct buffer *request, long timeout_ms);
/* Moves all the calls of the group along. */
void rpc_advance(CURLM *multi);
/* For a call that is done. */
bool rpc_succeeded(const struct rpc *rpc, struct error *error);
void rpc_release(struct rpc *rpc);

/* The start of something that the pod said, fit for a message. The caller frees it. */
char *rpc_safe_text(const char *bytes, size_t length);

#endif
