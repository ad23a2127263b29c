#include "sandbox/backends/microvm/msb.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/excerpt.h"
#include "base/file.h"
#include "base/os.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/supervisor/protocol.h"

enum {
    SLOW_MS = 3000
};

struct pending_call {
    const struct msb_call *call;
    struct loop *loop;
    struct reader reader;
    struct excerpt messages;
    struct watch cancel;
    struct watch slow;
    bool gave_up;
};

void msb_prepare(struct msb *msb, const char *program, const char *path)
{
    msb->program = xstrdup(program);
    for (char **entry = environ; *entry; entry++)
        strings_add(&msb->environment, *entry);
    variables_set(&msb->environment, "PATH", *path ? path : "/usr/bin:/bin");
    variables_set(&msb->environment, "NO_COLOR", "1");
    /* Otherwise a variable or a profile could send the work to a hosted service. */
    variables_set(&msb->environment, "MSB_BACKEND", "local");
    variables_unset(&msb->environment, "MSB_PROFILE");
}

/* A guest ends a command when its msb has gone, so none outlives a relay that is killed. */
static bool die_with_parent(void)
{
    os_die_with_parent();
    return true;
}

pid_t msb_start(const struct msb *msb, char *const *arguments, const int fds[3],
                struct error *error)
{
    AUTO(strings) argv = {0};
    strings_add(&argv, msb->program);
    for (; *arguments; arguments++)
        strings_add(&argv, *arguments);
    return child_start(&(struct child){strings_vector(&argv), strings_vector(&msb->environment),
                                       fds, 3, .prepare = die_with_parent},
                       error);
}

bool msb_explain_failure(const char *messages, int status, struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(messages);
    if (*trimmed)
        return error_set(error, "%s", trimmed);
    if (WIFSIGNALED(status))
        return error_set(error, "msb was ended by signal %d", WTERMSIG(status));
    return error_set(error, "msb exited with status %d", WEXITSTATUS(status));
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct pending_call *pending = data;
    excerpt_add(&pending->messages, bytes, length);
}

static void on_slow(void *data)
{
    const struct pending_call *pending = data;
    message_send_text(PROTOCOL_CONTROL_FD, MESSAGE_NOTICE, pending->call->notice);
}

static void give_up(void *data)
{
    struct pending_call *pending = data;
    pending->gave_up = true;
}

static void start_timeout(void *data)
{
    struct pending_call *pending = data;
    watch_timer(&pending->cancel, pending->loop, pending->call->timeout_ms, give_up, pending);
}

/* Reads and closes `output`. Returns at its end, or at the timeout. */
static void collect_output(struct pending_call *pending, int output)
{
    pending->loop = loop_new();
    reader_open(&pending->reader, pending->loop, output, on_output, pending);
    if (pending->call->cancel_fd < 0)
        start_timeout(pending);
    else
        watch_readable(&pending->cancel, pending->loop, pending->call->cancel_fd, start_timeout,
                       pending);
    if (pending->call->notice)
        watch_timer(&pending->slow, pending->loop, SLOW_MS, on_slow, pending);
    while (watch_is_active(&pending->reader.watch) && !pending->gave_up)
        loop_step(pending->loop);
    reader_release(&pending->reader);
    watch_stop(&pending->cancel);
    watch_stop(&pending->slow);
    loop_free(pending->loop);
}

bool msb_run(const struct msb *msb, const struct msb_call *call, struct error *error)
{
    int ends[2];
    if (!os_pipe(ends))
        return error_system(error, "cannot make a pipe for msb");
    AUTO_CLOSE int output = ends[0];
    pid_t pid = msb_start(msb, call->arguments, (const int[]){-1, ends[1], ends[1]}, error);
    fd_close(&ends[1]);
    if (pid < 0)
        return false;
    struct pending_call pending = {call, .messages.limit = 2 * KIB};
    collect_output(&pending, take_fd(&output));
    if (pending.gave_up)
        kill(-pid, SIGKILL);
    int status = child_wait(pid);
    AUTO(buffer) messages = {0};
    excerpt_write(&pending.messages, &messages);
    excerpt_release(&pending.messages);
    if (call->output)
        buffer_add_text(call->output, buffer_text(&messages));
    if (pending.gave_up)
        return error_set(error, "`msb %s` did not finish, and was ended", call->arguments[0]);
    return status == 0 || msb_explain_failure(buffer_text(&messages), status, error);
}

void msb_release(struct msb *msb)
{
    free_pointer(&msb->program);
    strings_release(&msb->environment);
}
