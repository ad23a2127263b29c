#include "tui/front/run.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/workspace/workspace.h"
#include "base/directory.h"
#include "base/os.h"
#include "base/shell_words.h"
#include "base/signals.h"
#include "sandbox/remedy.h"
#include "sandbox/report/preview.h"
#include "sandbox/sandbox.h"
#include "sandbox/traits.h"
#include "tui/front/relay.h"
#include "tui/keep/client.h"
#include "tui/safe_text.h"
#include "worktree/git.h"

static const int forwarded_signals[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,  SIGUSR1,
                                        SIGUSR2, SIGALRM, SIGTSTP, SIGWINCH, 0};

struct run {
    const struct arguments *arguments;
    struct config config;
    struct loop *loop;
    struct signals signals;
    /* Only one of these two is used. */
    struct sandbox *sandbox;
    struct keep_client *keeper;
    struct relay relay;
    /* The master and the slave, until the relay has them. */
    int terminal[2];
    unsigned job;
    bool asked_to_stop;
    bool finished;
    int status;
    /* These are shown last, when the terminal is as the user had it. */
    struct error error;
    struct strings notes;
};

static void run_release(struct run *run)
{
    sandbox_free(run->sandbox);
    keep_client_free(run->keeper);
    relay_release(&run->relay);
    fd_close(&run->terminal[0]);
    fd_close(&run->terminal[1]);
    if (run->error.message)
        complain("%s", run->error.message);
    for (size_t i = 0; i < run->notes.count; i++)
        complain("%s", run->notes.items[i]);
    AUTO_FREE char *notes = strings_join(&run->notes, "\n");
    AUTO_FREE char *remedy = remedy_without_shell(notes);
    if (remedy)
        complain("%s", remedy);
    strings_release(&run->notes);
    error_release(&run->error);
    signals_release(&run->signals);
    loop_free(run->loop);
    config_release(&run->config);
}

static void on_notice(void *data, const char *text)
{
    struct run *run = data;
    bool was_raw = relay_release_keys(&run->relay);
    complain("%s", text);
    if (was_raw)
        relay_take_keys(&run->relay);
}

static void give_order(struct run *run, enum message_type order, int value)
{
    if (run->keeper)
        keep_client_order(run->keeper, order, value);
    else
        sandbox_order(run->sandbox, run->job, order, value);
}

static void on_signal(void *data, int number)
{
    struct run *run = data;
    bool has_started = run->keeper ? keep_client_has_started(run->keeper) : run->job != 0;
    if (number == SIGWINCH) {
        relay_copy_size(&run->relay);
    } else if (!has_started && number == SIGTSTP) {
        signals_raise_default(number);
    } else if (!has_started) {
        run->finished = true;
        run->status = STATUS_SIGNAL_BASE + number;
    } else {
        /* A terminal would send these to the whole group. */
        bool to_group =
            number == SIGINT || number == SIGQUIT || number == SIGHUP || number == SIGTSTP;
        run->asked_to_stop = run->asked_to_stop || number == SIGTSTP;
        give_order(run, to_group ? ORDER_SIGNAL_GROUP : ORDER_SIGNAL_MAIN, number);
    }
}

static void on_stopped(void *data, int number)
{
    struct run *run = data;
    bool wants_keys = relay_is_open(&run->relay) && (number == SIGTTIN || number == SIGTTOU);
    /* A command that merely stops itself must not stop dgc, and with it the timeout. */
    if (!wants_keys && !run->asked_to_stop && !run->relay.raw)
        return;
    run->asked_to_stop = false;
    bool had_keys = relay_release_keys(&run->relay);
    if (!wants_keys)
        signals_raise_default(SIGTSTP);
    else if (!relay_is_in_foreground(&run->relay))
        signals_raise_default(SIGSTOP);
    bool gets_keys = (wants_keys || had_keys || relay_wants_keys_at_once(&run->relay)) &&
                     relay_take_keys(&run->relay);
    give_order(run, ORDER_RESUME, gets_keys);
}

static void on_finished(void *data, const struct job_result *result)
{
    struct run *run = data;
    run->finished = true;
    run->status = exit_status_of(result);
    if (result->message)
        error_set(&run->error, "%s", result->message);
    else if (result->outcome == JOB_TIMED_OUT)
        error_set(&run->error, "the command timed out, and was ended");
}

/* Through an open directory, a command could walk the host's whole tree. */
static bool check_descriptors(struct error *error)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat status;
        if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode))
            return error_set(error,
                             "descriptor %d is a directory, which would lead out of the sandbox; "
                             "redirect it from a file",
                             fd);
    }
    return true;
}

static bool needs_terminal(const struct run *run)
{
    return relay_is_needed() &&
           traits_of(&run->config.settings.policy).terminals != TERMINALS_UNAVAILABLE;
}

/* A backend with no /dev of its own must be told of the terminal before it starts. */
static bool prepare_terminal(struct run *run)
{
    if (traits_of(&run->config.settings.policy).terminals != TERMINALS_ON_HOST ||
        !needs_terminal(run))
        return true;
    AUTO_CLOSE int root = directory_open_real("/");
    if (!os_open_terminal(root, run->terminal))
        return error_system(&run->error, "cannot open a terminal");
    run->config.host.terminal = xstrdup(ttyname(run->terminal[1]));
    return true;
}

static bool load_settings(struct run *run)
{
    struct policy *policy = &run->config.settings.policy;
    if (!check_descriptors(&run->error) ||
        !config_load(&run->config, environ, ".", &run->arguments->flags, &run->error))
        return false;
    run->config.host.git = &confined_git;
    if (policy->mode == SANDBOX_OFF)
        policy->mode = SANDBOX_ON;
    return true;
}

