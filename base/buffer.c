#include "base/buffer.h"

#include <string.h>

char *buffer_reserve(struct buffer *buffer, size_t more)
{
    size_t needed = buffer->length + more + 1;
    if (needed > buffer->capacity) {
        size_t doubled = buffer->capacity ? buffer->capacity * 2 : 64;
        buffer->capacity = needed > doubled ? needed : doubled;
        buffer->data = xrealloc(buffer->data, buffer->capacity, 1);
        buffer->data[buffer->length] = '\0';
    }
    return buffer->data + buffer->length;
}

void buffer_resize(struct buffer *buffer, size_t length)
{
    buffer->length = length;
    if (buffer->data)
        buffer->data[length] = '\0';
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    char *end = buffer_reserve(buffer, length);
    if (length)
        memcpy(end, bytes, length);
    buffer_resize(buffer, buffer->length + length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_with_nul(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text) + 1);
}

void buffer_add_char(struct buffer *buffer, char character)
{
    buffer_add(buffer, &character, 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    buffer_add_text(buffer, text);
}

void buffer_end_line(struct buffer *buffer)
{
    if (buffer->length && buffer->data[buffer->length - 1] != '\n')
        buffer_add_char(buffer, '\n');
}

void buffer_drop_front(struct buffer *buffer, size_t length)
{
    if (!length)
        return;
    memmove(buffer->data, buffer->data + length, buffer->length - length);
    buffer_resize(buffer, buffer->length - length);
}

bool buffer_equal(const struct buffer *left, const struct buffer *right)
{
    return left->length == right->length &&
           memcmp(buffer_text(left), buffer_text(right), left->length) == 0;
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : xstrdup("");
    *buffer = (struct buffer){0};
    return text;
}

void buffer_release(struct buffer *buffer)
{
    free_pointer(&buffer->data);
    *buffer = (struct buffer){0};
}
