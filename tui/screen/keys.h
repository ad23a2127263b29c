/* Decodes a terminal's bytes into keys. A sequence that means nothing here is dropped, never
 * typed. */
#ifndef TUI_SCREEN_KEYS_H
#define TUI_SCREEN_KEYS_H

#include <stdbool.h>

#include "base/buffer.h"

#define CONTROL(letter) ((letter)&0x1F)

/* How far one notch of the wheel scrolls. */
enum {
    WHEEL_ROWS = 3
};

enum press_kind {
    PRESS_IGNORED,
    /* `text` holds one character. */
    PRESS_TEXT,
    /* `text` holds all of a paste, with plain newlines. */
    PRESS_PASTE,
    PRESS_PASTE_TOO_LONG,
    /* `character` was pressed with Ctrl, or with Alt. */
    PRESS_CONTROL,
    PRESS_ALT,
    PRESS_ENTER,
    PRESS_NEWLINE,
    PRESS_TAB,
    PRESS_BACK_TAB,
    PRESS_ESCAPE,
    PRESS_BACKSPACE,
    PRESS_DELETE,
    PRESS_UP,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_WORD_LEFT,
    PRESS_WORD_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_TOP,
    PRESS_BOTTOM,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
};

struct press {
    enum press_kind kind;
    char character;
    /* The text is borrowed until the next key. */
    const char *text;
    /* Nothing arrived together with this key, as something would in a paste that is not
     * bracketed. */
    bool alone;
    /* Nothing has arrived after this key. */
    bool last;
};

/* Zeroed, the decoder is ready for use. */
struct keys {
    struct buffer bytes;
    size_t used;
    struct buffer text;
    bool pasting;
    bool overflowed;
};

void keys_feed(struct keys *keys, const char *bytes, size_t length);
/* Decodes the next key, or returns false when that needs more bytes. With `timed_out` no more will
 * come, so ESC alone is Escape. */
bool keys_next(struct keys *keys, bool timed_out, struct press *press);
/* True when the start of a sequence waits, so a timeout should follow. */
bool keys_are_waiting(const struct keys *keys);
void keys_release(struct keys *keys);

bool press_is_control(const struct press *press, char letter);

#endif
