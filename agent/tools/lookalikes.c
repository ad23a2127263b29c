#include "agent/tools/lookalikes.h"

#include <string.h>

#include "base/lines.h"
#include "base/unicode.h"

enum {
    MAX_DIFFERENCES = 6,
    MAX_RUNS = 6,
    MAX_CHARACTER = 4,
};

struct character {
    uint32_t code;
    size_t length;
    /* The byte that it looks like; a space for all white space. */
    char folded;
};

static struct character character_at(const char *at)
{
    static const struct {
        uint32_t first;
        uint32_t last;
        char folded;
    } ranges[] = {{0xA0, 0xA0, ' '},      {0x2000, 0x200D, ' '}, {0x2010, 0x2015, '-'},
                  {0x2018, 0x201B, '\''}, {0x201C, 0x201F, '"'}, {0x202F, 0x202F, ' '},
                  {0x2060, 0x2060, ' '},  {0x2212, 0x2212, '-'}, {0x3000, 0x3000, ' '},
                  {0xFEFF, 0xFEFF, ' '}};
    uint32_t code = (unsigned char)*at;
    if (code < 0x80)
        return (struct character){code, 1, (char)(code >= '\t' && code <= '\r' ? ' ' : *at)};
    size_t length = utf8_decode(at, strnlen(at, MAX_CHARACTER), &code);
    for (size_t i = 0; length && i < COUNT_OF(ranges); i++) {
        if (code >= ranges[i].first && code <= ranges[i].last)
            return (struct character){code, length, ranges[i].folded};
    }
    return (struct character){(unsigned char)*at, 1, *at};
}

static const char *after_blanks(const char *at)
{
    for (struct character next; (next = character_at(at)).folded == ' ';)
        at += next.length;
    return at;
}

char *lookalikes_fold(const char *text)
{
    struct buffer folded = {0};
    while (*(text = after_blanks(text))) {
        struct character character = character_at(text);
        buffer_add_char(&folded, character.folded);
        text += character.length;
    }
    return buffer_take(&folded);
}

static void name_run(struct buffer *out, const char *at, size_t count)
{
    struct character character = character_at(at);
    const char *name = *at == ' ' ? "space" : *at == '\t' ? "tab" : NULL;
    if (name || *at == '\n')
        buffer_format(out, "%zu %s%s", count, name ? name : "line end", count == 1 ? "" : "s");
    else if (character.folded == ' ')
        buffer_format(out, "%zu of U+%04X", count, character.code);
    else
        buffer_format(out, "%.*s (U+%04X)", (int)character.length, at, character.code);
}

/* Returns the characters up to `end` in words, such as "1 line end + 2 tabs", which the caller
 * frees. Carriage returns are left out, since an edit does not need them. */
static char *name_characters(const char *at, const char *end)
{
    struct buffer out = {0};
    for (size_t runs = 0; (at += strspn(at, "\r")) < end; runs++) {
        buffer_add_text(&out, runs ? " + " : "");
        if (runs == MAX_RUNS) {
            buffer_add_text(&out, "more");
            break;
        }
        const char *first = at;
        size_t count = 0;
        for (; at < end && character_at(at).code == character_at(first).code; count++) {
            at += character_at(at).length;
            at += strspn(at, "\r");
        }
        name_run(&out, first, count);
    }
    buffer_add_text(&out, out.length ? "" : "nothing");
    return buffer_take(&out);
}

struct comparison {
    const char *text;
    /* How far the text and the wanted text have been compared. */
    const char *ours;
    const char *theirs;
    struct buffer *out;
    size_t count;
};

/* Moves on to the given ends, and describes what lies before them if that differs. */
static void compare(struct comparison *at, const char *our_end, const char *their_end)
{
    size_t length = (size_t)(our_end - at->ours);
    if (at->count < MAX_DIFFERENCES &&
        (length != (size_t)(their_end - at->theirs) || memcmp(at->ours, at->theirs, length) != 0)) {
        AUTO_FREE char *has = name_characters(at->ours, our_end);
        AUTO_FREE char *wants = name_characters(at->theirs, their_end);
        if (strcmp(has, wants) != 0) {
            buffer_format(at->out, "\n- line %zu has %s where you wrote %s",
                          lines_count(at->text, (size_t)(at->ours - at->text)) + 1, has, wants);
            at->count++;
        }
    }
    at->ours = our_end;
    at->theirs = their_end;
}

/* Compares white space a line at a time, so that indentation is reported for its own line. With
 * `is_last`, only as many lines count as the wanted text has. */
static void compare_blanks(struct comparison *at, bool is_last)
{
    const char *our_end = after_blanks(at->ours);
    const char *their_end = after_blanks(at->theirs);
    const char *our_break = NULL;
    const char *their_break = NULL;
    while ((our_break = memchr(at->ours, '\n', (size_t)(our_end - at->ours))) &&
           (their_break = memchr(at->theirs, '\n', (size_t)(their_end - at->theirs)))) {
        compare(at, our_break, their_break);
        compare(at, our_break + 1, their_break + 1);
    }
    if (!is_last || at->theirs < their_end)
        compare(at, our_end, their_end);
}

/* Returns where the white space before `at` starts, going back over at most `breaks` line ends. */
static const char *start_of_blanks(const char *text, const char *at, size_t breaks)
{
    const char *start = at;
    while (start > text) {
        const char *before = start - 1;
        while (before > text && start - before < MAX_CHARACTER && (*before & 0xC0) == 0x80)
            before--;
        const struct character character = character_at(before);
        /* A byte that is not UTF-8 can look like the end of the blank before it. */
        if (character.folded != ' ' || before + character.length != start ||
            (*before == '\n' && !breaks--))
            break;
        start = before;
    }
    return start;
}

bool lookalike_find(struct lookalike *found, const char *text, const char *wanted)
{
    AUTO_FREE char *folded = lookalikes_fold(text);
    AUTO_FREE char *sought = lookalikes_fold(wanted);
    const char *match = *sought ? strstr(folded, sought) : NULL;
    if (!match)
        return false;
    const char *start = after_blanks(text);
    for (const char *passed = folded; passed < match; passed++)
        start = after_blanks(start + character_at(start).length);
    size_t indent = (size_t)(after_blanks(wanted) - wanted);
    const char *from = indent ? start_of_blanks(text, start, lines_count(wanted, indent)) : start;
    struct comparison at = {text, from, wanted, .out = &found->differences};
    while (*after_blanks(at.theirs)) {
        compare_blanks(&at, false);
        compare(&at, at.ours + character_at(at.ours).length,
                at.theirs + character_at(at.theirs).length);
    }
    found->first_line = lines_count(text, (size_t)(start - text));
    found->line_count = lines_count(start, (size_t)(at.ours - start)) + 1;
    compare_blanks(&at, true);
    return true;
}

void lookalike_release(struct lookalike *found)
{
    buffer_release(&found->differences);
}
