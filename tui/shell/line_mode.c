#include "tui/shell/line_mode.h"

#include <termios.h>
#include <unistd.h>

#include "base/program.h"
#include "base/text.h"
#include "tui/shell/line_editor.h"
#include "tui/shell/line_reader.h"
#include "tui/shell/printer.h"

struct line_mode {
    struct shell *shell;
    struct printer printer;
    struct line_reader reader;
    /* NULL unless both input and output are a terminal. */
    struct line_editor *editor;
    bool question_is_open;
    bool always_is_offered;
};

static void on_event(void *data, const struct event *event)
{
    struct line_mode *mode = data;
    if (mode->editor)
        line_editor_step_aside(mode->editor);
    printer_show(&mode->printer, event);
    if (mode->editor)
        line_editor_return(mode->editor);
    if (event->kind == EVENT_QUESTION)
        mode->always_is_offered = event->call->rule != NULL;
    if (event->kind != EVENT_NOTICE)
        mode->question_is_open = event->kind == EVENT_QUESTION;
    mode->shell->exiting = mode->shell->exiting || mode->printer.broken;
}

static void say(void *data, const char *text, bool failed)
{
    struct line_mode *mode = data;
    printer_lines(&mode->printer, failed ? STYLE_BAD : STYLE_PLAIN, text);
}

static void on_signal(void *data, int number)
{
    const struct line_mode *mode = data;
    line_editor_signal(mode->editor, number);
}

static bool understand(const struct line_mode *mode, const char *line, enum answer *answer)
{
    AUTO_FREE char *trimmed = text_trimmed(line);
    AUTO_FREE char *word = text_lowered(trimmed);
    if (text_in(word, (const char *const[]){"y", "yes", "once", NULL}))
        *answer = ANSWER_ONCE;
    else if (mode->always_is_offered && text_in(word, (const char *const[]){"a", "always", NULL}))
        *answer = ANSWER_ALWAYS;
    else
        return text_in(word, (const char *const[]){"", "n", "no", "deny", NULL});
    return true;
}

static void ask(struct line_mode *mode)
{
    /* What was typed before the question appeared was not meant for it. */
    tcflush(STDIN_FILENO, TCIFLUSH);
    buffer_release(&mode->reader.pending);
    printer_prompt(&mode->printer, mode->always_is_offered ? "  Allow? [y]es once, [a]lways, [N]o: "
                                                           : "  Allow? [y]es once, [N]o: ");
    AUTO_FREE char *line = NULL;
    while (mode->question_is_open && !mode->shell->exiting && !mode->reader.ended &&
           !(line = line_reader_take(&mode->reader)))
        line_reader_step(&mode->reader);
    /* The terminal has echoed the newline. */
    mode->printer.mid_line = mode->printer.mid_line && !line;
    mode->reader.ended = false;
    enum answer answer = ANSWER_DENY;
    if (!mode->question_is_open || (line && !understand(mode, line, &answer)))
        return;
    mode->question_is_open = false;
    agent_answer(mode->shell->agent, answer);
    shell_show_notices(mode->shell);
}

static char *next_line(struct line_mode *mode)
{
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
    printer_lines(&mode->printer, STYLE_PLAIN, out.data);
}

static void serve(struct line_mode *mode)
{
    struct shell *shell = mode->shell;
    while (!shell->exiting) {
        if (mode->question_is_open) {
            ask(mode);
        } else if (agent_is_busy(shell->agent)) {
            loop_step(shell->loop);
        } else {
            AUTO_FREE char *line = next_line(mode);
            if (!line)
                return;
            shell_submit(shell, line);
        }
    }
}

bool line_mode_run(struct shell *shell, struct error *error)
{
    struct line_mode mode = {.shell = shell};
    printer_open(&mode.printer, STDOUT_FILENO);
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
        mode.editor = line_editor_new(shell);
    const struct view view = {on_event, say, mode.editor ? on_signal : NULL, isatty(STDIN_FILENO),
                              &mode};
    bool served = shell_open(shell, &view, error);
    mode.reader.loop = shell->loop;
    if (served) {
        shell_show_notices(shell);
        if (view.can_ask)
            greet(&mode);
        serve(&mode);
    }
    shell_close(shell);
    printer_settle(&mode.printer);
    if (mode.reader.error.message)
        served = error_set(error, "%s", mode.reader.error.message);
    line_reader_release(&mode.reader);
    line_editor_free(mode.editor);
    return served;
}
