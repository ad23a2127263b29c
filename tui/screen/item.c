#include "tui/screen/item.h"

#include <string.h>

#include "tui/screen/card_run.h"

/* One list of members serves for both directions, so that the two cannot disagree. */
struct transfer {
    struct buffer *bytes;
    bool is_unpacking;
    size_t used;
};

#define TRANSFER_VALUE(transfer, value) transfer_bytes(transfer, &(value), sizeof(value))

static void transfer_bytes(struct transfer *transfer, void *value, size_t size)
{
    if (transfer->is_unpacking)
        memcpy(value, transfer->bytes->data + transfer->used, size);
    else
        buffer_add(transfer->bytes, value, size);
    transfer->used += size;
}

static void transfer_text(struct transfer *transfer, char **text)
{
    size_t size = *text ? strlen(*text) + 1 : 0;
    TRANSFER_VALUE(transfer, size);
    if (!size)
        return;
    if (transfer->is_unpacking)
        *text = xcalloc(size, 1);
    transfer_bytes(transfer, *text, size);
}

static void transfer_buffer(struct transfer *transfer, struct buffer *buffer)
{
    size_t length = buffer->length;
    TRANSFER_VALUE(transfer, length);
    if (!length)
        return;
    if (transfer->is_unpacking) {
        buffer_reserve(buffer, length);
        buffer_resize(buffer, length);
    }
    transfer_bytes(transfer, buffer->data, length);
}

static void transfer_strings(struct transfer *transfer, struct strings *list)
{
    size_t count = list->count;
    TRANSFER_VALUE(transfer, count);
    for (size_t i = 0; i < count; i++) {
        char *text = transfer->is_unpacking ? NULL : list->items[i];
        transfer_text(transfer, &text);
        if (transfer->is_unpacking)
            strings_push(list, text);
    }
}

static void transfer_card(struct transfer *transfer, struct card *card)
{
    transfer_text(transfer, &card->tool);
    transfer_text(transfer, &card->subject);
    transfer_text(transfer, &card->where);
    transfer_text(transfer, &card->diff);
    transfer_text(transfer, &card->ending);
    transfer_buffer(transfer, &card->output);
    TRANSFER_VALUE(transfer, card->lines_dropped);
    TRANSFER_VALUE(transfer, card->by_user);
    TRANSFER_VALUE(transfer, card->failed);
    TRANSFER_VALUE(transfer, card->started_ms);
    TRANSFER_VALUE(transfer, card->ended_ms);
}

static void transfer_item(struct transfer *transfer, struct item *item)
{
    TRANSFER_VALUE(transfer, item->line.kind);
    transfer_text(transfer, &item->line.text);
    transfer_text(transfer, &item->line.first);
    transfer_text(transfer, &item->line.rest);
    transfer_strings(transfer, &item->table);
    for (struct card **link = &item->card;; link = &(*link)->next_in_run) {
        bool has_card = *link != NULL;
        TRANSFER_VALUE(transfer, has_card);
        if (!has_card)
            return;
        if (!*link)
            *link = xcalloc(1, sizeof(struct card));
        transfer_card(transfer, *link);
    }
}

bool item_is_settled(const struct item *item)
{
    for (const struct card *card = item->card; card; card = card->next_in_run) {
        if (!card->ending)
            return false;
    }
    return !item->awaits_count;
}

void item_pack(struct item *item, struct buffer *bytes)
{
    transfer_item(&(struct transfer){.bytes = bytes}, item);
}

void item_unpack(struct item *item, struct buffer *bytes)
{
    transfer_item(&(struct transfer){bytes, .is_unpacking = true}, item);
}

void item_release(struct item *item)
{
    markdown_line_release(&item->line);
    strings_release(&item->table);
    card_run_free(item->card);
    *item = (struct item){0};
}
