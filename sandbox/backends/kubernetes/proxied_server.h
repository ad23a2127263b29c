/* The API server of a cluster that kubectl reaches through a proxy. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_PROXIED_SERVER_H
#define SANDBOX_BACKENDS_KUBERNETES_PROXIED_SERVER_H

#include "base/address.h"
#include "sandbox/backends/kubernetes/kubectl.h"

/* It owns its members. */
struct proxied_server {
    /* The cluster's entry in the kubeconfig, with the content of the files that it names. */
    json_t *cluster;
    bool has_tls;
    struct address address;
    /* The path of the server's URL. */
    char *path;
    /* The proxy's URL, which may hold a password and so belongs in no message. */
    char *proxy;
};

/* Fills the zeroed `server`. Returns false if kubectl uses no proxy for its cluster. */
bool proxied_server_find(struct proxied_server *server, struct kubectl *kubectl);
/* Writes a kubeconfig with one cluster, `name`, which is this server at a port on loopback. */
bool proxied_server_write_config(const struct proxied_server *server, const char *name, int port,
                                 const char *file, struct error *error);
void proxied_server_release(struct proxied_server *server);

#endif
