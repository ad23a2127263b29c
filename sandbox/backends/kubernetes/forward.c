#include "sandbox/backends/kubernetes/forward.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/directory.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/kubernetes/bridge.h"
#include "sandbox/backends/kubernetes/local_socket.h"

#define PROXY_SOCKET "api"
/* This names both the detour's kubeconfig and the cluster in it. */
#define DETOUR "dgc-detour"

enum {
    OPEN_MS = 30000,
    FIRST_RETRY_MS = 200,
    SLOWEST_RETRY_MS = 5000,
};

static bool await_proxy(struct kubectl_process *proxy, struct kubectl *kubectl, struct error *error)
{
    int64_t deadline = clock_ms() + OPEN_MS;
    while (!strstr(buffer_text(&proxy->output), "Starting to serve")) {
        if (!kubectl_process_runs(proxy))
            return kubectl_process_finish(proxy, error) && error_set(error, "kubectl ended");
        if (kubectl->cancelled || clock_ms() >= deadline)
            return error_set(error, "kubectl did not answer within 30 seconds");
        loop_step_within(kubectl->loop, deadline - clock_ms());
    }
    return true;
}

static bool start_proxy(struct forward *forward, struct error *error)
{
    struct kubectl *kubectl = forward->claim->kubectl;
    AUTO_FREE char *paths = xformat("--accept-paths=^\\Q%s\\E(/portforward)?$", forward->resource);
    const char *socket = "--unix-socket=" PROXY_SOCKET;
    const char *cluster = forward->detour.pid ? "--cluster=" DETOUR : NULL;
    if (kubectl_start(kubectl, &forward->proxy,
                      KUBECTL_ARGUMENTS("proxy", socket, paths, "--append-server-path",
                                        "--reject-methods=^(POST|PUT|PATCH|DELETE)$", cluster),
                      NULL, error) &&
        await_proxy(&forward->proxy, kubectl, error))
        return true;
    kubectl_process_release(&forward->proxy);
    return error_wrap(error, "cannot start `kubectl proxy` for the pod %s", forward->claim->pod);
}

/* A bridge stays in the driver's process group, where it counts as a use of the pod. */
static void on_client(void *data)
{
    struct forward *forward = data;
    AUTO_CLOSE int client = accept(forward->listener, NULL, NULL);
    forward->was_used = true;
    if (client < 0 || fork() != 0)
        return;
    os_die_with_parent();
    child_reset_signals();
    signal(SIGPIPE, SIG_IGN);
    if (dup2(client, STDIN_FILENO) < 0 || dup2(forward->troubles_fd, STDOUT_FILENO) < 0)
        _exit(1);
    os_close_from(STDERR_FILENO + 1);
    /* On macOS, a connection inherits O_NONBLOCK from its listener. */
    fcntl(STDIN_FILENO, F_SETFL, 0);
    AUTO_FREE char *proxy = path_join(forward->directory, PROXY_SOCKET);
    bridge_run(&(struct bridge){proxy, forward->resource, forward->claim->pod_uid, STDIN_FILENO,
                                STDOUT_FILENO});
    _exit(0);
}

static void on_trouble(void *data, const char *bytes, size_t length)
{
    struct forward *forward = data;
    if (!length)
        return;
    if (!forward->trouble)
        forward->trouble = xstrndup(bytes, length);
    forward->doubts_pod = true;
}

static bool start_listening(struct forward *forward, struct error *error)
{
    const char *storage = forward->claim->parameters->storage;
    struct loop *loop = forward->claim->kubectl->loop;
    AUTO_FREE char *directory = path_join(storage, "pod-XXXXXX");
    if (!mkdtemp(directory))
        return error_system(error, "cannot make a directory in %s", storage);
    forward->socket = path_join(directory, "sandboxd");
    forward->directory = take_text(&directory);
    forward->listener = local_socket_listen(forward->socket);
    int ends[2];
    if (forward->listener < 0 || chdir(forward->directory) != 0 || !os_pipe(ends))
        return error_system(error, "cannot listen on %s", forward->socket);
    forward->troubles_fd = ends[1];
    reader_open(&forward->troubles, loop, ends[0], on_trouble, forward);
    fd_set_nonblocking(forward->listener);
    watch_readable(&forward->accepting, loop, forward->listener, on_client, forward);
    return true;
}

/* The new kubeconfig only adds a cluster, so calls that do not name that are as before. */
static bool open_detour(struct forward *forward, struct error *error)
{
    struct kubectl *kubectl = forward->claim->kubectl;
    AUTO(proxied_server) server = {0};
    if (!proxied_server_find(&server, kubectl))
        return true;
    const char *named = variables_get_filled(&kubectl->environment, "KUBECONFIG");
    const char *home = variables_get(&kubectl->environment, "HOME");
    /* The path is relative, since that of the working directory may hold a colon. */
    AUTO_FREE char *configs =
        named ? xformat("%s:" DETOUR, named) : xformat("%s/.kube/config:" DETOUR, home ? home : "");
    variables_set(&kubectl->environment, "KUBECONFIG", configs);
    AUTO_FREE char *file = path_join(forward->directory, DETOUR);
    return detour_open(&forward->detour, &server, forward->troubles_fd, error) &&
           proxied_server_write_config(&server, DETOUR, forward->detour.port, file, error);
}

static bool is_object_name(const char *name)
{
    return !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789.-")];
}

bool forward_open(struct forward *forward, struct error *error)
{
    const char *space = forward->claim->parameters->namespace_name;
    const char *pod = forward->claim->pod;
    /* Both names go into a request and a pattern. */
    if (!is_object_name(space) || !is_object_name(pod))
        return error_set(error, "%s/%s is not the name of a pod", space, pod);
    forward->resource = xformat("/api/v1/namespaces/%s/pods/%s", space, pod);
    return start_listening(forward, error) && open_detour(forward, error) &&
           start_proxy(forward, error);
}

bool forward_keep(struct forward *forward, struct error *error)
{
    bool runs = kubectl_process_runs(&forward->proxy);
    if ((runs && !forward->doubts_pod) || clock_ms() < forward->retry_due)
        return true;
    forward->doubts_pod = false;
    AUTO(error) cause = {0};
    if (!claim_check_pod(forward->claim, &cause) && errno == ENOENT)
        return error_set(error, "%s", cause.message);
    if (!runs)
        kubectl_process_release(&forward->proxy);
    if (runs || start_proxy(forward, &cause))
        forward->retry_pause_ms = 0;
    /* Any other failure may pass, and giving up would lose the files in the pod. */
    forward->retry_pause_ms = 2 * forward->retry_pause_ms + FIRST_RETRY_MS;
    if (forward->retry_pause_ms > SLOWEST_RETRY_MS)
        forward->retry_pause_ms = SLOWEST_RETRY_MS;
    forward->retry_due = clock_ms() + forward->retry_pause_ms;
    return true;
}

bool forward_was_used(struct forward *forward)
{
    bool used = forward->was_used;
    forward->was_used = false;
    return used;
}

void forward_release(struct forward *forward)
{
    kubectl_process_release(&forward->proxy);
    detour_release(&forward->detour);
    watch_stop(&forward->accepting);
    reader_release(&forward->troubles);
    fd_close(&forward->listener);
    fd_close(&forward->troubles_fd);
    if (forward->directory)
        directory_remove_tree(AT_FDCWD, forward->directory);
    free_pointer(&forward->directory);
    free_pointer(&forward->socket);
    free_pointer(&forward->resource);
    free_pointer(&forward->trouble);
}
