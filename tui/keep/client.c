#include "tui/keep/client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/project.h"
#include "sandbox/report/masking.h"
#include "sandbox/secret_names.h"
#include "tui/keep/call.h"
#include "tui/keep/outlet.h"
#include "tui/keep/place.h"
#include "tui/keep/wire.h"

enum {
    MAX_ATTEMPTS = 6,
    /* A keeper that goes away makes room by itself. What fails this often is no keeper. */
    ATTEMPTS_BEFORE_REPLACING = 3,
    /* This is longer than a boundary may take to open. */
    ANSWER_TIMEOUT_MS = 60000,
    /* After a signal or a timeout, a reader has this long to take the last output. */
    LAST_OUTPUT_MS = 1000,
};

enum client_state {
    CLIENT_ASKING,
    /* The connection ended with no answer, so nothing ran. */
    CLIENT_UNANSWERED,
    CLIENT_ANSWERED,
    CLIENT_RUNNING,
    /* The command has ended, and the outlets still hold some of its output. */
    CLIENT_DRAINING,
    CLIENT_FINISHED,
};

struct keep_client {
    struct keep_owner owner;
    char *keeper;
    int folder;
    char *socket_name;
    struct keep_call call;
    struct job_spec spec;
    struct wire_end wire;
    enum client_state state;
    struct error refusal;
    /* These are for standard output and standard error. */
    struct outlet outlets[2];
    struct job_result result;
    bool was_signalled;
    struct watch last_output;
};

/* No plan depends on these, and one that differed from the last call's would cost a new plan. */
static bool is_noise(const char *name)
{
    static const char *const names[] = {"_",         "PWD",    "OLDPWD",    "SHLVL",
                                        "MAKEFLAGS", "MFLAGS", "MAKELEVEL", NULL};
    return text_in(name, names);
}

/* Git's services run the user's own programs, which may need any secret. */
static bool is_needless_secret(const struct policy *policy, const char *name, const char *value)
{
    return !policy->git_remotes.count && !policy->git_signing && secret_is_mentioned(name) &&
           *value != '/' && !text_after(name, "GIT_CONFIG_");
}

/* The keeper outlives its caller, so it is given no secret that it has no use for. */
static void withhold_needless(struct keep_call *call)
{
    struct strings *environment = &call->host.environment;
    strings_release(&call->host.secret_values);
    for (size_t i = environment->count; i-- > 0;) {
        AUTO_FREE char *name = variable_name(environment->items[i]);
        const char *value = variable_value(environment->items[i]);
        if ((is_noise(name) || is_needless_secret(&call->policy, name, value)) &&
            !strings_contain(&call->policy.env_allow, name))
            strings_remove(environment, i);
    }
}

/* A sandbox writes these into its private home once, where they would name every later call's
 * author too. So each command gets its own, unless dgc needs them to choose a signing key. */
static void pass_git_identity(struct keep_call *call)
{
    static const char *const names[] = {"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME",
                                        "GIT_COMMITTER_EMAIL", "EMAIL"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = variables_get_filled(&call->host.environment, names[i]);
        if (value)
            variables_set(&call->variables, names[i], value);
        if (value && !call->policy.git_signing)
            variables_unset(&call->host.environment, names[i]);
    }
}

/* A command may name dgc-sh in its turn, as a recursive make does. */
static void show_own_shell(struct keep_call *call)
{
    AUTO_FREE char *shell = program_find("dgc-sh", NULL);
    if (shell && !path_within(shell, "/usr") && !path_within(shell, call->host.project))
        strings_add_once(&call->policy.read_allow, shell);
}

static void add_inode(struct keep_call *call, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    strings_format(&call->inodes, "%llu %llu", (unsigned long long)status.st_dev,
                   (unsigned long long)status.st_ino);
}

static void add_granted_inodes(struct keep_call *call, const struct strings *grants)
{
    for (size_t i = 0; i < grants->count; i++) {
        AUTO_FREE char *path = path_expand(grants->items[i], call->host.project, call->host.home);
        add_inode(call, path);
    }
}

