/* Brings out the labels and headings in the plain text of a slash command's answer. */
#ifndef TUI_SCREEN_LABELS_H
#define TUI_SCREEN_LABELS_H

/* Returns the text made safe and styled, which the caller frees. A label is a short first column,
 * and a heading is the line that opens a block of labelled ones. */
char *labels_style(const char *text);

#endif
