#include "tui/screen/card.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/loop.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tui/call_words.h"
#include "tui/safe_text.h"
#include "tui/screen/diff.h"
#include "tui/screen/styled.h"

#define KEPT_OUTPUT (64 * KIB)
#define KEPT_DIFF (256 * KIB)
#define MARGIN SGR_DIM "  │ "

/* How many rows of each part a card shows. */
struct fold {
    size_t subject;
    size_t output;
    size_t diff;
};

static const struct fold folded = {4, 5, 24};
/* Whoever types a command wants to read what it prints. */
static const struct fold folded_for_user = {4, 200, 24};
static const struct fold unfolded = {2000, 2000, 2000};

static void trim_output(struct card *card)
{
    size_t excess = card->output.length > KEPT_OUTPUT ? card->output.length - KEPT_OUTPUT : 0;
    card->lines_dropped += lines_count(card->output.data, excess);
    buffer_drop_front(&card->output, excess);
}

/* The title has the path already, so "cannot read /project/PATH: CAUSE" is cut to its cause. */
static const char *without_path(const char *ending, const char *subject)
{
    AUTO_FREE char *path_end = xformat("/%s: ", subject);
    const char *found = text_after(ending, "cannot read /") ? strstr(ending, path_end) : NULL;
    return found ? found + strlen(path_end) : ending;
}

static void end_card(struct card *card, const struct event *event)
{
    const char *diff = event->call->diff;
    card->diff = diff ? xstrndup(diff, utf8_prefix(diff, KEPT_DIFF)) : NULL;
    AUTO_FREE char *ending = xstrndup(event->text, utf8_prefix(event->text, 4 * KIB));
    card->ending = call_words_ending(without_path(ending, card->subject));
    /* Nothing confined a call that never ran. */
    if (event->failed && text_after(ending, "Denied"))
        free_pointer(&card->where);
    card->failed = event->failed;
    card->ended_ms = clock_ms();
    trim_output(card);
}

/* A sub-agent's line starts with the name of the tool that it calls. */
static void add_progress(struct card *card, const char *text)
{
    AUTO_FREE char *line = styled_one_line(text);
    AUTO_FREE char *tool = xstrndup(line, strcspn(line, " "));
    AUTO_FREE char *verb = call_words_verb(tool);
    buffer_format(&card->output, "%s%s\n", verb, line + strlen(tool));
}

void card_update(struct card *card, const struct event *event)
{
    const struct call_summary *call = event->call;
    if (event->kind == EVENT_CALL_OUTPUT || event->kind == EVENT_CALL_PROGRESS) {
        if (event->kind == EVENT_CALL_PROGRESS)
            add_progress(card, event->text);
        else
            buffer_add(&card->output, event->text, event->length);
        if (card->output.length > 4 * KEPT_OUTPUT)
            trim_output(card);
        return;
    }
    replace_text(&card->tool, xstrdup(call->tool));
    replace_text(&card->subject, xstrdup(call->subject));
    replace_text(&card->where, xstrdup(call->where));
    card->by_user = call->by_user;
    card->waiting = event->kind == EVENT_QUESTION;
    if (event->kind == EVENT_CALL_END)
        end_card(card, event);
    else
        card->started_ms = call->replayed ? 0 : clock_ms();
}

/* The time that the user takes to answer is not the call's. */
void card_wait(struct card *card, bool waits)
{
    if (waits)
        card->ended_ms = clock_ms();
    else if (card->waiting && card->started_ms)
        card->started_ms += clock_ms() - card->ended_ms;
    card->waiting = waits;
}

/* Appends a time such as " · 4s" or " · 2m 05s", if it is long enough to be felt. */
static void add_duration(const struct card *card, struct buffer *line)
{
    int64_t end = card->ending ? card->ended_ms : clock_ms();
    int seconds = card->started_ms && !card->waiting ? (int)((end - card->started_ms) / 1000) : 0;
    if (seconds >= 60)
        buffer_format(line, " · %dm %02ds", seconds / 60, seconds % 60);
    else if (seconds)
        buffer_format(line, " · %ds", seconds);
}

/* Returns the verb for an edit whose ending says no more than that, or else NULL. */
static const char *verb_of_plain_edit(const struct card *card)
{
    static const char *const verbs[][2] = {
        {"changed", "Edit"}, {"created", "Create"}, {"removed", "Delete"}};
    for (size_t i = 0; card->diff && !card->where && !card->failed && i < COUNT_OF(verbs); i++) {
        if (text_equal(card->ending, verbs[i][0]))
            return verbs[i][1];
    }
    return NULL;
}