static void describe_call(struct keep_call *call, const struct config *config, char *const *argv)
{
    policy_copy(&call->policy, &config->settings.policy);
    host_copy(&call->host, &config->host);
    pass_git_identity(call);
    withhold_needless(call);
    show_own_shell(call);
    add_inode(call, config->host.project);
    add_granted_inodes(call, &config->settings.policy.read_allow);
    add_granted_inodes(call, &config->settings.policy.write_allow);
    add_granted_inodes(call, &config->settings.policy.socket_allow);
    call->mode_is_option = json_object_get(config->overrides, "sandbox") != NULL;
    call->network_is_option = json_object_get(config->overrides, "sandbox_network") != NULL;
    call->idle_ms = (uint64_t)(config->settings.keep_idle * 1000);
    for (char *const *argument = argv; *argument; argument++)
        strings_add(&call->argv, *argument);
    AUTO_FREE char *label = shell_join(argv);
    call->label = masking_command(&config->host, label);
    mode_t mask = umask(0);
    umask(mask);
    call->umask = mask;
}

struct keep_client *keep_client_new(const struct keep_owner *owner, char *const *argv,
                                    struct error *error)
{
    const struct config *config = owner->config;
    if (!place_check_policy(&config->settings.policy, error))
        return NULL;
    if (!host_check_project(&config->host, error)) {
        error_wrap(error, "sandbox unavailable");
        return NULL;
    }
    AUTO_FREE char *keeper = program_find("dgc-keeper", error);
    AUTO_FREE char *build = keeper ? keep_build_of(keeper) : NULL;
    if (keeper && !build)
        error_system(error, "cannot examine %s", keeper);
    int folder = build ? place_open(&config->host, error) : -1;
    if (folder < 0)
        return NULL;
    struct keep_client *client = xcalloc(1, sizeof(*client));
    *client =
        (struct keep_client){*owner, take_text(&keeper), folder, place_socket_name(&config->host),
                             .call.build = take_text(&build)};
    describe_call(&client->call, config, argv);
    return client;
}

/* The keeper is a new program with no variables, so it has nothing of this process but the socket.
 */
static bool start_keeper(const struct keep_client *client, struct error *error)
{
    AUTO_FREE char *folder = place_folder(&client->call.host);
    AUTO_CLOSE int listener = place_listen(client->folder, client->socket_name);
    if (listener < 0)
        return error_system(error, "cannot make the keeper's socket in %s", folder);
    AUTO_FREE char *path = path_join(folder, client->socket_name);
    char *const argv[] = {client->keeper, path, client->call.host.project, NULL};
    const int fds[] = {-1, -1, -1, [KEEP_LISTENER_FD] = listener};
    pid_t starter =
        child_start(&(struct child){argv, NULL, fds, COUNT_OF(fds), NULL, false}, error);
    return starter > 0 &&
           (child_wait(starter) == 0 ||
            error_set(error, "%s did not start. Run `make install` again", client->keeper));
}

static int reach_keeper(const struct keep_client *client, bool replaces, struct error *error)
{
    int socket = replaces ? -1 : place_connect(client->folder, client->socket_name);
    if (socket >= 0)
        return socket;
    if (flock(client->folder, LOCK_EX) != 0) {
        error_system(error, "cannot lock the folder of keepers");
        return -1;
    }
    /* Another caller may have started one while this one waited for the lock. */
    socket = replaces ? -1 : place_connect(client->folder, client->socket_name);
    if (socket < 0 && start_keeper(client, error)) {
        socket = place_connect(client->folder, client->socket_name);
        if (socket < 0)
            error_system(error, "cannot reach the keeper");
    }
    flock(client->folder, LOCK_UN);
    return socket;
}

/* A server would die of its next line of output if nobody read that. */
static void hand_over(const struct keep_client *client, struct outlet *outlet)
{
    AUTO(wire_end) wire = {0};
    int socket =
        outlet_has_writer(outlet) ? place_connect(client->folder, client->socket_name) : -1;
    if (socket >= 0) {
        wire_end_open(&wire, socket);
        wire_send(&wire, KEEP_DISCARD, NULL, &outlet->source, 1);
    }
    outlet_release(outlet);
}

