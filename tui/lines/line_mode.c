#include "tui/lines/line_mode.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "base/text.h"
#include "tui/lines/line_editor.h"
#include "tui/lines/line_reader.h"
#include "tui/lines/printer.h"
#include "tui/offers.h"
#include "tui/slash/dispatch.h"

struct line_mode {
    struct shell *shell;
    struct printer printer;
    struct line_reader reader;
    /* The editor is NULL unless both input and output are a terminal. */
    struct line_editor *editor;
    /* When the user last entered a line. */
    int64_t present_ms;
    bool question_is_open;
    /* What the open question asks, on one line. */
    char *title;
    bool always_is_offered;
    bool launch_is_offered;
    bool confined_is_offered;
    /* What the open question offers to pick from, borrowed until it ends, or NULL. */
    const struct choice_list *choice;
    /* The rules that the open question lets the user edit. */
    struct strings rules;
    /* The user pressed Ctrl-C during a slash command. */
    bool cancelled;
};

static void note_offers(struct line_mode *mode, const struct call_summary *call)
{
    const char *warning = offers_warning(call);
    replace_text(&mode->title, warning && call->title ? xformat("%s: %s", warning, call->title)
                                                      : xstrdup(call->title));
    mode->choice = call->choice;
    mode->always_is_offered = call->rule != NULL;
    mode->launch_is_offered = call->is_about_hosts;
    mode->confined_is_offered = call->offers_confined;
    strings_release(&mode->rules);
    if (offers_are_editable(call->rules))
        strings_extend(&mode->rules, call->rules);
}

static void ring_if_due(const struct line_mode *mode, const struct event *event)
{
    const struct settings *settings = &mode->shell->config->settings;
    double unattended = (double)(clock_ms() - mode->present_ms) / 1000;
    bool is_due = event->kind == EVENT_QUESTION ||
                  (event->kind == EVENT_DONE && unattended >= settings->notify_after);
    if (is_due && settings->notify && mode->printer.for_person)
        fd_write_all(mode->printer.fd, "\a", 1);
}

static void on_event(void *data, const struct event *event)
{
    struct line_mode *mode = data;
    /* Other tasks go on while one asks, and must not push the question out of sight. */
    if (mode->question_is_open && event->kind == EVENT_CALL_PROGRESS)
        return;
    if (mode->editor)
        line_editor_hide(mode->editor);
    printer_show(&mode->printer, event);
    ring_if_due(mode, event);
    if (mode->editor)
        line_editor_redraw(mode->editor);
    if (event->kind == EVENT_QUESTION)
        note_offers(mode, event->call);
    if (event->kind == EVENT_QUESTION || event->kind == EVENT_QUESTION_END)
        mode->question_is_open = event->kind == EVENT_QUESTION;
    mode->shell->exiting = mode->shell->exiting || mode->printer.broken;
}

static void say(void *data, const char *text, bool failed)
{
    struct line_mode *mode = data;
    printer_lines(&mode->printer, failed ? STYLE_BAD : STYLE_PLAIN, text);
}

static void show_diff(void *data, const char *diff)
{
    struct line_mode *mode = data;
    printer_diff(&mode->printer, diff);
}

static void on_signal(void *data, int number)
{
    struct line_mode *mode = data;
    mode->cancelled = mode->cancelled || number == SIGINT;
    line_editor_signal(mode->editor, number);
}

static bool understand(const struct line_mode *mode, const char *line, enum answer *answer)
{
    AUTO_FREE char *trimmed = text_trimmed(line);
    AUTO_FREE char *word = text_lowered(trimmed);
    if (text_in(word, (const char *const[]){"y", "yes", "once", NULL}))
        *answer = ANSWER_ONCE;
    else if (mode->launch_is_offered && text_in(word, (const char *const[]){"l", "launch", NULL}))
        *answer = ANSWER_LAUNCH;
    else if (mode->always_is_offered && text_in(word, (const char *const[]){"a", "always", NULL}))
        *answer = ANSWER_ALWAYS;
    else if (mode->confined_is_offered &&
             text_in(word, (const char *const[]){"c", "confined", NULL}))
        *answer = ANSWER_CONFINED;
    else
        return text_in(word, (const char *const[]){"", "n", "no", "deny", NULL});
    return true;
}

