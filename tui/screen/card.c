#include "tui/screen/card.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/loop.h"
#include "base/text.h"
#include "base/unicode.h"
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

static void end_card(struct card *card, const struct event *event)
{
    const char *diff = event->call->diff;
    card->diff = diff ? xstrndup(diff, utf8_prefix(diff, KEPT_DIFF)) : NULL;
    card->ending = xstrndup(event->text, utf8_prefix(event->text, 4 * KIB));
    card->failed = event->failed;
    card->ended_ms = clock_ms();
    trim_output(card);
    /* A long session has many cards, so none keeps room to grow. */
    card->output.capacity = card->output.length + 1;
    card->output.data = xrealloc(card->output.data, card->output.capacity, 1);
    buffer_resize(&card->output, card->output.length);
}

void card_update(struct card *card, const struct event *event)
{
    const struct call_summary *call = event->call;
    if (event->kind == EVENT_CALL_OUTPUT || event->kind == EVENT_CALL_PROGRESS) {
        AUTO_FREE char *line =
            event->kind == EVENT_CALL_PROGRESS ? styled_one_line(event->text) : NULL;
        if (line)
            buffer_format(&card->output, "%s\n", line);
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

/* Returns text such as "0.4s" or "2m 05s". The caller frees it. */
static char *duration_text(int64_t milliseconds)
{
    int seconds = (int)(milliseconds / 1000);
    if (seconds >= 60)
        return xformat("%dm %02ds", seconds / 60, seconds % 60);
    return seconds >= 10 ? xformat("%ds", seconds)
                         : xformat("%d.%ds", seconds, (int)(milliseconds / 100 % 10));
}

static void render_title(const struct card *card, int width, size_t limit, struct strings *rows)
{
    const char *mark = SGR_DIM "○";
    if (card->ending)
        mark = card->failed ? SGR_RED "✗" : SGR_GREEN "●";
    AUTO_FREE char *tool = styled_one_line(card->by_user ? "!" : card->tool);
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
    if (card->where && text_after(card->where, "sandbox"))
        buffer_format(&line, " · %s", card->where);
    else if (card->where)
        buffer_format(&line, " · " SGR_RESET SGR_BOLD SGR_RED "%s" SGR_RESET SGR_DIM, card->where);
    AUTO_FREE char *time =
        duration_text((card->ending ? card->ended_ms : clock_ms()) - card->started_ms);
    if (card->started_ms && !card->waiting)
        buffer_format(&line, " · %s", time);
    styled_wrap(rows, line.data, (struct wrapping){width, SGR_DIM "  └ ", "    ", true});
}

void card_render(const struct card *card, int width, bool expanded, struct strings *rows)
{
    const struct fold *fold = card->by_user ? &folded_for_user : &folded;
    if (expanded)
        fold = &unfolded;
    render_title(card, width, fold->subject, rows);
    if (card->output_was_dropped)
        strings_add(rows, MARGIN "… no longer kept");
    if (card->output.length)
        render_output(card, width, fold->output, rows);
    size_t left_out = card->diff ? diff_render(card->diff, fold->diff, width, MARGIN, rows) : 0;
    if (left_out)
        strings_format(rows, MARGIN "… %zu more lines%s", left_out, expanded ? "" : " (Ctrl-O)");
    render_ending(card, width, rows);
}

size_t card_size(const struct card *card)
{
    return card->output.length + (card->diff ? strlen(card->diff) : 0);
}

void card_drop_output(struct card *card)
{
    card->output_was_dropped = card_size(card) > 0;
    free_pointer(&card->diff);
    buffer_release(&card->output);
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
