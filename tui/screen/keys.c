#include "tui/screen/keys.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"

#define MAX_PASTE (4 * MIB)
#define PASTE_END "\033[201~"

enum {
    MOUSE_MODIFIERS = 4 | 8 | 16,
    MOUSE_WHEEL_UP = 64,
    MOUSE_WHEEL_DOWN = 65,
    /* Terminals that lack the newer form of a mouse report send ESC [ M and three bytes. */
    OLD_MOUSE_LENGTH = 6,
};

/* Each sequence is given without its ESC. */
static const struct {
    const char *sequence;
    enum press_kind kind;
} sequences[] = {
    {"[A", PRESS_UP},
    {"OA", PRESS_UP},
    {"[B", PRESS_DOWN},
    {"OB", PRESS_DOWN},
    {"[C", PRESS_RIGHT},
    {"OC", PRESS_RIGHT},
    {"[D", PRESS_LEFT},
    {"OD", PRESS_LEFT},
    {"[H", PRESS_HOME},
    {"OH", PRESS_HOME},
    {"[1~", PRESS_HOME},
    {"[7~", PRESS_HOME},
    {"[F", PRESS_END},
    {"OF", PRESS_END},
    {"[4~", PRESS_END},
    {"[8~", PRESS_END},
    {"[1;5C", PRESS_WORD_RIGHT},
    {"[1;3C", PRESS_WORD_RIGHT},
    {"[1;5D", PRESS_WORD_LEFT},
    {"[1;3D", PRESS_WORD_LEFT},
    {"[1;5H", PRESS_TOP},
    {"[1;5F", PRESS_BOTTOM},
    {"[5~", PRESS_PAGE_UP},
    {"[6~", PRESS_PAGE_DOWN},
    {"[3~", PRESS_DELETE},
    {"[Z", PRESS_BACK_TAB},
    {"OM", PRESS_ENTER},
    {"[13;2u", PRESS_NEWLINE},
    {"[27;2;13~", PRESS_NEWLINE},
};

bool press_is_control(const struct press *press, char letter)
{
    return press->kind == PRESS_CONTROL && press->character == CONTROL(letter);
}

void keys_feed(struct keys *keys, const char *bytes, size_t length)
{
    buffer_drop_front(&keys->bytes, keys->used);
    keys->used = 0;
    buffer_add(&keys->bytes, bytes, length);
}

bool keys_are_waiting(const struct keys *keys)
{
    return !keys->pasting && keys->used < keys->bytes.length;
}

static enum press_kind mouse_kind(long button)
{
    button &= ~(long)MOUSE_MODIFIERS;
    if (button == MOUSE_WHEEL_UP || button == MOUSE_WHEEL_DOWN)
        return button == MOUSE_WHEEL_UP ? PRESS_WHEEL_UP : PRESS_WHEEL_DOWN;
    return PRESS_IGNORED;
}

/* The functions that read a key return how many bytes it took, or 0 when more must come. */

static size_t read_sequence(struct keys *keys, const char *at, size_t length, struct press *press)
{
    if (text_after(at, "\033[M")) {
        press->kind =
            length < OLD_MOUSE_LENGTH ? PRESS_IGNORED : mouse_kind((unsigned char)at[3] - ' ');
        return length < OLD_MOUSE_LENGTH ? 0 : OLD_MOUSE_LENGTH;
    }
    size_t end = 2;
    while (end < length && at[end] >= ' ' && at[end] < '@')
        end++;
    if (end == length)
        return 0;
    AUTO_FREE char *sequence = xstrndup(at + 1, end);
    for (size_t i = 0; i < COUNT_OF(sequences); i++) {
        if (text_equal(sequence, sequences[i].sequence))
            press->kind = sequences[i].kind;
    }
    if (text_after(sequence, "[<"))
        press->kind = mouse_kind(strtol(sequence + 2, NULL, 10));
    keys->pasting = text_equal(sequence, "[200~");
    return end + 1;
}

