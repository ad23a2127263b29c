#include "tui/screen/card_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tui/call_words.h"
#include "tui/screen/styled.h"

#define QUIET_MARK SGR_DIM "● "

enum {
    /* These limits keep a run cheap to draw. */
    MAX_RUN = 200,
    MAX_SUBJECT = 1024,
};

static bool only_looks(const char *tool)
{
    const struct call_words *words = call_words_find(tool);
    return words && words->looks_at;
}

struct card **card_run_place(struct card *first, const char *tool)
{
    struct card **link = &first->next_in_run;
    size_t count = 1;
    for (; *link; link = &(*link)->next_in_run)
        count++;
    return count < MAX_RUN && only_looks(first->tool) && only_looks(tool) ? link : NULL;
}

static bool is_quiet(const struct card *card)
{
    return card && card->ending && !card->failed && only_looks(card->tool);
}

static char *subject_of(const struct card *card)
{
    AUTO_FREE char *start = text_first_line(*card->subject ? card->subject : ".", MAX_SUBJECT);
    return styled_one_line(start);
}

/* Of a file that was read whole, "12 of 12 lines" becomes "12 lines". */
static char *outcome_of(const struct card *card)
{
    AUTO_FREE char *count = xstrndup(card->ending, strspn(card->ending, "0123456789"));
    AUTO_FREE char *whole = xformat("%s of %s lines", count, count);
    if (text_equal(card->ending, whole))
        return xformat("%s line%s", count, text_equal(count, "1") ? "" : "s");
    return styled_one_line(card->ending);
}

static void render_one(const struct card *card, int width, bool expanded, struct strings *rows)
{
    AUTO_FREE char *subject = subject_of(card);
    AUTO_FREE char *outcome = outcome_of(card);
    AUTO_FREE char *line =
        xformat(QUIET_MARK "%s %s · %s", call_words_find(card->tool)->verb, subject, outcome);
    if (expanded)
        styled_wrap(rows, line, (struct wrapping){width, NULL, "    ", false});
    else
        strings_push(rows, styled_fit(line, width));
}

/* Appends what the quiet cards from `first` on did with its tool, by name and as a count. */
static void describe_tool(const struct card *first, struct buffer *named, struct buffer *counted)
{
    const struct call_words *words = call_words_find(first->tool);
    AUTO(strings) subjects = {0};
    for (const struct card *card = first; is_quiet(card); card = card->next_in_run) {
        AUTO_FREE char *subject = text_equal(card->tool, first->tool) ? subject_of(card) : NULL;
        if (subject && !strings_contain(&subjects, subject))
            strings_add(&subjects, subject);
    }
    AUTO_FREE char *list = strings_join(&subjects, ", ");
    const char *divider = named->length ? " · " : QUIET_MARK;
    buffer_format(named, "%s%s %s", divider, words->verb, list);
    buffer_format(counted, "%s%s %zu %s%s", divider, words->verb, subjects.count, words->looks_at,
                  subjects.count == 1 ? "" : "s");
}

/* Folds the quiet cards from `first` on into one row, and returns the card after them. */
static const struct card *render_folded(const struct card *first, int width, struct strings *rows)
{
    AUTO(strings) tools = {0};
    AUTO(buffer) named = {0};
    AUTO(buffer) counted = {0};
    const struct card *card = first;
    for (; is_quiet(card); card = card->next_in_run) {
        if (strings_contain(&tools, card->tool))
            continue;
        strings_add(&tools, card->tool);
        describe_tool(card, &named, &counted);
    }
    buffer_add_text(&named, " (Ctrl-O)");
    buffer_add_text(&counted, " (Ctrl-O)");
    const char *line = styled_width(named.data) <= width ? named.data : counted.data;
    strings_push(rows, styled_fit(line, width));
    return card;
}

void card_run_render(const struct card *first, int width, bool expanded, struct strings *rows)
{
    for (const struct card *card = first; card;) {
        if (!expanded && is_quiet(card) && is_quiet(card->next_in_run)) {
            card = render_folded(card, width, rows);
            continue;
        }
        if (is_quiet(card))
            render_one(card, width, expanded, rows);
        else
            card_render(card, width, expanded, rows);
        card = card->next_in_run;
    }
}

void card_run_free(struct card *first)
{
    while (first) {
        struct card *next = first->next_in_run;
        card_release(first);
        free(first);
        first = next;
    }
}
