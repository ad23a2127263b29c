#include "base/worker.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"

static void collect(void *data, const char *bytes, size_t length)
{
    struct worker *worker = data;
    buffer_add(&worker->answer, bytes, length);
    if (length)
        return;
    AUTO_JSON json_t *answer =
        child_wait(worker->pid) == 0
            ? json_loadb(buffer_text(&worker->answer), worker->answer.length, 0, NULL)
            : NULL;
    buffer_release(&worker->answer);
    worker->pid = 0;
    worker->done(worker->data, json_object_get(answer, "result"),
                 answer ? json_get_text(answer, "failure") : "it was stopped before it finished");
}

static _Noreturn void work(worker_task *task, void *data)
{
    AUTO(error) error = {0};
    os_die_with_parent();
    json_t *result = task(data, &error);
    AUTO_JSON json_t *answer = result ? json_pack("{so}", "result", result)
                                      : json_pack("{so}", "failure", json_text(error.message));
    AUTO_FREE char *line = json_to_line(answer);
    _exit(fd_write_all(STDOUT_FILENO, line, strlen(line)) ? 0 : 1);
}

static bool start_child(struct worker *worker, struct loop *loop, worker_task *task)
{
    int ends[2];
    if (!os_pipe(ends))
        return error_system(&worker->start_error, "cannot make a pipe");
    AUTO_CLOSE int from_child = ends[0];
    AUTO_CLOSE int to_parent = ends[1];
    const int fds[] = {-1, to_parent, STDERR_FILENO};
    pid_t pid = child_fork(fds, COUNT_OF(fds), &worker->start_error);
    if (pid < 0)
        return false;
    if (pid == 0)
        work(task, worker->data);
    worker->pid = pid;
    reader_open(&worker->reader, loop, take_fd(&from_child), collect, worker);
    return true;
}

static void report_start_error(void *data)
{
    struct worker *worker = data;
    AUTO_FREE char *cause = take_text(&worker->start_error.message);
    worker->done(worker->data, NULL, cause);
}

void worker_start(struct worker *worker, struct loop *loop, worker_task *task, worker_done *done,
                  void *data)
{
    *worker = (struct worker){.done = done, .data = data};
    if (!start_child(worker, loop, task))
        watch_timer(&worker->start_error_timer, loop, 0, report_start_error, worker);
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
    worker->pid = 0;
    buffer_release(&worker->answer);
    watch_stop(&worker->start_error_timer);
    error_release(&worker->start_error);
}
