#include "sandbox/boundary/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"

enum {
    /* Between SIGTERM and SIGKILL, programs such as git get this long to remove lock files. */
    GRACE_MS = 500,
    /* If a killed job is still there after this long, its whole boundary is closed. */
    STALL_MS = 2000,
    DRIVER_STALL_MS = 60000,
};

struct channel *channel_new(struct loop *loop, const struct job_spec *spec, watch_callback *changed,
                            void *data)
{
    struct channel *channel = xcalloc(1, sizeof(*channel));
    *channel = (struct channel){
        .spec = *spec, .changed = changed, .data = data, .loop = loop, .far_end = -1};
    for (char *const *argument = spec->argv; *argument; argument++)
        strings_add(&channel->argv, *argument);
    if (spec->variables)
        strings_extend(&channel->variables, spec->variables);
    channel->spec.argv = strings_vector(&channel->argv);
    channel->spec.variables = &channel->variables;
    channel->spec.label = channel->label = xstrdup(spec->label);
    channel->spec.directory = channel->directory = xstrdup(spec->directory);
    for (size_t i = 0; i < COUNT_OF(spec->fds); i++) {
        channel->spec.fds[i] = spec->fds[i] < 0 ? -1 : fcntl(spec->fds[i], F_DUPFD_CLOEXEC, 0);
        if (spec->fds[i] >= 0 && channel->spec.fds[i] < 0)
            error_system(&channel->cause, "cannot pass a descriptor to the command");
    }
    if (channel->cause.message)
        channel_close(channel, JOB_FAILED, channel->cause.message);
    return channel;
}

static void drop_descriptors(struct channel *channel)
{
    for (size_t i = 0; i < COUNT_OF(channel->spec.fds); i++)
        fd_close(&channel->spec.fds[i]);
}

/* Only the first outcome counts, so that a timeout is not reported as the signal that it caused. */
static void set_outcome(struct channel *channel, enum job_outcome outcome, int code,
                        const char *cause)
{
    if (channel->has_outcome)
        return;
    channel->has_outcome = true;
    if (cause)
        error_set(&channel->cause, "%s", cause);
    channel->result = (struct job_result){outcome, code, channel->cause.message};
}

void channel_close(struct channel *channel, enum job_outcome outcome, const char *cause)
{
    set_outcome(channel, outcome, 0, cause);
    channel->has_result = true;
    channel->state = CHANNEL_CLOSED;
    drop_descriptors(channel);
    fd_close(&channel->far_end);
    writer_release(&channel->writer);
    reader_release(&channel->reader);
    watch_stop(&channel->timer);
    channel->changed(channel->data);
}

static void on_exit_report(struct channel *channel, int value)
{
    set_outcome(channel, value < 0 ? JOB_SIGNALLED : JOB_EXITED, abs(value), NULL);
    if (channel->ending)
        return;
    channel->has_result = true;
    watch_stop(&channel->timer);
    channel->changed(channel->data);
}

static void on_start_failure(struct channel *channel, struct message report)
{
    AUTO(error) error = {0};
    errno = report.value;
    if (report.type == REPORT_CANNOT_EXECUTE && report.value == ENOENT &&
        channel->boundary->backend->guest_project)
        error_set(&error,
                  "%s: no such program in the guest. It has only what its image holds, and the "
                  "project at %s.",
                  channel->argv.items[0], channel->boundary->backend->guest_project);
    else if (report.type == REPORT_CANNOT_EXECUTE)
        error_system(&error, "%s", channel->argv.items[0]);
    else if (report.type == REPORT_BAD_DIRECTORY)
        error_system(&error, "cannot enter %s", channel->directory);
    else
        error_system(&error, "cannot start the command");
    enum job_outcome outcome = report.type == REPORT_CANNOT_EXECUTE ? JOB_NOT_EXECUTED : JOB_FAILED;
    set_outcome(channel, outcome, report.value, error.message);
}

static bool is_in_range(struct message report)
{
    switch (report.type) {
    case REPORT_STOPPED:
        return report.value > 0 && report.value < NSIG;
    case REPORT_EXITED:
        return report.value > -NSIG && report.value <= 255;
    case REPORT_DRIVER_FAILED:
        return report.value >= 0 && report.value <= PROTOCOL_MAX_TEXT;
    default:
        return report.value >= 0 && report.value <= 255;
    }
}

/* Handles one report. Returns false for anything that a sound reaper would not say. */
static bool take_report(struct channel *channel, struct message report)
{
    if (!is_in_range(report) || (channel->has_result && report.type != REPORT_ALONE))
        return false;
    switch (report.type) {
    case REPORT_BAD_DIRECTORY:
    case REPORT_CANNOT_EXECUTE:
    case REPORT_CANNOT_START:
        on_start_failure(channel, report);
        return true;
    case REPORT_STOPPED:
        channel->stop_signal = report.value;
        channel->changed(channel->data);
        return true;
    case REPORT_TAKEN:
        return true;
    case REPORT_ALONE:
        channel->alone = true;
        return true;
    case REPORT_EXITED:
        on_exit_report(channel, report.value);
        return true;
    default:
        return false;
    }
}

