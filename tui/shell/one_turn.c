#include "tui/shell/one_turn.h"

#include <unistd.h>

#include "tui/shell/printer.h"
#include "tui/status.h"

struct one_turn {
    struct printer answer;
    struct printer progress;
    /* A script gets only the last message, so each waits here until it is known to be that. */
    bool holds_text;
    bool drops_text;
    struct buffer held;
    bool held_is_whole;
    bool done;
    struct error failure;
};

static void pass_held_text(struct one_turn *turn, struct printer *printer)
{
    if (turn->held.length)
        printer_lines(printer, STYLE_PLAIN, turn->held.data);
    buffer_release(&turn->held);
    turn->held_is_whole = false;
}

static void on_text(struct one_turn *turn, const struct event *event)
{
    if (turn->drops_text)
        return;
    if (!turn->holds_text) {
        printer_show(&turn->answer, event);
        return;
    }
    if (turn->held_is_whole)
        pass_held_text(turn, &turn->progress);
    buffer_add(&turn->held, event->text, event->length);
}

static void on_event(void *data, const struct event *event)
{
    struct one_turn *turn = data;
    if (event->kind == EVENT_TEXT) {
        on_text(turn, event);
    } else if (event->kind == EVENT_DONE) {
        pass_held_text(turn, event->failed ? &turn->progress : &turn->answer);
        turn->done = !event->failed || error_set(&turn->failure, "%s", event->text);
    } else if (event->kind != EVENT_REASONING) {
        turn->held_is_whole = turn->held_is_whole || event->kind == EVENT_MESSAGE_END;
        if (event->kind == EVENT_CALL_START)
            pass_held_text(turn, &turn->progress);
        printer_settle(&turn->answer);
        printer_show(&turn->progress, event);
    }
}

/* Before the prompt, so that the model is not told of a sandbox that is not there. */
static void warn_if_unavailable(const struct shell *shell)
{
    AUTO(status) status = {0};
    status_gather(&status, shell->loop, agent_sandbox(shell->agent), &shell->config->host);
    if (status.failure)
        complain("sandbox unavailable: %s\nNo command or hook runs until that is fixed, or you "
                 "pass --sandbox off.%s",
                 status.failure,
                 status.offers_landlock ? " dgc doctor offers a weaker backend that works here."
                                        : "");
}

static void start_work(const struct shell *shell)
{
    if (!shell->arguments->prompt) {
        agent_review(shell->agent, shell->arguments->review, "");
        return;
    }
    warn_if_unavailable(shell);
    agent_prompt(shell->agent, shell->arguments->prompt, false);
}

static void print_report(struct one_turn *turn, const json_t *report)
{
    AUTO_FREE char *text = json_dumps(report, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    printer_lines(&turn->answer, STYLE_PLAIN, text);
}

bool one_turn_run(struct shell *shell, struct error *error)
{
    const struct arguments *arguments = shell->arguments;
    struct one_turn turn = {.holds_text = arguments->prompt && !isatty(STDOUT_FILENO),
                            .drops_text = arguments->json};
    printer_open(&turn.answer, STDOUT_FILENO);
    printer_open(&turn.progress, STDERR_FILENO);
    turn.progress.brief = true;
    if (shell_open(shell, &(struct view){.event = on_event, .data = &turn}, &turn.failure) &&
        shell_begin(shell, &turn.failure)) {
        start_work(shell);
        while (!shell->exiting && agent_is_busy(shell->agent))
            loop_step(shell->loop);
        if (arguments->json && agent_review_report(shell->agent))
            print_report(&turn, agent_review_report(shell->agent));
    }
    shell_close(shell);
    printer_settle(&turn.answer);
    if (turn.answer.broken)
        turn.done = error_set(&turn.failure, "cannot write the answer to standard output");
    if (!turn.done)
        error_set(error, "%s", turn.failure.message ? turn.failure.message : "interrupted");
    buffer_release(&turn.held);
    error_release(&turn.failure);
    return turn.done;
}
