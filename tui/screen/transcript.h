/* All that has happened, as a list of small items that are laid out only when they are in view. */
#ifndef TUI_SCREEN_TRANSCRIPT_H
#define TUI_SCREEN_TRANSCRIPT_H

#include "tui/safe_text.h"
#include "tui/screen/card.h"
#include "tui/screen/diff.h"
#include "tui/screen/markdown.h"

/* One of an item's three members is set. */
struct item {
    struct markdown_line line;
    struct strings table;
    struct card *card;
};

/* A zeroed transcript is empty. */
struct transcript {
    struct item *items;
    size_t count;
    /* Each card shows more of its output and diff. */
    bool expanded;
    /* The calls under way, owned by their items. */
    struct card *open_cards;
    /* The bytes that the ended cards hold together, and the first item whose output may still be
     * there. */
    size_t cards_size;
    size_t oldest_whole;

    /* The message that is streaming in, and its unfinished line. */
    bool streaming;
    enum event_kind stream;
    struct text_filter filter;
    struct markdown markdown;
    struct buffer partial;
    bool wants_gap;
};

void transcript_take(struct transcript *transcript, const struct event *event);
/* Adds a paragraph of styled lines. */
void transcript_add_styled(struct transcript *transcript, const char *text);
/* Adds a paragraph of any text, which is made safe, in one style. */
void transcript_say(struct transcript *transcript, const char *style, const char *text);
void transcript_add_diff(struct transcript *transcript, const struct diff_listing *listing);

/* Returns the number of items, which includes the unfinished line. */
size_t transcript_length(const struct transcript *transcript);
void transcript_render(const struct transcript *transcript, size_t index, int width,
                       struct strings *rows);
void transcript_release(struct transcript *transcript);

#endif
