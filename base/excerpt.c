#include "base/excerpt.h"

#include <inttypes.h>

#include "base/unicode.h"

void excerpt_add(struct excerpt *excerpt, const char *bytes, size_t length)
{
    size_t half = excerpt->limit / 2;
    size_t room = half - excerpt->head.length;
    size_t for_head = length < room ? length : room;
    excerpt->total += length;
    buffer_add(&excerpt->head, bytes, for_head);

    size_t for_tail = length - for_head < half ? length - for_head : half;
    buffer_add(&excerpt->tail, bytes + length - for_tail, for_tail);
    /* Trimming only at twice the size keeps the cost per byte constant. */
    if (excerpt->tail.length > 2 * half)
        buffer_drop_front(&excerpt->tail, excerpt->tail.length - half);
}

void excerpt_write(const struct excerpt *excerpt, struct buffer *out)
{
    size_t half = excerpt->limit / 2;
    const char *head = buffer_text(&excerpt->head);
    if (excerpt->total <= 2 * half) {
        AUTO(buffer) whole = {0};
        buffer_add(&whole, head, excerpt->head.length);
        buffer_add(&whole, excerpt->tail.data, excerpt->tail.length);
        utf8_add_repaired(out, whole.data, whole.length);
        return;
    }
    size_t head_length = half - utf8_unfinished(head, half);
    size_t start = excerpt->tail.length - half;
    for (int i = 0; i < 3 && (excerpt->tail.data[start] & 0xC0) == 0x80; i++)
        start++;
    size_t tail_length = excerpt->tail.length - start;
    utf8_add_repaired(out, head, head_length);
    buffer_format(out, "\n[... %" PRIu64 " bytes left out ...]\n",
                  excerpt->total - head_length - tail_length);
    utf8_add_repaired(out, excerpt->tail.data + start, tail_length);
}

void excerpt_release(struct excerpt *excerpt)
{
    buffer_release(&excerpt->head);
    buffer_release(&excerpt->tail);
    excerpt->total = 0;
}
