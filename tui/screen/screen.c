/* The loop's callbacks only record what happened. `step` acts on it, and draws. */
#include "tui/screen/screen.h"
#include "tui/screen/labels.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "sandbox/traits.h"
#include "tui/safe_text.h"
#include "tui/screen/actions.h"
#include "tui/screen/draw.h"
#include "tui/screen/styled.h"
#include "tui/slash/dispatch.h"

enum {
    /* How long the rest of a sequence may take, before ESC is the Escape key. */
    SEQUENCE_MS = 40,
    /* How often dgc in the background looks whether it has the terminal again. */
    BACKGROUND_MS = 100,
    /* The command, the gaps around its answer, the input with its rules, and the status bar. */
    ROWS_AROUND_ANSWER = 7,
};

static const char key_help[] =
    "Enter         send; during a turn, the model gets it with its next request\n"
    "Ctrl-J        new line; also Alt-Enter, or \\ and Enter\n"
    "Esc, Ctrl-C   stop the turn and its command\n"
    "Shift-Tab     change the mode: default, acceptEdits, confined, plan\n"
    "y, a, n, r    at a question: yes, always, no, or no with a reason\n"
    "Tab           complete\n"
    "Up, Ctrl-R    history, and its search\n"
    "Ctrl-G        write the prompt in $EDITOR\n"
    "A long paste  shows as a placeholder, and is sent whole\n"
    "PgUp, wheel   scroll; Shift and the mouse select text\n"
    "Ctrl-O        unfold or fold the output and diffs\n"
    "Ctrl-D        leave\n";

static void leave_time_to_read(struct screen *screen)
{
    if (screen->quiet_until_ms < clock_ms() + READING_MS)
        screen->quiet_until_ms = clock_ms() + READING_MS;
}

static void show_prompt(struct screen *screen, const char *prompt)
{
    AUTO_FREE char *folded = pastes_fold(input_pastes(screen->composer.input), prompt);
    transcript_take(&screen->transcript,
                    &(struct event){EVENT_PROMPT, folded, .length = strlen(folded)});
}

static void on_event(void *data, const struct event *event)
{
    struct screen *screen = data;
    screen->stale = true;
    /* A plan is read from its top. The viewport follows the end again if all of it fits. */
    if (event->kind == EVENT_PLAN && agent_is_busy(screen->shell->agent))
        screen->viewport =
            (struct viewport){.scrolled = true, .item = transcript_length(&screen->transcript)};
    if (event->kind == EVENT_PROMPT)
        show_prompt(screen, event->text);
    else
        transcript_take(&screen->transcript, event);
    attention_take(&screen->attention, &screen->shell->config->settings, event);
    if (event->kind == EVENT_QUESTION) {
        approval_open(&screen->approval, event);
        leave_time_to_read(screen);
        screen->urgent = true;
    } else if (event->kind == EVENT_QUESTION_END) {
        /* A question can be withdrawn while its reason is being typed, which then joins the draft.
         */
        if (screen->approval.is_explaining)
            input_replace(screen->composer.input, 0,
                          buffer_text(&screen->approval.explanation.typed));
        approval_release(&screen->approval);
    } else if (event->kind == EVENT_DONE && event->failed) {
        screen_return_queued(screen);
    } else if (event->kind == EVENT_DONE) {
        screen_stop_steering(screen);
    } else if (event->kind == EVENT_RESET) {
        screen->viewport = (struct viewport){0};
    } else if (event->kind == EVENT_NOTICE && !screen->shell->agent) {
        /* The notice comes while the shell closes, when the screen is gone. */
        complain("%s", event->text);
    }
}

static void say(void *data, const char *text, bool failed)
{
    struct screen *screen = data;
    AUTO_FREE char *styled = failed ? NULL : labels_style(text);
    if (styled)
        transcript_add_styled(&screen->transcript, styled);
    else
        transcript_say(&screen->transcript, SGR_RED, text);
}

static void on_signal(void *data, int number)
{
    struct screen *screen = data;
    screen->urgent = true;
    if (number == SIGTSTP)
        screen_suspend(screen, false);
    else if (number == SIGWINCH && terminal_is_entered())
        terminal_refresh();
}

static void on_keyboard(void *data)
{
    struct screen *screen = data;
    AUTO_FREE char *bytes = xrealloc(NULL, 64 * KIB, 1);
    /* After a suspension the user's shell has read what was ready, so a read could block. */
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) <= 0)
        return;
    ssize_t got = read(STDIN_FILENO, bytes, 64 * KIB);
    if (got > 0)
        keys_feed(&screen->keys, bytes, (size_t)got);
    else if (got == 0 || (errno != EINTR && errno != EAGAIN))
        screen->shell->exiting = true;
    watch_stop(&screen->key_timer);
    screen->key_timed_out = false;
}

static void on_key_timeout(void *data)
{
    struct screen *screen = data;
    screen->key_timed_out = true;
}