static size_t read_escaped(struct keys *keys, const char *at, size_t length, struct press *press)
{
    if (length < 2)
        return 0;
    if (at[1] == '[' || at[1] == 'O')
        return read_sequence(keys, at, length, press);
    if (at[1] == '\033' || (unsigned char)at[1] >= 0x80) {
        press->kind = at[1] == '\033' ? PRESS_ESCAPE : PRESS_IGNORED;
        return 1;
    }
    if (!at[1] || !strchr("\r\177bfd", at[1]))
        return 2;
    *press = (struct press){at[1] == '\r' ? PRESS_NEWLINE : PRESS_ALT, .character = at[1]};
    return 2;
}

static enum press_kind control_kind(char byte)
{
    switch (byte) {
    case '\r':
        return PRESS_ENTER;
    case '\n':
        return PRESS_NEWLINE;
    case '\t':
        return PRESS_TAB;
    case '\b':
    case '\177':
        return PRESS_BACKSPACE;
    default:
        return PRESS_CONTROL;
    }
}

static size_t read_key(struct keys *keys, const char *at, size_t length, struct press *press)
{
    if (*at == '\033')
        return read_escaped(keys, at, length, press);
    if ((unsigned char)*at < ' ' || *at == '\177') {
        *press = (struct press){control_kind(*at), .character = *at};
        return 1;
    }
    uint32_t code = 0;
    size_t size = utf8_decode(at, length, &code);
    if (!size)
        return length < 4 && utf8_unfinished(at, length) == length ? 0 : 1;
    buffer_add(&keys->text, at, size);
    *press = (struct press){PRESS_TEXT, .text = keys->text.data};
    return size;
}

static void finish_paste(struct keys *keys, struct press *press)
{
    AUTO(buffer) repaired = {0};
    utf8_add_repaired(&repaired, keys->text.data, keys->text.length);
    buffer_resize(&keys->text, 0);
    for (const char *at = buffer_text(&repaired); *at; at++) {
        if (!text_after(at, "\r\n"))
            buffer_add(&keys->text, *at == '\r' ? "\n" : at, 1);
    }
    *press = (struct press){keys->overflowed ? PRESS_PASTE_TOO_LONG : PRESS_PASTE,
                            .text = buffer_text(&keys->text)};
    keys->pasting = keys->overflowed = false;
}

static bool read_paste(struct keys *keys, const char *at, size_t length, struct press *press)
{
    const size_t marker = strlen(PASTE_END);
    const char *end = memmem(at, length, PASTE_END, marker);
    /* The last bytes may be the start of the marker. */
    size_t safe = length > marker ? length - marker : 0;
    size_t taken = end ? (size_t)(end - at) : safe;
    keys->overflowed = keys->overflowed || keys->text.length + taken > MAX_PASTE;
    buffer_add(&keys->text, at, keys->overflowed ? 0 : taken);
    keys->used += taken + (end ? marker : 0);
    if (end)
        finish_paste(keys, press);
    return end != NULL;
}

bool keys_next(struct keys *keys, bool timed_out, struct press *press)
{
    size_t length = keys->bytes.length - keys->used;
    if (!length)
        return false;
    const char *at = keys->bytes.data + keys->used;
    *press = (struct press){0};
    if (keys->pasting)
        return read_paste(keys, at, length, press);
    buffer_release(&keys->text);
    size_t size = read_key(keys, at, length, press);
    if (!size && !timed_out)
        return false;
    if (!size)
        press->kind = length == 1 && *at == '\033' ? PRESS_ESCAPE : PRESS_IGNORED;
    press->alone = size == keys->bytes.length;
    keys->used += size ? size : length;
    press->last = keys->used == keys->bytes.length;
    return true;
}

void keys_release(struct keys *keys)
{
    buffer_release(&keys->bytes);
    buffer_release(&keys->text);
}
