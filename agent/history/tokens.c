#include "agent/history/tokens.h"

#include <stdbool.h>
#include <string.h>

#include "base/excerpt.h"

enum {
    /* Prose comes to about this, and little else comes to more. */
    BYTES_PER_TOKEN = 4,
    /* The line that an excerpt has in its middle. */
    GAP_TOKENS = 20,
    TOKENS_PER_MESSAGE = 4,
};

enum kind {
    KIND_LOWER,
    KIND_UPPER,
    KIND_DIGIT,
    KIND_SPACE,
    KIND_CONTROL,
    KIND_SIGN,
    KIND_NOT_ASCII,
};

/* How many bytes of one kind in a row make a token. */
static const size_t run_lengths[] = {
    [KIND_LOWER] = 7,   [KIND_UPPER] = 1, [KIND_DIGIT] = 1,     [KIND_SPACE] = 8,
    [KIND_CONTROL] = 2, [KIND_SIGN] = 3,  [KIND_NOT_ASCII] = 2,
};

static enum kind kind_of(unsigned char byte)
{
    if (byte >= 'a' && byte <= 'z')
        return KIND_LOWER;
    if (byte >= 'A' && byte <= 'Z')
        return KIND_UPPER;
    if (byte >= '0' && byte <= '9')
        return KIND_DIGIT;
    if (byte >= 0x80)
        return KIND_NOT_ASCII;
    if (byte < ' ')
        return KIND_CONTROL;
    return byte == ' ' ? KIND_SPACE : KIND_SIGN;
}

/* A tokenizer takes one space along with what follows, and a capital along with its word. */
static bool joins(enum kind before, enum kind after)
{
    return (before == KIND_SPACE && after != KIND_DIGIT) ||
           (before == KIND_UPPER && after == KIND_LOWER);
}

/* Counting bytes alone would take numbers, hashes and most scripts for a third of what they are. */
size_t tokens_in_text(const char *text)
{
    size_t length = strlen(text);
    size_t tokens = 0;
    size_t run = 0;
    enum kind before = KIND_DIGIT;
    for (size_t i = 0; i < length; i++) {
        enum kind kind = kind_of((unsigned char)text[i]);
        bool goes_on = kind == before ? run < run_lengths[kind] : run == 1 && joins(before, kind);
        if (!goes_on || !i) {
            tokens++;
            run = 0;
        }
        run++;
        before = kind;
    }
    return tokens > length / BYTES_PER_TOKEN ? tokens : length / BYTES_PER_TOKEN;
}

char *tokens_excerpt(const char *text, size_t tokens)
{
    size_t length = strlen(text);
    size_t bytes = length;
    size_t allowed = tokens > GAP_TOKENS ? tokens : GAP_TOKENS;
    char *shorter = xstrdup(text);
    /* The ends of a text may be denser than the whole, so one cut is not always enough. */
    for (size_t now = tokens_in_text(text); now > allowed && bytes; now = tokens_in_text(shorter)) {
        bytes = (size_t)((double)bytes * (double)(allowed - GAP_TOKENS) / (double)now);
        AUTO(excerpt) excerpt = {.limit = bytes + 2};
        AUTO(buffer) out = {0};
        excerpt_add(&excerpt, text, length);
        excerpt_write(&excerpt, &out);
        replace_text(&shorter, buffer_take(&out));
    }
    return shorter;
}

size_t tokens_in_json(const json_t *value)
{
    AUTO_FREE char *line = value ? json_to_line(value) : xstrdup("");
    return tokens_in_text(line);
}

/* The length of an encoded image or of sealed reasoning says little of its tokens. */
size_t tokens_in_message(const json_t *message)
{
    return TOKENS_PER_MESSAGE + tokens_in_text(json_get_text(message, "content")) +
           tokens_in_json(json_object_get(message, "calls")) +
           TOKENS_PER_IMAGE * json_array_size(json_object_get(message, "images"));
}

size_t tokens_in_messages(const json_t *messages, size_t first, size_t end)
{
    size_t tokens = 0;
    for (size_t i = first; i < end; i++)
        tokens += tokens_in_message(json_array_get(messages, i));
    return tokens;
}

size_t tokens_fair_share(const size_t *sizes, size_t count, size_t budget)
{
    size_t share = 0;
    for (;;) {
        size_t left = budget;
        size_t larger = 0;
        for (size_t i = 0; i < count; i++) {
            if (sizes[i] > share)
                larger++;
            else
                left -= sizes[i];
        }
        if (!larger || left / larger <= share)
            return share;
        share = left / larger;
    }
}
