/* Unix sockets at paths of any length. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_LOCAL_SOCKET_H
#define SANDBOX_BACKENDS_KUBERNETES_LOCAL_SOCKET_H

/*
 * Returns a name for the socket that fits an address, which the caller frees. The name holds until
 * the caller closes `*directory`, which may be -1.
 */
char *local_socket_address(const char *path, int *directory);
/* These two return a blocking descriptor, or -1 with errno. */
int local_socket_connect(const char *path);
int local_socket_listen(const char *path);

#endif
