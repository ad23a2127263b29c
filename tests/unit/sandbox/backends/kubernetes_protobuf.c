#include "sandbox/backends/kubernetes/protobuf.h"
#include "tests/support/scene.h"

#define BYTES(text) (text), sizeof(text) - 1

/* In a frame of exactly its size, so that the sanitizer sees any read beyond it. */
static ssize_t decode(const char *payload, size_t length, struct pod_event *event)
{
    char *frame = xcalloc(length + 5, 1);
    keep(frame);
    frame[4] = (char)length;
    memcpy(frame + 5, payload, length);
    for (size_t part = 0; part < length + 5; part++)
        assert_int_equal(protobuf_decode_event(frame, part, event), 0);
    return protobuf_decode_event(frame, length + 5, event);
}

static void check_number(const char *payload, size_t length, enum pod_event_kind kind, int number)
{
    struct pod_event event;
    assert_int_equal(decode(payload, length, &event), length + 5);
    assert_int_equal(event.kind, kind);
    assert_int_equal(event.number, number);
}

static void check_request(struct buffer *request, const char *expected, size_t length)
{
    assert_int_equal(request->length, length);
    assert_memory_equal(request->data, expected, length);
    buffer_release(request);
}

TEST(events_are_read_as_sandboxd_writes_them)
{
    check_number(BYTES("\x0a\x02\x08\x01"), POD_EVENT_INIT, 1);
    check_number(BYTES("\x22\x02\x08\x03"), POD_EVENT_EXIT, 3);
    check_number(BYTES("\x22\x00"), POD_EVENT_EXIT, 0);
    check_number(BYTES("\x22\x0b\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), POD_EVENT_EXIT, -1);
    struct pod_event event;
    assert_int_equal(decode(BYTES("\x1a\x02x\n"), &event), 9);
    assert_int_equal(event.kind, POD_EVENT_STDERR);
    assert_int_equal(event.length, 2);
    assert_memory_equal(event.bytes, "x\n", 2);
}

TEST(unknown_fields_are_skipped)
{
    check_number(BYTES(""), POD_EVENT_UNKNOWN, 0);
    check_number(BYTES("\x28\x81\x01\x35wxyz\x39stuvwxyz\x42\x01x"), POD_EVENT_UNKNOWN, 0);
    check_number(BYTES("\x22\x04\x10\x09\x08\x02\x28\x01"), POD_EVENT_EXIT, 2);
}

TEST(malformed_replies_are_refused)
{
    struct pod_event event;
    assert_int_equal(decode(BYTES("\x12\x05xy"), &event), -1);
    assert_int_equal(decode(BYTES("\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), &event), -1);
    assert_int_equal(decode(BYTES("\x28\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), &event), -1);
    assert_int_equal(decode(BYTES("\x20\x01"), &event), -1);
    assert_int_equal(decode(BYTES("\x22\x01\x08"), &event), -1);
    assert_int_equal(decode(BYTES("\x2b"), &event), -1);
    assert_int_equal(decode(BYTES("\x02\x00"), &event), -1);
    assert_int_equal(protobuf_decode_event(BYTES("\1\0\0\0\0"), &event), -1);
    assert_int_equal(protobuf_decode_event(BYTES("\0\0\x40\0\1"), &event), -1);
}

TEST(requests_have_the_fields_of_the_service)
{
    AUTO(strings) argv = {0};
    AUTO(strings) variables = {0};
    AUTO(buffer) request = {0};
    strings_add_each(&argv, "ls", "", NULL);
    strings_add(&variables, "K=v=w");
    protobuf_add_start(&request, &argv, &variables);
    check_request(&request, BYTES("\0\0\0\0\x12\x0a\x10\x0a\2ls\x0a\0\x12\x08\x0a\1K\x12\3v=w"));
    protobuf_add_input(&request, 300, "x", 1);
    check_request(&request, BYTES("\0\0\0\0\6\x08\xac\x02\x12\1x"));
    protobuf_add_input(&request, 1, NULL, 0);
    check_request(&request, BYTES("\0\0\0\0\4\x08\1\x1a\0"));
    protobuf_add_signal(&request, 1, 15);
    check_request(&request, BYTES("\0\0\0\0\4\x08\1\x10\x0f"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(events_are_read_as_sandboxd_writes_them),
        CASE(unknown_fields_are_skipped),
        CASE(malformed_replies_are_refused),
        CASE(requests_have_the_fields_of_the_service),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
