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
#include "sandbox/backends/microvm/fleet.h"
#include "sandbox/backends/microvm/progress.h"
#include "sandbox/backends/microvm/pump.h"
#include "sandbox/backends/microvm/scripts.h"

enum {
    SIGNAL_MS = 3000,
    ROLL_CALL_MS = 5000,
    END_MS = 20000,
};

struct attendant {
    struct fleet *fleet;
    struct guest_job job;
    int channel;
    struct loop *loop;
    struct watch orders;
    struct watch roll_call;
    struct signals typed;
    struct pump input;
    struct pump output;
    struct progress progress;
    /* The `msb exec` that runs the command, or 0. */
    pid_t client;
    /* The signal by which this side ends the command, or 0. */
    int fatal_signal;
    /* Set when the driver failed. */
    struct error error;
};

static void attendant_release(struct attendant *attendant)
{
    watch_stop(&attendant->orders);
    watch_stop(&attendant->roll_call);
    signals_release(&attendant->typed);
    pump_release(&attendant->input);
    pump_release(&attendant->output);
    progress_release(&attendant->progress);
    error_release(&attendant->error);
    loop_free(attendant->loop);
}

static void pass_signal(struct attendant *attendant, int number, bool to_all)
{
    AUTO(strings) arguments = {0};
    if (!scripts_add_signal(&arguments, attendant->job, number, attendant->progress.main, to_all))
        return;
    if (attendant->progress.main)
        msb_run(&attendant->fleet->msb,
                &(struct msb_call){strings_vector(&arguments), attendant->channel, SIGNAL_MS,
                                   .notice = NULL},
                NULL);
    else
        attendant->fatal_signal = number;
}

static void on_typed_signal(void *data, int number)
{
    pass_signal(data, number, true);
}

static void on_order(void *data)
{
    struct attendant *attendant = data;
    struct message order;
    if (!fd_read_all(attendant->channel, &order, sizeof(order)) || order.type == ORDER_KILL)
        attendant->fatal_signal = SIGKILL;
    else if (order.type == ORDER_TERMINATE)
        pass_signal(attendant, SIGTERM, true);
    else if (order.type != ORDER_RESUME)
        pass_signal(attendant, order.value, order.type == ORDER_SIGNAL_GROUP);
}

/* The command has no terminal in the guest, so Ctrl-C is taken here and passed on. */
static bool take_terminal(struct attendant *attendant)
{
    static const int typed[] = {SIGINT, SIGQUIT, 0};
    int terminal = STDIN_FILENO;
    while (terminal < STDERR_FILENO && !isatty(terminal))
        terminal++;
    if (setsid() < 0 || ioctl(terminal, TIOCSCTTY, 0) != 0)
        return error_system(&attendant->error, "cannot take the command's terminal");
    if (!signals_catch(&attendant->typed, attendant->loop, typed, on_typed_signal, attendant,
                       &attendant->error))
        return false;
    sigset_t set;
    sigemptyset(&set);
    for (const int *number = typed; *number; number++)
        sigaddset(&set, *number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    return true;
}

static bool has_order(int channel)
{
    return poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, 0) > 0;
}

static bool boot(struct attendant *attendant)
{
    bool booted =
        attendant->fleet->ready || fleet_boot(attendant->fleet, attendant->job.guest,
                                              attendant->channel, NULL, &attendant->error);
    while (!attendant->fatal_signal && has_order(attendant->channel))
        on_order(attendant);
    return booted && !attendant->fatal_signal;
}

