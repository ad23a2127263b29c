#include "sandbox/backends/kubernetes/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_PATHS = 1000000
};

static const struct direction {
    const char *name;
    const char *script;
    bool (*move)(struct transfer *transfer, struct error *error);
} directions[] = {
    {"send", "mkdir -p -- \"$1\" && exec tar -x -p --no-same-owner -f - -C \"$1\"", transfer_pack},
    {"fetch",
     /* Status 1 says that a file grew meanwhile, as a server's log does. */
     "tar -c --format=gnu -f - -C \"$1\" --no-recursion --hard-dereference --ignore-failed-read "
     "--null -T - || [ $? = 1 ]",
     transfer_unpack},
};

static void transfer_release(struct transfer *transfer)
{
    fd_close(&transfer->root);
    strings_release(&transfer->paths);
    execution_release(&transfer->tar);
}

static bool read_paths(struct strings *paths, struct error *error)
{
    AUTO(buffer) bytes = {0};
    ssize_t got = 0;
    while ((got = read(STDIN_FILENO, buffer_reserve(&bytes, MIB), MIB)) > 0)
        buffer_resize(&bytes, bytes.length + (size_t)got);
    if (bytes.length < 3 || bytes.data[bytes.length - 1] || bytes.data[bytes.length - 2])
        return error_set(error, "the list of paths is cut short");
    strings_split_at_nul(paths, bytes.data, bytes.length - 1);
    if (paths->count > MAX_PATHS)
        return error_set(error, "there are more than %d paths", MAX_PATHS);
    strings_sort_unique(paths);
    for (size_t i = 0; i < paths->count; i++) {
        if (!path_is_plain(paths->items[i]))
            return error_set(error, "\"%s\" is not a plain relative path", paths->items[i]);
    }
    return true;
}

bool transfer_step(struct transfer *transfer)
{
    struct execution *tar = &transfer->tar;
    if (tar->state != EXECUTION_RUNNING)
        return false;
    transfer->timed_out = transfer->deadline && clock_ms() > transfer->deadline;
    if (transfer->timed_out)
        return false;
    execution_step(tar, NULL, 0);
    if (tar->output[1].length > 4 * KIB)
        buffer_resize(&tar->output[1], 4 * KIB);
    return true;
}

/* Waits for tar. If it failed, its error replaces this side's, which it will have caused. */
static bool conclude(struct transfer *transfer, bool moved, struct error *error)
{
    struct execution *tar = &transfer->tar;
    while (moved && transfer_step(transfer))
        buffer_release(&tar->output[0]);
    AUTO_FREE char *errors = rpc_safe_text(tar->output[1].data, tar->output[1].length);
    bool was_running = tar->state == EXECUTION_RUNNING;
    if (was_running || tar->state == EXECUTION_FAILED)
        execution_kill(tar, NULL);
    if (transfer->timed_out)
        return error_set(error, "the transfer did not end in time");
    if (was_running || !execution_exited(tar, "/bin/sh", error))
        return false;
    if (tar->code)
        return error_set(error, "GNU tar in the pod failed with status %d: %s", tar->code, errors);
    return moved;
}

bool transfer_run(int count, char **arguments, struct error *error)
{
    const struct direction *direction = NULL;
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        if (text_equal(arguments[0], directions[i].name))
            direction = &directions[i];
    }
    if (!direction || count != 6)
        return error_set(error, "dgc-kubernetes is a part of dgc, which starts it");
    int64_t timeout_ms = strtoll(arguments[5], NULL, 10);
    AUTO(transfer) transfer = {.root = -1,
                               .limit = strtoull(arguments[4], NULL, 10),
                               .deadline = timeout_ms ? clock_ms() + timeout_ms : 0};
    if (!read_paths(&transfer.paths, error))
        return false;
    transfer.root = open(arguments[1], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (transfer.root < 0)
        return error_system(error, "cannot open %s", arguments[1]);
    AUTO(strings) argv = {0};
    strings_add_each(&argv, "/bin/sh", "-c", direction->script, "sh", arguments[2], NULL);
    execution_start(&transfer.tar, arguments[3], "/", strings_vector(&argv), NULL);
    return conclude(&transfer, direction->move(&transfer, error), error);
}
