/* The keeper's side of one connection, from its request to its result. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/os.h"
#include "base/peer.h"
#include "sandbox/traits.h"
#include "tui/arguments.h"
#include "tui/keep/keeper.h"
#include "tui/keep/place.h"

static void post_text(struct caller *caller, enum keep_frame type, const char *text)
{
    AUTO(strings) words = {0};
    strings_add(&words, text);
    wire_post(&caller->wire, caller->keeper->loop, type, &words);
}

void caller_tell(struct caller *caller, const char *notice)
{
    post_text(caller, KEEP_NOTICE, notice);
}

static void close_descriptors(struct caller *caller)
{
    for (size_t i = 0; i < COUNT_OF(caller->fds); i++)
        fd_close(&caller->fds[i]);
}

static void dismiss(struct caller *caller)
{
    caller->state = CALLER_SERVED;
    caller->kept = NULL;
}

static void refuse(struct caller *caller, const char *reason)
{
    post_text(caller, KEEP_REFUSED, reason);
    dismiss(caller);
}

/* No boundary shows the socket. Should one ever, its mounts would still give its commands away. */
static bool is_outside(const struct caller *caller)
{
    struct peer peer;
    return peer_find(caller->wire.socket, &peer) && caller->keeper->mounts &&
           peer_mounts(peer.process) == caller->keeper->mounts;
}

static void take_call(struct caller *caller)
{
    struct keeper *keeper = caller->keeper;
    struct wire_end *wire = &caller->wire;
    AUTO(error) error = {0};
    caller->wants_terminal = wire->header.type == KEEP_TERMINAL;
    for (size_t i = 0; i < COUNT_OF(caller->fds); i++)
        caller->fds[i] = take_fd(&wire->fds[i]);
    if (!is_outside(caller)) {
        refuse(caller, "the keeper serves only callers that see the same files as it does");
    } else if (keeper->is_leaving || !keep_call_read(&caller->call, &wire->words, keeper->build)) {
        /* The caller is of another build, and will start its own keeper. */
        keeper->is_leaving = true;
        caller->state = CALLER_GONE;
    } else if (!place_check_policy(&caller->call.policy, &error)) {
        refuse(caller, error.message);
    } else if (!caller->wants_terminal && caller->fds[STDERR_FILENO] < 0) {
        refuse(caller, "the keeper has too many open files for one more command");
    } else {
        keeper->idle_ms = (int64_t)caller->call.idle_ms;
        caller->state = CALLER_QUEUED;
    }
    strings_release(&wire->words);
}

static void take_request(struct caller *caller)
{
    struct keeper *keeper = caller->keeper;
    AUTO(strings) words = {0};
    switch (caller->wire.header.type) {
    case KEEP_STOP:
        keeper->is_leaving = keeper->must_stop = true;
        caller->state = CALLER_STOPPING;
        break;
    case KEEP_LIST:
        kept_describe(keeper, &words);
        wire_post(&caller->wire, keeper->loop, KEEP_LIST, &words);
        dismiss(caller);
        break;
    case KEEP_DISCARD:
        if (caller->wire.fds[0] >= 0)
            loop_discard(keeper->loop, take_fd(&caller->wire.fds[0]));
        dismiss(caller);
        break;
    default:
        take_call(caller);
    }
}

static void take_order(struct caller *caller, int order, int value)
{
    if (order < ORDER_SIGNAL_MAIN || order > ORDER_RESUME)
        return;
    caller->was_interrupted |= keep_order_interrupts((enum message_type)order, value);
    sandbox_order(caller->kept->sandbox, caller->job, (enum message_type)order, value);
}

static void on_readable(void *data)
{
    struct caller *caller = data;
    struct wire_end *wire = &caller->wire;
    enum wire_progress progress = wire_read(wire);
    if (progress == WIRE_INCOMPLETE)
        return;
    bool is_order = progress == WIRE_FRAME && wire->header.type == KEEP_ORDER;
    if (progress == WIRE_FRAME && caller->state == CALLER_NEW) {
        take_request(caller);
    } else if (is_order && caller->state == CALLER_RUNNING) {
        take_order(caller, wire_number(wire, 0), wire_number(wire, 1));
    } else if (!is_order) {
        caller->state = CALLER_GONE;
        watch_stop(&wire->watch);
    }
}

static void listen_to(struct caller *caller)
{
    watch_readable(&caller->wire.watch, caller->keeper->loop, caller->wire.socket, on_readable,
                   caller);
}

void caller_admit(struct keeper *keeper, int socket)
{
    struct peer peer;
    if (!peer_find(socket, &peer) || peer.user != geteuid()) {
        close(socket);
        return;
    }
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    struct caller **link = &keeper->callers;
    while (*link)
        link = &(*link)->next;
    struct caller *caller = *link = xcalloc(1, sizeof(*caller));
    *caller = (struct caller){.keeper = keeper, .fds = {-1, -1, -1}};
    wire_end_open(&caller->wire, socket);
    listen_to(caller);
    on_readable(caller);
}

static void on_stopped(void *data, int signal_number)
{
    AUTO_FREE char *number = xformat("%d", signal_number);
    post_text(data, KEEP_STOPPED, number);
}

