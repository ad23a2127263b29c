#include "tui/screen/transcript.h"

#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "base/loop.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tui/screen/card_run.h"
#include "tui/screen/styled.h"
#include "tui/screen/table.h"
#include "tui/screen/turn_summary.h"

/* These limits keep every item small, and so cheap to draw. */
enum {
    MAX_LINE = 4096,
    MAX_TABLE_ROWS = 200,
    SHOWN_PROMPT_LINES = 20,
    SHOWN_PROMPT_BYTES = 2000,
};

enum {
    /* This many items, and up to as many again, stay in memory. */
    RECENT_ITEMS = 32
};

/* What the archive does not take, as on a full disk, stays in memory until the next attempt. */
static void archive_old_items(struct transcript *transcript)
{
    size_t moved = 0;
    for (; moved + RECENT_ITEMS < transcript->count; moved++) {
        struct item *item = &transcript->items[moved];
        AUTO(buffer) bytes = {0};
        if (!item_is_settled(item))
            break;
        item_pack(item, &bytes);
        if (!archive_add(&transcript->archive, transcript->directory, &bytes))
            break;
        item_release(item);
    }
    transcript->count -= moved;
    if (moved)
        memmove(transcript->items, transcript->items + moved,
                transcript->count * sizeof(struct item));
}

static struct item *append(struct transcript *transcript)
{
    if (transcript->directory && transcript->count % RECENT_ITEMS == 0)
        archive_old_items(transcript);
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
        const char *rest = text + length;
        size_t lines = lines_count(rest, strlen(rest));
        replace_text(&styled, lines > 1 ? xformat(SGR_DIM "… and %zu more lines", lines)
                                        : xformat(SGR_DIM "… and %zu more bytes", strlen(rest)));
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

/* Only the last turn that changed files has its lines counted. */
static struct item *take_uncounted(struct transcript *transcript)
{
    for (size_t i = transcript->count; i-- > 0;) {
        if (transcript->items[i].awaits_count) {
            transcript->items[i].awaits_count = false;
            return &transcript->items[i];
        }
    }
    return NULL;
}

static void add_summary(struct transcript *transcript, const struct turn_changes *changes)
{
    AUTO_FREE char *line = turn_summary(changes);
    if (!line)
        return;
    transcript_add_styled(transcript, line);
    if (!changes->files)
        return;
    take_uncounted(transcript);
    transcript->items[transcript->count - 1].awaits_count = true;
}

static void complete_summary(struct transcript *transcript, const struct turn_changes *changes)
{
    struct item *item = take_uncounted(transcript);
    if (item)
        replace_text(&item->line.text, turn_summary(changes));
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

/* A question about a grant or a page has no card, and holds up the call that is under way. */
static void note_waiting(const struct transcript *transcript, const struct event *question)
{
    const struct call_summary *call = question->call;
    if (call->task || !(call->is_grant || call->is_for_fetch))
        return;
    for (struct card *card = transcript->open_cards; card; card = card->next_open)
        card_wait(card, question->kind == EVENT_QUESTION);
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
    if (!(*link)->where && text_equal((*link)->subject, transcript->working_directory))
        replace_text(&(*link)->subject, xstrdup("."));
    if (event->kind == EVENT_CALL_END)
        *link = (*link)->next_open;
}

/* The call's card moves below the plan, where the user is when it tells what became of that. */
static void add_plan(struct transcript *transcript, const struct event *event)
{
    end_stream(transcript);
    struct item *last = transcript->count ? &transcript->items[transcript->count - 1] : NULL;
    struct card *card = last && last->card == transcript->open_cards ? last->card : NULL;
    if (card)
        last->card = NULL;
    transcript->wants_gap = !card;
    transcript->streaming = true;
    transcript->stream = EVENT_TEXT;
    stream(transcript, &(struct event){EVENT_TEXT, event->text, .length = event->length});
    end_stream(transcript);
    transcript->wants_gap = true;
    if (card)
        add_item(transcript)->card = card;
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
        add_plan(transcript, event);
        break;
    case EVENT_QUESTION:
    case EVENT_QUESTION_END:
        note_waiting(transcript, event);
        update_card(transcript, event);
        break;
    case EVENT_CALL_START:
    case EVENT_CALL_OUTPUT:
    case EVENT_CALL_PROGRESS:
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
        if (event->changes)
            add_summary(transcript, event->changes);
        break;
    case EVENT_LINES_COUNTED:
        complete_summary(transcript, event->changes);
        break;
    }
}

size_t transcript_length(const struct transcript *transcript)
{
    return transcript->archive.count + transcript->count + (transcript->partial.length ? 1 : 0);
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

static void render_item(const struct transcript *transcript, const struct item *item, int width,
                        struct strings *rows)
{
    if (item->card)
        card_run_render(item->card, width, transcript->expanded, rows);
    else if (item->table.count)
        table_render(&item->table, width, rows);
    else
        render_line(&item->line, width, rows);
}

static void render_archived(const struct transcript *transcript, size_t index, int width,
                            struct strings *rows)
{
    AUTO(buffer) bytes = {0};
    AUTO(item) item = {0};
    if (archive_get(&transcript->archive, index, &bytes))
        item_unpack(&item, &bytes);
    else
        item.line.text = xstrdup(SGR_DIM "… this could not be read back from the disk");
    render_item(transcript, &item, width, rows);
}

void transcript_render(const struct transcript *transcript, size_t index, int width,
                       struct strings *rows)
{
    if (index < transcript->archive.count) {
        render_archived(transcript, index, width, rows);
        return;
    }
    if (index == transcript->archive.count + transcript->count) {
        struct markdown state = transcript->markdown;
        AUTO(markdown_line) line =
            read_streamed(transcript, &state, buffer_text(&transcript->partial));
        if (transcript->wants_gap && transcript->count)
            strings_add(rows, "");
        render_line(&line, width, rows);
        return;
    }
    render_item(transcript, &transcript->items[index - transcript->archive.count], width, rows);
}

void transcript_release(struct transcript *transcript)
{
    for (size_t i = 0; i < transcript->count; i++)
        item_release(&transcript->items[i]);
    archive_release(&transcript->archive);
    free(transcript->items);
    buffer_release(&transcript->filter.pending);
    buffer_release(&transcript->partial);
    *transcript = (struct transcript){.directory = transcript->directory,
                                      .working_directory = transcript->working_directory,
                                      .expanded = transcript->expanded};
}
