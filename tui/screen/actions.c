#include "tui/screen/actions.h"

#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "tui/screen/external_editor.h"
#include "tui/screen/mode_key.h"
#include "tui/screen/styled.h"
#include "tui/slash/dispatch.h"
#include "tui/slash/slash.h"

static const char exit_hint[] = "Ctrl-C again, or Ctrl-D, exits";

/* A placeholder hides how its paste starts, so that must not make a command of it. */
static bool is_prompt(const struct screen *screen, const char *line)
{
    return (line[0] != '!' && !slash_is_command(line)) ||
           pastes_start(input_pastes(screen->composer.input), line);
}

static void run_line(struct screen *screen, const char *line)
{
    if (!agent_is_busy(screen->shell->agent))
        screen->busy_since_ms = clock_ms();
    screen->urgent = true;
    if (line[0] && is_prompt(screen, line)) {
        dispatch_prompt(screen->shell, line);
        return;
    }
    if (slash_is_command(line) && !slash_is_custom(screen->shell, line))
        transcript_take(&screen->transcript,
                        &(struct event){EVENT_PROMPT, line, .length = strlen(line)});
    dispatch_line(screen->shell, line);
    screen->urgent = true;
}

void screen_run_queued(struct screen *screen)
{
    while (screen->queue.count && !screen->awaited && !screen->shell->exiting &&
           !agent_is_busy(screen->shell->agent)) {
        AUTO_FREE char *line = xstrdup(screen->queue.items[0]);
        strings_remove(&screen->queue, 0);
        run_line(screen, line);
    }
    while (screen->queue.count && agent_can_be_steered(screen->shell->agent) &&
           is_prompt(screen, screen->queue.items[0])) {
        strings_add(&screen->steering, screen->queue.items[0]);
        strings_remove(&screen->queue, 0);
    }
}

void screen_stop_steering(struct screen *screen)
{
    strings_extend(&screen->steering, &screen->queue);
    strings_release(&screen->queue);
    screen->queue = screen->steering;
    screen->steering = (struct strings){0};
}

/* Some slash commands run at once, since tightening the sandbox must not wait for the turn that
 * calls for it. Lines keep their order. */
static void submit(struct screen *screen, const char *typed)
{
    AUTO_FREE char *line = text_trimmed(typed);
    size_t index = 0;
    /* A paste keeps the space at its ends, which may be its indentation. */
    if (is_prompt(screen, line) && pastes_find(input_pastes(screen->composer.input), typed, &index))
        replace_text(&line, xstrdup(typed));
    screen->viewport.scrolled = false;
    screen->quiet_until_ms = 0;
    bool is_first = !screen->steering.count && !screen->queue.count && !screen->awaited;
    if (is_first && slash_is_command(line) && !is_prompt(screen, line) &&
        !slash_needs_idle_agent(screen->shell, line))
        run_line(screen, line);
    else if (line[0])
        strings_add(&screen->queue, line);
    screen_run_queued(screen);
}

void screen_return_queued(struct screen *screen)
{
    struct strings *queue = &screen->queue;
    screen_stop_steering(screen);
    if (!queue->count)
        return;
    if (!input_is_empty(screen->composer.input))
        strings_push(queue, input_text(screen->composer.input));
    AUTO_FREE char *text = strings_join(queue, "\n");
    input_set(screen->composer.input, text);
    strings_release(queue);
}

static void cancel(struct screen *screen, bool clears, const char *last_hint)
{
    if (!screen->approval.open && composer_dismiss(&screen->composer))
        return;
    if (agent_is_busy(screen->shell->agent)) {
        screen->viewport.scrolled = screen->viewport.scrolled && !screen->approval.picker.question;
        screen_return_queued(screen);
        agent_interrupt(screen->shell->agent);
        return;
    }
    if (!clears)
        screen->viewport.scrolled = false;
    else if (!input_is_empty(screen->composer.input))
        composer_clear(&screen->composer);
    else if (last_hint == exit_hint)
        screen->shell->exiting = true;
    else
        screen->hint = exit_hint;
}

void screen_suspend(struct screen *screen, bool whole_group)
{
    terminal_leave();
    /* The terminal is raw, so it sent nothing to a `make` or a script that started dgc. */
    if (whole_group)
        signals_raise_default_in_group(SIGTSTP);
    else
        signals_raise_default(SIGTSTP);
    screen->urgent = true;
}

static void edit_externally(struct screen *screen)
{
    AUTO(error) error = {0};
    AUTO_FREE char *draft = input_text(screen->composer.input);
    composer_dismiss(&screen->composer);
    terminal_leave();
    screen->shell->editor_has_terminal = true;
    AUTO_FREE char *edited = external_editor_run(screen->shell, draft, &error);
    screen->shell->editor_has_terminal = false;
    screen->quiet_until_ms = clock_ms() + PAUSE_MS;
    if (edited)
        input_set(screen->composer.input, edited);
    else
        transcript_say(&screen->transcript, SGR_RED, error.message);
}

static void cycle_mode(struct screen *screen)
{
    bool skipped = false;
    replace_text(&screen->mode_hint, mode_key_press(screen->shell, &skipped));
    /* A hint would hide what a turn is doing, and the status bar has the mode. */
    if (skipped || !agent_is_busy(screen->shell->agent))
        screen->hint = screen->mode_hint;
}

