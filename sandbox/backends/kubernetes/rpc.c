#include "sandbox/backends/kubernetes/rpc.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/unicode.h"
#include "sandbox/backends/kubernetes/local_socket.h"

enum {
    MAX_SAFE_TEXT = 1000,
};

char *rpc_safe_text(const char *bytes, size_t length)
{
    AUTO(buffer) text = {0};
    if (length)
        utf8_add_repaired(&text, bytes, length < MAX_SAFE_TEXT ? length : MAX_SAFE_TEXT);
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ' || text.data[i] == 0x7f)
            text.data[i] = ' ';
    }
    return text_trimmed(buffer_text(&text));
}

static size_t on_body(char *bytes, size_t size, size_t count, void *data)
{
    struct rpc *rpc = data;
    buffer_add(&rpc->received, bytes, size * count);
    return size * count;
}

static size_t on_header(char *bytes, size_t size, size_t count, void *data)
{
    struct rpc *rpc = data;
    AUTO_FREE char *line = xstrndup(bytes, size * count);
    const char *status = text_after(line, "grpc-status:");
    const char *message = text_after(line, "grpc-message:");
    if (status)
        rpc->status = strtol(status, NULL, 10);
    int length = 0;
    char *decoded = message ? curl_easy_unescape(rpc->transfer, message, 0, &length) : NULL;
    if (decoded)
        replace_text(&rpc->message, rpc_safe_text(decoded, (size_t)length));
    curl_free(decoded);
    return size * count;
}

CURLM *rpc_new_group(struct error *error)
{
    CURLM *multi = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ? curl_multi_init() : NULL;
    if (!multi)
        error_set(error, "libcurl could not start");
    else
        curl_multi_setopt(multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
    return multi;
}

static CURLcode configure(struct rpc *rpc, const char *url, const struct buffer *request)
{
    CURL *transfer = rpc->transfer;
    rpc->headers = curl_slist_append(NULL, "Content-Type: application/grpc");
    rpc->headers = curl_slist_append(rpc->headers, "TE: trailers");
    curl_easy_setopt(transfer, CURLOPT_URL, url);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, rpc->headers);
    curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    /* libcurl 7.88 fails on the second request of a connection like this. */
    curl_easy_setopt(transfer, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(transfer, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(transfer, CURLOPT_PRIVATE, rpc);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, rpc);
    curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(transfer, CURLOPT_HEADERDATA, rpc);
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE, (long)request->length);
    curl_easy_setopt(transfer, CURLOPT_COPYPOSTFIELDS, request->data);
    return curl_easy_setopt(transfer, CURLOPT_HTTP_VERSION,
                            (long)CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE);
}

void rpc_start(struct rpc *rpc, CURLM *multi, const char *socket, const char *method,
               const struct buffer *request, long timeout_ms)
{
    AUTO_FREE char *url = xformat("http://localhost/process.v1.ProcessService/%s", method);
    *rpc = (struct rpc){.multi = multi, .transfer = curl_easy_init(), .status = RPC_UNANSWERED};
    if (!rpc->transfer)
        abort();
    curl_easy_setopt(rpc->transfer, CURLOPT_TIMEOUT_MS, timeout_ms);
    AUTO_FREE char *address = local_socket_address(socket, &rpc->directory);
    curl_easy_setopt(rpc->transfer, CURLOPT_UNIX_SOCKET_PATH, address);
    rpc->result = configure(rpc, url, request);
    if (rpc->result == CURLE_OK && curl_multi_add_handle(multi, rpc->transfer) != CURLM_OK)
        rpc->result = CURLE_FAILED_INIT;
    rpc->done = rpc->result != CURLE_OK;
}

static void conclude(struct rpc *rpc, CURLcode result)
{
    curl_multi_remove_handle(rpc->multi, rpc->transfer);
    rpc->result = result;
    rpc->done = true;
}

void rpc_advance(CURLM *multi)
{
    int count = 0;
    curl_multi_perform(multi, &count);
    const CURLMsg *message = NULL;
    while ((message = curl_multi_info_read(multi, &count))) {
        char *rpc = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &rpc);
        if (message->msg == CURLMSG_DONE)
            conclude((struct rpc *)rpc, message->data.result);
    }
}

bool rpc_succeeded(const struct rpc *rpc, struct error *error)
{
    if (rpc->status == RPC_OK)
        return true;
    if (rpc->status != RPC_UNANSWERED)
        return error_set(error, "sandboxd refused: %s (gRPC status %ld)",
                         rpc->message ? rpc->message : "no reason given", rpc->status);
    if (rpc->result == CURLE_UNSUPPORTED_PROTOCOL)
        return error_set(error, "this libcurl has no HTTP/2, which sandboxd needs.\n"
                                "Fix: install one that is built with nghttp2.");
    return error_set(error, "the connection to the pod was lost (%s)",
                     rpc->result == CURLE_OK ? "no gRPC status" : curl_easy_strerror(rpc->result));
}

void rpc_release(struct rpc *rpc)
{
    if (rpc->transfer) {
        curl_multi_remove_handle(rpc->multi, rpc->transfer);
        curl_easy_cleanup(rpc->transfer);
        fd_close(&rpc->directory);
    }
    curl_slist_free_all(rpc->headers);
    buffer_release(&rpc->received);
    free(rpc->message);
    *rpc = (struct rpc){0};
}