/* Returns the line, which the caller frees, or NULL when it was cancelled or `*open` became
 * false. */
static char *read_line(struct line_mode *mode, const bool *open)
{
    char *line = NULL;
    while (*open && !mode->cancelled && !mode->shell->exiting && !mode->reader.ended &&
           !(line = line_reader_take(&mode->reader)))
        line_reader_step(&mode->reader);
    mode->present_ms = clock_ms();
    /* The terminal has echoed the newline. */
    mode->printer.mid_line = mode->printer.mid_line && !line;
    mode->reader.ended = false;
    return line;
}

/* Prompts, and then reads as `read_line` does. */
static char *read_answer(struct line_mode *mode, const char *prompt, const bool *open)
{
    /* What was typed before the question appeared was not meant for it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    line_reader_discard(&mode->reader);
    printer_prompt(&mode->printer, prompt);
    mode->cancelled = false;
    return read_line(mode, open);
}

/* The terminal reports an unfinished line only outside of its canonical mode. */
static bool more_is_typed(const struct line_mode *mode)
{
    struct termios modes;
    if (mode->reader.pending.length || tcgetattr(STDIN_FILENO, &modes) != 0)
        return mode->reader.pending.length > 0;
    struct termios by_bytes = modes;
    by_bytes.c_lflag &= ~(tcflag_t)ICANON;
    by_bytes.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &by_bytes);
    bool is_waiting = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    return is_waiting;
}

/* Denies with a reason, which begins with `start` unless that is empty. The reason goes on after a
 * backslash and to the end of a paste. An empty one leaves the question open. */
static void explain_denial(struct line_mode *mode, const char *start)
{
    const bool *open = &mode->question_is_open;
    AUTO(buffer) reason = {0};
    AUTO_FREE char *line = *start
                               ? xstrdup(start)
                               : read_answer(mode, "  Your reason (Enter alone goes back): ", open);
    while (line && *open) {
        bool continues = text_ends_with(line, "\\");
        buffer_add(&reason, line, strlen(line) - continues);
        if (!continues && !more_is_typed(mode))
            break;
        buffer_add_text(&reason, "\n");
        replace_text(&line, read_line(mode, open));
    }
    AUTO_FREE char *trimmed = text_trimmed(buffer_text(&reason));
    if (!line || !*open || !*trimmed || text_equal(trimmed, "\033"))
        return;
    mode->question_is_open = false;
    agent_deny(mode->shell->agent, trimmed);
    shell_show_notices(mode->shell);
}

/* Returns what follows the answer "r" or "reason" in `line`, or NULL for another answer. */
static const char *after_reason_key(const char *line)
{
    line += strspn(line, " ");
    size_t length = strcspn(line, " ");
    AUTO_FREE char *word = xstrndup(line, length);
    bool is_key = text_equal_folded(word, "r") || text_equal_folded(word, "reason");
    return is_key ? line + length + strspn(line + length, " ") : NULL;
}

/* Answers "always" with patterns that the user types. Cancelling leaves the question open. */
static void edit_rules(struct line_mode *mode)
{
    AUTO(strings) edited = {0};
    for (size_t i = 0; i < mode->rules.count; i++) {
        AUTO_FREE char *title = offers_title(&mode->rules, i);
        AUTO_FREE char *pattern = offers_pattern(&mode->rules, i);
        AUTO_FREE char *prompt = xformat("  %s [%s]: ", title, pattern);
        AUTO_FREE char *line = read_answer(mode, prompt, &mode->question_is_open);
        if (!line || !mode->question_is_open)
            return;
        offers_add_edited(&edited, &mode->rules, i, *line ? line : pattern);
    }
    mode->question_is_open = false;
    agent_answer_with_rules(mode->shell->agent, &edited);
    shell_show_notices(mode->shell);
}