static void deliver_result(void *data)
{
    struct keep_client *client = data;
    client->state = CLIENT_FINISHED;
    watch_stop(&client->last_output);
    for (size_t i = 0; i < COUNT_OF(client->outlets); i++)
        hand_over(client, &client->outlets[i]);
    client->spec.finished(client->spec.data, &client->result);
}

static void deliver_if_drained(void *data)
{
    struct keep_client *client = data;
    if (client->state == CLIENT_DRAINING && !client->outlets[0].owed && !client->outlets[1].owed)
        deliver_result(client);
}

/* The message must last as long as the last frame does. */
static void finish(struct keep_client *client, const struct job_result *result)
{
    client->state = CLIENT_DRAINING;
    client->result = *result;
    watch_stop(&client->wire.watch);
    for (size_t i = 0; i < COUNT_OF(client->outlets); i++)
        outlet_cut_off(&client->outlets[i]);
    if (client->was_signalled || result->outcome == JOB_TIMED_OUT)
        watch_timer(&client->last_output, client->owner.loop, LAST_OUTPUT_MS, deliver_result,
                    client);
    deliver_if_drained(client);
}

static void take_result(struct keep_client *client)
{
    const struct wire_end *wire = &client->wire;
    const char *message = wire_word(wire, 2);
    for (size_t i = 3; i < wire->words.count; i++)
        strings_add(client->owner.notes, wire->words.items[i]);
    finish(client, &(struct job_result){(enum job_outcome)wire_number(wire, 0),
                                        wire_number(wire, 1), *message ? message : NULL});
}

/* Returns false for a frame that no keeper would send now. */
static bool take_frame(struct keep_client *client)
{
    struct wire_end *wire = &client->wire;
    int type = wire->header.type;
    bool runs = client->state == CLIENT_RUNNING;
    if (type == KEEP_NOTICE) {
        client->owner.notice(client->owner.data, wire_word(wire, 0));
    } else if (runs && type == KEEP_STOPPED) {
        client->spec.stopped(client->spec.data, wire_number(wire, 0));
    } else if (runs && type == KEEP_FINISHED) {
        take_result(client);
    } else if (!runs && type == KEEP_ACCEPTED && client->spec.finished) {
        client->state = CLIENT_RUNNING;
    } else if (!runs && (type == KEEP_REFUSED || type == KEEP_TERMINAL_OPENED)) {
        if (type == KEEP_REFUSED)
            error_set(&client->refusal, "%s", wire_word(wire, 0));
        client->state = CLIENT_ANSWERED;
        watch_stop(&wire->watch);
    } else {
        return false;
    }
    return true;
}

static void on_readable(void *data)
{
    struct keep_client *client = data;
    enum wire_progress progress = wire_read(&client->wire);
    if (progress == WIRE_INCOMPLETE || (progress == WIRE_FRAME && take_frame(client)))
        return;
    watch_stop(&client->wire.watch);
    if (client->state != CLIENT_RUNNING)
        client->state = CLIENT_UNANSWERED;
    else
        finish(client,
               &(struct job_result){JOB_FAILED, 0,
                                    "the keeper ended, and its boundary with it. The command may "
                                    "have run in part, and was not started again"});
}

static void on_silence(void *data)
{
    struct keep_client *client = data;
    if (client->state != CLIENT_ASKING)
        return;
    client->state = CLIENT_ANSWERED;
    error_set(&client->refusal, "the keeper did not answer within a minute.\nFix: run dgc stop.");
}

static void await_answer(struct keep_client *client)
{
    struct loop *loop = client->owner.loop;
    struct watch timer = {0};
    client->state = CLIENT_ASKING;
    watch_readable(&client->wire.watch, loop, client->wire.socket, on_readable, client);
    watch_timer(&timer, loop, ANSWER_TIMEOUT_MS, on_silence, client);
    while (client->state == CLIENT_ASKING && !*client->owner.gives_up)
        loop_step(loop);
    watch_stop(&timer);
}

