#include "tui/lines/one_turn.h"

#include <unistd.h>

#include "base/text.h"
#include "tui/lines/event_lines.h"
#include "tui/lines/piped_prompt.h"
#include "tui/lines/printer.h"
#include "tui/slash/dispatch.h"
#include "tui/slash/slash.h"
#include "tui/status.h"

enum {
    EVENTS_VERSION = 1
};

struct one_turn {
    struct printer answer;
    struct printer progress;
    /* A script gets only the last message, so each is held until it is known to be the last. */
    bool holds_text;
    bool drops_text;
    /* If this is not NULL, it gets the events in place of both printers. */
    struct event_lines *lines;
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
    if (turn->lines && event->kind != EVENT_DONE) {
        event_lines_take(turn->lines, event);
    } else if (event->kind == EVENT_TEXT) {
        on_text(turn, event);
    } else if (event->kind == EVENT_PLAN) {
        printer_show(&turn->answer, event);
    } else if (event->kind == EVENT_DONE) {
        pass_held_text(turn, event->failed ? &turn->progress : &turn->answer);
        turn->done = !event->failed || error_set(&turn->failure, "%s", event->text);
    } else if (event->kind != EVENT_REASONING) {
        turn->held_is_whole = turn->held_is_whole || event->kind == EVENT_MESSAGE_END;
        if (event->kind == EVENT_CALL_START)
            pass_held_text(turn, &turn->progress);
        printer_end_line(&turn->answer);
        printer_show(&turn->progress, event);
    }
}

/* The sandbox is tried before the prompt, so that the model is not told of one that is not
 * there. */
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

static void start_work(const struct shell *shell, const char *prompt)
{
    if (!prompt) {
        agent_review(shell->agent, shell->arguments->review, "");
        return;
    }
    const char *engine = shell->config->settings.engine;
    if (engine) {
        AUTO_FREE char *warning =
            xformat("The turn goes to %s, which is NOT WRAPPED by the sandbox.", engine);
        shell_notice(shell, warning);
    } else {
        warn_if_unavailable(shell);
    }
    const char *by_skills = text_after(prompt, "/skills ");
    AUTO_FREE char *line = by_skills ? xformat("/%s", by_skills) : xstrdup(prompt);
    if (by_skills ? agent_has_skill(shell->agent, line) : slash_is_custom(shell, line)) {
        agent_run_skill(shell->agent, line, false);
        return;
    }
    if (slash_is_command(line))
        shell_notice(shell, "The prompt names no skill or custom command that can be used, so the "
                            "model gets it as it is.");
    agent_prompt(shell->agent, prompt, false);
}

static json_t *describe_start(const struct settings *settings)
{
    const char *model = settings->engine ? settings->engine_model : settings->model;
    return json_pack("{si so ss? ss ss}", "version", EVENTS_VERSION, "engine",
                     json_text(settings->engine ? settings->engine : "dgc"), "model", model, "mode",
                     permission_mode_name(settings->mode), "sandbox",
                     settings->engine ? "off" : sandbox_mode_name(settings->policy.mode));
}

/* Takes `result`, which holds what only the agent knew. */
static void write_result(const struct one_turn *turn, json_t *result, int64_t started_ms)
{
    json_object_update_new(result,
                           json_pack("{sb so sf so}", "ok", turn->done, "text",
                                     json_text(turn->lines->message.data), "elapsed_s",
                                     (double)(clock_ms() - started_ms) / 1000, "error",
                                     turn->done ? json_null() : json_text(turn->failure.message)));
    event_lines_write(turn->lines, "turn_end", json_pack("{sb}", "ok", turn->done));
    event_lines_write(turn->lines, "result", result);
}

static void work(struct shell *shell, struct one_turn *turn, const char *prompt)
{
    int64_t started_ms = clock_ms();
    if (turn->lines)
        event_lines_write(turn->lines, "turn_start", describe_start(&shell->config->settings));
    if (shell_open(shell, &(struct view){.event = on_event, .data = turn}, &turn->failure) &&
        dispatch_start(shell, &turn->failure)) {
        start_work(shell, prompt);
        while (!shell->exiting && agent_is_busy(shell->agent))
            loop_step(shell->loop);
        const json_t *report = agent_review_report(shell->agent);
        if (shell->arguments->json && report) {
            AUTO_FREE char *text = json_dumps(report, JSON_INDENT(2) | JSON_ENSURE_ASCII);
            printer_lines(&turn->answer, STYLE_PLAIN, text);
        }
    }
    AUTO_JSON json_t *result = json_pack("{ss? so}", "session_id", agent_saved_id(shell->agent),
                                         "usage", agent_usage(shell->agent));
    shell_close(shell);
    if (!turn->done && !turn->failure.message)
        error_set(&turn->failure, "interrupted");
    if (turn->lines)
        write_result(turn, json_incref(result), started_ms);
}

bool one_turn_run(struct shell *shell, struct error *error)
{
    const struct arguments *arguments = shell->arguments;
    AUTO_FREE char *prompt = arguments->prompt ? piped_prompt_read(arguments->prompt, error) : NULL;
    shell->misused = arguments->prompt && !prompt;
    if (shell->misused)
        return false;
    AUTO(event_lines) lines = {0};
    struct one_turn turn = {.holds_text = prompt && !isatty(STDOUT_FILENO),
                            .drops_text = arguments->json,
                            .lines = prompt && arguments->json ? &lines : NULL};
    printer_open(&turn.answer, STDOUT_FILENO);
    printer_open(&turn.progress, STDERR_FILENO);
    turn.progress.brief = true;
    work(shell, &turn, prompt);
    printer_end_line(&turn.answer);
    if (turn.answer.broken || lines.broken)
        turn.done = error_set(&turn.failure, "cannot write the answer to standard output");
    if (!turn.done)
        error_set(error, "%s", turn.failure.message);
    buffer_release(&turn.held);
    error_release(&turn.failure);
    return turn.done;
}
