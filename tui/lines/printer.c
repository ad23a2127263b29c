#include "tui/lines/printer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "tui/call_words.h"
#include "tui/offers.h"

enum {
    OWNER_LENGTH = 40
};

static const char *const style_codes[] = {
    [STYLE_PLAIN] = "\033[0m", [STYLE_DIM] = "\033[2m",  [STYLE_BOLD] = "\033[1m",
    [STYLE_GOOD] = "\033[32m", [STYLE_BAD] = "\033[31m", [STYLE_WARNING] = "\033[33m",
};

void printer_open(struct printer *printer, int fd)
{
    bool colour =
        isatty(fd) && text_is_empty(getenv("NO_COLOR")) && !text_equal(getenv("TERM"), "dumb");
    *printer = (struct printer){.fd = fd, .colour = colour};
}

static void put(struct printer *printer, const char *text)
{
    size_t length = strlen(text);
    if (length)
        printer->mid_line = text[length - 1] != '\n';
    printer->broken = printer->broken || !fd_write_all(printer->fd, text, length);
}

static void set_style(const struct printer *printer, enum style style)
{
    if (printer->colour)
        fd_write_all(printer->fd, style_codes[style], strlen(style_codes[style]));
}

void printer_end_line(struct printer *printer)
{
    if (printer->streaming) {
        AUTO(buffer) rest = {0};
        text_filter_end(&printer->filter, &rest);
        put(printer, buffer_text(&rest));
        set_style(printer, STYLE_PLAIN);
        printer->streaming = false;
    }
    if (printer->mid_line)
        put(printer, "\n");
}

static void stream(struct printer *printer, const struct event *event)
{
    if (!printer->streaming || printer->stream != event->kind) {
        printer_end_line(printer);
        printer->streaming = true;
        printer->stream = event->kind;
        printer->filter.source = TEXT_PLAIN;
        if (event->kind == EVENT_CALL_OUTPUT)
            printer->filter.source = printer->colour ? TEXT_COMMAND_COLOURED : TEXT_COMMAND;
        if (event->kind == EVENT_REASONING)
            set_style(printer, STYLE_DIM);
    }
    AUTO(buffer) safe = {0};
    text_filter_add(&printer->filter, event->text, event->length, &safe);
    put(printer, buffer_text(&safe));
}

static void put_styled(struct printer *printer, enum style style, const char *text)
{
    AUTO_FREE char *safe = safe_text(text);
    printer_end_line(printer);
    if (style != STYLE_PLAIN)
        set_style(printer, style);
    put(printer, safe);
    if (style != STYLE_PLAIN)
        set_style(printer, STYLE_PLAIN);
}

void printer_lines(struct printer *printer, enum style style, const char *text)
{
    put_styled(printer, style, text);
    printer_end_line(printer);
}

void printer_prompt(struct printer *printer, const char *text)
{
    put_styled(printer, STYLE_BOLD, text);
}

/* Every line is marked, so that none of a command or a diff can pass for one of dgc's own. */
static void show_marked(struct printer *printer, const char *text, bool is_diff)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        size_t shown = length - (is_diff && length && text[length - 1] == '\r');
        AUTO_FREE char *line = xformat("  | %.*s", (int)shown, text);
        enum style style = STYLE_PLAIN;
        if (is_diff && (*text == '+' || *text == '-'))
            style = *text == '+' ? STYLE_GOOD : STYLE_BAD;
        printer_lines(printer, style, line);
        text += length + (text[length] ? 1 : 0);
    }
}

static void show_call(struct printer *printer, const struct call_summary *call)
{
    bool one_line = !strchr(call->subject, '\n');
    AUTO(buffer) title = {0};
    buffer_add_text(&title, "* ");
    if (call->task)
        buffer_format(&title, "Task \"%s\" asks for ", call->task);
    buffer_add_text(&title, call->tool);
    if (call->where)
        buffer_format(&title, " (%s)", call->where);
    buffer_format(&title, ": %s", one_line ? call->subject : "");
    printer_lines(printer, STYLE_BOLD, title.data);
    if (!one_line)
        show_marked(printer, call->subject, false);
}

static void show_diff(struct printer *printer, const struct call_summary *call)
{
    if (call->diff && !printer->brief)
        show_marked(printer, call->diff, true);
}

void printer_diff(struct printer *printer, const char *diff)
{
    show_marked(printer, diff, true);
}

