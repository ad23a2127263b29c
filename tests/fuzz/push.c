/* What a command sends to start a call, and to push: whatever is accepted is only ids and names. */
#include <sys/socket.h>

#include "base/file.h"
#include "base/os.h"
#include "base/text.h"
#include "sandbox/services/remotes/push_request.h"
#include "sandbox/services/service_call.h"
#include "sandbox/supervisor/client.h"
#include "sandbox/supervisor/protocol.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    ID_LENGTH = 40,
    /* A socket holds this much with no reader. */
    SOCKET_ROOM = 32 << 10,
};

static bool take_bytes(void *data, void *bytes, size_t length)
{
    struct input piece = input_piece(data, length);
    memcpy(bytes, piece.bytes, piece.length);
    return piece.length == length;
}

static bool is_id(const char *id)
{
    return !id || (strlen(id) == ID_LENGTH && strspn(id, "0123456789abcdef") == ID_LENGTH);
}

static void check_push(struct input input)
{
    AUTO(push_request) request = {0};
    AUTO(error) error = {0};
    if (!push_request_read(&request, ID_LENGTH, take_bytes, &input, &error)) {
        REQUIRE(error.message);
        return;
    }
    REQUIRE(request.count <= PUSH_MAX_REFS && request.options.count <= PUSH_MAX_OPTIONS);
    for (size_t i = 0; i < request.count; i++) {
        const struct ref_update *update = &request.updates[i];
        REQUIRE(is_id(update->old_id) && is_id(update->new_id));
        REQUIRE(update->old_id || update->new_id);
        REQUIRE(text_after(update->name, "refs/") && strlen(update->name) <= PUSH_MAX_TEXT);
        REQUIRE(!strpbrk(update->name, " \t\r\n\033:*^~") && !strstr(update->name, ".."));
        REQUIRE(!i || !text_equal(update->name, request.updates[i - 1].name));
    }
    for (size_t i = 0; i < request.options.count; i++)
        REQUIRE(!strpbrk(request.options.items[i], "\r\n\033"));
}

/* The socket stands for the command's input too, so the lines follow the call's words. */
static void check_call(struct input input)
{
    int ends[2];
    REQUIRE(os_socket_pair(ends));
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    const int fds[] = {ours, ours, ours};
    const struct message message = {CLIENT_CALL, (signed char)input_byte(&input)};
    struct input sent = input_piece(&input, SOCKET_ROOM);
    REQUIRE(message_send(theirs, message, fds, COUNT_OF(fds)));
    REQUIRE(fd_write_all(theirs, sent.bytes, sent.length) && shutdown(theirs, SHUT_WR) == 0);
    AUTO(service_call) call = {.connection = ours};
    AUTO(error) error = {0};
    if (!service_call_receive(&call, &error)) {
        REQUIRE(error.message);
        return;
    }
    REQUIRE(call.words.count);
    AUTO_FREE char *line = service_call_read_line(&call, ID_LENGTH, &error);
    REQUIRE(!line || (strlen(line) <= ID_LENGTH && !strchr(line, '\n')));
}

void fuzz(struct input input)
{
    check_push(input);
    check_call(input);
}