/* Handles a REPORT_DRIVER_FAILED with its text. Returns false until all the text has come. */
static bool take_driver_failure(struct channel *channel, size_t length)
{
    if (channel->received.length < sizeof(struct message) + length)
        return false;
    AUTO_FREE char *cause = xstrndup(channel->received.data + sizeof(struct message), length);
    buffer_drop_front(&channel->received, sizeof(struct message) + length);
    set_outcome(channel, JOB_FAILED, 0, cause);
    return true;
}

static void on_bytes(void *data, const char *bytes, size_t length)
{
    struct channel *channel = data;
    struct message report;
    fd_close(&channel->far_end);
    buffer_add(&channel->received, bytes, length);
    while (channel->received.length >= sizeof(report)) {
        memcpy(&report, channel->received.data, sizeof(report));
        if (report.type == REPORT_DRIVER_FAILED && channel->boundary->backend->has_driver &&
            is_in_range(report)) {
            if (!take_driver_failure(channel, (size_t)report.value))
                break;
            continue;
        }
        buffer_drop_front(&channel->received, sizeof(report));
        if (!take_report(channel, report)) {
            buffer_release(&channel->received);
            boundary_close(channel->boundary, "its supervisor broke the protocol");
        }
    }
    if (channel->alone && (channel->has_result || channel->ending)) {
        channel_close(channel, JOB_FAILED, NULL);
    } else if (!length) {
        writer_release(&channel->writer);
        boundary_close(channel->boundary, "the process that watched over a command was ended");
    }
}

static void send_bytes(struct channel *channel, const void *bytes, size_t length)
{
    if (watch_is_active(&channel->reader.watch))
        writer_send(&channel->writer, channel->loop, channel->reader.watch.fd, bytes, length);
}

void channel_order(struct channel *channel, enum message_type order, int value)
{
    const struct message message = {(int32_t)order, value};
    send_bytes(channel, &message, sizeof(message));
}

static void on_stall(void *data)
{
    struct channel *channel = data;
    boundary_close(channel->boundary, "a command could not be ended in any other way");
}

static void on_grace_end(void *data)
{
    struct channel *channel = data;
    channel_order(channel, ORDER_KILL, 0);
    watch_timer(&channel->timer, channel->loop,
                channel->boundary->backend->has_driver ? DRIVER_STALL_MS : STALL_MS, on_stall,
                channel);
}

void channel_end(struct channel *channel, enum job_outcome outcome)
{
    if (channel->state == CHANNEL_WAITING)
        channel_close(channel, outcome, NULL);
    if (channel->state != CHANNEL_OPEN || channel->ending)
        return;
    channel->ending = true;
    set_outcome(channel, outcome, 0, NULL);
    channel_order(channel, ORDER_TERMINATE, 0);
    watch_timer(&channel->timer, channel->loop, GRACE_MS, on_grace_end, channel);
}

static void on_timeout(void *data)
{
    channel_end(data, JOB_TIMED_OUT);
}

void channel_hold_timeout(struct channel *channel, bool holds)
{
    if (channel->state != CHANNEL_OPEN || channel->ending || channel->has_result)
        return;
    if (holds && watch_is_active(&channel->timer)) {
        int64_t left = channel->timer.deadline_ms - clock_ms();
        channel->held_ms = left > 0 ? left : 1;
        watch_stop(&channel->timer);
    } else if (!holds && channel->held_ms) {
        watch_timer(&channel->timer, channel->loop, channel->held_ms, on_timeout, channel);
        channel->held_ms = 0;
    }
}

static double time_limit(const struct channel *channel)
{
    const struct boundary *boundary = channel->boundary;
    double own = channel->spec.timeout;
    double most =
        boundary->backend->time_limit ? boundary->backend->time_limit(&boundary->policy) : 0;
    return most > 0 && (own <= 0 || most < own) ? most : own;
}

void channel_start(struct channel *channel, const struct policy *policy)
{
    AUTO(buffer) request = {0};
    AUTO(error) error = {0};
    int ends[2] = {-1, -1};
    bool has_started =
        os_socket_pair(ends)
            ? boundary_start_job(channel->boundary, policy, &channel->spec, ends, &request, &error)
            : error_system(&error, "cannot prepare the command's descriptors");
    AUTO_CLOSE int near_end = ends[0];
    AUTO_CLOSE int far_end = ends[1];
    if (error.message)
        channel_close(channel, JOB_FAILED, error.message);
    if (!has_started)
        return;
    channel->far_end = take_fd(&far_end);
    reader_open(&channel->reader, channel->loop, take_fd(&near_end), on_bytes, channel);
    send_bytes(channel, request.data, request.length);
    channel->state = CHANNEL_OPEN;
    channel->has_started = true;
    drop_descriptors(channel);
    double seconds = time_limit(channel);
    if (seconds > 0)
        watch_timer(&channel->timer, channel->loop, (int64_t)(seconds * 1000), on_timeout, channel);
}

bool channel_awaits_boundary(const struct channel *channel)
{
    return channel->has_started && channel->boundary &&
           channel->boundary->state >= BOUNDARY_CLOSING;
}

void channel_free(struct channel *channel)
{
    channel_close(channel, JOB_CANCELLED, NULL);
    strings_release(&channel->argv);
    strings_release(&channel->variables);
    buffer_release(&channel->received);
    error_release(&channel->cause);
    policy_release(&channel->policy);
    free(channel->label);
    free(channel->directory);
    free(channel);
}