/* Several tasks may be under way, so each of their lines says whose it is. */
static char *with_owner(const struct event *event, const char *text)
{
    AUTO_FREE char *owner = text_first_line(event->call->subject, OWNER_LENGTH);
    return text_equal(event->call->tool, "task") ? xformat("  %s: %s", owner, text)
                                                 : xformat("  %s", text);
}

static void show_progress(struct printer *printer, const struct event *event)
{
    AUTO_FREE char *line = with_owner(event, event->text);
    printer_lines(printer, STYLE_DIM, line);
}

static void show_end(struct printer *printer, const struct event *event)
{
    if (!text_equal(printer->shown_diff, event->call->diff))
        show_diff(printer, event->call);
    AUTO_FREE char *words =
        printer->for_person ? call_words_ending(event->text) : xstrdup(event->text);
    AUTO_FREE char *ending = xformat("[%s]", words);
    AUTO_FREE char *line = with_owner(event, ending);
    if (event->failed || !event->call->by_user)
        printer_lines(printer, event->failed ? STYLE_BAD : STYLE_DIM, line);
    printer_end_line(printer);
}

static void show_question(struct printer *printer, const struct event *event)
{
    /* A task's call has not been shown, and other lines may have come since any call was. */
    if (event->call != printer->last_call)
        show_call(printer, event->call);
    show_diff(printer, event->call);
    replace_text(&printer->shown_diff, xstrdup(event->call->diff));
    AUTO_FREE char *why = xformat("  Asking because %s.", event->text);
    printer_lines(printer, STYLE_WARNING, why);
    AUTO_FREE char *always = offers_describe_always(event->call);
    AUTO_FREE char *indented = always ? xformat("  %s", always) : NULL;
    if (indented)
        printer_lines(printer, STYLE_DIM, indented);
    if (event->call->offers_confined)
        printer_lines(printer, STYLE_DIM, "  " CONFINED_OFFER);
}

/* A model's words are put on one line, so that none can pass for another option. */
static void show_on_one_line(struct printer *printer, enum style style, const char *text)
{
    AUTO(strings) lines = {0};
    strings_split(&lines, text, "\n");
    AUTO_FREE char *line = strings_join(&lines, " ");
    printer_lines(printer, style, line);
}

static void show_choice(struct printer *printer, const struct choice_list *choice)
{
    show_on_one_line(printer, STYLE_BOLD, choice->question);
    for (size_t i = 0; i < choice->labels.count; i++) {
        const char *description = choice->descriptions.items[i];
        AUTO_FREE char *row = xformat("%3zu  %s%s%s", i + 1, choice->labels.items[i],
                                      *description ? " - " : "", description);
        show_on_one_line(printer, STYLE_PLAIN, row);
    }
    AUTO_FREE char *own =
        choice->own_label ? xformat("%3zu  %s", choice->labels.count + 1, choice->own_label) : NULL;
    if (own)
        printer_lines(printer, STYLE_PLAIN, own);
}

void printer_show(struct printer *printer, const struct event *event)
{
    switch (event->kind) {
    case EVENT_RESET:
    case EVENT_PROMPT:
    case EVENT_QUESTION_END:
    case EVENT_LINES_COUNTED:
        break;
    case EVENT_CALL_PROGRESS:
        printer->last_call = NULL;
        show_progress(printer, event);
        break;
    case EVENT_TEXT:
    case EVENT_REASONING:
    case EVENT_CALL_OUTPUT:
        if (event->kind == EVENT_TEXT || !printer->brief)
            stream(printer, event);
        break;
    case EVENT_CALL_START:
        printer->last_call = event->call;
        if (!event->call->by_user)
            show_call(printer, event->call);
        break;
    case EVENT_CALL_END:
        show_end(printer, event);
        printer->last_call = NULL;
        free_pointer(&printer->shown_diff);
        break;
    case EVENT_QUESTION:
        if (event->call->choice)
            show_choice(printer, event->call->choice);
        else
            show_question(printer, event);
        break;
    case EVENT_PLAN:
        printer_lines(printer, STYLE_PLAIN, event->text);
        break;
    case EVENT_MESSAGE_END:
    case EVENT_NOTICE:
    case EVENT_DONE:
        printer_end_line(printer);
        if (event->length)
            complain("%s", event->text);
        break;
    }
}

void printer_release(struct printer *printer)
{
    printer_end_line(printer);
    free_pointer(&printer->shown_diff);
}
