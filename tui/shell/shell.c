#include "tui/shell/shell.h"

#include <signal.h>
#include <string.h>

#include "tui/status.h"

enum {
    ASYNC_HOOKS_MS = 2000
};

static const int caught_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP, 0};

static void on_signal(void *data, int number)
{
    struct shell *shell = data;
    if (shell->editor_has_terminal && (number == SIGINT || number == SIGQUIT))
        return;
    if (number == SIGINT && agent_is_busy(shell->agent)) {
        agent_interrupt(shell->agent);
    } else if (shell->view.signal &&
               (number == SIGINT || number == SIGWINCH || number == SIGTSTP)) {
        shell->view.signal(shell->view.data, number);
    } else if (number == SIGTSTP) {
        signals_raise_default(number);
    } else if (number != SIGWINCH) {
        shell->exiting = true;
        shell->ending_signal = number;
    }
}

bool shell_open(struct shell *shell, const struct view *view, struct error *error)
{
    shell->view = *view;
    shell->loop = loop_new();
    shell->agent =
        agent_new(shell->loop, shell->config, view->choose != NULL, view->event, view->data);
    return signals_catch(&shell->signals, shell->loop, caught_signals, on_signal, shell, error);
}

void shell_notice(const struct shell *shell, const char *text)
{
    const struct event event = {EVENT_NOTICE, text, .length = strlen(text)};
    shell->view.event(shell->view.data, &event);
}

void shell_show_notices(const struct shell *shell)
{
    struct strings *notices = &shell->config->notices;
    for (size_t i = 0; i < notices->count; i++)
        shell_notice(shell, notices->items[i]);
    strings_release(notices);
}

struct waiting {
    worker_task *work;
    void *data;
    bool done;
    json_t *result;
    struct error *error;
};

static json_t *run_task(void *data, struct error *error)
{
    const struct waiting *waiting = data;
    return waiting->work(waiting->data, error);
}

static void after_worker(void *data, json_t *result, const char *failure)
{
    struct waiting *waiting = data;
    waiting->done = true;
    waiting->result = json_incref(result);
    if (failure)
        error_set(waiting->error, "%s", failure);
}

json_t *shell_run_worker(struct shell *shell, const char *label, worker_task *work, void *data,
                         struct error *error)
{
    struct waiting waiting = {work, data, .error = error};
    AUTO(worker) worker = {0};
    worker_start(&worker, shell->loop, run_task, after_worker, &waiting);
    if (shell->view.await && !shell->view.await(shell->view.data, label, &waiting.done))
        worker_stop(&worker);
    /* Work that has begun to write finishes, and the user must hear of that. */
    while (!waiting.done)
        loop_step(shell->loop);
    return waiting.result;
}

void shell_list_unconfined(const struct settings *settings, struct strings *local,
                           struct strings *over_http)
{
    for (const struct mcp_settings *server = settings->mcp_servers; server; server = server->next) {
        if (!server->confined && !server->disabled &&
            !strings_contain(&settings->disabled_mcp_servers, server->name))
            strings_add_once(server->url ? over_http : local, server->name);
    }
}

static void write_unconfined(const struct settings *settings, struct buffer *out)
{
    AUTO(strings) names = {0};
    AUTO(strings) over_http = {0};
    shell_list_unconfined(settings, &names, &over_http);
    AUTO_FREE char *servers = strings_join(&names, ", ");
    if (names.count)
        buffer_format(out, "Unconfined MCP servers: %s\n", servers);
    AUTO_FREE char *remote = strings_join(&over_http, ", ");
    if (over_http.count)
        buffer_format(out, "MCP servers over HTTP, outside the sandbox and its network rules: %s\n",
                      remote);
    if (settings->engine)
        buffer_format(out, "Turns go to %s, which is NOT WRAPPED by this sandbox.\n",
                      settings->engine);
}

void shell_write_status(const struct shell *shell, bool in_full, struct buffer *out)
{
    AUTO(status) status = {0};
    status_gather(&status, shell->loop, agent_sandbox(shell->agent), &shell->config->host);
    status_write_summary(&status, out);
    if (status.failure)
        buffer_add_text(out, status_nothing_runs);
    write_unconfined(&shell->config->settings, out);
    if (in_full)
        status_write_details(&status, out);
}

/* Without this wait, an async Stop hook would never get to run under -p. */
static void await_async_hooks(const struct shell *shell)
{
    int64_t deadline = clock_ms() + ASYNC_HOOKS_MS;
    for (int64_t left = ASYNC_HOOKS_MS;
         left > 0 && !shell->ending_signal && agent_has_async_hooks(shell->agent);
         left = deadline - clock_ms())
        loop_step_within(shell->loop, left);
}

void shell_close(struct shell *shell)
{
    struct agent *agent = shell->agent;
    /* The turn is interrupted first, so that the part of a reply that has arrived is saved. */
    if (agent_is_busy(agent))
        agent_interrupt(agent);
    else
        await_async_hooks(shell);
    shell->agent = NULL;
    agent_free(agent);
    free_pointer(&shell->last_warning);
    free_pointer(&shell->last_line);
    signals_release(&shell->signals);
    loop_free(shell->loop);
    shell->loop = NULL;
}
