/* One entry of the transcript, and its form as bytes, which only the same process reads again. */
#ifndef TUI_SCREEN_ITEM_H
#define TUI_SCREEN_ITEM_H

#include "tui/screen/card.h"
#include "tui/screen/markdown.h"

/* An item has a line, a table or a run of cards. A member that outlasts a call, here or in those,
 * needs a line in `transfer_item`. */
struct item {
    struct markdown_line line;
    struct strings table;
    struct card *card;
    /* The line sums up a turn, and is written anew once the turn's lines are counted. */
    bool awaits_count;
};

/* Returns whether no event will change the item any more. */
bool item_is_settled(const struct item *item);
/* Appends the bytes of a settled item, which stays as it is. */
void item_pack(struct item *item, struct buffer *bytes);
/* Fills the zeroed `item` from what `item_pack` wrote. */
void item_unpack(struct item *item, struct buffer *bytes);
void item_release(struct item *item);

#endif
