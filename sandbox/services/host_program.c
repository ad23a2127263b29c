#include "sandbox/services/host_program.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/loop.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/planning/cleaning.h"
#include "sandbox/unconfined.h"

enum {
    ANSWER_LIMIT_MS = 60 * 1000,
    SILENCE_LIMIT_MS = 15 * 60 * 1000,
    EXIT_POLL_MS = 1,
    READ_SIZE = 64 << 10,
    MAX_ERRORS_SIZE = 64 << 10,
    MAX_OUTPUT_SIZE = 256 << 20,
};

/* The signal handler must know the program that is running. */
static volatile sig_atomic_t running_group;

static void on_termination(int number)
{
    (void)number;
    if (running_group)
        kill(-running_group, SIGKILL);
    _exit(1);
}

static bool die_with_worker(void)
{
    os_die_with_parent();
    return true;
}

static void drop_unfit_variables(struct strings *environment, const struct strings *wanted)
{
    AUTO(strings) unfit = {0};
    patterns_expand(&unfit, "GPG_TTY GIT_{TRACE*,CURL_VERBOSE,DIR,COMMON_DIR,WORK_TREE,INDEX_FILE} "
                            "GIT_{*OBJECT_DIRECTOR*,NAMESPACE,GRAFT_FILE,SHALLOW_FILE,PROTOCOL} "
                            "GIT_{REPLACE_REF_BASE,QUARANTINE_PATH,CONFIG,TRANSFER_TRACE}");
    for (size_t i = environment->count; i-- > 0;) {
        AUTO_FREE char *name = variable_name(environment->items[i]);
        if (glob_match_any(&unfit, name) && !(wanted && variables_get(wanted, name)))
            strings_remove(environment, i);
    }
}

bool host_program_start(struct host_program *program, const struct service_call *call,
                        const struct host_program_spec *spec, struct error *error)
{
    const char *directory = spec->directory ? spec->directory : "/";
    const struct unconfined_spec wanted = {call->host, call->policy, spec->origin,
                                           spec->argv, directory,    .variables = spec->variables};
    AUTO(unconfined) start = {0};
    if (!unconfined_prepare(&start, &wanted, error))
        return false;
    drop_unfit_variables(&start.environment, spec->variables);
    int theirs[3];
    if (chdir(directory) != 0 || !child_open_pipes(theirs, program->pipes))
        return error_system(error, "cannot start %s", spec->argv[0]);
    program->call = call;
    program->name = xstrdup(path_name(spec->argv[0]));
    program->silence_limit_ms = spec->answer_limit_ms ? spec->answer_limit_ms : ANSWER_LIMIT_MS;
    program->keeps_answer_limit = spec->keeps_answer_limit;
    signal(SIGTERM, on_termination);
    pid_t pid =
        child_start(&(struct child){strings_vector(&start.argv), strings_vector(&start.environment),
                                    theirs, COUNT_OF(theirs), .prepare = die_with_worker},
                    error);
    running_group = program->pid = pid > 0 ? pid : 0;
    for (size_t i = 0; i < COUNT_OF(theirs); i++) {
        fd_close(&theirs[i]);
        fd_set_nonblocking(program->pipes[i]);
    }
    return pid > 0;
}

