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

struct vigil {
    const struct msb_call *call;
    struct loop *loop;
    struct reader reader;
    struct excerpt said;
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

pid_t msb_start(const struct msb *msb, char *const *arguments, const int fds[3],
                struct error *error)
{
    AUTO(strings) argv = {0};
    strings_add(&argv, msb->program);
    for (; *arguments; arguments++)
        strings_add(&argv, *arguments);
    return child_start(&(struct child){strings_vector(&argv), strings_vector(&msb->environment),
                                       fds, .fd_count = 3},
                       error);
}

bool msb_blame(const char *said, int status, struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(said);
    if (*trimmed)
        return error_set(error, "%s", trimmed);
    if (WIFSIGNALED(status))
        return error_set(error, "msb was ended by signal %d", WTERMSIG(status));
    return error_set(error, "msb exited with status %d", WEXITSTATUS(status));
}

static void on_said(void *data, const char *bytes, size_t length)
{
    struct vigil *vigil = data;
    excerpt_add(&vigil->said, bytes, length);
}

static void on_slow(void *data)
{
    const struct vigil *vigil = data;
    message_send_text(PROTOCOL_CONTROL_FD, MESSAGE_NOTICE, vigil->call->notice);
}

static void give_up(void *data)
{
    struct vigil *vigil = data;
    vigil->gave_up = true;
}

static void start_counting(void *data)
{
    struct vigil *vigil = data;
    watch_timer(&vigil->cancel, vigil->loop, vigil->call->timeout_ms, give_up, vigil);
}

/* Takes `output`, and returns at its end or at the timeout. */
static void listen_to(struct vigil *vigil, int output)
{
    vigil->loop = loop_new();
    reader_open(&vigil->reader, vigil->loop, output, on_said, vigil);
    if (vigil->call->cancel_fd < 0)
        start_counting(vigil);
    else
        watch_readable(&vigil->cancel, vigil->loop, vigil->call->cancel_fd, start_counting, vigil);
    if (vigil->call->notice)
        watch_timer(&vigil->slow, vigil->loop, SLOW_MS, on_slow, vigil);
    while (watch_is_active(&vigil->reader.watch) && !vigil->gave_up)
        loop_step(vigil->loop);
    reader_release(&vigil->reader);
    watch_stop(&vigil->cancel);
    watch_stop(&vigil->slow);
    loop_free(vigil->loop);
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
    struct vigil vigil = {call, .said.limit = 2 * KIB};
    listen_to(&vigil, take_fd(&output));
    if (vigil.gave_up)
        kill(-pid, SIGKILL);
    int status = child_wait(pid);
    AUTO(buffer) said = {0};
    excerpt_write(&vigil.said, &said);
    excerpt_release(&vigil.said);
    if (call->output)
        buffer_add_text(call->output, buffer_text(&said));
    if (vigil.gave_up)
        return error_set(error, "`msb %s` did not finish, and was ended", call->arguments[0]);
    return status == 0 || msb_blame(buffer_text(&said), status, error);
}

void msb_release(struct msb *msb)
{
    free_pointer(&msb->program);
    strings_release(&msb->environment);
}
