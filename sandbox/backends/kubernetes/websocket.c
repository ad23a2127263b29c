#include "sandbox/backends/kubernetes/websocket.h"

#include <stdint.h>

enum {
    OPCODE_BINARY = 2,
    OPCODE_CLOSE = 8,
    OPCODE_PING = 9,
    OPCODE_PONG = 10,
    OPCODE_BITS = 0x0f,
    IS_FINAL = 0x80,
    IS_MASKED = 0x80,
    /* These two lengths say that the real one follows, in 2 or in 8 bytes. */
    LENGTH_IN_2 = 126,
    LENGTH_IN_8 = 127,
    PORT_BYTES = 2,
    MAX_MESSAGE = 4 << 20,
};

/* The mask guards caches that see plain text. Here there is none, so a mask of zeros does. */
static void add_head(struct buffer *out, int opcode, size_t length)
{
    buffer_add_char(out, (char)(IS_FINAL | opcode));
    buffer_add_char(out, (char)(IS_MASKED | (length < LENGTH_IN_2 ? length : LENGTH_IN_2)));
    if (length >= LENGTH_IN_2) {
        buffer_add_char(out, (char)(length >> 8));
        buffer_add_char(out, (char)length);
    }
    buffer_add(out, "\0\0\0\0", 4);
}

void websocket_send(struct websocket *websocket, const char *bytes, size_t length)
{
    add_head(&websocket->for_server, OPCODE_BINARY, length ? length + 1 : 0);
    if (!length)
        return;
    buffer_add_char(&websocket->for_server, 0);
    buffer_add(&websocket->for_server, bytes, length);
}

static void deliver(struct websocket *websocket)
{
    const struct buffer *message = &websocket->message;
    size_t number = message->length ? (unsigned char)message->data[0] : SIZE_MAX;
    if (number >= COUNT_OF(websocket->skipped))
        return;
    size_t start = 1;
    for (; start < message->length && websocket->skipped[number] < PORT_BYTES; start++)
        websocket->skipped[number]++;
    buffer_add(number ? &websocket->errors : &websocket->for_client, message->data + start,
               message->length - start);
}

static void take_frame(struct websocket *websocket, int first, const char *payload, size_t length)
{
    int opcode = first & OPCODE_BITS;
    if (opcode == OPCODE_CLOSE) {
        websocket->is_closed = true;
    } else if (opcode == OPCODE_PING && length < LENGTH_IN_2) {
        add_head(&websocket->for_server, OPCODE_PONG, length);
        buffer_add(&websocket->for_server, payload, length);
    } else if (opcode <= OPCODE_BINARY) {
        buffer_add(&websocket->message, payload, length);
        if (first & IS_FINAL) {
            deliver(websocket);
            buffer_resize(&websocket->message, 0);
        }
    }
}

/* Returns the size of the frame's head, or 0 if that has not all come. */
static size_t read_head(const unsigned char *bytes, size_t available, uint64_t *length)
{
    if (available < 2)
        return 0;
    *length = bytes[1] & LENGTH_IN_8;
    if (*length < LENGTH_IN_2)
        return 2;
    size_t size = *length == LENGTH_IN_2 ? 2 + 2 : 2 + 8;
    if (available < size)
        return 0;
    *length = 0;
    for (size_t i = 2; i < size; i++)
        *length = *length << 8 | bytes[i];
    return size;
}

bool websocket_receive(struct websocket *websocket, struct error *error)
{
    struct buffer *received = &websocket->received;
    while (!websocket->is_closed) {
        const unsigned char *bytes = (const unsigned char *)buffer_text(received);
        uint64_t length = 0;
        size_t head = read_head(bytes, received->length, &length);
        if (head && ((bytes[1] & IS_MASKED) || length > MAX_MESSAGE - websocket->message.length))
            return error_set(error, "the cluster sent a malformed WebSocket frame");
        if (!head || length > received->length - head)
            break;
        take_frame(websocket, bytes[0], received->data + head, (size_t)length);
        buffer_drop_front(received, head + (size_t)length);
    }
    return true;
}

void websocket_release(struct websocket *websocket)
{
    buffer_release(&websocket->received);
    buffer_release(&websocket->for_server);
    buffer_release(&websocket->for_client);
    buffer_release(&websocket->errors);
    buffer_release(&websocket->message);
}
