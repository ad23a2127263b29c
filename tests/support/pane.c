#include "tests/support/pane.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/glob.h"
#include "base/loop.h"

/* From the project, since a socket's whole path may be too long. */
#define SOCKET "../../../tmux"

const char *tmux(const char *const *arguments)
{
    AUTO(strings) argv = {0};
    strings_add_each(&argv, "/usr/bin/env", "tmux", "-N", "-u", "-S", SOCKET, NULL);
    for (; *arguments; arguments++)
        strings_add(&argv, *arguments);
    struct outcome outcome = finish(start((const char *const *)argv.items));
    assert_string_equal(outcome.err, "");
    return outcome.out;
}

void pane_open(int width, int height)
{
    const char *settings = put("~/tmux.conf", "set -g status off\nset -g escape-time 0\n"
                                              "set -g default-terminal screen-256color\n");
    set_variable("DGC", dgc_path());
    start(ARGS("/usr/bin/env", "tmux", "-D", "-u", "-S", SOCKET, "-f", settings));
    await("tmux -N -S " SOCKET " show -g status 2>/dev/null");
    tmux(ARGS("new", "-d", "-x", fmt("%d", width), "-y", fmt("%d", height), "env", "PS1=$ ", "bash",
              "--norc"));
    pane_shows("$");
}

void pane_launch(const char *options)
{
    put_program("~/launch", "#!/bin/sh\necho $$ > ~/pid\nulimit -c 0\nexec \"$DGC\" \"$@\"\n");
    pane_enter(fmt("clear; ~/launch %s; echo \"dgc ended:\" $?", options));
}

void pane_start(const char *options)
{
    pane_open(80, 24);
    pane_launch(options);
    pane_shows("ctx ");
    pane_lacks("sandbox starting");
}

void pane_finish(void)
{
    KEYS("C-u");
    pane_enter("/exit");
    assert_has(pane_shows("dgc ended: "), "dgc ended: 0");
}

pid_t pane_pid(void)
{
    return (pid_t)strtol(get("~/pid"), NULL, 10);
}

void pane_keys(const char *const *keys)
{
    for (; *keys; keys++)
        tmux(ARGS("send-keys", "--", *keys));
}

void pane_enter(const char *line)
{
    tmux(ARGS("send-keys", "-l", "--", fmt("%s\r", line)));
}

void pane_paste(const char *text)
{
    tmux(ARGS("load-buffer", put("~/clipboard", text), ";", "paste-buffer", "-p"));
}

void pane_resize(int width, int height)
{
    tmux(ARGS("resize-window", "-x", fmt("%d", width), "-y", fmt("%d", height)));
}

const char *pane_text(void)
{
    return tmux(ARGS("capture-pane", "-p"));
}

struct pen pane_pen(const char *text)
{
    const char *screen = tmux(ARGS("capture-pane", "-p", "-e"));
    struct pen pen = PEN_PLAIN;
    assert_has(screen, text);
    for (const char *at = screen, *end = strstr(screen, text); at < end; at++) {
        if (*at == '\033')
            pen_apply(&pen, at);
    }
    return pen;
}

typedef bool screen_check(const char *screen, const char *text);

static const char *wait_until(screen_check *holds, const char *what, const char *text)
{
    for (int64_t deadline = give_up_time();; poll(NULL, 0, 10)) {
        const char *screen = pane_text();
        if (holds(screen, text))
            return screen;
        if (clock_ms() > deadline) {
            fprintf(stderr, "expected %s:\n%s\nThe screen is:\n%s", what, text, screen);
            fail();
        }
    }
}

static bool has(const char *screen, const char *text)
{
    return strstr(screen, text) != NULL;
}

static bool has_not(const char *screen, const char *text)
{
    return !has(screen, text);
}

static bool rows_match(const char *screen, const char *expected)
{
    AUTO(strings) rows = {0};
    AUTO(strings) patterns = {0};
    strings_split(&rows, screen, "\n");
    strings_split(&patterns, expected, "\n");
    bool same = rows.count == patterns.count;
    for (size_t i = 0; same && i < rows.count; i++)
        same = glob_match_text(patterns.items[i], rows.items[i]);
    return same;
}

const char *pane_shows(const char *text)
{
    return wait_until(has, "this text", text);
}

const char *pane_lacks(const char *text)
{
    return wait_until(has_not, "this text to go", text);
}

const char *pane_is(const char *rows)
{
    return wait_until(rows_match, "these rows", rows);
}