static bool ask(struct keep_client *client, enum keep_frame type, size_t fd_count,
                struct error *error)
{
    AUTO(strings) words = {0};
    keep_call_write(&client->call, &words);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        wire_end_release(&client->wire);
        int socket = reach_keeper(client, attempt == ATTEMPTS_BEFORE_REPLACING, error);
        if (socket < 0)
            return false;
        wire_end_open(&client->wire, socket);
        if (!wire_send(&client->wire, type, &words, client->spec.fds, fd_count))
            continue;
        await_answer(client);
        if (client->refusal.message)
            return error_set(error, "%s", client->refusal.message);
        if (client->state != CLIENT_UNANSWERED)
            return client->state != CLIENT_ASKING;
    }
    return error_set(error, "no keeper took the command, so it did not run.\nFix: run dgc stop, "
                            "and install dgc again if that does not help.");
}

bool keep_client_open_terminal(struct keep_client *client, int ends[2], struct error *error)
{
    if (!ask(client, KEEP_TERMINAL, 0, error))
        return false;
    if (client->wire.fds[1] < 0)
        return error_set(error, "cannot open a terminal in the sandbox: too many open files");
    ends[0] = take_fd(&client->wire.fds[0]);
    ends[1] = take_fd(&client->wire.fds[1]);
    return true;
}

static bool is_same_file(int fd, int other)
{
    struct stat left;
    struct stat right;
    return fstat(fd, &left) == 0 && fstat(other, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

/* Gives the command an outlet for `stream`. The caller closes the result, which may be -1. */
static int divert(struct keep_client *client, int stream)
{
    if (client->owner.lends_pipes)
        return -1;
    int end = outlet_open(&client->outlets[stream - STDOUT_FILENO], client->owner.loop,
                          client->spec.fds[stream], deliver_if_drained, client);
    if (end >= 0)
        client->spec.fds[stream] = end;
    return end;
}

bool keep_client_spawn(struct keep_client *client, const struct job_spec *spec, struct error *error)
{
    client->spec = *spec;
    if (spec->variables)
        strings_extend(&client->call.variables, spec->variables);
    /* A timeout of less than a millisecond must not become none. */
    client->call.timeout_ms = (uint64_t)(spec->timeout * 1000) + (spec->timeout > 0);
    client->call.terminal_use = spec->terminal_use;
    /* Two streams that share a pipe share an outlet, which keeps their order. */
    bool are_joined = is_same_file(spec->fds[STDOUT_FILENO], spec->fds[STDERR_FILENO]);
    AUTO_CLOSE int output = divert(client, STDOUT_FILENO);
    AUTO_CLOSE int errors = are_joined ? -1 : divert(client, STDERR_FILENO);
    if (are_joined && output >= 0)
        client->spec.fds[STDERR_FILENO] = output;
    return ask(client, KEEP_RUN, COUNT_OF(spec->fds), error);
}

bool keep_client_has_started(struct keep_client *client)
{
    struct pollfd answer = {.fd = client->wire.socket, .events = POLLIN};
    while (client->wire.is_open && client->state == CLIENT_ASKING && poll(&answer, 1, 0) > 0)
        on_readable(client);
    return client->state >= CLIENT_RUNNING;
}

void keep_client_order(struct keep_client *client, enum message_type order, int value)
{
    AUTO(strings) words = {0};
    strings_format(&words, "%d", (int)order);
    strings_format(&words, "%d", value);
    if (client->state == CLIENT_RUNNING)
        wire_post(&client->wire, client->owner.loop, KEEP_ORDER, &words);
    if (!keep_order_interrupts(order, value))
        return;
    client->was_signalled = true;
    /* A reader that has stalled must not make the caller deaf to signals. */
    if (client->state == CLIENT_DRAINING) {
        client->result = (struct job_result){JOB_SIGNALLED, value, NULL};
        deliver_result(client);
    }
}

void keep_client_free(struct keep_client *client)
{
    if (!client)
        return;
    for (size_t i = 0; i < COUNT_OF(client->outlets); i++)
        outlet_release(&client->outlets[i]);
    watch_stop(&client->last_output);
    wire_end_release(&client->wire);
    keep_call_release(&client->call);
    error_release(&client->refusal);
    close(client->folder);
    free(client->socket_name);
    free(client->keeper);
    free(client);
}