static void on_pause_over(void *data)
{
    (void)data;
}

/* Keys become answers only after the dialog is on the screen, and all that was typed before it has
 * been read. */
static void arm_approval(struct screen *screen)
{
    if (!screen->approval.open || screen->approval.armed || screen->pager)
        return;
    int64_t wait = screen->quiet_until_ms - clock_ms();
    bool unread = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
    if (wait > 0 || unread || screen->keys.pasting ||
        screen->keys.used < screen->keys.bytes.length) {
        watch_timer(&screen->arming_timer, screen->shell->loop, wait > 0 ? wait : SEQUENCE_MS,
                    on_pause_over, screen);
        return;
    }
    screen->approval.armed = screen->urgent = true;
    screen_refresh(screen);
}

/* The sandbox is probed, because the status bar says "on" only of one that has answered. */
static void probe_sandbox(const struct screen *screen)
{
    struct sandbox *sandbox = agent_sandbox(screen->shell->agent);
    if (sandbox_policy(sandbox)->mode != SANDBOX_OFF && sandbox_health(sandbox) == SANDBOX_UNTRIED)
        sandbox_probe(sandbox);
}

/* After `bg`, or a `kill` of the stopped job, touching the terminal would only stop dgc again. */
static bool claim_terminal(struct screen *screen)
{
    if (terminal_is_entered())
        return true;
    if (!terminal_enter())
        return false;
    screen->urgent = true;
    screen->approval.armed = false;
    leave_time_to_read(screen);
    return true;
}

static void wait_for_something(struct screen *screen)
{
    struct loop *loop = screen->shell->loop;
    if (!claim_terminal(screen)) {
        loop_step_within(loop, BACKGROUND_MS);
        return;
    }
    screen_refresh(screen);
    attention_show(&screen->attention, &screen->shell->config->settings,
                   agent_is_busy(screen->shell->agent));
    probe_sandbox(screen);
    arm_approval(screen);
    if (keys_are_waiting(&screen->keys) && !watch_is_active(&screen->key_timer))
        watch_timer(&screen->key_timer, loop, SEQUENCE_MS, on_key_timeout, screen);
    watch_readable(&screen->keyboard, loop, STDIN_FILENO, on_keyboard, screen);
    loop_step(loop);
    watch_stop(&screen->keyboard);
}

/* Handles one key, or turns the loop once. A slash command that asks something calls this again. */
static void step(struct screen *screen)
{
    struct press press;
    if (keys_next(&screen->keys, screen->key_timed_out, &press))
        screen_press(screen, &press);
    else
        wait_for_something(screen);
}

static bool fill_in(struct screen *screen, struct form *form)
{
    screen->form = form;
    screen->urgent = true;
    while (form->state == FORM_OPEN && !screen->shell->exiting)
        step(screen);
    screen->form = NULL;
    return form->state == FORM_ACCEPTED;
}

static long choose(void *data, const char *title, const struct strings *choices)
{
    AUTO(form) form = {.title = title, .choices = choices};
    return fill_in(data, &form) ? form_choice(&form) : -1;
}

static char *ask(void *data, const char *title, const char *suggestion, bool secret)
{
    AUTO(form) form = {.title = title, .secret = secret};
    buffer_add_text(&form.typed, suggestion);
    return fill_in(data, &form) ? text_trimmed(form.typed.data) : NULL;
}

static bool await(void *data, const char *activity, const bool *done)
{
    struct screen *screen = data;
    screen->awaited = activity;
    screen->wait_cancelled = false;
    screen->busy_since_ms = clock_ms();
    while (!*done && !screen->wait_cancelled && !screen->shell->exiting)
        step(screen);
    screen->awaited = NULL;
    screen->stale = true;
    return *done;
}

/* Returns false, having shown nothing, if the pages fit in the transcript's part of the screen. */
static bool page_if_long(struct screen *screen, const struct pages *pages)
{
    struct pager pager = {.pages = pages};
    terminal_size(&pager.width, &pager.height);
    if (pages_fit(pages, pager.width, pager.height - ROWS_AROUND_ANSWER))
        return false;
    screen->pager = &pager;
    screen->urgent = true;
    screen->approval.armed = false;
    while (!pager.closed && !screen->shell->exiting)
        step(screen);
    screen->pager = NULL;
    /* A key that was still meant for the pager must not answer a question that waited behind it. */
    screen->quiet_until_ms = clock_ms() + PAUSE_MS;
    return true;
}

static void page(void *data, const char *title, const char *text)
{
    AUTO_FREE char *safe_title = styled_one_line(title);
    AUTO_FREE char *styled = labels_style(text);
    AUTO(strings) lines = {0};
    for (const char *at = styled; *at; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        strings_push(&lines, xstrndup(at, length));
        at += length;
    }
    const struct pages pages = pages_of_lines(safe_title, &lines);
    if (!page_if_long(data, &pages))
        say(data, text, false);
}

