#include "tui/screen/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "tui/screen/pen.h"
#include "tui/screen/styled.h"

/* These switch bracketed paste, and mouse reports for the wheel. */
#define MODES_ON "\033[?2004h\033[?1000h\033[?1006h"
#define MODES_OFF "\033[?1006l\033[?1000l\033[?2004l"
/* A terminal that keeps no stack of titles is left with an empty one, and shows its default. */
#define SAVE_TITLE "\033[22;2t"
#define RESTORE_TITLE "\033]2;\033\\\033[23;2t"

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/* This state is global, as ncurses' own is, and because a crash handler can be given nothing
 * else. */
static struct {
    SCREEN *screen;
    bool colour;
    volatile sig_atomic_t entered;
    const char *title;
    struct termios original;
    struct buffer restore_sequence;
    struct sigaction previous[COUNT_OF(fatal_signals)];
} terminal;

void frame_release(struct frame *frame)
{
    strings_release(&frame->rows);
}

static void put_back_handlers(void)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &terminal.previous[i], NULL);
}

/* ncurses may be what crashed, so this uses only what was prepared. */
static void on_crash(int number)
{
    if (terminal.title)
        fd_write_all(STDOUT_FILENO, RESTORE_TITLE, strlen(RESTORE_TITLE));
    if (terminal.entered) {
        fd_write_all(STDOUT_FILENO, terminal.restore_sequence.data,
                     terminal.restore_sequence.length);
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal.original);
    }
    put_back_handlers();
    raise(number);
}

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value && (intptr_t)value != -1 ? value : "";
}

static void prepare_for_crashes(void)
{
    buffer_format(&terminal.restore_sequence, MODES_OFF SGR_RESET "%s%s", capability("cnorm"),
                  capability("rmcup"));
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &terminal.previous[i]);
}

bool terminal_open(void)
{
    if (text_is_empty(getenv("TERM")) || tcgetattr(STDIN_FILENO, &terminal.original) != 0)
        return false;
    /* LINES and COLUMNS, if exported, would pin the size. */
    use_env(FALSE);
    use_tioctl(TRUE);
    terminal.screen = newterm(NULL, stdout, stdin);
    if (!terminal.screen)
        return false;
    if (!*capability("cup")) {
        endwin();
        delscreen(terminal.screen);
        terminal.screen = NULL;
        return false;
    }
    terminal.colour = text_is_empty(getenv("NO_COLOR")) && has_colors() && start_color() == OK &&
                      use_default_colors() == OK;
    raw();
    noecho();
    nonl();
    typeahead(-1);
    def_prog_mode();
    prepare_for_crashes();
    terminal_enter();
    return true;
}

void terminal_size(int *width, int *height)
{
    *width = COLS;
    *height = LINES;
}

void terminal_refresh(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

bool terminal_is_entered(void)
{
    return terminal.entered;
}

bool terminal_enter(void)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return false;
    terminal.entered = true;
    reset_prog_mode();
    fd_write_all(STDOUT_FILENO, MODES_ON, strlen(MODES_ON));
    terminal_refresh();
    return true;
}

void terminal_set_title(const char *title)
{
    if (!terminal.entered || title == terminal.title)
        return;
    AUTO_FREE char *sequence =
        title ? xformat("%s\033]2;%s\033\\", terminal.title ? "" : SAVE_TITLE, title)
              : xstrdup(RESTORE_TITLE);
    fd_write_all(STDOUT_FILENO, sequence, strlen(sequence));
    terminal.title = title;
}

void terminal_ring(void)
{
    if (terminal.entered)
        fd_write_all(STDOUT_FILENO, "\a", 1);
}

void terminal_leave(void)
{
    if (!terminal.entered)
        return;
    terminal_set_title(NULL);
    fd_write_all(STDOUT_FILENO, MODES_OFF, strlen(MODES_OFF));
    endwin();
    tcsetattr(STDIN_FILENO, TCSADRAIN, &terminal.original);
    terminal.entered = false;
}

static void use_pen(const struct pen *pen)
{
    static const struct {
        unsigned effect;
        attr_t attribute;
    } effects[] = {{PEN_BOLD, A_BOLD},
                   {PEN_DIM, A_DIM},
                   {PEN_ITALIC, A_ITALIC},
                   {PEN_UNDERLINE, A_UNDERLINE},
                   {PEN_REVERSE, A_REVERSE}};
    attr_t attributes = A_NORMAL;
    for (size_t i = 0; i < COUNT_OF(effects); i++)
        attributes |= pen->effects & effects[i].effect ? effects[i].attribute : A_NORMAL;
    bool coloured =
        terminal.colour && (pen->foreground != PEN_DEFAULT || pen->background != PEN_DEFAULT);
    int pair = coloured ? alloc_pair(pen_colour_among(pen->foreground, COLORS),
                                     pen_colour_among(pen->background, COLORS))
                        : 0;
    if (pair < 0)
        pair = 0;
    attr_set(attributes, 0, &pair);
}

static void draw_row(int row, const char *text)
{
    struct pen pen = PEN_PLAIN;
    move(row, 0);
    use_pen(&pen);
    for (int column = 0; *text;) {
        struct token token = styled_token(text);
        const wchar_t character = token.code < ' ' ? L' ' : (wchar_t)token.code;
        column += token.width;
        if (token.is_sequence) {
            pen_apply(&pen, text);
            use_pen(&pen);
        } else if (column <= COLS) {
            addnwstr(&character, 1);
        }
        text += token.length;
    }
}

void terminal_draw(const struct frame *frame)
{
    if (!terminal.entered)
        return;
    erase();
    for (size_t row = 0; row < frame->rows.count && row < (size_t)LINES; row++)
        draw_row((int)row, frame->rows.items[row]);
    move(frame->cursor_row < 0 ? LINES - 1 : frame->cursor_row,
         frame->cursor_row < 0 ? 0 : frame->cursor_column);
    refresh();
    curs_set(frame->cursor_row >= 0);
}

void terminal_close(void)
{
    if (!terminal.screen)
        return;
    terminal_leave();
    put_back_handlers();
    delscreen(terminal.screen);
    terminal.screen = NULL;
    buffer_release(&terminal.restore_sequence);
}
