#include "sandbox/backends/kubernetes/kubectl.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "base/search_path.h"
#include "base/text.h"
#include "base/variables.h"

enum {
    /* A login plug-in may wait for the user. */
    CALL_MS = 60000,
    /* dgc waits a minute for the driver to end, which may take three such calls. */
    UNCANCELLABLE_MS = 15000,
    MAX_OUTPUT = 8 << 20,
    MAX_ERRORS = 1500,
};

bool kubectl_pause(struct kubectl *kubectl, int64_t duration_ms)
{
    int64_t end = clock_ms() + duration_ms;
    while (!kubectl->cancelled && clock_ms() < end)
        loop_step_within(kubectl->loop, end - clock_ms());
    return !kubectl->cancelled;
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct buffer *output = data;
    if (length && output->length < MAX_OUTPUT)
        buffer_add(output, bytes, length);
}

/* Keeps the end of standard error, since the cause comes after any warnings. */
static void on_errors(void *data, const char *bytes, size_t length)
{
    struct buffer *errors = data;
    if (length)
        buffer_add(errors, bytes, length);
    if (errors->length > MAX_ERRORS)
        buffer_drop_front(errors, errors->length - MAX_ERRORS);
}

static bool prepare_child(void)
{
    os_die_with_parent();
    return true;
}

bool kubectl_start(struct kubectl *kubectl, struct kubectl_process *process,
                   const char *const *arguments, const char *input, struct error *error)
{
    int fds[3];
    int ours[3];
    if (!child_open_pipes(fds, ours))
        return error_system(error, "cannot make a pipe for kubectl");
    AUTO(strings) argv = {0};
    strings_extend(&argv, &kubectl->prefix);
    for (; *arguments; arguments++)
        strings_add(&argv, *arguments);
    process->pid =
        child_start(&(struct child){strings_vector(&argv), strings_vector(&kubectl->environment),
                                    fds, COUNT_OF(fds), .prepare = prepare_child},
                    error);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        close(fds[i]);
    if (input)
        fd_write_all(ours[0], input, strlen(input));
    close(ours[0]);
    reader_open(&process->readers[0], kubectl->loop, ours[1], on_output, &process->output);
    reader_open(&process->readers[1], kubectl->loop, ours[2], on_errors, &process->errors);
    return process->pid > 0;
}

/* This goes by standard output, since a login plug-in's children may keep standard error open. */
bool kubectl_process_runs(const struct kubectl_process *process)
{
    return process->pid > 0 && watch_is_active(&process->readers[0].watch);
}

static int reap(struct kubectl_process *process)
{
    kill(-process->pid, SIGKILL);
    int status = child_wait(process->pid);
    process->pid = 0;
    return status;
}

