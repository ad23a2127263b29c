/* sandboxd's events: a frame is read from its own bytes alone, and only once it is whole. */
#include "sandbox/backends/kubernetes/protobuf.h"
#include "tests/fuzz/support/fuzz.h"

static void check_frame(struct input frame, const struct pod_event *event)
{
    struct pod_event again;
    REQUIRE(event->kind <= POD_EVENT_EXIT);
    REQUIRE(!event->length || (event->bytes > frame.bytes &&
                               event->bytes + event->length <= frame.bytes + frame.length));
    REQUIRE(protobuf_decode_event(frame.bytes, frame.length - 1, &again) == 0);
    REQUIRE(protobuf_decode_event(frame.bytes, frame.length, &again) == (ssize_t)frame.length);
    REQUIRE(again.kind == event->kind && again.number == event->number &&
            again.bytes == event->bytes && again.length == event->length);
}

/* Input has the field number of output, so what is sent reads back as an event. */
static void check_round_trip(struct input input)
{
    enum {
        HEAD = 5,
        LATER_FIELD = 15 << 3,
    };
    AUTO(buffer) frame = {0};
    struct pod_event event;
    protobuf_add_input(&frame, -1, input.bytes, input.length);
    /* The process id would be a malformed first event, so it becomes a field to pass over. */
    frame.data[HEAD] = LATER_FIELD;
    REQUIRE(protobuf_decode_event(frame.data, frame.length, &event) == (ssize_t)frame.length);
    REQUIRE(event.length == input.length && memcmp(event.bytes, input.bytes, input.length) == 0);
}

void fuzz(struct input input)
{
    struct pod_event event;
    ssize_t used = 0;
    check_round_trip(input);
    while ((used = protobuf_decode_event(input.bytes, input.length, &event)) > 0) {
        REQUIRE((size_t)used <= input.length);
        check_frame(input_piece(&input, (size_t)used), &event);
    }
}
