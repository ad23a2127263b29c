#include "sandbox/backends/microvm/relay.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "base/random.h"
#include "base/signals.h"
#include "base/variables.h"
#include "sandbox/backends/microvm/progress.h"
#include "sandbox/backends/microvm/pump.h"
#include "sandbox/backends/microvm/scripts.h"
#include "sandbox/backends/microvm/warden.h"

enum {
    SIGNAL_MS = 3000,
    LIVENESS_MS = 5000,
    END_MS = 20000,
};

struct relay {
    struct fleet *fleet;
    struct guest_job job;
    int channel;
    struct loop *loop;
    struct watch orders;
    struct watch liveness;
    struct signals typed;
    struct pump input;
    struct pump output;
    struct progress progress;
    /* The `msb exec` that runs the command, or 0. */
    pid_t client;
    /* The signal by which this side ends the command, or 0. */
    int fatal_signal;
    /* Why the driver failed, if it did. */
    struct error error;
};

static void relay_release(struct relay *relay)
{
    watch_stop(&relay->orders);
    watch_stop(&relay->liveness);
    signals_release(&relay->typed);
    pump_release(&relay->input);
    pump_release(&relay->output);
    progress_release(&relay->progress);
    error_release(&relay->error);
    loop_free(relay->loop);
}

static void pass_signal(struct relay *relay, int number, bool to_all)
{
    AUTO(strings) arguments = {0};
    if (!scripts_add_signal(&arguments, relay->job, number, relay->progress.pid, to_all))
        return;
    if (relay->progress.pid)
        msb_run(&relay->fleet->msb,
                &(struct msb_call){strings_vector(&arguments), relay->channel, SIGNAL_MS,
                                   .notice = NULL},
                NULL);
    else
        relay->fatal_signal = number;
}

static void on_typed_signal(void *data, int number)
{
    pass_signal(data, number, true);
}

static void on_order(void *data)
{
    struct relay *relay = data;
    struct message order;
    if (!fd_read_all(relay->channel, &order, sizeof(order)) || order.type == ORDER_KILL)
        relay->fatal_signal = SIGKILL;
    else if (order.type == ORDER_TERMINATE)
        pass_signal(relay, SIGTERM, true);
    else if (order.type != ORDER_RESUME)
        pass_signal(relay, order.value, order.type == ORDER_SIGNAL_GROUP);
}

