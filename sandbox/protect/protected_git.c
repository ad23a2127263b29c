#include "sandbox/protect/protected_git.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void checkout_release(struct checkout *checkout)
{
    free_pointer(&checkout->tree);
    free_pointer(&checkout->git_dir);
}

/* Returns the index of the first checkout that does not sort before `tree`. */
static size_t checkout_position(const struct protected_git *git, const char *tree)
{
    size_t low = 0;
    for (size_t high = git->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(git->checkouts[middle].tree, tree) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void protected_git_add(struct protected_git *git, const struct checkout *checkout)
{
    size_t index = checkout_position(git, checkout->tree);
    git->checkouts = array_grow(git->checkouts, git->count, sizeof(*checkout));
    struct checkout *slot = &git->checkouts[index];
    memmove(slot + 1, slot, (git->count++ - index) * sizeof(*slot));
    *slot = (struct checkout){xstrdup(checkout->tree), xstrdup(checkout->git_dir),
                              checkout->hash_size, checkout->is_direct};
}

const struct checkout *protected_git_find(const struct protected_git *git, const char *tree)
{
    size_t index = checkout_position(git, tree);
    bool is_there = index < git->count && text_equal(git->checkouts[index].tree, tree);
    return is_there ? &git->checkouts[index] : NULL;
}

bool protected_git_equal(const struct protected_git *left, const struct protected_git *right)
{
    bool are_equal = left->count == right->count &&
                     strings_equal(&left->git_dirs, &right->git_dirs) &&
                     strings_equal(&left->entered, &right->entered);
    for (size_t i = 0; are_equal && i < left->count; i++) {
        const struct checkout *one = &left->checkouts[i];
        const struct checkout *other = &right->checkouts[i];
        are_equal = text_equal(one->tree, other->tree) &&
                    text_equal(one->git_dir, other->git_dir) && one->is_direct == other->is_direct;
    }
    return are_equal;
}

void protected_git_release(struct protected_git *git)
{
    for (; git->count; git->count--)
        checkout_release(&git->checkouts[git->count - 1]);
    free_pointer(&git->checkouts);
    strings_release(&git->git_dirs);
    strings_release(&git->entered);
    strings_release(&git->sealed);
}
