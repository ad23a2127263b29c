/* A Markdown table, laid out for the width there is. */
#ifndef TUI_SCREEN_TABLE_H
#define TUI_SCREEN_TABLE_H

#include "base/strings.h"

/* `source` holds the table's lines as written, already safe. */
void table_render(const struct strings *source, int width, struct strings *rows);

#endif
