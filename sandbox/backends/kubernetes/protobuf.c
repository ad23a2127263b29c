#include "sandbox/backends/kubernetes/protobuf.h"

#include <string.h>

enum {
    FRAME_HEAD = 5,
    MAX_FRAME = 4 << 20,
};

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
};

struct span {
    const char *bytes;
    size_t length;
};

struct field {
    uint64_t number;
    uint64_t type;
    uint64_t value;
    struct span content;
};

static void add_varint(struct buffer *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}

static void add_number(struct buffer *out, unsigned field, int32_t value)
{
    add_varint(out, field << 3 | WIRE_VARINT);
    add_varint(out, (uint64_t)(int64_t)value);
}

static void add_bytes(struct buffer *out, unsigned field, const char *bytes, size_t length)
{
    add_varint(out, field << 3 | WIRE_BYTES);
    add_varint(out, length);
    if (length)
        buffer_add(out, bytes, length);
}

static void add_frame(struct buffer *out, const struct buffer *message)
{
    buffer_add_char(out, 0);
    for (int shift = 24; shift >= 0; shift -= 8)
        buffer_add_char(out, (char)(message->length >> shift));
    buffer_add(out, message->data, message->length);
}

static void add_variable(struct buffer *config, const char *variable)
{
    AUTO(buffer) entry = {0};
    size_t name_length = strcspn(variable, "=");
    const char *value = variable + name_length + (variable[name_length] == '=');
    add_bytes(&entry, 1, variable, name_length);
    add_bytes(&entry, 2, value, strlen(value));
    add_bytes(config, 2, entry.data, entry.length);
}

void protobuf_add_start(struct buffer *out, const struct strings *argv,
                        const struct strings *variables)
{
    AUTO(buffer) config = {0};
    AUTO(buffer) message = {0};
    for (size_t i = 0; i < argv->count; i++)
        add_bytes(&config, 1, argv->items[i], strlen(argv->items[i]));
    for (size_t i = 0; variables && i < variables->count; i++)
        add_variable(&config, variables->items[i]);
    add_bytes(&message, 1, config.data, config.length);
    add_frame(out, &message);
}

void protobuf_add_input(struct buffer *out, int32_t process, const char *bytes, size_t length)
{
    AUTO(buffer) message = {0};
    add_number(&message, 1, process);
    add_bytes(&message, length ? 2 : 3, bytes, length);
    add_frame(out, &message);
}

void protobuf_add_signal(struct buffer *out, int32_t process, int signal_number)
{
    AUTO(buffer) message = {0};
    add_number(&message, 1, process);
    add_number(&message, 2, signal_number);
    add_frame(out, &message);
}

static bool take_span(struct span *rest, uint64_t length, struct span *taken)
{
    if (length > rest->length)
        return false;
    *taken = (struct span){rest->bytes, (size_t)length};
    *rest = (struct span){rest->bytes + length, rest->length - (size_t)length};
    return true;
}

static bool take_varint(struct span *rest, uint64_t *value)
{
    struct span byte;
    *value = 0;
    for (int shift = 0; shift < 64 && take_span(rest, 1, &byte); shift += 7) {
        *value |= (uint64_t)(*byte.bytes & 0x7f) << shift;
        if (!(*byte.bytes & 0x80))
            return true;
    }
    return false;
}

static bool take_field(struct span *rest, struct field *field)
{
    uint64_t tag = 0;
    if (!take_varint(rest, &tag) || !(tag >> 3))
        return false;
    *field = (struct field){.number = tag >> 3, .type = tag & 7};
    switch (field->type) {
    case WIRE_VARINT:
        return take_varint(rest, &field->value);
    case WIRE_BYTES:
        return take_varint(rest, &field->value) && take_span(rest, field->value, &field->content);
    case WIRE_FIXED64:
        return take_span(rest, 8, &field->content);
    case WIRE_FIXED32:
        return take_span(rest, 4, &field->content);
    default:
        return false;
    }
}

/* Decodes field 1 of a message as a number. The sender leaves the field out when it is 0. */
static bool decode_number(struct span message, int32_t *number)
{
    struct field field;
    while (message.length) {
        if (!take_field(&message, &field) || (field.number == 1 && field.type != WIRE_VARINT))
            return false;
        if (field.number == 1)
            *number = (int32_t)(uint32_t)field.value;
    }
    return true;
}

static bool decode_message(struct span message, struct pod_event *event)
{
    struct field field;
    *event = (struct pod_event){0};
    while (message.length) {
        if (!take_field(&message, &field))
            return false;
        /* Each kind of event has the number of its field. */
        if (field.number > POD_EVENT_EXIT)
            continue;
        if (field.type != WIRE_BYTES)
            return false;
        *event = (struct pod_event){.kind = (enum pod_event_kind)field.number};
        if (event->kind == POD_EVENT_STDOUT || event->kind == POD_EVENT_STDERR) {
            event->bytes = field.content.bytes;
            event->length = field.content.length;
        } else if (!decode_number(field.content, &event->number)) {
            return false;
        }
    }
    return true;
}

ssize_t protobuf_decode_event(const char *bytes, size_t length, struct pod_event *event)
{
    if (length < FRAME_HEAD)
        return 0;
    size_t size = 0;
    for (size_t i = 1; i < FRAME_HEAD; i++)
        size = size << 8 | (unsigned char)bytes[i];
    bool compressed = bytes[0] != 0;
    if (compressed || size > MAX_FRAME)
        return -1;
    if (length - FRAME_HEAD < size)
        return 0;
    if (!decode_message((struct span){bytes + FRAME_HEAD, size}, event))
        return -1;
    return (ssize_t)(FRAME_HEAD + size);
}
