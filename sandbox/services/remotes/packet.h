/* Git's pkt-line: four hex digits of length, which count themselves, and then the data. */
#ifndef SANDBOX_SERVICES_REMOTES_PACKET_H
#define SANDBOX_SERVICES_REMOTES_PACKET_H

#include <stdbool.h>

#include "base/buffer.h"

#define PACKET_FLUSH_TEXT "0000"

enum {
    /* Lengths below the header's own size are marks, which have no data. */
    PACKET_FLUSH = 0,
    PACKET_RESPONSE_END = 2,
    PACKET_HEADER_SIZE = 4,
    PACKET_MAX_SIZE = 65520,
};

/* Fills `bytes` from `data`, or returns false at the end of the input. */
typedef bool packet_source(void *data, void *bytes, size_t length);

/* Returns the length that a header gives, or -1 if it is none. */
int packet_length(const char *header);
/* Replaces `packet` with the next one, header and all. Returns its length, or -1 for a malformed
 * one or at the end. It reads nothing beyond the packet. */
int packet_read(packet_source *source, void *data, struct buffer *packet);
void packet_add(struct buffer *out, const char *bytes, size_t length);
void packet_format(struct buffer *out, const char *format, ...) PRINTF_LIKE(2);

#endif
