#include "tui/screen/viewport.h"

static size_t height_of(const struct viewport *viewport, const struct transcript *transcript,
                        size_t item)
{
    AUTO(strings) rows = {0};
    transcript_render(transcript, item, viewport->width, &rows);
    return rows.count;
}

static void move_up(struct viewport *viewport, const struct transcript *transcript, size_t rows)
{
    while (viewport->row < rows && viewport->item > 0)
        viewport->row += height_of(viewport, transcript, --viewport->item);
    viewport->row = viewport->row > rows ? viewport->row - rows : 0;
}

/* Stops one row past the view, which shows whether there is more. */
static void gather(struct viewport *viewport, const struct transcript *transcript,
                   struct strings *rows)
{
    size_t wanted = (size_t)viewport->height + 1;
    size_t length = transcript_length(transcript);
    for (size_t item = viewport->item; item < length && rows->count < wanted; item++) {
        AUTO(strings) rendered = {0};
        transcript_render(transcript, item, viewport->width, &rendered);
        size_t first = item == viewport->item ? viewport->row : 0;
        if (item == viewport->item && first >= rendered.count) {
            viewport->item++;
            viewport->row -= rendered.count;
        }
        for (size_t row = first; row < rendered.count && rows->count < wanted; row++)
            strings_add(rows, rendered.items[row]);
    }
}

void viewport_render(struct viewport *viewport, const struct transcript *transcript, int width,
                     int height, struct strings *rows)
{
    AUTO(strings) gathered = {0};
    /* A row of an item means another place at another width. */
    if (width != viewport->width)
        viewport->row = 0;
    viewport->width = width;
    viewport->height = height;
    if (viewport->scrolled)
        gather(viewport, transcript, &gathered);
    if (gathered.count <= (size_t)height) {
        strings_release(&gathered);
        *viewport = (struct viewport){
            .item = transcript_length(transcript), .width = width, .height = height};
        move_up(viewport, transcript, (size_t)height);
        gather(viewport, transcript, &gathered);
    }
    for (size_t i = 0; i < gathered.count && i < (size_t)height; i++)
        strings_add(rows, gathered.items[i]);
}

void viewport_scroll(struct viewport *viewport, const struct transcript *transcript, int rows)
{
    if (viewport->item > transcript_length(transcript))
        return;
    if (rows < 0)
        move_up(viewport, transcript, (size_t)-rows);
    else
        viewport->row += (size_t)rows;
    viewport->scrolled = viewport->scrolled || rows < 0;
}
