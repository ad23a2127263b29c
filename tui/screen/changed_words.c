#include "tui/screen/changed_words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tui/screen/styled.h"

enum {
    /* Matching is quadratic, so more words than this between the equal ends count as one change. */
    MAX_MATCHED = 100,
    /* Lines are alike if they share one part in this many. */
    ALIKE_PARTS = 3,
    /* Up to this many spaces and signs between two changes are marked with them. */
    MAX_BRIDGE = 2,
};

struct word {
    const char *start;
    size_t length;
    bool is_shared;
};

struct words {
    struct word *items;
    size_t count;
};

static void words_release(struct words *words)
{
    free(words->items);
}

/* Scripts with wide characters have no spaces, so each of those characters is a word. */
static bool continues_word(const char *at)
{
    return isalnum((unsigned char)*at) || *at == '_' ||
           ((*at & 0x80) && styled_token(at).width < 2);
}

static struct words split(const char *line)
{
    struct words words = {0};
    for (const char *at = line; *at;) {
        const char *end = at + styled_token(at).length;
        while (continues_word(at) && continues_word(end))
            end += styled_token(end).length;
        /* An accent stays with the character that carries it. */
        while (*end && styled_token(end).width == 0)
            end += styled_token(end).length;
        words.items = array_grow(words.items, words.count, sizeof(*words.items));
        words.items[words.count++] = (struct word){at, (size_t)(end - at), false};
        at = end;
    }
    return words;
}

static bool are_equal(const struct word *left, const struct word *right)
{
    return left->length == right->length && memcmp(left->start, right->start, left->length) == 0;
}

static bool share_if_equal(struct word *left, struct word *right)
{
    left->is_shared = right->is_shared = are_equal(left, right);
    return left->is_shared;
}

/* Shares the longest common subsequence. The table holds its length for each pair of tails. */
static void match_middle(struct words left, struct words right)
{
    size_t stride = right.count + 1;
    AUTO_FREE unsigned char *table = xcalloc(left.count + 1, stride);
    for (size_t i = left.count; i-- > 0;) {
        for (size_t j = right.count; j-- > 0;) {
            unsigned char *cell = &table[i * stride + j];
            if (are_equal(&left.items[i], &right.items[j]))
                *cell = (unsigned char)(cell[stride + 1] + 1);
            else
                *cell = cell[stride] > cell[1] ? cell[stride] : cell[1];
        }
    }
    for (size_t i = 0, j = 0; i < left.count && j < right.count;) {
        const unsigned char *cell = &table[i * stride + j];
        bool shared = share_if_equal(&left.items[i], &right.items[j]);
        i += shared || cell[stride] >= cell[1];
        j += shared || cell[stride] < cell[1];
    }
}

/* The arguments are views, which shrink to what lies between the equal ends. */
static void match(struct words left, struct words right)
{
    while (left.count && right.count && share_if_equal(left.items, right.items)) {
        left = (struct words){left.items + 1, left.count - 1};
        right = (struct words){right.items + 1, right.count - 1};
    }
    while (left.count && right.count &&
           share_if_equal(&left.items[left.count - 1], &right.items[right.count - 1])) {
        left.count--;
        right.count--;
    }
    if (left.count <= MAX_MATCHED && right.count <= MAX_MATCHED)
        match_middle(left, right);
}

/* Blanks do not count, or any two indented lines would be alike. */
static size_t count_printed(const struct words *words, bool only_shared)
{
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++) {
        const struct word *word = &words->items[i];
        count += !isblank((unsigned char)*word->start) && (word->is_shared || !only_shared);
    }
    return count;
}

static bool is_shared_sign(const struct word *word)
{
    return word->is_shared && word->length == 1 && !continues_word(word->start);
}

/* One mark over a phrase is easier to read than one for each of its words. */
static bool is_marked(const struct words *words, size_t index)
{
    const struct word *items = words->items;
    if (!is_shared_sign(&items[index]))
        return !items[index].is_shared;
    size_t start = index;
    size_t end = index + 1;
    while (start && end - start < MAX_BRIDGE && is_shared_sign(&items[start - 1]))
        start--;
    while (end < words->count && end - start < MAX_BRIDGE && is_shared_sign(&items[end]))
        end++;
    return start && end < words->count && !items[start - 1].is_shared && !items[end].is_shared;
}

bool *changed_words(const char *before, const char *after, bool of_after)
{
    AUTO(words) old = split(before);
    AUTO(words) new = split(after);
    match(old, new);
    if (2 * count_printed(&old, true) * ALIKE_PARTS <
        count_printed(&old, false) + count_printed(&new, false))
        return NULL;
    const struct words *words = of_after ? &new : &old;
    bool *marks = xcalloc(strlen(of_after ? after : before) + 1, sizeof(*marks));
    for (size_t i = 0, at = 0; i < words->count; i++) {
        for (size_t byte = 0; byte < words->items[i].length; byte++)
            marks[at++] = is_marked(words, i);
    }
    return marks;
}