static void ask_permission(struct line_mode *mode)
{
    AUTO_FREE char *prompt = xformat(
        "  %s [y]es once, %s%s%s%sno with a [r]eason, [N]o: ", mode->title,
        mode->launch_is_offered ? "this [l]aunch, " : "",
        mode->always_is_offered ? "[a]lways, " : "", mode->rules.count ? "[e]dit the rule, " : "",
        mode->confined_is_offered ? "[c]onfined mode, " : "");
    AUTO_FREE char *line = read_answer(mode, prompt, &mode->question_is_open);
    if (line && mode->rules.count &&
        (text_equal_folded(line, "e") || text_equal_folded(line, "edit"))) {
        edit_rules(mode);
        return;
    }
    const char *reason = line ? after_reason_key(line) : NULL;
    if (reason) {
        explain_denial(mode, reason);
        return;
    }
    enum answer answer = ANSWER_DENY;
    if (!mode->question_is_open || (line && !understand(mode, line, &answer)))
        return;
    mode->question_is_open = false;
    agent_answer(mode->shell->agent, answer);
    shell_show_notices(mode->shell);
}

/* Marks in `chosen`, which has room for `count`, the items that a line of numbers names. Returns
 * false unless it names one, or several where that is allowed. */
static bool read_numbers(const char *line, const struct choice_list *choice, bool *chosen,
                         size_t count)
{
    AUTO(strings) numbers = {0};
    strings_split(&numbers, line, ", ");
    for (size_t i = 0; i < numbers.count; i++) {
        unsigned long number = strtoul(numbers.items[i], NULL, 10);
        if (!number || number > count)
            return false;
        chosen[number - 1] = true;
    }
    return numbers.count == 1 || (numbers.count && choice->allows_several);
}

/* An answer that cannot be used leaves the question open, and so is asked for again. */
static void ask_choice(struct line_mode *mode)
{
    const struct choice_list *choice = mode->choice;
    size_t own = choice->labels.count;
    size_t count = own + (choice->own_label != NULL);
    AUTO_FREE char *prompt = xformat(
        "  %s from 1 to %zu%s; Enter declines: ", choice->allows_several ? "Numbers" : "A number",
        count, choice->own_label ? ", or your own words" : "");
    AUTO_FREE char *line = read_answer(mode, prompt, &mode->question_is_open);
    AUTO_FREE char *words = text_trimmed(line ? line : "");
    AUTO_FREE bool *chosen = xcalloc(own + 1, sizeof(*chosen));
    if (!mode->question_is_open)
        return;
    if (!*words) {
        agent_answer(mode->shell->agent, ANSWER_DENY);
        return;
    }
    bool is_numbers = !words[strspn(words, "0123456789, ")];
    if (is_numbers ? !read_numbers(words, choice, chosen, count) : !choice->own_label) {
        AUTO_FREE char *hint = xformat(" To send it as your own words, type %zu first.", count);
        AUTO_FREE char *why =
            xformat("  That is not one of the listed numbers.%s", choice->own_label ? hint : "");
        printer_lines(&mode->printer, STYLE_BAD, why);
        return;
    }
    if (is_numbers)
        *words = '\0';
    if (chosen[own]) {
        replace_text(&line, read_answer(mode, "  Your words: ", &mode->question_is_open));
        replace_text(&words, text_trimmed(line ? line : ""));
        if (!*words || !mode->question_is_open)
            return;
    }
    agent_pick(mode->shell->agent, &(struct pick){chosen, words});
    shell_show_notices(mode->shell);
}

static char *ask(void *data, const char *title, const char *suggestion, bool secret)
{
    AUTO_FREE char *prompt =
        *suggestion ? xformat("%s [%s]: ", title, suggestion) : xformat("%s: ", title);
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0)
        return NULL;
    struct termios unseen = modes;
    unseen.c_lflag = (modes.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    tcsetattr(STDIN_FILENO, TCSADRAIN, secret ? &unseen : &modes);
    AUTO_FREE char *line = read_answer(data, prompt, &(bool){true});
    tcsetattr(STDIN_FILENO, TCSADRAIN, &modes);
    return line ? text_trimmed(*line ? line : suggestion) : NULL;
}

