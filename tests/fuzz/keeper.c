/* What a caller sends to the keeper: a call that is accepted is written and read again unchanged.
 */
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "tests/fuzz/support/fuzz.h"
#include "tui/keep/call.h"
#include "tui/keep/place.h"
#include "tui/keep/wire.h"

#define BUILD "build"

static void check_call(const struct strings *words)
{
    AUTO(keep_call) call = {.build = xstrdup(BUILD)};
    if (!keep_call_read(&call, words, BUILD))
        return;
    AUTO(error) error = {0};
    REQUIRE(place_check_policy(&call.policy, &error) == !error.message);

    AUTO(keep_call) again = {.build = xstrdup(BUILD)};
    AUTO(strings) written = {0};
    AUTO(strings) rewritten = {0};
    keep_call_write(&call, &written);
    REQUIRE(written.count == words->count && keep_call_read(&again, &written, BUILD));
    REQUIRE(policy_equal(&call.policy, &again.policy));
    keep_call_write(&again, &rewritten);
    REQUIRE(strings_equal(&written, &rewritten));
}

static void check_frames(struct input input)
{
    int ends[2];
    REQUIRE(os_socket_pair(ends));
    REQUIRE(fd_write_all(ends[0], input.bytes, input.length));
    close(ends[0]);
    AUTO(wire_end) end = {0};
    wire_end_open(&end, ends[1]);
    enum wire_progress progress = WIRE_FRAME;
    while ((progress = wire_read(&end)) == WIRE_FRAME) {
        input_piece(&input, sizeof(struct message));
        struct input body = input_piece(&input, (size_t)end.header.value);
        AUTO(buffer) joined = {0};
        for (size_t i = 0; i < end.words.count; i++)
            buffer_add_with_nul(&joined, wire_word(&end, i));
        REQUIRE(body.length == (size_t)end.header.value && joined.length <= body.length + 1);
        REQUIRE(memcmp(buffer_text(&joined), body.bytes, joined.length - !!joined.length) == 0);
        check_call(&end.words);
    }
    REQUIRE(progress == WIRE_ENDED);
}

/* After a first 'w' come a call's words as lines, which are easier to vary than a frame. */
void fuzz(struct input input)
{
    if (input_byte(&input) != 'w') {
        check_frames(input);
        return;
    }
    AUTO(strings) words = {0};
    while (input.length)
        strings_push(&words, input_text(&input, '\n'));
    check_call(&words);
}