/* Appends what has arrived. Returns false at the end. */
static bool take_bytes(int fd, struct buffer *out)
{
    ssize_t got = read(fd, buffer_reserve(out, READ_SIZE), READ_SIZE);
    buffer_resize(out, out->length + (got > 0 ? (size_t)got : 0));
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

static void give_input(struct host_program *program)
{
    ssize_t sent = write(program->pipes[STDIN_FILENO], program->input.data, program->input.length);
    if (sent > 0)
        buffer_drop_front(&program->input, (size_t)sent);
    else if (errno != EAGAIN && errno != EINTR)
        fd_close(&program->pipes[STDIN_FILENO]);
}

static void take_errors(struct host_program *program)
{
    struct buffer *errors = &program->errors;
    if (!take_bytes(program->pipes[STDERR_FILENO], errors))
        fd_close(&program->pipes[STDERR_FILENO]);
    /* Whole lines go, since half of a URL would no longer be known for one. */
    while (errors->length > MAX_ERRORS_SIZE) {
        size_t length = strcspn(errors->data, "\r\n");
        buffer_drop_front(errors, length < errors->length ? length + 1 : length);
    }
}

static bool explain_failure(const struct host_program *program, const char *what,
                            struct error *error)
{
    AUTO_FREE char *errors = host_program_errors(program);
    AUTO_FREE char *said = text_trimmed(errors);
    return error_set(error, "%s %s outside the sandbox%s%s", program->name, what,
                     *said ? ":\n" : ".", said);
}

/* Moves whatever is ready. `*from` becomes -1 at its end. */
static bool step(struct host_program *program, int *from, struct error *error)
{
    int *pipes = program->pipes;
    bool has_input = program->input.length > 0;
    struct pollfd waits[] = {
        {.fd = has_input ? pipes[STDIN_FILENO] : -1, .events = POLLOUT},
        {.fd = pipes[STDOUT_FILENO], .events = POLLIN},
        {.fd = pipes[STDERR_FILENO], .events = POLLIN},
        {.fd = has_input ? -1 : *from, .events = POLLIN},
        {.fd = program->call->connection},
    };
    if (poll(waits, COUNT_OF(waits), program->silence_limit_ms) == 0)
        return explain_failure(program, "was ended, as it gave no answer", error);
    if (waits[4].revents)
        return error_set(error, "the command has ended");
    if (waits[0].revents)
        give_input(program);
    if (waits[1].revents && !take_bytes(pipes[STDOUT_FILENO], &program->output))
        fd_close(&pipes[STDOUT_FILENO]);
    if (waits[2].revents)
        take_errors(program);
    if (waits[3].revents && !take_bytes(*from, &program->input))
        *from = -1;
    if ((waits[1].revents || waits[2].revents) && !program->keeps_answer_limit)
        program->silence_limit_ms = SILENCE_LIMIT_MS;
    return program->output.length <= MAX_OUTPUT_SIZE ||
           error_set(error, "%s wrote more than the limit of 256 MiB", program->name);
}

/* An ssh that stays behind to share its connection may keep the errors open, so they are not read
 * to their end. */
static bool await_exit(struct host_program *program, struct error *error)
{
    int64_t deadline = clock_ms() + ANSWER_LIMIT_MS;
    int status = 0;
    fd_close(&program->pipes[STDIN_FILENO]);
    for (bool has_ended = false; !has_ended;) {
        has_ended = waitpid(program->pid, &status, WNOHANG) != 0;
        struct pollfd errors = {.fd = program->pipes[STDERR_FILENO], .events = POLLIN};
        if (poll(&errors, 1, has_ended ? 0 : EXIT_POLL_MS) > 0)
            take_errors(program);
        if (!has_ended && clock_ms() > deadline)
            return explain_failure(program, "was ended, as it did not exit", error);
    }
    running_group = program->pid = 0;
    return status == 0 || explain_failure(program, "failed", error);
}

bool host_program_await(struct host_program *program, size_t length, struct error *error)
{
    while (program->output.length < length) {
        if (program->pipes[STDOUT_FILENO] < 0)
            return await_exit(program, error) && explain_failure(program, "ended early", error);
        if (!step(program, &(int){-1}, error))
            return false;
    }
    return true;
}

bool host_program_finish(struct host_program *program, int from, int to, struct error *error)
{
    struct buffer *output = &program->output;
    while (program->pipes[STDOUT_FILENO] >= 0) {
        if (from < 0 && !program->input.length)
            fd_close(&program->pipes[STDIN_FILENO]);
        if (!step(program, &from, error))
            return false;
        if (to < 0 || !output->length)
            continue;
        if (program->observe)
            program->observe(program->observer, output->data, output->length);
        if (!fd_write_all(to, output->data, output->length))
            return error_system(error, "cannot pass on what %s wrote", program->name);
        buffer_resize(output, 0);
    }
    return await_exit(program, error);
}

bool host_program_run(struct host_program *program, const struct service_call *call,
                      const struct host_program_spec *spec, struct error *error)
{
    return host_program_start(program, call, spec, error) &&
           host_program_finish(program, -1, -1, error);
}

char *host_program_errors(const struct host_program *program)
{
    AUTO(strings) lines = {0};
    AUTO(buffer) kept = {0};
    strings_split(&lines, buffer_text(&program->errors), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        /* A terminal would show only what follows the last return. ssh ends its lines with one. */
        AUTO(strings) states = {0};
        strings_split(&states, lines.items[i], "\r");
        if (states.count)
            buffer_format(&kept, "%s\n", states.items[states.count - 1]);
    }
    return cleaned_urls(buffer_text(&kept));
}

void host_program_release(struct host_program *program)
{
    if (program->pid) {
        kill(-program->pid, SIGKILL);
        running_group = 0;
        child_wait(program->pid);
    }
    for (size_t i = 0; program->call && i < COUNT_OF(program->pipes); i++)
        fd_close(&program->pipes[i]);
    free_pointer(&program->name);
    buffer_release(&program->input);
    buffer_release(&program->output);
    buffer_release(&program->errors);
    *program = (struct host_program){0};
}
