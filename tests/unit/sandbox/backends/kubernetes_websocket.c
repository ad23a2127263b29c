/* The frames of a port-forward, as a server may cut and mix them. */
#include "sandbox/backends/kubernetes/websocket.h"
#include "tests/support/scene.h"

TEST(channels_are_told_apart_however_the_bytes_arrive)
{
    static const char frames[] = "\x82\x03\x00\x82\x23"
                                 "\x82\x03\x01\x82\x23"
                                 "\x02\x03\x00on"
                                 "\x89\x01p"
                                 "\x80\x7e\x00\x01z"
                                 "\x82\x00"
                                 "\x82\x02\x07x"
                                 "\x82\x03\x01no"
                                 "\x88\x00";
    AUTO(websocket) websocket = {0};
    for (size_t i = 0; i < sizeof(frames) - 1; i++) {
        assert_false(websocket.is_closed);
        buffer_add_char(&websocket.received, frames[i]);
        assert_true(websocket_receive(&websocket, NULL));
    }
    assert_true(websocket.is_closed);
    assert_string_equal(buffer_text(&websocket.for_client), "onz");
    assert_string_equal(buffer_text(&websocket.errors), "no");
    assert_int_equal(websocket.for_server.length, 7);
    assert_memory_equal(websocket.for_server.data, "\x8a\x81\0\0\0\0p", 7);
}

TEST(a_frame_that_is_too_long_is_refused_from_its_head)
{
    AUTO(websocket) websocket = {0};
    AUTO(error) error = {0};
    buffer_add_text(&websocket.received, "\x82\x7f\xff\xff\xff\xff\xff\xff\xff\xff");
    assert_false(websocket_receive(&websocket, &error));
    assert_has(error.message, "malformed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(channels_are_told_apart_however_the_bytes_arrive),
        cmocka_unit_test(a_frame_that_is_too_long_is_refused_from_its_head),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