/* Two streams from the guest would lose their order. */
static bool outputs_are_one(void)
{
    struct stat output;
    struct stat errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

/* Gives msb's three ends, which the caller closes, even after a failure. */
static bool open_streams(struct attendant *attendant, enum terminal_use use, int theirs[3])
{
    int ours[3];
    bool opened = child_open_pipes(theirs, ours);
    pump_open_input(&attendant->input, attendant->loop, ours[0]);
    pump_open_output(&attendant->output, attendant->loop, ours[1]);
    progress_open(&attendant->progress, attendant->loop, ours[2], attendant->job.name,
                  outputs_are_one());
    /* The keys are another program's then, and none would ever come. */
    if (use == TERMINAL_BACKGROUND && isatty(STDIN_FILENO))
        pump_release(&attendant->input);
    return opened || error_system(&attendant->error, "cannot make a pipe for msb");
}

static bool start(struct attendant *attendant, const struct command_request *request)
{
    struct msb *msb = &attendant->fleet->msb;
    if (request->terminal_use == TERMINAL_FOREGROUND && !take_terminal(attendant))
        return false;
    int fds[3];
    bool opened = open_streams(attendant, request->terminal_use, fds);
    AUTO_FREE char *setup =
        scripts_setup(request, attendant->fleet->furnishing, attendant->progress.merges);
    AUTO(strings) arguments = {0};
    scripts_add_command(&arguments, attendant->job, request);
    variables_set(&msb->environment, SCRIPTS_SETUP, setup);
    pid_t pid = opened ? msb_start(msb, strings_vector(&arguments), fds, &attendant->error) : -1;
    variables_unset(&msb->environment, SCRIPTS_SETUP);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    attendant->client = pid < 0 ? 0 : pid;
    return pid > 0;
}

static void blame_driver(struct attendant *attendant, int status)
{
    AUTO(buffer) said = {0};
    excerpt_write(&attendant->progress.said, &said);
    msb_blame(buffer_text(&said), status, &attendant->error);
    error_wrap(
        &attendant->error, "%s",
        attendant->progress.main
            ? "the microVM was lost while the command ran"
            : "the microVM could not start the command (its image needs /bin/sh, mkdir and cp)");
}

/* While its input is open, msb neither exits nor says anything when the guest dies. */
static void call_roll(void *data)
{
    struct attendant *attendant = data;
    if (!pump_continues(&attendant->input))
        return;
    if (fleet_has_lost(attendant->fleet, attendant->job.guest))
        pump_release(&attendant->input);
    watch_timer(&attendant->roll_call, attendant->loop, ROLL_CALL_MS, call_roll, attendant);
}

static void attend(struct attendant *attendant)
{
    watch_readable(&attendant->orders, attendant->loop, attendant->channel, on_order, attendant);
    watch_timer(&attendant->roll_call, attendant->loop, ROLL_CALL_MS, call_roll, attendant);
    while (!attendant->fatal_signal &&
           (progress_continues(&attendant->progress) || pump_continues(&attendant->output))) {
        loop_step(attendant->loop);
        /* msb does not exit while its input is open. */
        if (attendant->progress.ending.type)
            pump_release(&attendant->input);
        if (attendant->output.broke && !attendant->fatal_signal)
            attendant->fatal_signal = SIGPIPE;
    }
    if (attendant->fatal_signal)
        kill(-attendant->client, SIGKILL);
    int status = child_wait(attendant->client);
    if (!attendant->fatal_signal && !attendant->progress.ending.type)
        blame_driver(attendant, status);
}

/* False when something of the command may still be running. */
static bool clear_away(const struct attendant *attendant)
{
    if (!attendant->fleet->reuse)
        return fleet_remove(attendant->fleet, attendant->job.guest, NULL);
    if (!attendant->client || attendant->progress.ending.type)
        return true;
    AUTO(strings) arguments = {0};
    scripts_add_end(&arguments, attendant->job);
    return msb_run(&attendant->fleet->msb,
                   &(struct msb_call){strings_vector(&arguments), -1, END_MS, .notice = NULL},
                   NULL);
}

static void report(const struct attendant *attendant, bool is_alone)
{
    int channel = attendant->channel;
    struct message ending = attendant->progress.ending;
    if (attendant->fatal_signal)
        ending = (struct message){REPORT_EXITED, -attendant->fatal_signal};
    else if (attendant->error.message)
        message_send_text(channel, REPORT_DRIVER_FAILED, attendant->error.message);
    else if (ending.type != REPORT_EXITED)
        message_send(channel, ending, NULL, 0);
    /* Silence makes dgc close the boundary, which removes every guest. */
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

void microvm_command_run(void *data, const struct command_request *request, int channel)
{
    struct fleet *fleet = data;
    AUTO_FREE char *guest = fleet->ready ? xstrdup(fleet->ready) : fleet_new_name(fleet);
    AUTO_FREE char *suffix = random_hex(8);
    AUTO_FREE char *name = xformat("dgc-%s", suffix);
    AUTO(attendant) attendant = {fleet, {guest, name}, channel, .loop = loop_new()};
    if (boot(&attendant) && start(&attendant, request))
        attend(&attendant);
    report(&attendant, clear_away(&attendant));
}
