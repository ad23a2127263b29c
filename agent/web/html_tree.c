#include "agent/web/html_tree.h"

#include <setjmp.h>
#include <stdlib.h>
#include <time.h>

enum {
    BYTES_PER_CLOCK_CHECK = 65536,
    /* Ordinary markup allocates several times this fast. Deep nesting makes each token slower. */
    SLOWEST_BYTES_PER_MS = 20000,
    GRACE_MS = 250,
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
    clock_t start;
    size_t bytes;
    /* These two also count what has been freed since. */
    size_t total_bytes;
    size_t checked_bytes;
    jmp_buf exhausted;
};

/* The clock counts processor time, so that a busy machine refuses no page. */
static bool is_too_slow(struct budget *budget)
{
    if (budget->total_bytes - budget->checked_bytes < BYTES_PER_CLOCK_CHECK)
        return false;
    budget->checked_bytes = budget->total_bytes;
    int64_t spent_ms = (int64_t)(clock() - budget->start) * 1000 / (int64_t)CLOCKS_PER_SEC;
    int64_t earned_ms = GRACE_MS + (int64_t)(budget->total_bytes / SLOWEST_BYTES_PER_MS);
    return spent_ms > earned_ms || spent_ms > budget->tree->max_ms;
}

static void *allocate(void *data, size_t size)
{
    struct budget *budget = data;
    struct html_tree *tree = budget->tree;
    size += sizeof(union html_block);
    budget->bytes += size;
    budget->total_bytes += size;
    if (budget->bytes > tree->max_bytes || is_too_slow(budget))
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
    struct budget budget = {tree, .start = clock()};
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
