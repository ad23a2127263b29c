#include "tui/screen/transcript.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/loop.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tui/screen/card_run.h"
#include "tui/screen/diff.h"
#include "tui/screen/styled.h"
#include "tui/screen/table.h"

#define MAX_CARDS_SIZE (8 * MIB)

/* These limits keep every item small, and so cheap to draw. */
enum {
    MAX_LINE = 4096,
    MAX_TABLE_ROWS = 200,
    SHOWN_PROMPT_LINES = 20,
    SHOWN_PROMPT_BYTES = 2000,
};

static struct item *append(struct transcript *transcript)
{
    transcript->items = array_grow(transcript->items, transcript->count, sizeof(struct item));
    return &transcript->items[transcript->count++];
}

/* A gap is added only once something follows it, so none is doubled and none ends the list. */
static struct item *add_item(struct transcript *transcript)
{
    if (transcript->wants_gap && transcript->count)
        append(transcript)->line.text = xstrdup("");
    transcript->wants_gap = false;
    return append(transcript);
}

static void add_line(struct transcript *transcript, const char *first, const char *rest,
                     const char *text)
{
    add_item(transcript)->line =
        (struct markdown_line){MARKDOWN_PROSE, xstrdup(text), xstrdup(first), xstrdup(rest)};
}

static struct markdown_line read_streamed(const struct transcript *transcript,
                                          struct markdown *state, const char *text)
{
    if (transcript->stream == EVENT_TEXT)
        return markdown_read(state, text);
    return (struct markdown_line){.text =
                                      *text ? xformat(SGR_DIM SGR_ITALIC "%s", text) : xstrdup("")};
}

static void add_table_row(struct transcript *transcript, const char *row)
{
    struct item *last = transcript->count && !transcript->wants_gap
                            ? &transcript->items[transcript->count - 1]
                            : NULL;
    bool continues = last && last->table.count && last->table.count < MAX_TABLE_ROWS;
    strings_add(continues ? &last->table : &add_item(transcript)->table, row);
}

static void commit_line(struct transcript *transcript, const char *text, size_t length)
{
    AUTO_FREE char *whole = xstrndup(text, length);
    AUTO(markdown_line) line = read_streamed(transcript, &transcript->markdown, whole);
    if (line.kind == MARKDOWN_TABLE_ROW) {
        add_table_row(transcript, line.text);
    } else if (line.kind == MARKDOWN_PROSE && !*line.text) {
        transcript->wants_gap = true;
    } else if (line.kind != MARKDOWN_NOTHING) {
        add_item(transcript)->line = line;
        line = (struct markdown_line){0};
    }
}

static void commit_whole_lines(struct transcript *transcript)
{
    const char *start = buffer_text(&transcript->partial);
    const char *at = start;
    for (;;) {
        size_t length = utf8_prefix(at, MAX_LINE);
        const char *newline = memchr(at, '\n', length);
        if (!newline && !at[length])
            break;
        commit_line(transcript, at, newline ? (size_t)(newline - at) : length);
        at = newline ? newline + 1 : at + length;
    }
    buffer_drop_front(&transcript->partial, (size_t)(at - start));
}

static void end_stream(struct transcript *transcript)
{
    if (!transcript->streaming)
        return;
    text_filter_end(&transcript->filter, &transcript->partial);
    buffer_end_line(&transcript->partial);
    commit_whole_lines(transcript);
    transcript->streaming = false;
    transcript->markdown = (struct markdown){0};
}

static void stream(struct transcript *transcript, const struct event *event)
{
    if (!transcript->streaming || transcript->stream != event->kind) {
        end_stream(transcript);
        transcript->streaming = transcript->wants_gap = true;
        transcript->stream = event->kind;
    }
    text_filter_add(&transcript->filter, event->text, event->length, &transcript->partial);
    commit_whole_lines(transcript);
}

/* A line that is an item of a list keeps its indent when it wraps. */
static void add_lines(struct transcript *transcript, const char *style, const char *text)
{
    transcript->wants_gap = true;
    while (*text) {
        size_t length = strcspn(text, "\n");
        size_t indent = strspn(text, " -");
        AUTO_FREE char *line = xformat("%s%.*s", style, (int)length, text);
        AUTO_FREE char *rest = xformat("%*s", indent < 16 ? (int)indent : 16, "");
        add_line(transcript, NULL, rest, line);
        text += length + (text[length] ? 1 : 0);
    }
    transcript->wants_gap = true;
}

void transcript_add_styled(struct transcript *transcript, const char *text)
{
    add_lines(transcript, "", text);
}

void transcript_say(struct transcript *transcript, const char *style, const char *text)
{
    AUTO_FREE char *safe = safe_text(text);
    add_lines(transcript, style, safe);
}

