#include "worktree/moves.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"

static int compare_inodes(const void *left, const void *right)
{
    uint64_t first = (*(const struct entry *const *)left)->inode;
    uint64_t second = (*(const struct entry *const *)right)->inode;
    return (first > second) - (first < second);
}

void moves_open(struct moves *moves, const struct manifest *before, const struct manifest *now)
{
    moves->gone = xcalloc(before->count + 1, sizeof(const struct entry *));
    for (size_t i = 0; i < before->count; i++) {
        const struct entry *old = &before->entries[i];
        if (entry_is_content(old) && !manifest_find(now, old->path))
            moves->gone[moves->count++] = old;
    }
    qsort(moves->gone, moves->count, sizeof(const struct entry *), compare_inodes);
}

/* Finds the first entry with `inode`. bsearch might find any, since hard links share an inode. */
static size_t first_from(const struct moves *moves, uint64_t inode)
{
    size_t low = 0;
    for (size_t high = moves->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (moves->gone[middle]->inode < inode)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool moves_include(const struct moves *moves, const struct entry *entry)
{
    for (size_t i = first_from(moves, entry->inode);
         entry_is_content(entry) && i < moves->count && moves->gone[i]->inode == entry->inode;
         i++) {
        /* An inode is soon used again, so the time or the name must agree too. */
        const struct entry *old = moves->gone[i];
        if (old->modified_ns == entry->modified_ns ||
            text_equal(path_name(old->path), path_name(entry->path)))
            return true;
    }
    return false;
}

void moves_release(struct moves *moves)
{
    free(moves->gone);
    *moves = (struct moves){0};
}
