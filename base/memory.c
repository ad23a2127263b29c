#include "base/memory.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void out_of_memory(void)
{
    fputs("dgc: out of memory\n", stderr);
    abort();
}

void *xcalloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        out_of_memory();
    return memory;
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    if (count > SIZE_MAX / size)
        out_of_memory();
    void *moved = realloc(memory, (count ? count : 1) * size);
    if (!moved)
        out_of_memory();
    return moved;
}

char *xstrndup(const char *text, size_t length)
{
    char *copy = strndup(text, length);
    if (!copy)
        out_of_memory();
    return copy;
}

char *xstrdup(const char *text)
{
    return text ? xstrndup(text, strlen(text)) : NULL;
}

char *xvformat(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *xformat(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    return text;
}

void *array_grow(void *items, size_t count, size_t size)
{
    /* The capacity is implied: it doubles whenever the count reaches a power of two. */
    if ((count & (count - 1)) == 0)
        items = xrealloc(items, count ? count * 2 : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void replace_text(char **slot, char *text)
{
    free(*slot);
    *slot = text;
}

char *take_text(char **slot)
{
    char *text = *slot;
    *slot = NULL;
    return text;
}

int take_fd(int *slot)
{
    int fd = *slot;
    *slot = -1;
    return fd;
}

void free_pointer(void *address_of_pointer)
{
    int saved = errno;
    void **pointer = address_of_pointer;
    free(*pointer);
    *pointer = NULL;
    errno = saved;
}

void fd_close(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(take_fd(fd));
    errno = saved;
}
