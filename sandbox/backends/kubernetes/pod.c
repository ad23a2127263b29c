#include "sandbox/backends/kubernetes/pod.h"

#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/json.h"
#include "base/loop.h"
#include "sandbox/backends/kubernetes/execution.h"
#include "sandbox/backends/kubernetes/local_socket.h"

bool pod_open(struct pod *pod, const char *details, struct error *error)
{
    AUTO_JSON json_t *parsed = details ? json_loads(details, 0, NULL) : NULL;
    const char *socket = json_get_text(parsed, "socket");
    if (!socket)
        return error_set(error, "dgc-kubernetes did not say how to reach the pod");
    *pod =
        (struct pod){xstrdup(socket), .resumed = json_is_true(json_object_get(parsed, "resumed"))};
    return true;
}

int pod_keep_awake(const struct pod *pod)
{
    return local_socket_connect(pod->socket);
}

void pod_release(struct pod *pod)
{
    free_pointer(&pod->socket);
}

/* Moves new output into `result`. Returns false if it is over the limit. */
static bool collect(struct execution *execution, size_t limit, struct pod_result *result)
{
    struct buffer *fresh = &execution->output[0];
    size_t room = limit - result->output.length;
    bool fits = fresh->length <= room;
    buffer_add(&result->output, buffer_text(fresh), fits ? fresh->length : room);
    buffer_release(fresh);
    if (execution->output[1].length > 4 * KIB)
        buffer_resize(&execution->output[1], 4 * KIB);
    return fits;
}

/* Waits for the command. Returns 0, or the errno for the limit that it reached. */
static int follow(struct execution *execution, const struct pod_command *command,
                  struct pod_result *result)
{
    int64_t deadline = clock_ms() + (int64_t)(command->timeout * 1000);
    while (execution->state == EXECUTION_RUNNING) {
        if (command->timeout > 0 && clock_ms() > deadline)
            return ETIMEDOUT;
        execution_step(execution, NULL, 0);
        if (!collect(execution, command->limit, result))
            return EFBIG;
    }
    return 0;
}

bool pod_run(const struct pod *pod, const struct pod_command *command, struct pod_result *result,
             struct error *error)
{
    AUTO(execution) execution = {0};
    const char *program = command->argv[0];
    execution_start(&execution, pod->socket,
                    command->directory ? command->directory : POD_WORKSPACE, command->argv, NULL);
    if (command->input)
        execution_feed(&execution, command->input->data, command->input->length);
    execution_feed(&execution, NULL, 0);
    int reached = follow(&execution, command, result);
    result->errors = rpc_safe_text(execution.output[1].data, execution.output[1].length);
    result->status = execution.code < 0 ? 128 - execution.code : execution.code;
    if (reached || execution.state == EXECUTION_FAILED)
        execution_kill(&execution, NULL);
    errno = reached;
    if (reached == ETIMEDOUT)
        return error_set(error, "%s did not end within %g seconds in the pod", program,
                         command->timeout);
    if (reached == EFBIG)
        return error_set(error, "%s printed more than %zu bytes in the pod", program,
                         command->limit);
    return execution_exited(&execution, program, error);
}

bool pod_run_checked(const struct pod *pod, const struct pod_command *command,
                     struct pod_result *result, struct error *error)
{
    return pod_run(pod, command, result, error) &&
           (!result->status || error_set(error, "%s", result->errors));
}

void pod_result_release(struct pod_result *result)
{
    buffer_release(&result->output);
    free_pointer(&result->errors);
}
