/* All that has happened, as a list of small items that are laid out only when they are in view. */
#ifndef TUI_SCREEN_TRANSCRIPT_H
#define TUI_SCREEN_TRANSCRIPT_H

#include "tui/safe_text.h"
#include "tui/screen/archive.h"
#include "tui/screen/diff_listing.h"
#include "tui/screen/item.h"

/* A zeroed transcript is empty. */
struct transcript {
    /* The older items are in the archive, and only the `count` newest in memory. */
    struct archive archive;
    struct item *items;
    size_t count;
    /* Where the archive's files are made, borrowed. With NULL, every item stays in memory. */
    const char *directory;
    /* A call on this folder, which is borrowed and may be NULL, is shown as one on ".". */
    const char *working_directory;
    /* Each card shows more of its output and diff. */
    bool expanded;
    /* The calls under way, owned by their items. */
    struct card *open_cards;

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
