/* Parses HTML with gumbo, within limits: some markup costs it quadratic time and memory. */
#ifndef AGENT_WEB_HTML_TREE_H
#define AGENT_WEB_HTML_TREE_H

#include <gumbo.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

struct html_tree {
    /* The owner sets these two, and zeroes the rest. */
    int64_t max_ms;
    size_t max_bytes;
    const GumboNode *root;
    /* The tree owns all that gumbo has allocated, whose own way to free it would recurse. */
    union html_block *blocks;
};

/* The tree borrows from `html`, which is UTF-8. */
bool html_tree_parse(struct html_tree *tree, const struct buffer *html, struct error *error);
void html_tree_release(struct html_tree *tree);

#endif