static bool open_sandbox(struct run *run)
{
    struct config *config = &run->config;
    if (!signals_catch(&run->signals, run->loop, forwarded_signals, on_signal, run, &run->error))
        return false;
    for (size_t i = 0; i < config->notices.count; i++)
        complain("%s", config->notices.items[i]);
    if (run->arguments->keep) {
        /* Only dgc-sh brings variables of its own. */
        bool is_shell = run->arguments->variables != NULL;
        const struct keep_owner owner = {run->loop, config, &run->finished, &run->notes,
                                         on_notice, run,    is_shell};
        run->keeper = keep_client_new(&owner, run->arguments->command, &run->error);
        return run->keeper != NULL;
    }
    if (traits_of(&config->settings.policy).is_advisory)
        complain("the %s is not a security boundary; reads and the network are open",
                 traits_of(&config->settings.policy).backend);
    if (!prepare_terminal(run))
        return false;
    run->sandbox = sandbox_new(run->loop, &config->host, &config->settings.policy, on_notice, run);
    sandbox_offer_services(run->sandbox, (struct service_asker){0});
    sandbox_probe_for_job(run->sandbox);
    while (!run->finished && sandbox_health(run->sandbox) == SANDBOX_STARTING)
        loop_step(run->loop);
    /* The scheduler acts on the opening now, since during the command that would take a sweep. */
    loop_step_within(run->loop, 0);
    return run->finished || sandbox_health(run->sandbox) == SANDBOX_WORKING ||
           error_set(&run->error, "sandbox unavailable: %s", sandbox_failure(run->sandbox));
}

/* The rest of a pipeline must see it when the command closes its input or output. */
static void close_own_pipe_ends(void)
{
    AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; null >= 0 && fd <= STDOUT_FILENO; fd++) {
        if (!isatty(fd))
            dup2(null, fd);
    }
}

static bool open_terminal(struct run *run)
{
    if (run->keeper)
        return keep_client_open_terminal(run->keeper, run->terminal, &run->error);
    return run->terminal[0] >= 0 || sandbox_open_terminal(run->sandbox, run->terminal, &run->error);
}

static bool start_command(struct run *run)
{
    const struct arguments *arguments = run->arguments;
    const struct policy *policy = &run->config.settings.policy;
    AUTO_FREE char *label = shell_join(arguments->command);
    struct job_spec spec = {
        .argv = arguments->command,
        .label = label,
        .directory = run->config.host.directory,
        .variables = arguments->variables,
        .fds = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
        .timeout = arguments->has_timeout ? arguments->timeout : traits_of(policy).timeout,
        .finished = on_finished,
        .stopped = on_stopped,
        .data = run,
    };
    AUTO_CLOSE int terminal = -1;
    if (needs_terminal(run)) {
        if (!open_terminal(run))
            return false;
        terminal = take_fd(&run->terminal[1]);
        relay_open(&run->relay, run->loop, take_fd(&run->terminal[0]), terminal);
        bool has_keys = relay_wants_keys_at_once(&run->relay) && relay_take_keys(&run->relay);
        spec.terminal_use = has_keys ? TERMINAL_FOREGROUND : TERMINAL_BACKGROUND;
    }
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        spec.fds[fd] = isatty(fd) && terminal >= 0 ? terminal : fd;
    if (!run->keeper)
        run->job = sandbox_spawn(run->sandbox, &spec);
    else if (!keep_client_spawn(run->keeper, &spec, &run->error))
        return false;
    close_own_pipe_ends();
    return true;
}

static int show_launch(const struct arguments *arguments)
{
    AUTO(config) config = {0};
    AUTO(buffer) out = {0};
    AUTO(error) error = {0};
    if (!config_load(&config, environ, ".", &arguments->flags, &error) ||
        !preview_launch(&config.host, &config.settings.policy, arguments->command, &out, &error)) {
        complain("%s", error.message);
        return STATUS_SANDBOX_FAILED;
    }
    AUTO_FREE char *safe = safe_text(out.data);
    fputs(safe, stdout);
    return STATUS_DONE;
}

static void run_command(void *data)
{
    struct run *run = data;
    if (!start_command(run)) {
        run->status = run->finished ? run->status : STATUS_SANDBOX_FAILED;
        return;
    }
    while (!run->finished)
        loop_step(run->loop);
    const struct job_report report = {run->config.host.directory,
                                      run->status && run->status < STATUS_TIMED_OUT,
                                      .argv = run->arguments->command, .status = run->status};
    if (run->sandbox)
        sandbox_add_notes(run->sandbox, &report, &run->notes);
}

int run_main(const struct arguments *arguments, run_wrapper *wrapper)
{
    if (arguments->dry_run)
        return show_launch(arguments);
    AUTO(run) run = {arguments, .loop = loop_new(), .terminal = {-1, -1}};
    if (!load_settings(&run))
        return STATUS_SANDBOX_FAILED;
    bool is_remote = !arguments->keep && workspace_is_remote(&run.config.settings.policy);
    if (is_remote && !wrapper)
        return RUN_NEEDS_WRAPPER;
    if (!open_sandbox(&run))
        return STATUS_SANDBOX_FAILED;
    const struct run_context context = {run.loop, &run.config, run.sandbox, &run.finished};
    if (!run.finished && !is_remote)
        run_command(&run);
    else if (!run.finished && !wrapper(&context, run_command, &run, &run.error))
        return STATUS_SANDBOX_FAILED;
    return run.status;
}
