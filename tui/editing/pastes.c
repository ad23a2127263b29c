#include "tui/editing/pastes.h"

#include <string.h>

#include "base/buffer.h"
#include "base/lines.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    MAX_SHOWN_LINES = 8,
    MAX_SHOWN_CHARACTERS = 1000,
};

static void remember(struct pastes *pastes, const char *text, const char *label)
{
    if (strings_contain(&pastes->texts, text))
        return;
    strings_add(&pastes->texts, text);
    strings_add(&pastes->labels, label);
}

void pastes_add(struct pastes *pastes, const char *text)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    size_t lines = 1 + lines_count(trimmed, strlen(trimmed));
    size_t characters = utf8_count(trimmed);
    if (lines <= MAX_SHOWN_LINES && characters <= MAX_SHOWN_CHARACTERS)
        return;
    AUTO_FREE char *label = lines > 1 ? xformat("[Pasted %zu lines]", lines)
                                      : xformat("[Pasted %zu characters]", characters);
    remember(pastes, text, label);
    /* A line loses the space around it when it is sent or saved. */
    remember(pastes, trimmed, label);
}

const char *pastes_find(const struct pastes *pastes, const char *text, size_t *index)
{
    char *const *texts = pastes->texts.items;
    const char *first = NULL;
    for (size_t i = 0; i < pastes->texts.count; i++) {
        const char *at = strstr(text, texts[i]);
        bool is_longer = at && at == first && strlen(texts[i]) > strlen(texts[*index]);
        if (is_longer || (at && (!first || at < first))) {
            first = at;
            *index = i;
        }
    }
    return first;
}

bool pastes_start(const struct pastes *pastes, const char *line)
{
    for (size_t i = 0; i < pastes->texts.count; i++) {
        if (text_after(line, pastes->texts.items[i]))
            return true;
    }
    return false;
}

char *pastes_fold(const struct pastes *pastes, const char *text)
{
    struct buffer folded = {0};
    size_t index = 0;
    for (const char *at = NULL; (at = pastes_find(pastes, text, &index));) {
        buffer_add(&folded, text, (size_t)(at - text));
        buffer_add_text(&folded, pastes->labels.items[index]);
        text = at + strlen(pastes->texts.items[index]);
    }
    buffer_add_text(&folded, text);
    return buffer_take(&folded);
}

void pastes_release(struct pastes *pastes)
{
    strings_release(&pastes->texts);
    strings_release(&pastes->labels);
}
