/* The state of the full screen, which screen.c, draw.c and actions.c share. */
#ifndef TUI_SCREEN_STATE_H
#define TUI_SCREEN_STATE_H

#include "tui/screen/approval.h"
#include "tui/screen/attention.h"
#include "tui/screen/composer.h"
#include "tui/screen/form.h"
#include "tui/screen/pager.h"
#include "tui/screen/viewport.h"
#include "tui/shell/shell.h"

enum {
    /* The pause in typing after which a key can be meant for a dialog. */
    PAUSE_MS = 700,
    /* Nobody reads a question and answers it in less time than this. */
    READING_MS = 400,
};

struct screen {
    struct shell *shell;
    struct transcript transcript;
    struct viewport viewport;
    struct history history;
    struct composer composer;
    struct approval approval;
    /* The form of the slash command that is asking, borrowed, or NULL. */
    struct form *form;
    /* The pager that covers the screen, borrowed, or NULL. */
    struct pager *pager;
    /* Lines that wait for the turn's next request. They come before all of the queue. */
    struct strings steering;
    /* Lines that wait for the agent to be idle. */
    struct strings queue;
    /* What a slash command is waiting for, borrowed, or NULL. */
    const char *awaited;
    bool wait_cancelled;
    /* A hint, which is shown until the next key. It is static, or `mode_hint`. */
    const char *hint;
    char *mode_hint;
    struct attention attention;
    int64_t busy_since_ms;
    /* No key is an answer before this time. */
    int64_t quiet_until_ms;

    bool status_announced;

    struct keys keys;
    struct watch keyboard;
    struct watch key_timer;
    bool key_timed_out;
    struct watch arming_timer;
    struct watch frame_timer;
    /* Something has changed since the last drawing. If that is `urgent`, it is shown at once. */
    bool stale;
    bool urgent;
    int64_t drawn_ms;
    char *drawn_status;
};

#endif
