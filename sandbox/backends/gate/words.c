#include "sandbox/backends/gate/words.h"

#include <string.h>

#include "base/buffer.h"
#include "base/shell_lexer.h"
#include "base/text.h"

enum {
    EXCERPT_LENGTH = 80
};

char *word_from_text(const char *text)
{
    struct buffer word = {0};
    for (; *text; text++) {
        if (strchr(SHELL_SPECIAL, *text))
            buffer_add_char(&word, '\\');
        buffer_add_char(&word, *text);
    }
    return buffer_take(&word);
}

char *word_text(const char *word)
{
    struct buffer text = {0};
    for (; *word; word++) {
        if (word[0] == '\\' && word[1])
            word++;
        buffer_add_char(&text, *word);
    }
    return buffer_take(&text);
}

char *word_excerpt(const char *word)
{
    AUTO_FREE char *text = word_text(word);
    return text_first_line(text, EXCERPT_LENGTH);
}

const char *word_find_unquoted(const char *word, const char *characters)
{
    for (; *word; word++) {
        if (word[0] == '\\' && word[1])
            word++;
        else if (strchr(characters, *word))
            return word;
    }
    return NULL;
}

bool word_is_unseen(const char *word)
{
    return word_find_unquoted(word, "$`") != NULL;
}

bool word_has_wildcard(const char *word)
{
    const char *bracket = word_find_unquoted(word, "[");
    return word_find_unquoted(word, "*?") || (bracket && word_find_unquoted(bracket, "]"));
}

bool word_listed(const char *word, const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, " ");
        if (strncmp(word, list, length) == 0 && !word[length])
            return true;
        list += length + strspn(list + length, " ");
    }
    return false;
}

struct strings words_from(const struct strings *words, size_t first)
{
    if (first >= words->count)
        return (struct strings){0};
    return (struct strings){words->items + first, words->count - first};
}
