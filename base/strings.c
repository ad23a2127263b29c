#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

void strings_push(struct strings *list, char *text)
{
    if (!list->items)
        list->items = array_grow(NULL, 0, sizeof(char *));
    list->items[list->count++] = text;
    list->items = array_grow(list->items, list->count, sizeof(char *));
}

void strings_add(struct strings *list, const char *text)
{
    strings_push(list, xstrdup(text));
}

void strings_add_once(struct strings *list, const char *text)
{
    if (!strings_contain(list, text))
        strings_add(list, text);
}

void strings_add_each(struct strings *list, ...)
{
    va_list arguments;
    va_start(arguments, list);
    const char *text = NULL;
    while ((text = va_arg(arguments, const char *)))
        strings_add(list, text);
    va_end(arguments);
}

void strings_extend(struct strings *list, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        strings_add(list, more->items[i]);
}

void strings_format(struct strings *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strings_push(list, xvformat(format, arguments));
    va_end(arguments);
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
    text += strspn(text, separators);
    while (*text) {
        size_t length = strcspn(text, separators);
        strings_push(list, xstrndup(text, length));
        text += length;
        text += strspn(text, separators);
    }
}

void strings_split_at_nul(struct strings *list, const char *bytes, size_t length)
{
    for (const char *at = bytes, *end = NULL; (end = memchr(at, 0, length - (size_t)(at - bytes)));
         at = end + 1)
        strings_add(list, at);
}

void strings_remove(struct strings *list, size_t index)
{
    free(list->items[index]);
    memmove(list->items + index, list->items + index + 1, (list->count - index) * sizeof(char *));
    list->count--;
}

bool strings_remove_equal(struct strings *list, const char *text)
{
    size_t before = list->count;
    for (size_t i = list->count; i-- > 0;) {
        if (strcmp(list->items[i], text) == 0)
            strings_remove(list, i);
    }
    return list->count < before;
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(struct strings *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

void strings_sort_unique(struct strings *list)
{
    strings_sort(list);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        char *item = take_text(&list->items[i]);
        if (kept && strcmp(list->items[kept - 1], item) == 0)
            free(item);
        else
            list->items[kept++] = item;
    }
    list->count = kept;
}

bool strings_equal(const struct strings *left, const struct strings *right)
{
    bool are_equal = left->count == right->count;
    for (size_t i = 0; are_equal && i < left->count; i++)
        are_equal = strcmp(left->items[i], right->items[i]) == 0;
    return are_equal;
}

bool strings_contain(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    return false;
}

bool strings_include(const struct strings *list, const struct strings *part)
{
    for (size_t i = 0; i < part->count; i++) {
        if (!strings_contain(list, part->items[i]))
            return false;
    }
    return true;
}

char *const *strings_vector(const struct strings *list)
{
    static char *const empty[] = {NULL};
    return list->items ? list->items : empty;
}

char *strings_join(const struct strings *list, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < list->count; i++) {
        buffer_add_text(&joined, i ? separator : "");
        buffer_add_text(&joined, list->items[i]);
    }
    return buffer_take(&joined);
}

char *strings_summary(const struct strings *list, size_t limit)
{
    const struct strings first = {list->items, list->count < limit ? list->count : limit};
    AUTO_FREE char *joined = strings_join(&first, ", ");
    return list->count > limit ? xformat("%s and %zu more", joined, list->count - limit)
                               : take_text(&joined);
}

void strings_release(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free_pointer(&list->items);
    list->count = 0;
}
