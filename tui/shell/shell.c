#include "tui/shell/shell.h"

#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "tui/shell/slash.h"
#include "tui/status.h"

static const int caught_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP, 0};

static void on_signal(void *data, int number)
{
    struct shell *shell = data;
    if (shell->terminal_is_lent && (number == SIGINT || number == SIGQUIT))
        return;
    if (number == SIGINT && agent_is_busy(shell->agent)) {
        agent_interrupt(shell->agent);
    } else if (shell->view.signal &&
               (number == SIGINT || number == SIGWINCH || number == SIGTSTP)) {
        shell->view.signal(shell->view.data, number);
    } else if (number == SIGTSTP) {
        signals_suffer(number);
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

void shell_show_notices(const struct shell *shell)
{
    struct strings *notices = &shell->config->notices;
    for (size_t i = 0; i < notices->count; i++) {
        const struct event event = {EVENT_NOTICE, notices->items[i], strlen(notices->items[i]),
                                    NULL, false};
        shell->view.event(shell->view.data, &event);
    }
    strings_release(notices);
}

static void run_slash_command(struct shell *shell, const char *line)
{
    AUTO(buffer) out = {0};
    AUTO(error) error = {0};
    bool done = slash_run(shell, line, &out, &error);
    if (out.length)
        shell->view.say(shell->view.data, out.data, false);
    if (!done)
        shell->view.say(shell->view.data, error.message, true);
    shell_show_notices(shell);
}

bool shell_begin(struct shell *shell, struct error *error)
{
    const struct arguments *arguments = shell->arguments;
    if (arguments->resumption == RESUME_CHOSEN && !arguments->conversation)
        run_slash_command(shell, resume_command.name);
    else if (arguments->resumption != RESUME_NOTHING)
        shell->misused =
            !agent_resume(shell->agent, arguments->conversation, shell->view.replays, error);
    shell_show_notices(shell);
    return !shell->misused;
}

void shell_submit(struct shell *shell, const char *line)
{
    AUTO_FREE char *text = text_trimmed(line);
    if (slash_is_command(text))
        run_slash_command(shell, text);
    else if (text_equal(text, "!"))
        shell->view.say(shell->view.data, "Usage: !COMMAND", true);
    else if (text[0] == '!')
        agent_run_command(shell->agent, text + 1);
    else if (text[0])
        agent_prompt(shell->agent, text, true);
}

void shell_write_status(const struct shell *shell, bool in_full, struct buffer *out)
{
    AUTO(status) status = {0};
    status_gather(&status, shell->loop, agent_sandbox(shell->agent), &shell->config->host);
    status_write_summary(&status, out);
    if (status.failure)
        buffer_add_text(out,
                        "No command or hook runs until that is fixed, or you type /sandbox off.\n");
    if (in_full)
        status_write_details(&status, out);
}

void shell_close(struct shell *shell)
{
    struct agent *agent = shell->agent;
    /* So that the part of a reply that has arrived is saved. */
    if (agent_is_busy(agent))
        agent_interrupt(agent);
    shell->agent = NULL;
    agent_free(agent);
    signals_release(&shell->signals);
    loop_free(shell->loop);
    shell->loop = NULL;
}
