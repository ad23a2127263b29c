#include "sandbox/services/remotes/packet.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int packet_length(const char *header)
{
    for (size_t i = 0; i < PACKET_HEADER_SIZE; i++) {
        if (!isxdigit((unsigned char)header[i]))
            return -1;
    }
    AUTO_FREE char *digits = xstrndup(header, PACKET_HEADER_SIZE);
    long length = strtol(digits, NULL, 16);
    return length == PACKET_HEADER_SIZE - 1 || length > PACKET_MAX_SIZE ? -1 : (int)length;
}

static bool append(packet_source *source, void *data, struct buffer *packet, size_t length)
{
    bool has_come = source(data, buffer_reserve(packet, length), length);
    buffer_resize(packet, packet->length + (has_come ? length : 0));
    return has_come;
}

int packet_read(packet_source *source, void *data, struct buffer *packet)
{
    buffer_resize(packet, 0);
    int length =
        append(source, data, packet, PACKET_HEADER_SIZE) ? packet_length(packet->data) : -1;
    if (length <= PACKET_HEADER_SIZE)
        return length;
    return append(source, data, packet, (size_t)length - PACKET_HEADER_SIZE) ? length : -1;
}

void packet_add(struct buffer *out, const char *bytes, size_t length)
{
    buffer_format(out, "%04zx", length + PACKET_HEADER_SIZE);
    buffer_add(out, bytes, length);
}

void packet_format(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    packet_add(out, text, strnlen(text, PACKET_MAX_SIZE - PACKET_HEADER_SIZE));
}
