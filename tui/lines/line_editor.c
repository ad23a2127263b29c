#include "tui/lines/line_editor.h"

#include <errno.h>
#include <histedit.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "base/text.h"
#include "tui/editing/completion.h"
#include "tui/editing/history.h"

enum {
    HISTORY_SIZE = 1000,
    MAX_LISTED = 100,
    MAX_CHARACTERS = 100000,
};

struct line_editor {
    struct shell *shell;
    EditLine *line;
    History *history;
    struct history saved;
    char *prompt;
    bool editing;
    bool abandoned;
    bool readable;
    bool overflowed;
};

static struct line_editor *editor_of(EditLine *line)
{
    struct line_editor *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static char *prompt_of(EditLine *line)
{
    return editor_of(line)->prompt;
}

static void on_readable(void *data)
{
    struct line_editor *editor = data;
    editor->readable = true;
}

/* Input is read one byte at a time, so that what is typed ahead stays with the terminal. */
static bool next_byte(struct line_editor *editor, char *byte)
{
    struct watch watch = {0};
    fflush(stdout);
    editor->readable = false;
    watch_readable(&watch, editor->shell->loop, STDIN_FILENO, on_readable, editor);
    while (!editor->readable && !editor->abandoned && !editor->shell->exiting)
        loop_step(editor->shell->loop);
    watch_stop(&watch);
    return !editor->abandoned && !editor->shell->exiting && read(STDIN_FILENO, byte, 1) == 1;
}

static int next_character(EditLine *line, wchar_t *character)
{
    struct line_editor *editor = editor_of(line);
    const LineInfoW *info = el_wline(line);
    mbstate_t state = {0};
    char byte = 0;
    editor->overflowed = info->lastchar - info->buffer > MAX_CHARACTERS;
    while (next_byte(editor, &byte)) {
        /* The rest of the line must not become a prompt of its own. */
        if (editor->overflowed && byte != '\n' && byte != '\r')
            continue;
        size_t result = mbrtowc(character, &byte, 1, &state);
        if (result == (size_t)-1)
            state = (mbstate_t){0};
        else if (result != (size_t)-2)
            return 1;
    }
    errno = EIO;
    return -1;
}

static void list_choices(const struct strings *choices)
{
    putchar('\n');
    for (size_t i = 0; i < choices->count && i < MAX_LISTED; i++)
        printf("  %s\n", choices->items[i]);
    if (choices->count > MAX_LISTED)
        printf("  and %zu more\n", choices->count - MAX_LISTED);
}

static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    const LineInfo *info = el_line(line);
    AUTO_FREE char *typed = xstrndup(info->buffer, (size_t)(info->cursor - info->buffer));
    AUTO(completion) completion = {0};
    completion_find(&completion, editor_of(line)->shell, typed);
    AUTO_FREE char *common = completion_common(&completion);
    if (!completion.choices.count)
        return CC_REFRESH_BEEP;
    if (completion.choices.count > 1 && strlen(common) <= completion.replaced) {
        list_choices(&completion.choices);
        return CC_REDISPLAY;
    }
    el_deletestr(line, (int)mbstowcs(NULL, typed + strlen(typed) - completion.replaced, 0));
    el_insertstr(line, common);
    return CC_REFRESH;
}

struct line_editor *line_editor_new(struct shell *shell)
{
    struct line_editor *editor = xcalloc(1, sizeof(*editor));
    *editor = (struct line_editor){shell, el_init("dgc", stdin, stdout, stderr), history_init(),
                                   .prompt = xstrdup("dgc> ")};
    if (!editor->line || !editor->history) {
        line_editor_free(editor);
        return NULL;
    }
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_SIZE);
    history(editor->history, &event, H_SETUNIQUE, 1);
    editor->saved.directory = shell->config->host.state;
    const struct strings *earlier = history_entries(&editor->saved);
    for (size_t i = earlier->count > HISTORY_SIZE ? earlier->count - HISTORY_SIZE : 0;
         i < earlier->count; i++)
        history(editor->history, &event, H_ENTER, earlier->items[i]);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_PROMPT, prompt_of);
    el_set(editor->line, EL_HIST, history, editor->history);
    el_wset(editor->line, EL_GETCFN, next_character);
    /* The narrow call would copy both names, and never free them. */
    el_wset(editor->line, EL_ADDFN, L"complete", L"Complete a command or a path", complete);
    el_set(editor->line, EL_BIND, "^I", "complete", NULL);
    el_set(editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor->line, EL_BIND, "\\e[1;5C", "em-next-word", NULL);
    el_set(editor->line, EL_BIND, "\\e[1;5D", "ed-prev-word", NULL);
    el_set(editor->line, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    return editor;
}

char *line_editor_read(struct line_editor *editor)
{
    int length = 0;
    editor->editing = true;
    editor->abandoned = false;
    el_resize(editor->line);
    /* libedit would show the prompt first, and a Ctrl-D typed at that moment would be lost. */
    el_set(editor->line, EL_PREP_TERM, 1);
    const char *typed = el_gets(editor->line, &length);
    editor->editing = false;
    if (!typed || editor->abandoned || editor->shell->exiting) {
        puts(editor->abandoned ? "^C" : "");
        fflush(stdout);
        return editor->abandoned ? xstrdup("") : NULL;
    }
    if (editor->overflowed)
        puts("That line is over the limit of 100,000 characters; attach a file with @ instead.");
    fflush(stdout);
    if (editor->overflowed)
        return xstrdup("");
    history_add(&editor->saved, typed, true);
    char *text = text_trimmed(typed);
    HistEvent event;
    if (*text)
        history(editor->history, &event, H_ENTER, text);
    return text;
}

/* Pushed text would act as keys, so it is recalled from the history with Ctrl-P. */
void line_editor_suggest(struct line_editor *editor, const char *text)
{
    HistEvent event;
    history(editor->history, &event, H_ENTER, text);
    el_push(editor->line, "\020");
}

void line_editor_hide(struct line_editor *editor)
{
    if (editor->editing) {
        putchar('\n');
        fflush(stdout);
    }
}

void line_editor_redraw(struct line_editor *editor)
{
    if (editor->editing)
        el_set(editor->line, EL_REFRESH);
}

void line_editor_signal(struct line_editor *editor, int signal_number)
{
    if (signal_number == SIGINT) {
        editor->abandoned = true;
    } else if (signal_number == SIGWINCH) {
        el_resize(editor->line);
    } else if (!editor->editing) {
        signals_raise_default(signal_number);
    } else {
        el_set(editor->line, EL_PREP_TERM, 0);
        signals_raise_default(signal_number);
        el_set(editor->line, EL_PREP_TERM, 1);
        line_editor_redraw(editor);
    }
}

void line_editor_free(struct line_editor *editor)
{
    if (!editor)
        return;
    if (editor->line)
        el_end(editor->line);
    if (editor->history)
        history_end(editor->history);
    history_release(&editor->saved);
    free(editor->prompt);
    free(editor);
}