static void render_title(const struct card *card, int width, size_t limit, struct strings *rows)
{
    const char *mark = SGR_DIM "○";
    if (card->ending)
        mark = card->failed ? SGR_RED "✗" : SGR_GREEN "●";
    const char *edit = verb_of_plain_edit(card);
    AUTO_FREE char *verb = edit ? xstrdup(edit) : call_words_verb(card->tool);
    AUTO_FREE char *tool = styled_one_line(card->by_user ? "!" : verb);
    AUTO_FREE char *start =
        xstrndup(card->subject, utf8_prefix(card->subject, (limit + 1) * (size_t)width * 4));
    AUTO_FREE char *subject = safe_text(start);
    AUTO_FREE char *title =
        xformat("%s" SGR_RESET " " SGR_BOLD "%s" SGR_RESET " %s", mark, tool, subject);
    size_t end = rows->count + limit;
    styled_wrap(rows, title, (struct wrapping){width, NULL, "    ", false});
    if (rows->count <= end)
        return;
    while (rows->count > end)
        strings_remove(rows, rows->count - 1);
    strings_add(rows, SGR_DIM "    … (Ctrl-O shows the rest)");
}

/* A progress bar writes each state over the last. */
static void keep_last_states(const char *text, struct buffer *out)
{
    size_t line_start = 0;
    for (; *text; text++) {
        if (*text != '\r')
            buffer_add_char(out, *text);
        else if (text[1] && text[1] != '\r' && text[1] != '\n')
            buffer_resize(out, line_start);
        if (*text == '\n')
            line_start = out->length;
    }
}

/* Returns where the last `limit` lines begin, going back no further than they could fill. */
static size_t tail_start(const struct buffer *output, size_t limit, int width)
{
    size_t reach = limit * (size_t)width * 8;
    size_t earliest = output->length > reach ? output->length - reach : 0;
    size_t start = output->length - 1;
    for (size_t lines = 0;
         start > earliest && (output->data[start - 1] != '\n' || ++lines < limit);)
        start--;
    return start;
}

static void render_output(const struct card *card, int width, size_t limit, struct strings *rows)
{
    size_t start = tail_start(&card->output, limit, width);
    struct text_filter filter = {TEXT_COMMAND_COLOURED, {0}};
    AUTO(buffer) safe = {0};
    AUTO(buffer) shown = {0};
    AUTO(strings) wrapped = {0};
    text_filter_add(&filter, card->output.data + start, card->output.length - start, &safe);
    text_filter_end(&filter, &safe);
    keep_last_states(buffer_text(&safe), &shown);
    styled_wrap(&wrapped, buffer_text(&shown), (struct wrapping){width, MARGIN, MARGIN, false});
    size_t skipped = wrapped.count > limit ? wrapped.count - limit : 0;
    uint64_t earlier = card->lines_dropped + lines_count(card->output.data, start) + skipped;
    if (earlier || start)
        strings_format(rows, MARGIN "… %" PRIu64 " earlier line%s%s", earlier ? earlier : 1,
                       earlier > 1 ? "s" : "", limit < unfolded.output ? " (Ctrl-O)" : "");
    for (size_t i = skipped; i < wrapped.count; i++)
        strings_add(rows, wrapped.items[i]);
}

static void render_ending(const struct card *card, int width, struct strings *rows)
{
    AUTO(buffer) line = {0};
    AUTO_FREE char *ending = card->ending
                                 ? safe_text(card->ending)
                                 : xstrdup(card->waiting ? "waiting for your answer" : "running");
    buffer_format(&line, "%s%s" SGR_RESET SGR_DIM, card->failed ? SGR_RED : SGR_DIM, ending);
    if (card->where && text_after(card->where, "sandboxed"))
        buffer_format(&line, " · %s", card->where);
    else if (card->where)
        buffer_format(&line, " · " SGR_RESET SGR_BOLD SGR_RED "%s" SGR_RESET SGR_DIM, card->where);
    if (card->where || !card->ending)
        add_duration(card, &line);
    styled_wrap(rows, line.data, (struct wrapping){width, SGR_DIM "  └ ", "    ", true});
}

void card_render(const struct card *card, int width, bool expanded, struct strings *rows)
{
    const struct fold *fold = card->by_user ? &folded_for_user : &folded;
    if (expanded)
        fold = &unfolded;
    render_title(card, width, fold->subject, rows);
    if (card->output.length)
        render_output(card, width, fold->output, rows);
    size_t left_out =
        card->diff ? diff_render(card->diff, card->subject, fold->diff, width, MARGIN, rows) : 0;
    if (left_out)
        strings_format(rows, MARGIN "… %zu more lines%s", left_out, expanded ? "" : " (Ctrl-O)");
    if (!verb_of_plain_edit(card))
        render_ending(card, width, rows);
}

void card_release(struct card *card)
{
    free_pointer(&card->tool);
    free_pointer(&card->subject);
    free_pointer(&card->where);
    free_pointer(&card->diff);
    free_pointer(&card->ending);
    buffer_release(&card->output);
}
