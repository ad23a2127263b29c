#include "base/worker.h"

#include <signal.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"

static void collect(void *data, const char *bytes, size_t length)
{
    struct worker *worker = data;
    buffer_add(&worker->result, bytes, length);
    if (length)
        return;
    bool succeeded = child_wait(worker->pid) == 0;
    AUTO(buffer) result = worker->result;
    worker->result = (struct buffer){0};
    worker->pid = 0;
    worker->done(worker->data, succeeded ? &result : NULL);
}

static _Noreturn void work(worker_task *task, void *data)
{
    struct buffer result = {0};
    os_die_with_parent();
    task(data, &result);
    _exit(fd_write_all(STDOUT_FILENO, result.data, result.length) ? 0 : 1);
}

bool worker_start(struct worker *worker, struct loop *loop, worker_task *task, worker_done *done,
                  void *data, struct error *error)
{
    int ends[2];
    if (!os_pipe(ends))
        return error_system(error, "cannot make a pipe");
    AUTO_CLOSE int from_child = ends[0];
    AUTO_CLOSE int to_parent = ends[1];
    const int fds[] = {-1, to_parent, STDERR_FILENO};
    pid_t pid = child_fork(fds, COUNT_OF(fds), error);
    if (pid < 0)
        return false;
    if (pid == 0)
        work(task, data);
    *worker = (struct worker){.pid = pid, .done = done, .data = data};
    reader_open(&worker->reader, loop, take_fd(&from_child), collect, worker);
    return true;
}

void worker_stop(const struct worker *worker)
{
    if (worker->pid > 0)
        kill(worker->pid, SIGTERM);
}

void worker_release(struct worker *worker)
{
    worker_stop(worker);
    reader_release(&worker->reader);
    if (worker->pid > 0)
        child_wait(worker->pid);
    buffer_release(&worker->result);
    worker->pid = 0;
}
