/*
 * Kubernetes' port-forward over a WebSocket (v4.channel.k8s.io). Each message starts with its
 * channel, 0 for data and 1 for errors, and the server opens each channel with the port's number.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_WEBSOCKET_H
#define SANDBOX_BACKENDS_KUBERNETES_WEBSOCKET_H

#include "base/buffer.h"
#include "base/error.h"

/* A zeroed WebSocket is at its start. Its owner fills `received`, and drains the next two. */
struct websocket {
    struct buffer received;
    struct buffer for_server;
    struct buffer for_client;
    /* What the node has said on the channel for errors. */
    struct buffer errors;
    bool is_closed;

    /* The fragments of a message that is not yet whole. */
    struct buffer message;
    /* How many bytes of the port's number each channel has had. */
    size_t skipped[2];
};

/* Queues at most 32 KiB for the pod. With no bytes, the message only keeps the connection awake. */
void websocket_send(struct websocket *websocket, const char *bytes, size_t length);
/* Takes every whole frame out of `received`. Fails on one that breaks the protocol. */
bool websocket_receive(struct websocket *websocket, struct error *error);
void websocket_release(struct websocket *websocket);

#endif
