/* Archives are left to dgc-kubernetes, so that no other program loads libarchive. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "base/program.h"
#include "base/text.h"
#include "sandbox/backends/kubernetes/pod.h"

static bool tie_to_parent(void)
{
    os_die_with_parent();
    return true;
}

/*
 * The list ends with an empty path, so that the helper can tell that it is whole. It is sent
 * without SIGPIPE, which would kill a worker.
 */
static void write_paths(int socket, const struct strings *paths)
{
    AUTO(buffer) list = {0};
    for (size_t i = 0; i < paths->count; i++)
        buffer_add_with_nul(&list, paths->items[i]);
    buffer_add_char(&list, '\0');
    for (size_t done = 0; done < list.length;) {
        ssize_t sent = send(socket, list.data + done, list.length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            break;
        done += sent > 0 ? (size_t)sent : 0;
    }
    shutdown(socket, SHUT_WR);
}

static bool await_helper(pid_t pid, int socket, struct error *error)
{
    AUTO(buffer) errors = {0};
    char byte = 0;
    while (errors.length < 16 * KIB && fd_read_all(socket, &byte, 1))
        buffer_add_char(&errors, byte);
    shutdown(socket, SHUT_RD);
    AUTO_FREE char *cause = text_trimmed(buffer_text(&errors));
    return child_wait(pid) == 0 ||
           error_set(error, "%s", *cause ? cause : "dgc-kubernetes ended during a transfer");
}

static bool run_helper(const char *subcommand, const struct pod *pod,
                       const struct pod_transfer *transfer, struct error *error)
{
    if (!transfer->paths->count)
        return true;
    AUTO_FREE char *program =
        pod->helper ? xstrdup(pod->helper) : program_find("dgc-kubernetes", error);
    int ends[2];
    if (!program || !(os_socket_pair(ends) || error_system(error, "cannot make a socket")))
        return false;
    AUTO_CLOSE int ours = ends[0];
    AUTO(strings) argv = {0};
    strings_add_each(&argv, program, subcommand, transfer->host_directory, transfer->pod_directory,
                     NULL);
    strings_add(&argv, pod->socket);
    strings_format(&argv, "%" PRIu64, transfer->limit);
    strings_format(&argv, "%" PRId64, (int64_t)(transfer->timeout * 1000));
    const int fds[] = {ends[1], -1, ends[1]};
    pid_t pid = child_start(
        &(struct child){strings_vector(&argv), NULL, fds, COUNT_OF(fds), .prepare = tie_to_parent},
        error);
    close(ends[1]);
    if (pid < 0)
        return false;
    write_paths(ours, transfer->paths);
    return await_helper(pid, ours, error);
}

bool pod_send(const struct pod *pod, const struct pod_transfer *transfer, struct error *error)
{
    return run_helper("send", pod, transfer, error) ||
           error_wrap(error, "cannot send files to the pod");
}

bool pod_fetch(const struct pod *pod, const struct pod_transfer *transfer, struct error *error)
{
    return run_helper("fetch", pod, transfer, error) ||
           error_wrap(error, "cannot fetch files from the pod");
}