static long choose(void *data, const char *title, const struct strings *choices)
{
    AUTO(buffer) list = {0};
    for (size_t i = 0; i < choices->count; i++)
        buffer_format(&list, "%3zu  %s\n", i + 1, choices->items[i]);
    say(data, buffer_text(&list), false);
    AUTO_FREE char *prompt = xformat("%s (1 to %zu)", title, choices->count);
    AUTO_FREE char *answer = ask(data, prompt, "", false);
    double number = 0;
    return answer && text_to_number(answer, &number) && number >= 1 &&
                   number <= (double)choices->count
               ? (long)number - 1
               : -1;
}

static bool await(void *data, const char *activity, const bool *done)
{
    struct line_mode *mode = data;
    printer_lines(&mode->printer, STYLE_DIM, activity);
    mode->cancelled = false;
    while (!*done && !mode->cancelled && !mode->shell->exiting)
        loop_step(mode->shell->loop);
    return *done;
}

static char *next_line(struct line_mode *mode)
{
    AUTO_FREE char *draft = dispatch_offer_connect(mode->shell);
    if (draft && mode->editor)
        line_editor_suggest(mode->editor, draft);
    if (mode->editor)
        return line_editor_read(mode->editor);
    char *line = NULL;
    while (!mode->shell->exiting && !(line = line_reader_take(&mode->reader)) &&
           !mode->reader.ended)
        line_reader_step(&mode->reader);
    return line;
}

static void greet(struct line_mode *mode)
{
    const struct settings *settings = &mode->shell->config->settings;
    AUTO(buffer) out = {0};
    buffer_format(&out, "dgc " DGC_VERSION ", model %s, %s mode. /help lists the commands.\n",
                  settings->model, permission_mode_name(settings->mode));
    shell_write_status(mode->shell, false, &out);
    const char *gap = agent_boundary_gap(mode->shell->agent);
    if (gap && !settings->engine)
        buffer_format(&out, "Commands still ask, because %s.\n", gap);
    if (!settings->has_model && !settings->engine)
        buffer_add_text(&out, "No model is set yet. Type /connect to choose one.\n");
    printer_lines(&mode->printer, STYLE_PLAIN, out.data);
}

static void serve(struct line_mode *mode)
{
    struct shell *shell = mode->shell;
    while (!shell->exiting) {
        if (mode->question_is_open && mode->choice) {
            ask_choice(mode);
        } else if (mode->question_is_open) {
            ask_permission(mode);
        } else if (agent_is_busy(shell->agent)) {
            loop_step(shell->loop);
        } else {
            AUTO_FREE char *line = next_line(mode);
            if (!line)
                return;
            mode->present_ms = clock_ms();
            dispatch_line(shell, line);
        }
    }
}

bool line_mode_run(struct shell *shell, struct error *error)
{
    struct line_mode mode = {.shell = shell, .present_ms = clock_ms()};
    printer_open(&mode.printer, STDOUT_FILENO);
    mode.printer.for_person = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (mode.printer.for_person)
        mode.editor = line_editor_new(shell);
    struct view view = {on_event, say, show_diff, mode.editor ? on_signal : NULL,
                        choose,   ask, await,     .data = &mode};
    if (!isatty(STDIN_FILENO))
        view = (struct view){on_event, say, show_diff, .data = &mode};
    bool served = shell_open(shell, &view, error);
    mode.reader.loop = shell->loop;
    served = served && dispatch_start(shell, error);
    if (served && view.choose)
        greet(&mode);
    if (served && shell->arguments->prompt)
        dispatch_line(shell, shell->arguments->prompt);
    if (served)
        serve(&mode);
    shell_close(shell);
    printer_release(&mode.printer);
    strings_release(&mode.rules);
    free(mode.title);
    if (mode.reader.error.message)
        served = error_set(error, "%s", mode.reader.error.message);
    line_reader_release(&mode.reader);
    line_editor_free(mode.editor);
    return served;
}
