#include "sandbox/services/service_call.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "sandbox/supervisor/client.h"
#include "sandbox/supervisor/protocol.h"

enum {
    REQUEST_TIMEOUT_MS = 10000,
    READ_SIZE = 64 << 10,
};

/* Returns false when the client has gone, or the time is up. A limit of -1 is none. */
static bool await_bytes(const struct service_call *call, int fd, int limit_ms)
{
    struct pollfd waits[] = {{.fd = fd, .events = POLLIN}, {.fd = call->connection}};
    while (fd >= 0 && poll(waits, COUNT_OF(waits), limit_ms) < 0 && errno == EINTR)
        continue;
    return waits[0].revents != 0;
}

/* A command may have made its descriptor non-blocking. */
static ssize_t read_some(const struct service_call *call, int fd, void *bytes, size_t length,
                         int limit_ms)
{
    ssize_t got = -1;
    while (await_bytes(call, fd, limit_ms) && (got = read(fd, bytes, length)) < 0 &&
           (errno == EINTR || errno == EAGAIN))
        continue;
    return got;
}

static bool read_all(const struct service_call *call, int fd, void *bytes, size_t length,
                     int limit_ms)
{
    for (size_t done = 0; done < length;) {
        ssize_t got = read_some(call, fd, (char *)bytes + done, length - done, limit_ms);
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool service_call_receive(struct service_call *call, struct error *error)
{
    struct message message = {0};
    int fds[PROTOCOL_MAX_FDS] = {-1, -1, -1, -1};
    bool has_come = await_bytes(call, call->connection, REQUEST_TIMEOUT_MS) &&
                    message_receive(call->connection, &message, fds);
    call->input = fds[0];
    call->output = fds[1];
    call->errors = fds[2];
    fd_close(&fds[3]);
    if (!has_come || message.type != CLIENT_CALL || call->errors < 0 || message.value <= 0 ||
        message.value > CLIENT_MAX_WORDS_SIZE)
        return error_set(error, "the request is malformed, or over the limit of 16 KiB");
    size_t size = (size_t)message.value;
    AUTO_FREE char *bytes = xcalloc(size, 1);
    if (!read_all(call, call->connection, bytes, size, REQUEST_TIMEOUT_MS) || bytes[size - 1])
        return error_set(error, "the request is incomplete");
    strings_split_at_nul(&call->words, bytes, size);
    return true;
}

void service_call_release(struct service_call *call)
{
    strings_release(&call->words);
    fd_close(&call->input);
    fd_close(&call->output);
    fd_close(&call->errors);
}

bool service_call_read(const struct service_call *call, void *bytes, size_t length)
{
    return read_all(call, call->input, bytes, length, -1);
}

/* It reads byte by byte, since what follows the line may be for another program. */
char *service_call_read_line(const struct service_call *call, size_t limit, struct error *error)
{
    AUTO(buffer) line = {0};
    for (char next = 0; service_call_read(call, &next, 1); buffer_add_char(&line, next)) {
        if (next == '\n')
            return buffer_take(&line);
        if (!next || line.length == limit) {
            error_set(error, "a line of the request holds a NUL, or is over %zu bytes", limit);
            break;
        }
    }
    return NULL;
}

bool service_call_read_rest(const struct service_call *call, int fd, size_t limit,
                            struct buffer *out, struct error *error)
{
    for (size_t total = 0; total <= limit;) {
        ssize_t got = read_some(call, fd, buffer_reserve(out, READ_SIZE), READ_SIZE, -1);
        buffer_resize(out, out->length + (got > 0 ? (size_t)got : 0));
        if (got <= 0)
            return got == 0 || error_set(error, "the command's data cannot be read");
        total += (size_t)got;
    }
    return error_set(error, "the command's data is over the limit of %zu bytes", limit);
}

void service_call_print(const struct service_call *call, const char *text)
{
    fd_write_all(call->output, text, strlen(text));
}

void service_call_print_error(const struct service_call *call, const char *text)
{
    fd_write_all(call->errors, text, strlen(text));
}

static bool send_order(const struct service_call *call, enum client_message type, const char *words,
                       size_t size)
{
    return message_send(call->connection, (struct message){(int32_t)type, (int32_t)size}, NULL,
                        0) &&
           fd_write_all(call->connection, words, size);
}

static int order_file(const struct service_call *call, enum client_message type, const char *path,
                      struct error *error)
{
    struct message answer = {0};
    int fds[PROTOCOL_MAX_FDS] = {-1, -1, -1, -1};
    if (send_order(call, type, path, strlen(path) + 1) &&
        await_bytes(call, call->connection, REQUEST_TIMEOUT_MS))
        message_receive(call->connection, &answer, fds);
    AUTO_CLOSE int fd = fds[0];
    for (size_t i = 1; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        return take_fd(&fd);
    error_set(error, "cannot open %s: %s", path,
              answer.value ? strerror(answer.value) : "it is not a regular file");
    return -1;
}

int service_call_open_file(const struct service_call *call, const char *path, struct error *error)
{
    return order_file(call, CLIENT_ORDER_OPEN, path, error);
}

int service_call_create_file(const struct service_call *call, const char *path, struct error *error)
{
    return order_file(call, CLIENT_ORDER_CREATE, path, error);
}

void service_call_hand_back(const struct service_call *call, char *const *argv)
{
    AUTO(buffer) words = {0};
    for (; *argv; argv++)
        buffer_add_with_nul(&words, *argv);
    send_order(call, CLIENT_ORDER_EXECUTE, words.data, words.length);
}

enum service_answer service_call_ask(const struct service_call *call,
                                     const struct service_question *question)
{
    AUTO_JSON json_t *object = json_pack("{ss?ss?ss?}", "key", question->key, "item",
                                         question->item, "rule", question->rule);
    if (!object)
        return SERVICE_NOBODY_TO_ASK;
    json_set_text(object, "act", question->act);
    json_set_text(object, "subject", question->subject);
    json_set_text(object, "reason", question->reason);
    AUTO_FREE char *text = json_to_line(object);
    AUTO_FREE char *line = xformat("%s\n", text);
    unsigned char answer = SERVICE_NOBODY_TO_ASK;
    if (fd_write_all(call->control, line, strlen(line)))
        read_all(call, call->control, &answer, 1, -1);
    return (enum service_answer)answer;
}
