#include "tui/screen/list.h"

#include "tui/screen/styled.h"

size_t list_move(size_t selected, size_t count, int step)
{
    if (!count)
        return 0;
    return (selected + (step < 0 ? count - 1 : 1)) % count;
}

void list_render(const struct strings *items, size_t selected, int width, int height,
                 struct strings *rows)
{
    bool scrolls = items->count > (size_t)height && height > 1;
    size_t shown = items->count > (size_t)height ? (size_t)(height - scrolls) : items->count;
    size_t first = selected >= shown ? selected + 1 - shown : 0;
    for (size_t i = first; i < first + shown && i < items->count; i++) {
        AUTO_FREE char *row =
            xformat("%s%s", i == selected ? SGR_BOLD SGR_ACCENT "▸ " : "  ", items->items[i]);
        strings_push(rows, styled_fit(row, width));
    }
    if (scrolls)
        strings_format(rows, SGR_DIM "  %zu of %zu", selected + 1, items->count);
}