static void on_finished(void *data, const struct job_result *result)
{
    struct caller *caller = data;
    int status = exit_status_of(result);
    const struct job_report report = {caller->call.host.directory,
                                      status && status < STATUS_TIMED_OUT,
                                      .argv = strings_vector(&caller->call.argv), .status = status};
    AUTO(strings) notes = {0};
    sandbox_add_notes(caller->kept->sandbox, &report, &notes);
    AUTO(strings) words = {0};
    strings_format(&words, "%d", (int)result->outcome);
    strings_format(&words, "%d", result->code);
    strings_add(&words, result->message ? result->message : "");
    strings_extend(&words, &notes);
    wire_post(&caller->wire, caller->keeper->loop, KEEP_FINISHED, &words);
    if (caller->was_interrupted)
        sandbox_cancel(caller->kept->sandbox, caller->job);
    dismiss(caller);
}

static bool open_terminal(const struct kept *kept, int ends[2], struct error *error)
{
    if (traits_of(sandbox_policy(kept->sandbox)).terminals == TERMINALS_INSIDE)
        return sandbox_open_terminal(kept->sandbox, ends, error);
    AUTO_CLOSE int root = directory_open_real("/");
    return os_open_terminal(root, ends) || error_system(error, "cannot open a terminal");
}

static void give_terminal(struct caller *caller)
{
    AUTO(error) error = {0};
    int ends[2];
    if (!open_terminal(caller->kept, ends, &error)) {
        refuse(caller, error.message);
        return;
    }
    wire_send(&caller->wire, KEEP_TERMINAL_OPENED, NULL, ends, COUNT_OF(ends));
    close(ends[0]);
    close(ends[1]);
    dismiss(caller);
}

static void start_command(struct caller *caller)
{
    const struct keep_call *call = &caller->call;
    /* This fails if the caller has gone, and its command then never starts. */
    if (!wire_send(&caller->wire, KEEP_ACCEPTED, NULL, NULL, 0)) {
        caller->state = CALLER_GONE;
        return;
    }
    const struct job_spec spec = {
        .argv = strings_vector(&call->argv),
        .label = call->label,
        .directory = call->host.directory,
        .variables = &call->variables,
        .fds = {caller->fds[0], caller->fds[1], caller->fds[2]},
        .terminal_use = (enum terminal_use)call->terminal_use,
        .umask = PROTOCOL_SETS_UMASK | (uint32_t)call->umask,
        .timeout = (double)call->timeout_ms / 1000,
        .finished = on_finished,
        .stopped = on_stopped,
        .data = caller,
    };
    caller->job = sandbox_spawn(caller->kept->sandbox, &spec);
    close_descriptors(caller);
    /* A job that waits would miss an order, so those stay in the socket for now. */
    watch_stop(&caller->wire.watch);
    caller->state = CALLER_STARTING;
}

/* A sandbox has the variables of one call at a time, so its calls start one after another. */
static bool has_turn(const struct caller *caller)
{
    for (const struct caller *other = caller->keeper->callers; other; other = other->next) {
        if (other->kept == caller->kept &&
            (other->state == CALLER_OPENING || other->state == CALLER_STARTING))
            return false;
    }
    return true;
}

static void choose_sandbox(struct caller *caller)
{
    struct keeper *keeper = caller->keeper;
    caller->kept = kept_choose(keeper, &caller->call);
    kept_close_unwanted(keeper);
    for (size_t i = 0; i < keeper->unheard.count; i++)
        caller_tell(caller, keeper->unheard.items[i]);
    strings_release(&keeper->unheard);
}

static void await_boundary(struct caller *caller)
{
    struct sandbox *sandbox = caller->kept->sandbox;
    if (sandbox_health(sandbox) == SANDBOX_UNTRIED)
        sandbox_probe(sandbox);
    enum sandbox_health health = sandbox_health(sandbox);
    if (health == SANDBOX_UNAVAILABLE) {
        AUTO_FREE char *reason = xformat("sandbox unavailable: %s", sandbox_failure(sandbox));
        refuse(caller, reason);
    } else if (health == SANDBOX_WORKING && writer_is_idle(&caller->wire.writer)) {
        if (caller->wants_terminal)
            give_terminal(caller);
        else
            start_command(caller);
    }
}

void caller_advance(struct caller *caller)
{
    if (caller->state == CALLER_QUEUED && !caller->kept)
        choose_sandbox(caller);
    if (caller->state == CALLER_QUEUED && has_turn(caller)) {
        caller->state = CALLER_OPENING;
        /* What dgc carries back into the project gets the modes that the user expects. */
        umask((mode_t)caller->call.umask);
        kept_take_caller(caller->kept, &caller->call);
        sandbox_probe(caller->kept->sandbox);
    }
    if (caller->state == CALLER_OPENING)
        await_boundary(caller);
    if (caller->state == CALLER_STARTING &&
        !sandbox_job_waits(caller->kept->sandbox, caller->job)) {
        caller->state = CALLER_RUNNING;
        listen_to(caller);
    }
    if (caller->state == CALLER_SERVED && writer_is_idle(&caller->wire.writer))
        caller->state = CALLER_GONE;
}

void caller_free(struct caller *caller)
{
    if (caller->kept && caller->job) {
        sandbox_disown(caller->kept->sandbox, caller->job);
        sandbox_cancel(caller->kept->sandbox, caller->job);
    }
    close_descriptors(caller);
    wire_end_release(&caller->wire);
    keep_call_release(&caller->call);
    free(caller);
}