static bool scroll(struct screen *screen, const struct press *press)
{
    struct viewport *viewport = &screen->viewport;
    int page = viewport->height > 2 ? viewport->height - 1 : 1;
    if (screen->approval.open && !screen->approval.editor.rules &&
        approval_scroll(&screen->approval, press))
        return true;
    if (press->kind == PRESS_PAGE_UP || press->kind == PRESS_PAGE_DOWN)
        viewport_scroll(viewport, &screen->transcript, press->kind == PRESS_PAGE_UP ? -page : page);
    else if (press->kind == PRESS_WHEEL_UP || press->kind == PRESS_WHEEL_DOWN)
        viewport_scroll(viewport, &screen->transcript,
                        press->kind == PRESS_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    else if (press->kind == PRESS_TOP || press->kind == PRESS_BOTTOM)
        *viewport = (struct viewport){.scrolled = press->kind == PRESS_TOP};
    else
        return false;
    return true;
}

/* Handles the keys that mean the same whatever is open. */
static bool press_anywhere(struct screen *screen, const struct press *press)
{
    if (press_is_control(press, 'Z'))
        screen_suspend(screen, true);
    else if (press_is_control(press, 'L'))
        terminal_refresh();
    else if (press_is_control(press, 'O'))
        screen->transcript.expanded = !screen->transcript.expanded;
    else if (press->kind == PRESS_PASTE_TOO_LONG)
        screen->hint = SGR_RED "The paste is over 4 MiB; attach a file with @ instead";
    else if ((press->kind == PRESS_PASTE || press->kind == PRESS_TEXT) && !screen->form &&
             !screen->approval.open && !input_has_room(screen->composer.input, press->text))
        screen->hint = SGR_RED "A prompt has a limit of 8 million characters; attach a file with @";
    else
        return scroll(screen, press);
    return true;
}

static void press_in_composer(struct screen *screen, const struct press *press)
{
    screen->quiet_until_ms = clock_ms() + PAUSE_MS;
    AUTO_FREE char *line = composer_press(&screen->composer, press);
    if (line)
        submit(screen, line);
}

/* Typing that goes on lands in the draft, but nothing is sent from behind the dialog. */
static void press_in_approval(struct screen *screen, const struct press *press)
{
    enum answer answer = ANSWER_DENY;
    bool began_a_word = screen->approval.confirming && press->kind == PRESS_TEXT;
    if (began_a_word)
        input_replace(screen->composer.input, 0, screen->approval.confirming);
    if (approval_answer(&screen->approval, press, &answer)) {
        if (answer == ANSWER_ALWAYS && screen->approval.is_edited)
            agent_answer_with_rules(screen->shell->agent, &screen->approval.rules);
        else if (screen->approval.explanation.state == FORM_ACCEPTED)
            agent_deny(screen->shell->agent, buffer_text(&screen->approval.explanation.typed));
        else
            agent_answer(screen->shell->agent, answer);
        shell_show_notices(screen->shell);
    } else if (!screen->approval.confirming && !approval_is_typing(&screen->approval) &&
               (press->kind == PRESS_TEXT || press->kind == PRESS_PASTE ||
                press->kind == PRESS_BACKSPACE)) {
        screen->approval.armed = false;
        press_in_composer(screen, press);
    }
}

static void press_in_picker(struct screen *screen, const struct press *press)
{
    struct picker *picker = &screen->approval.picker;
    picker_press(picker, press);
    if (picker->state == FORM_OPEN)
        return;
    screen->viewport.scrolled = false;
    /* The answer closes the dialog before it is read, so the picker is moved out of that. */
    AUTO(picker) answered = *picker;
    *picker = (struct picker){0};
    if (answered.state == FORM_ACCEPTED)
        agent_pick(screen->shell->agent,
                   &(struct pick){answered.chosen, buffer_text(&answered.words.typed)});
    else
        agent_answer(screen->shell->agent, ANSWER_DENY);
    shell_show_notices(screen->shell);
}

void screen_press(struct screen *screen, const struct press *press)
{
    const char *last_hint = screen->hint;
    /* While a rule or a reason is being typed, these keys only go back to the question. */
    bool cancels = (press->kind == PRESS_ESCAPE || press_is_control(press, 'C')) &&
                   !approval_is_typing(&screen->approval);
    if (press->kind == PRESS_IGNORED)
        return;
    attention_note_key(&screen->attention);
    screen->hint = NULL;
    screen->urgent = true;
    if (screen->pager && !press_is_control(press, 'Z') && !press_is_control(press, 'L') &&
        pager_press(screen->pager, press))
        return;
    if (press_anywhere(screen, press))
        return;
    if (screen->form)
        form_press(screen->form, press);
    else if (screen->approval.picker.question && screen->approval.armed &&
             !press_is_control(press, 'C'))
        press_in_picker(screen, press);
    else if (screen->awaited && cancels)
        screen->wait_cancelled = true;
    else if (cancels)
        cancel(screen, press->kind != PRESS_ESCAPE, last_hint);
    else if (screen->approval.open)
        press_in_approval(screen, press);
    else if (press->kind == PRESS_BACK_TAB && !composer_is_choosing(&screen->composer))
        cycle_mode(screen);
    else if (press_is_control(press, 'G'))
        edit_externally(screen);
    else if (press_is_control(press, 'D') && input_is_empty(screen->composer.input))
        screen->shell->exiting = true;
    else
        press_in_composer(screen, press);
}
