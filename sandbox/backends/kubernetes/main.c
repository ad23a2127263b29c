/* dgc-kubernetes: holds one pod for one boundary. With arguments, it moves files instead. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/program.h"
#include "base/signals.h"
#include "sandbox/backends/kubernetes/forward.h"
#include "sandbox/backends/kubernetes/pod.h"
#include "sandbox/backends/kubernetes/relay.h"
#include "sandbox/backends/kubernetes/template.h"
#include "sandbox/backends/kubernetes/transfer.h"
#include "sandbox/supervisor/waiting.h"

enum {
    TICK_MS = 250,
    PROBE_MS = 30000,
};

struct engine {
    struct kubernetes_orders orders;
    struct kubectl kubectl;
    struct claim claim;
    struct forward forward;
    struct pod pod;
    struct watch control;
    struct signals signals;
    bool serving;
    int64_t last_use;
};

static void engine_release(struct engine *engine)
{
    watch_stop(&engine->control);
    signals_release(&engine->signals);
    forward_release(&engine->forward);
    waiting_kill_descendants();
    claim_release(&engine->claim);
    kubectl_release(&engine->kubectl);
    loop_free(engine->kubectl.loop);
    kubernetes_orders_release(&engine->orders);
}

/* Before the hello dgc says nothing, so the socket can only have ended. */
static void on_control(void *data)
{
    struct engine *engine = data;
    engine->last_use = clock_ms();
    if (engine->serving && serving_take_message(relay_run, &engine->pod))
        return;
    watch_stop(&engine->control);
    engine->kubectl.cancelled = true;
}

static void on_signal(void *data, int signal_number)
{
    struct engine *engine = data;
    (void)signal_number;
    engine->kubectl.cancelled = true;
}

static bool prepare(struct engine *engine, struct error *error)
{
    static const int endings[] = {SIGTERM, SIGINT, SIGHUP, 0};
    if (fcntl(PROTOCOL_CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0)
        return error_set(error, "dgc-kubernetes is a part of dgc, which starts it");
    os_adopt_orphans();
    watch_readable(&engine->control, engine->kubectl.loop, PROTOCOL_CONTROL_FD, on_control, engine);
    return kubernetes_orders_read(&engine->orders, STDIN_FILENO, error) &&
           signals_catch(&engine->signals, engine->kubectl.loop, endings, on_signal, engine,
                         error) &&
           kubectl_prepare(&engine->kubectl, &engine->orders, error);
}

static bool check_template(struct engine *engine, struct error *error)
{
    AUTO(strings) notices = {0};
    if (!template_check(&engine->kubectl, &engine->orders, &notices, error))
        return false;
    for (size_t i = 0; i < notices.count; i++)
        message_send_text(PROTOCOL_CONTROL_FD, MESSAGE_NOTICE, notices.items[i]);
    return true;
}

/* A forward opens whether or not anything listens at its far end. */
static bool probe(struct engine *engine, struct error *error)
{
    AUTO(execution) execution = {0};
    AUTO(error) cause = {0};
    int64_t deadline = clock_ms() + PROBE_MS;
    execution_start(&execution, engine->forward.port, POD_WORKSPACE,
                    (char *const *)KUBECTL_ARGUMENTS("true"), NULL);
    while (execution.state == EXECUTION_RUNNING && !engine->kubectl.cancelled &&
           clock_ms() < deadline) {
        execution_step(&execution, NULL, 0);
        loop_step_within(engine->kubectl.loop, 0);
    }
    if (execution.state == EXECUTION_RUNNING)
        error_set(&cause, "no answer came");
    else if (execution_exited(&execution, "true", &cause))
        return true;
    return error_set(error,
                     "the pod %s runs no command: %s.\nFix: it needs sandboxd on port 9090, "
                     "/bin/sh and " POD_WORKSPACE "; compare its template with `dgc manifests`.",
                     engine->claim.pod, cause.message);
}

static bool greet(struct engine *engine, struct error *error)
{
    engine->pod = (struct pod){engine->forward.port, .resumed = engine->claim.resumed};
    AUTO_JSON json_t *details = json_pack(
        "{s:i, s:b, s:s?, s:s, s:s, s:s}", "port", engine->pod.port, "resumed", engine->pod.resumed,
        "context", engine->kubectl.context, "namespace", engine->orders.namespace_name, "claim",
        engine->orders.claim, "pod", engine->claim.pod);
    AUTO_FREE char *text = json_to_line(details);
    engine->serving =
        message_send_text(PROTOCOL_CONTROL_FD, MESSAGE_DETAILS, text) && serving_say_hello();
    engine->last_use = clock_ms();
    return engine->serving || error_system(error, "cannot answer dgc");
}

/* Reaps those that have ended. They alone are in this process group: kubectl has its own. */
static bool relays_are_running(void)
{
    pid_t pid = 0;
    while ((pid = waitpid(0, NULL, WNOHANG)) > 0)
        continue;
    return pid == 0;
}

static bool is_idle(struct engine *engine)
{
    bool used = forward_was_used(&engine->forward);
    if (relays_are_running() || used)
        engine->last_use = clock_ms();
    double limit = engine->orders.idle_timeout;
    return limit > 0 && (double)(clock_ms() - engine->last_use) > limit * 1000;
}

static bool serve(struct engine *engine, struct error *error)
{
    while (!engine->kubectl.cancelled) {
        if (!claim_renew(&engine->claim, error) ||
            !forward_keep(&engine->forward, &engine->claim, error))
            return false;
        if (is_idle(engine)) {
            fprintf(stderr,
                    "The pod was released after %g idle seconds (kubernetes.idle_timeout).\n",
                    engine->orders.idle_timeout);
            break;
        }
        loop_step_within(engine->kubectl.loop, TICK_MS);
    }
    return true;
}

static bool run_engine(void)
{
    AUTO(error) error = {0};
    AUTO(engine) engine = {.kubectl.loop = loop_new()};
    engine.claim = (struct claim){&engine.kubectl, &engine.orders, .lock = -1};
    bool well = prepare(&engine, &error) && check_template(&engine, &error) &&
                claim_take(&engine.claim, &error) && claim_await_pod(&engine.claim, &error) &&
                forward_open(&engine.forward, &engine.claim, &error) && probe(&engine, &error) &&
                greet(&engine, &error) && serve(&engine, &error);
    well = well || engine.kubectl.cancelled;
    if (!well)
        fprintf(stderr, "%s\n", error.message);
    /* dgc must hear at once that no more commands are taken. It then waits for the end. */
    if (watch_is_active(&engine.control))
        close(PROTOCOL_CONTROL_FD);
    watch_stop(&engine.control);
    if (claim_delete(&engine.claim, &error))
        return well;
    fprintf(stderr, "%s\n", error.message);
    return false;
}

int main(int count, char **arguments)
{
    program_prepare();
    if (count < 2)
        return run_engine() ? 0 : 1;
    AUTO(error) error = {0};
    if (transfer_run(count - 1, arguments + 1, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