bool kubectl_process_finish(struct kubectl_process *process, struct error *error)
{
    /* Wait without reaping, so that the number of the group to be killed cannot be reused. */
    siginfo_t ignored;
    while (waitid(P_PID, (id_t)process->pid, &ignored, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    if (reap(process) == 0)
        return true;
    reader_catch_up(&process->readers[1]);
    AUTO_FREE char *cause = text_trimmed(buffer_text(&process->errors));
    errno = strstr(cause, "(NotFound)") ? ENOENT : EIO;
    return error_set(error, "%s", *cause ? cause : "kubectl failed without a word");
}

void kubectl_process_release(struct kubectl_process *process)
{
    int saved = errno;
    if (process->pid > 0)
        reap(process);
    reader_release(&process->readers[0]);
    reader_release(&process->readers[1]);
    buffer_release(&process->output);
    buffer_release(&process->errors);
    errno = saved;
}

static bool await(struct kubectl *kubectl, struct kubectl_process *process, bool ignores_cancel,
                  struct error *error)
{
    int timeout_ms = ignores_cancel ? UNCANCELLABLE_MS : CALL_MS;
    int64_t deadline = clock_ms() + timeout_ms;
    while (kubectl_process_runs(process)) {
        errno = ECANCELED;
        if (kubectl->cancelled && !ignores_cancel)
            return error_set(error, "cancelled");
        if (clock_ms() >= deadline)
            return error_set(error, "kubectl did not answer within %d seconds. %s",
                             timeout_ms / 1000, buffer_text(&process->errors));
        loop_step_within(kubectl->loop, deadline - clock_ms());
    }
    return kubectl_process_finish(process, error);
}

bool kubectl_run(struct kubectl *kubectl, const char *const *arguments, struct buffer *output,
                 struct error *error)
{
    AUTO(kubectl_process) process = {0};
    if (!kubectl_start(kubectl, &process, arguments, NULL, error)) {
        errno = EIO;
        return false;
    }
    if (!await(kubectl, &process, false, error))
        return false;
    if (output)
        buffer_add(output, buffer_text(&process.output), process.output.length);
    return true;
}

bool kubectl_run_to_end(struct kubectl *kubectl, const char *const *arguments, const char *input,
                        struct error *error)
{
    AUTO(kubectl_process) process = {0};
    return kubectl_start(kubectl, &process, arguments, input, error) &&
           await(kubectl, &process, true, error);
}

json_t *kubectl_get(struct kubectl *kubectl, const char *kind, const char *name,
                    struct error *error)
{
    AUTO(buffer) output = {0};
    if (!kubectl_run(kubectl, KUBECTL_ARGUMENTS("get", "--output=json", "--", kind, name), &output,
                     error))
        return NULL;
    json_t *object = json_loadb(buffer_text(&output), output.length, 0, NULL);
    errno = EIO;
    if (!object)
        error_set(error, "kubectl printed no JSON for %s", name);
    return object;
}

/*
 * kubectl runs unconfined, so no file that a pod's changes can reach may decide what it does. Fills
 * `environment` with this process's variables, and returns the program, which the caller frees.
 */
static char *find_program(const struct strings *projects, struct strings *environment,
                          struct error *error)
{
    const struct writable_places writable = {.roots = projects};
    for (char **variable = environ; *variable; variable++)
        strings_add(environment, *variable);

    /* A kubeconfig can name programs to run. */
    AUTO(strings) configs = {0};
    variables_split(environment, "KUBECONFIG", NULL, &configs);
    for (size_t i = 0; i < configs.count; i++) {
        if (!search_path_trusts(configs.items[i], &writable)) {
            error_set(error,
                      "KUBECONFIG names %s, which a confined command may be able to change."
                      "\nFix: keep it outside the project, and give its absolute path.",
                      configs.items[i]);
            return NULL;
        }
    }

    /* kubectl finds its login plug-ins through PATH. */
    AUTO_FREE char *path = search_path_filter(variables_get(environment, "PATH"), &writable);
    variables_set(environment, "PATH", path);
    char *program = search_path_find(path, "kubectl", &writable);
    if (!program)
        error_set(error, "kubectl is missing.\nFix: install it on PATH, outside the project.");
    return program;
}

bool kubectl_prepare(struct kubectl *kubectl, const struct kubernetes_parameters *parameters,
                     struct error *error)
{
    /* kubectl inherits the working directory, which must not be the project. */
    if (chdir("/") != 0)
        return error_system(error, "cannot leave the project's directory");
    char *program = find_program(&parameters->projects, &kubectl->environment, error);
    if (!program)
        return false;
    strings_push(&kubectl->prefix, program);
    /* Every call names the context, or a `use-context` elsewhere would strand the claim. */
    AUTO(buffer) current = {0};
    if (parameters->context)
        kubectl->context = xstrdup(parameters->context);
    else if (kubectl_run(kubectl, KUBECTL_ARGUMENTS("config", "current-context"), &current, NULL))
        kubectl->context = text_trimmed(buffer_text(&current));
    if (kubectl->context)
        strings_format(&kubectl->prefix, "--context=%s", kubectl->context);
    strings_format(&kubectl->prefix, "--namespace=%s", parameters->namespace_name);
    return true;
}

void kubectl_release(struct kubectl *kubectl)
{
    strings_release(&kubectl->prefix);
    strings_release(&kubectl->environment);
    free_pointer(&kubectl->context);
}

json_t *kubectl_field(const json_t *object, const char *path)
{
    AUTO(strings) keys = {0};
    strings_split(&keys, path, ".");
    json_t *value = NULL;
    for (size_t i = 0; i < keys.count; i++)
        object = value = json_object_get(object, keys.items[i]);
    return value;
}

const char *kubectl_text(const json_t *object, const char *path)
{
    return json_string_value(kubectl_field(object, path));
}