static void show_diff(void *data, const char *diff)
{
    struct screen *screen = data;
    AUTO(diff_listing) listing = diff_listing_read(diff);
    const struct pages pages = diff_listing_pages(&listing);
    if (page_if_long(screen, &pages))
        transcript_add_styled(&screen->transcript, listing.summary);
    else
        transcript_add_diff(&screen->transcript, &listing);
}

static void greet(struct screen *screen)
{
    const struct host *host = &screen->shell->config->host;
    const char *in_home = path_below(host->project, host->home);
    AUTO_FREE char *place = in_home ? path_join("~", in_home) : xstrdup(host->project);
    AUTO_FREE char *safe = styled_one_line(place);
    AUTO_FREE char *text =
        xformat(SGR_BOLD "dgc " DGC_VERSION SGR_RESET "  %s\n" SGR_DIM
                         "/ commands · ! run a command · @ attach a file · /help keys",
                safe);
    transcript_add_styled(&screen->transcript, text);
}

/* The prompt does not wait for the sandbox, so its state is said once it is known. */
static void announce_status(struct screen *screen)
{
    const struct shell *shell = screen->shell;
    struct sandbox *sandbox = agent_sandbox(shell->agent);
    bool off = sandbox_policy(sandbox)->mode == SANDBOX_OFF;
    bool known = sandbox_health(sandbox) == SANDBOX_WORKING ||
                 sandbox_health(sandbox) == SANDBOX_UNAVAILABLE;
    if (screen->status_announced || (!off && !known))
        return;
    screen->status_announced = screen->stale = true;
    AUTO(buffer) status = {0};
    shell_write_status(shell, false, &status);
    if (off || sandbox_health(sandbox) == SANDBOX_UNAVAILABLE)
        transcript_say(&screen->transcript, SGR_RED, status.data);
    else if (!shell->config->settings.has_model || traits_of(sandbox_policy(sandbox)).is_advisory)
        transcript_say(&screen->transcript, "", status.data);
    if (!shell->config->settings.has_model && !shell->config->settings.engine)
        transcript_add_styled(&screen->transcript, "No model is set yet. Type " SGR_BOLD SGR_ACCENT
                                                   "/connect" SGR_RESET " to choose one.");
}

/* The draft goes before whatever has been typed since. */
static void offer_connect(struct screen *screen)
{
    char *draft = dispatch_offer_connect(screen->shell);
    if (!draft)
        return;
    screen_return_queued(screen);
    strings_push(&screen->queue, draft);
    screen_return_queued(screen);
    screen->urgent = true;
}

static bool serve(struct screen *screen, struct error *error)
{
    struct shell *shell = screen->shell;
    screen->transcript.directory = shell->config->host.state;
    screen->transcript.working_directory = shell->config->host.directory;
    agent_count_lines(shell->agent);
    greet(screen);
    if (!dispatch_start(shell, error))
        return false;
    if (shell->arguments->prompt) {
        AUTO_FREE char *line = text_trimmed(shell->arguments->prompt);
        strings_add(&screen->queue, line);
    }
    screen->urgent = true;
    screen_refresh(screen);
    while (!shell->exiting) {
        announce_status(screen);
        offer_connect(screen);
        screen_run_queued(screen);
        if (!shell->exiting)
            step(screen);
    }
    return true;
}

static void screen_release(struct screen *screen)
{
    input_free(screen->composer.input);
    composer_release(&screen->composer);
    history_release(&screen->history);
    transcript_release(&screen->transcript);
    approval_release(&screen->approval);
    strings_release(&screen->steering);
    strings_release(&screen->queue);
    free(screen->mode_hint);
    keys_release(&screen->keys);
    free(screen->drawn_status);
}

enum screen_outcome screen_run(struct shell *shell, struct error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || text_equal(getenv("TERM"), "dumb"))
        return SCREEN_IMPOSSIBLE;
    AUTO(screen) screen = {.shell = shell, .history.directory = shell->config->host.state};
    const struct view view = {on_event, say,     show_diff, on_signal, choose, ask,
                              await,    &screen, true,      key_help,  page};
    /* The shell catches its signals first, since ncurses takes those that nobody has. */
    bool opened = shell_open(shell, &view, error);
    if (!opened || !terminal_open() || !(screen.composer.input = input_new())) {
        terminal_close();
        shell_close(shell);
        return opened ? SCREEN_IMPOSSIBLE : SCREEN_FAILED;
    }
    screen.composer.shell = shell;
    screen.composer.history = &screen.history;
    agent_follow_typing(shell->agent, &screen.steering,
                        &input_pastes(screen.composer.input)->texts);
    attention_note_key(&screen.attention);
    bool served = serve(&screen, error);
    terminal_close();
    const char *saved_as = agent_saved_id(shell->agent);
    if (saved_as)
        complain("to go on with this conversation: dgc --resume %s", saved_as);
    shell_close(shell);
    return served ? SCREEN_DONE : SCREEN_FAILED;
}