/* The command has no terminal in the guest, so Ctrl-C is taken here and passed on. */
static bool take_terminal(struct relay *relay)
{
    static const int typed[] = {SIGINT, SIGQUIT, 0};
    int terminal = STDIN_FILENO;
    while (terminal < STDERR_FILENO && !isatty(terminal))
        terminal++;
    if (setsid() < 0 || ioctl(terminal, TIOCSCTTY, 0) != 0)
        return error_system(&relay->error, "cannot take the command's terminal");
    if (!signals_catch(&relay->typed, relay->loop, typed, on_typed_signal, relay, &relay->error))
        return false;
    sigset_t set;
    sigemptyset(&set);
    for (const int *number = typed; *number; number++)
        sigaddset(&set, *number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    return true;
}

static bool boot(struct relay *relay)
{
    bool booted = relay->fleet->ready ||
                  fleet_boot(relay->fleet, relay->job.guest, relay->channel, NULL, &relay->error);
    struct pollfd orders = {.fd = relay->channel, .events = POLLIN};
    while (!relay->fatal_signal && poll(&orders, 1, 0) > 0)
        on_order(relay);
    return booted && !relay->fatal_signal;
}

/*
 * Returns true if standard output and error are one file. The guest must then merge them, since two
 * streams would lose their order.
 */
static bool outputs_are_one(void)
{
    struct stat output;
    struct stat errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

/* Opens the pipes to msb. The caller closes `theirs`, even after a failure. */
static bool open_streams(struct relay *relay, enum terminal_use use, int theirs[3])
{
    int ours[3];
    bool opened = child_open_pipes(theirs, ours);
    pump_open_input(&relay->input, relay->loop, ours[0]);
    pump_open_output(&relay->output, relay->loop, ours[1]);
    progress_open(&relay->progress, relay->loop, ours[2], relay->job.name, outputs_are_one());
    /* A background command gets no input, since the terminal's keys go to another program. */
    if (use == TERMINAL_BACKGROUND && isatty(STDIN_FILENO))
        pump_release(&relay->input);
    return opened || error_system(&relay->error, "cannot make a pipe for msb");
}

static bool start(struct relay *relay, const struct command_request *request)
{
    struct msb *msb = &relay->fleet->msb;
    if (request->terminal_use == TERMINAL_FOREGROUND && !take_terminal(relay))
        return false;
    int fds[3];
    bool opened = open_streams(relay, request->terminal_use, fds);
    AUTO_FREE char *setup =
        scripts_setup(request, relay->fleet->provisioning, relay->progress.merges_errors);
    AUTO(strings) arguments = {0};
    scripts_add_command(&arguments, relay->job, request);
    variables_set(&msb->environment, SCRIPTS_SETUP, setup);
    pid_t pid = opened ? msb_start(msb, strings_vector(&arguments), fds, &relay->error) : -1;
    variables_unset(&msb->environment, SCRIPTS_SETUP);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    relay->client = pid < 0 ? 0 : pid;
    return pid > 0;
}

static void explain_failure(struct relay *relay, int status)
{
    AUTO(buffer) messages = {0};
    excerpt_write(&relay->progress.messages, &messages);
    msb_explain_failure(buffer_text(&messages), status, &relay->error);
    error_wrap(
        &relay->error, "%s",
        relay->progress.pid
            ? "the microVM was lost while the command ran"
            : "the microVM could not start the command (its image needs /bin/sh, mkdir and cp)");
}

/* While its input is open, msb neither exits nor says anything when the guest dies. */
static void check_liveness(void *data)
{
    struct relay *relay = data;
    if (!pump_continues(&relay->input))
        return;
    if (fleet_guest_is_gone(relay->fleet, relay->job.guest))
        pump_release(&relay->input);
    watch_timer(&relay->liveness, relay->loop, LIVENESS_MS, check_liveness, relay);
}

static void follow(struct relay *relay)
{
    watch_readable(&relay->orders, relay->loop, relay->channel, on_order, relay);
    watch_timer(&relay->liveness, relay->loop, LIVENESS_MS, check_liveness, relay);
    while (!relay->fatal_signal &&
           (progress_continues(&relay->progress) || pump_continues(&relay->output))) {
        loop_step(relay->loop);
        /* msb does not exit while its input is open. */
        if (relay->progress.ending.type)
            pump_release(&relay->input);
        if (relay->output.is_broken && !relay->fatal_signal)
            relay->fatal_signal = SIGPIPE;
    }
    if (relay->fatal_signal)
        kill(-relay->client, SIGKILL);
    int status = child_wait(relay->client);
    if (!relay->fatal_signal && !relay->progress.ending.type)
        explain_failure(relay, status);
}

/* Removes what the command left in the guest. Returns false if any of it may still be running. */
static bool clean_up(const struct relay *relay)
{
    if (!relay->fleet->reuse)
        return fleet_remove(relay->fleet, relay->job.guest, NULL);
    if (!relay->client || relay->progress.ending.type)
        return true;
    AUTO(strings) arguments = {0};
    scripts_add_end(&arguments, relay->job);
    return msb_run(&relay->fleet->msb,
                   &(struct msb_call){strings_vector(&arguments), -1, END_MS, .notice = NULL},
                   NULL);
}

static void report(const struct relay *relay, bool is_alone)
{
    int channel = relay->channel;
    struct message ending = relay->progress.ending;
    if (relay->fatal_signal)
        ending = (struct message){REPORT_EXITED, -relay->fatal_signal};
    else if (relay->error.message)
        message_send_text(channel, REPORT_DRIVER_FAILED, relay->error.message);
    else if (ending.type != REPORT_EXITED)
        message_send(channel, ending, NULL, 0);
    /* Without a report of the end, dgc closes the boundary, which removes every guest. */
    if (!is_alone) {
        message_send_text(channel, REPORT_DRIVER_FAILED,
                          "msb could not clear away after the command, so the sandbox was closed");
        return;
    }
    message_send(channel, (struct message){REPORT_ALONE, 0}, NULL, 0);
    message_send(channel,
                 ending.type == REPORT_EXITED ? ending : (struct message){REPORT_EXITED, 127}, NULL,
                 0);
}

void microvm_relay_run(void *data, const struct command_request *request, int channel)
{
    struct fleet *fleet = data;
    AUTO_FREE char *guest = fleet->ready ? xstrdup(fleet->ready) : fleet_new_name(fleet);
    AUTO_FREE char *suffix = random_hex(8);
    AUTO_FREE char *name = xformat("dgc-%s", suffix);
    AUTO(relay) relay = {fleet, {guest, name}, channel, .loop = loop_new()};
    bool is_held = warden_hold(fleet);
    if (is_held && boot(&relay) && start(&relay, request))
        follow(&relay);
    report(&relay, is_held && clean_up(&relay) && warden_let_go(fleet));
}