static void add_prompt(struct transcript *transcript, const char *text)
{
    size_t length = 0;
    for (int lines = 0; text[length] && lines < SHOWN_PROMPT_LINES; lines++)
        length += strcspn(text + length + 1, "\n") + 1;
    length = utf8_prefix(text, length < SHOWN_PROMPT_BYTES ? length : SHOWN_PROMPT_BYTES);
    AUTO_FREE char *start = xstrndup(text, length);
    AUTO_FREE char *safe = safe_text(start);
    AUTO_FREE char *styled = xformat(SGR_BOLD "%s", safe);
    transcript->wants_gap = true;
    add_line(transcript, SGR_BOLD SGR_MAGENTA "› ", "  ", styled);
    if (text[length]) {
        replace_text(&styled, xformat(SGR_DIM "… and %zu more bytes", strlen(text + length)));
        add_line(transcript, "  ", "  ", styled);
    }
    transcript->wants_gap = true;
}

void transcript_add_diff(struct transcript *transcript, const struct diff_listing *listing)
{
    transcript->wants_gap = true;
    for (size_t i = 0; i < diff_listing_length(listing); i++)
        add_item(transcript)->line = diff_listing_line(listing, i);
    transcript->wants_gap = true;
}

static void drop_oldest_output(struct transcript *transcript)
{
    for (; transcript->cards_size > MAX_CARDS_SIZE; transcript->oldest_whole++) {
        struct card *card = transcript->items[transcript->oldest_whole].card;
        if (!card)
            continue;
        if (!card->ending)
            return;
        transcript->cards_size -= card_size(card);
        card_drop_output(card);
    }
}

/* A read or a search joins those just before it in one item. */
static struct card *add_card(struct transcript *transcript, const struct call_summary *call)
{
    end_stream(transcript);
    struct card *last = transcript->count ? transcript->items[transcript->count - 1].card : NULL;
    struct card **place = last ? card_run_place(last, call->tool) : NULL;
    transcript->wants_gap = !place;
    if (!place)
        place = &add_item(transcript)->card;
    *place = xcalloc(1, sizeof(struct card));
    (*place)->call = call;
    return *place;
}

/* A sub-agent's own calls have no card, so their questions find none. */
static void update_card(struct transcript *transcript, const struct event *event)
{
    struct card **link = &transcript->open_cards;
    while (*link && (*link)->call != event->call)
        link = &(*link)->next_open;
    if (event->kind == EVENT_CALL_START)
        *link = add_card(transcript, event->call);
    if (!*link)
        return;
    card_update(*link, event);
    if (event->kind != EVENT_CALL_END)
        return;
    transcript->cards_size += card_size(*link);
    *link = (*link)->next_open;
    drop_oldest_output(transcript);
}

void transcript_take(struct transcript *transcript, const struct event *event)
{
    switch (event->kind) {
    case EVENT_RESET:
        transcript_release(transcript);
        break;
    case EVENT_PROMPT:
        add_prompt(transcript, event->text);
        break;
    case EVENT_TEXT:
    case EVENT_REASONING:
        stream(transcript, event);
        break;
    case EVENT_PLAN:
        stream(transcript, &(struct event){EVENT_TEXT, event->text, .length = event->length});
        end_stream(transcript);
        break;
    case EVENT_CALL_START:
    case EVENT_CALL_OUTPUT:
    case EVENT_CALL_PROGRESS:
    case EVENT_QUESTION:
    case EVENT_QUESTION_END:
    case EVENT_CALL_END:
        update_card(transcript, event);
        break;
    case EVENT_NOTICE:
        transcript_say(transcript, SGR_MAGENTA, event->text);
        break;
    case EVENT_MESSAGE_END:
    case EVENT_DONE:
        end_stream(transcript);
        if (event->length)
            transcript_say(transcript, SGR_RED, event->text);
        break;
    }
}

size_t transcript_length(const struct transcript *transcript)
{
    return transcript->count + (transcript->partial.length ? 1 : 0);
}

static void render_line(const struct markdown_line *line, int width, struct strings *rows)
{
    if (line->kind == MARKDOWN_RULE) {
        AUTO_FREE char *rule = styled_repeat("─", width < 40 ? width : 40);
        strings_format(rows, SGR_DIM "%s", rule);
    } else if (line->text) {
        styled_wrap(rows, line->text,
                    (struct wrapping){width, line->first, line->rest, line->kind != MARKDOWN_CODE});
    }
}

void transcript_render(const struct transcript *transcript, size_t index, int width,
                       struct strings *rows)
{
    if (index == transcript->count) {
        struct markdown state = transcript->markdown;
        AUTO(markdown_line) line =
            read_streamed(transcript, &state, buffer_text(&transcript->partial));
        if (transcript->wants_gap && transcript->count)
            strings_add(rows, "");
        render_line(&line, width, rows);
        return;
    }
    const struct item *item = &transcript->items[index];
    if (item->card)
        card_run_render(item->card, width, transcript->expanded, rows);
    else if (item->table.count)
        table_render(&item->table, width, rows);
    else
        render_line(&item->line, width, rows);
}

void transcript_release(struct transcript *transcript)
{
    for (size_t i = 0; i < transcript->count; i++) {
        struct item *item = &transcript->items[i];
        markdown_line_release(&item->line);
        strings_release(&item->table);
        card_run_free(item->card);
    }
    free(transcript->items);
    buffer_release(&transcript->filter.pending);
    buffer_release(&transcript->partial);
    *transcript = (struct transcript){.expanded = transcript->expanded};
}
