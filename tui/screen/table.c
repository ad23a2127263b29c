#include "tui/screen/table.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "tui/screen/markdown.h"
#include "tui/screen/styled.h"

enum {
    GAP = 2,
    /* With narrower columns, a table reads worse than its rows as plain lines. */
    NARROWEST_COLUMN = 6,
};

struct table {
    /* The styled cells of each line. The first line is the heading, and the second says the
     * alignment. */
    struct strings *lines;
    size_t line_count;
    int *widths;
    size_t column_count;
};

static void table_release(struct table *table)
{
    for (size_t i = 0; i < table->line_count; i++)
        strings_release(&table->lines[i]);
    free_pointer(&table->lines);
    free_pointer(&table->widths);
}

static void split_cells(const char *line, struct strings *cells)
{
    for (const char *start = line + 1; start[strspn(start, " ")];) {
        const char *end = start;
        while (*end && *end != '|')
            end += end[0] == '\\' && end[1] ? 2 : 1;
        AUTO_FREE char *cell = xstrndup(start, (size_t)(end - start));
        AUTO_FREE char *trimmed = text_trimmed(cell);
        strings_push(cells, markdown_inline(trimmed));
        start = end + (*end ? 1 : 0);
    }
}

static const char *cell_at(const struct strings *cells, size_t column)
{
    return column < cells->count ? cells->items[column] : "";
}

static void measure(struct table *table, const struct strings *source)
{
    table->line_count = source->count;
    table->lines = xcalloc(source->count, sizeof(*table->lines));
    for (size_t i = 0; i < source->count; i++) {
        split_cells(source->items[i], &table->lines[i]);
        if (table->lines[i].count > table->column_count)
            table->column_count = table->lines[i].count;
    }
    table->widths = xcalloc(table->column_count, sizeof(int));
    for (size_t i = 0; i < source->count; i++) {
        for (size_t column = 0; i != 1 && column < table->column_count; column++) {
            int width = styled_width(cell_at(&table->lines[i], column));
            if (width > table->widths[column])
                table->widths[column] = width;
        }
    }
}

/* Narrows the widest column until all fit. */
static bool fit(struct table *table, int width)
{
    int total = -GAP;
    for (size_t column = 0; column < table->column_count; column++)
        total += table->widths[column] + GAP;
    for (; total > width; total--) {
        int *widest = table->widths;
        for (size_t column = 1; column < table->column_count; column++)
            widest = table->widths[column] > *widest ? &table->widths[column] : widest;
        if (--*widest < NARROWEST_COLUMN)
            return false;
    }
    return true;
}

static void render_line(const struct table *table, size_t index, struct strings *rows)
{
    size_t first_row = rows->count;
    int left = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        AUTO(strings) pieces = {0};
        AUTO_FREE char *cell =
            xformat("%s%s", index ? "" : SGR_BOLD, cell_at(&table->lines[index], column));
        styled_wrap(&pieces, cell,
                    (struct wrapping){.width = table->widths[column], .at_words = true});
        const char *alignment = cell_at(&table->lines[1], column);
        for (size_t i = 0; i < pieces.count; i++) {
            if (first_row + i == rows->count)
                strings_add(rows, "");
            char **row = &rows->items[first_row + i];
            int spare = text_ends_with(alignment, ":")
                            ? table->widths[column] - styled_width(pieces.items[i])
                            : 0;
            int padding = left - styled_width(*row) + (alignment[0] == ':' ? spare / 2 : spare);
            replace_text(row, xformat("%s" SGR_RESET "%*s%s", *row, padding > 0 ? padding : 0, "",
                                      pieces.items[i]));
        }
        left += table->widths[column] + GAP;
    }
}

static void render_rule(const struct table *table, struct strings *rows)
{
    struct buffer row = {0};
    buffer_add_text(&row, SGR_DIM);
    for (size_t column = 0; column < table->column_count; column++) {
        AUTO_FREE char *line = styled_repeat("─", table->widths[column]);
        buffer_format(&row, "%*s%s", column ? GAP : 0, "", line);
    }
    strings_push(rows, buffer_take(&row));
}

void table_render(const struct strings *source, int width, struct strings *rows)
{
    AUTO(table) table = {0};
    measure(&table, source);
    bool is_table = source->count >= 2 && !source->items[1][strspn(source->items[1], "|:- ")] &&
                    fit(&table, width);
    for (size_t i = 0; i < source->count; i++) {
        if (!is_table)
            styled_wrap(rows, source->items[i], (struct wrapping){width, NULL, "  ", true});
        else if (i == 1)
            render_rule(&table, rows);
        else
            render_line(&table, i, rows);
    }
}
