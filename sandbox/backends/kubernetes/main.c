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
#include "sandbox/backends/kubernetes/bridge.h"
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

struct driver {
    struct kubernetes_parameters parameters;
    struct kubectl kubectl;
    struct claim claim;
    struct forward forward;
    struct pod pod;
    struct watch control;
    struct signals signals;
    bool serving;
    int64_t last_use;
};

static void driver_release(struct driver *driver)
{
    watch_stop(&driver->control);
    signals_release(&driver->signals);
    forward_release(&driver->forward);
    waiting_kill_descendants();
    claim_release(&driver->claim);
    kubectl_release(&driver->kubectl);
    loop_free(driver->kubectl.loop);
    kubernetes_parameters_release(&driver->parameters);
}

/* Before the hello dgc says nothing, so the socket can only have ended. */
static void on_control(void *data)
{
    struct driver *driver = data;
    driver->last_use = clock_ms();
    if (driver->serving && serving_take_message(&(struct serving){relay_run, .data = &driver->pod}))
        return;
    watch_stop(&driver->control);
    driver->kubectl.cancelled = true;
}

static void on_signal(void *data, int signal_number)
{
    struct driver *driver = data;
    (void)signal_number;
    driver->kubectl.cancelled = true;
}

static bool prepare(struct driver *driver, struct error *error)
{
    static const int endings[] = {SIGTERM, SIGINT, SIGHUP, 0};
    if (fcntl(PROTOCOL_CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0)
        return error_set(error, "dgc-kubernetes is a part of dgc, which starts it");
    os_adopt_orphans();
    watch_readable(&driver->control, driver->kubectl.loop, PROTOCOL_CONTROL_FD, on_control, driver);
    return kubernetes_parameters_read(&driver->parameters, STDIN_FILENO, error) &&
           signals_catch(&driver->signals, driver->kubectl.loop, endings, on_signal, driver,
                         error) &&
           kubectl_prepare(&driver->kubectl, &driver->parameters, error);
}

static bool check_template(struct driver *driver, struct error *error)
{
    AUTO(strings) notices = {0};
    if (!template_check(&driver->kubectl, &driver->parameters, &notices, error))
        return false;
    for (size_t i = 0; i < notices.count; i++)
        message_send_text(PROTOCOL_CONTROL_FD, MESSAGE_NOTICE, notices.items[i]);
    return true;
}

/* Runs `true` in the pod, since a forward opens whether or not anything listens at its far end. */
static bool probe(struct driver *driver, struct error *error)
{
    AUTO(execution) execution = {0};
    AUTO(error) cause = {0};
    int64_t deadline = clock_ms() + PROBE_MS;
    execution_start(&execution, driver->forward.socket, POD_WORKSPACE,
                    (char *const *)KUBECTL_ARGUMENTS("true"), NULL);
    while (execution.state == EXECUTION_RUNNING && !driver->kubectl.cancelled &&
           clock_ms() < deadline) {
        execution_step(&execution, NULL, 0);
        loop_step_within(driver->kubectl.loop, 0);
    }
    if (execution.state == EXECUTION_RUNNING)
        error_set(&cause, "no answer came");
    else if (execution_exited(&execution, "true", &cause))
        return true;
    reader_catch_up(&driver->forward.troubles);
    if (driver->forward.trouble)
        return error_set(error, "cannot reach the pod %s: %s", driver->claim.pod,
                         driver->forward.trouble);
    return error_set(error, "the pod %s runs no command: %s.\n" BRIDGE_SANDBOXD_FIX,
                     driver->claim.pod, cause.message);
}

static bool say_hello(struct driver *driver, struct error *error)
{
    driver->pod = (struct pod){driver->forward.socket, .resumed = driver->claim.resumed};
    AUTO_JSON json_t *details =
        json_pack("{s:o, s:b, s:s?, s:s, s:s, s:s}", "socket", json_text(driver->pod.socket),
                  "resumed", driver->pod.resumed, "context", driver->kubectl.context, "namespace",
                  driver->parameters.namespace_name, "claim", driver->parameters.claim, "pod",
                  driver->claim.pod);
    AUTO_FREE char *text = json_to_line(details);
    driver->serving =
        message_send_text(PROTOCOL_CONTROL_FD, MESSAGE_DETAILS, text) && serving_say_hello();
    driver->last_use = clock_ms();
    return driver->serving || error_system(error, "cannot answer dgc");
}

/* Reaps the relays and bridges that have ended. Only they share this process group. */
static bool relays_are_running(void)
{
    pid_t pid = 0;
    while ((pid = waitpid(0, NULL, WNOHANG)) > 0)
        continue;
    return pid == 0;
}

static bool is_idle(struct driver *driver)
{
    bool used = forward_was_used(&driver->forward);
    if (relays_are_running() || used)
        driver->last_use = clock_ms();
    double limit = driver->parameters.idle_timeout;
    return limit > 0 && (double)(clock_ms() - driver->last_use) > limit * 1000;
}

static bool serve(struct driver *driver, struct error *error)
{
    while (!driver->kubectl.cancelled) {
        if (!claim_renew(&driver->claim, error) || !forward_keep(&driver->forward, error))
            return false;
        if (is_idle(driver)) {
            fprintf(stderr,
                    "The pod was released after %g idle seconds (kubernetes.idle_timeout).\n",
                    driver->parameters.idle_timeout);
            break;
        }
        loop_step_within(driver->kubectl.loop, TICK_MS);
    }
    return true;
}

static bool run_driver(void)
{
    AUTO(error) error = {0};
    AUTO(driver) driver = {.kubectl.loop = loop_new()};
    driver.claim = (struct claim){&driver.kubectl, &driver.parameters, .lock = -1};
    driver.forward = (struct forward){&driver.claim, .listener = -1, .troubles_fd = -1};
    bool succeeded = prepare(&driver, &error) && check_template(&driver, &error) &&
                     claim_take(&driver.claim, &error) && claim_await_pod(&driver.claim, &error) &&
                     forward_open(&driver.forward, &error) && probe(&driver, &error) &&
                     say_hello(&driver, &error) && serve(&driver, &error);
    succeeded = succeeded || driver.kubectl.cancelled;
    if (!succeeded)
        fprintf(stderr, "%s\n", error.message);
    if (!succeeded && driver.claim.renewal.message)
        fprintf(stderr,
                "Its claim could not be renewed: %s\nFix: check that you may patch "
                "sandboxclaims, or raise kubernetes.sandbox_timeout.\n",
                driver.claim.renewal.message);
    /* dgc must hear at once that no more commands are taken. It then waits for the end. */
    if (watch_is_active(&driver.control))
        close(PROTOCOL_CONTROL_FD);
    watch_stop(&driver.control);
    if (claim_delete(&driver.claim, &error))
        return succeeded;
    fprintf(stderr, "%s\n", error.message);
    return false;
}

int main(int count, char **arguments)
{
    program_prepare();
    if (count < 2)
        return run_driver() ? 0 : 1;
    AUTO(error) error = {0};
    if (transfer_run(count - 1, arguments + 1, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
