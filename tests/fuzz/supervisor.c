/* Both ends of a command's channel: the reports that dgc reads, and the request. Nothing is run. */

/* Their readers are private, and the public ways to them start processes. */
#include "sandbox/boundary/channel.c"   /* NOLINT(bugprone-suspicious-include) */
#include "sandbox/supervisor/serving.c" /* NOLINT(bugprone-suspicious-include) */

#include "tests/fuzz/support/fuzz.h"

/* The owner passes these on as an exit status and as a signal to send. */
static void on_change(void *data)
{
    const struct channel *channel = *(struct channel **)data;
    const struct job_result *result = &channel->result;
    REQUIRE(channel->stop_signal >= 0 && channel->stop_signal < NSIG);
    if (!channel->has_result)
        return;
    REQUIRE(result->code >= 0 && result->code <= UINT8_MAX);
    REQUIRE(result->outcome != JOB_SIGNALLED || (result->code > 0 && result->code < NSIG));
    REQUIRE(result->outcome < JOB_NOT_EXECUTED || result->message);
}

/* As the owner does, it reads no further once the boundary is broken. */
static void feed(struct channel *channel, struct input input, size_t step)
{
    for (bool ended = false;
         !ended && channel->state == CHANNEL_OPEN && channel->boundary->state == BOUNDARY_OPEN;) {
        struct input piece = input_piece(&input, step);
        on_bytes(channel, piece.bytes, piece.length);
        ended = !piece.length;
        REQUIRE(channel->received.length < sizeof(struct message) + PROTOCOL_MAX_TEXT);
    }
    REQUIRE(channel->state == CHANNEL_CLOSED || channel->boundary->state == BOUNDARY_CLOSED);
    REQUIRE(channel->state != CHANNEL_CLOSED || channel->alone);
}

static void check_reports(struct input input, unsigned choice)
{
    const struct backend backend = {.has_driver = choice & 1,
                                    .guest_project = choice & 1 ? "/workspace" : NULL};
    const struct job_spec spec = {(char *[]){"true", NULL}, .directory = "/", .fds = {-1, -1, -1}};
    struct channel *channel = channel_new(NULL, &spec, on_change, &channel);
    struct boundary boundary = {
        .state = BOUNDARY_OPEN, .backend = &backend, .changed = on_change, .data = &channel};
    channel->boundary = &boundary;
    channel->state = CHANNEL_OPEN;
    channel->ending = choice & 2;
    if (channel->ending)
        set_outcome(channel, JOB_TIMED_OUT, 0, NULL);
    feed(channel, input, 1 + (choice >> 2));
    REQUIRE(!channel->ending || channel->result.outcome == JOB_TIMED_OUT);
    channel_free(channel);
    error_release(&boundary.error);
}

static void add_texts(struct buffer *out, const struct strings *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        buffer_add_with_nul(out, texts->items[i]);
}

static void check_request(struct input input)
{
    int ends[2];
    REQUIRE(os_socket_pair(ends));
    AUTO_CLOSE int theirs = ends[1];
    REQUIRE(fd_write_all(ends[0], input.bytes, input.length));
    close(ends[0]);
    AUTO(command_request) command = {0};
    if (!read_request(theirs, &command))
        return;
    struct request head;
    memcpy(&head, input_piece(&input, sizeof(head)).bytes, sizeof(head));
    REQUIRE(command.arguments.count && command.arguments.count <= head.argument_count);
    AUTO(buffer) body = {0};
    buffer_add(&body, command.directory, strlen(command.directory) + 1);
    add_texts(&body, &command.arguments);
    add_texts(&body, &command.variables);
    REQUIRE(body.length >= head.size && memcmp(body.data, input.bytes, head.size) == 0);
}

void fuzz(struct input input)
{
    bool is_request = input_byte(&input) & 1;
    unsigned choice = input_byte(&input);
    if (is_request)
        check_request(input);
    else
        check_reports(input, choice);
}
