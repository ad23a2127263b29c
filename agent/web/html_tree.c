#include "agent/web/html_tree.h"

#include <setjmp.h>
#include <stdlib.h>

#include "base/loop.h"

enum {
    ALLOCATIONS_PER_CLOCK_CHECK = 256
};

/* This header stands before each allocation. */
union html_block {
    struct {
        union html_block *next;
        union html_block **link;
        size_t size;
    };
    max_align_t alignment;
};

/* gumbo cannot be told to stop, but allocates for each token. So its allocator jumps out. */
struct budget {
    struct html_tree *tree;
    int64_t deadline_ms;
    size_t bytes;
    size_t allocations;
    jmp_buf exhausted;
};

static void *allocate(void *data, size_t size)
{
    struct budget *budget = data;
    struct html_tree *tree = budget->tree;
    size += sizeof(union html_block);
    budget->bytes += size;
    bool checks_clock = ++budget->allocations % ALLOCATIONS_PER_CLOCK_CHECK == 0;
    if (budget->bytes > tree->max_bytes || (checks_clock && clock_ms() > budget->deadline_ms))
        longjmp(budget->exhausted, 1);
    union html_block *block = xcalloc(1, size);
    *block = (union html_block){.next = tree->blocks, .link = &tree->blocks, .size = size};
    if (block->next)
        block->next->link = &block->next;
    tree->blocks = block;
    return block + 1;
}

static void deallocate(void *data, void *memory)
{
    struct budget *budget = data;
    if (!memory)
        return;
    union html_block *block = (union html_block *)memory - 1;
    budget->bytes -= block->size;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    free(block);
}

bool html_tree_parse(struct html_tree *tree, const struct buffer *html, struct error *error)
{
    struct budget budget = {tree, .deadline_ms = clock_ms() + tree->max_ms};
    if (setjmp(budget.exhausted))
        return error_set(error, "its HTML is too deeply nested or too large to parse");
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = deallocate;
    options.userdata = &budget;
    options.max_errors = 0;
    tree->root = gumbo_parse_with_options(&options, buffer_text(html), html->length)->root;
    return true;
}

void html_tree_release(struct html_tree *tree)
{
    while (tree->blocks) {
        union html_block *block = tree->blocks;
        tree->blocks = block->next;
        free(block);
    }
    tree->root = NULL;
}
