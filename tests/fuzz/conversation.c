/* A saved conversation: whatever its records, the next request is one that a server takes. */
#include "agent/history/conversation.h"
#include "agent/history/replay.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/fuzz/support/fuzz.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADER "{\"format\":\"dgc-conversation\",\"version\":1}\n"

static struct host host = {.project = "/project"};

static void remove_state(void)
{
    directory_remove_tree(AT_FDCWD, host.state);
}

static void make_state(void)
{
    host.state = path_join(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "dgc-fuzz-XXXXXX");
    REQUIRE(mkdtemp(host.state) && atexit(remove_state) == 0);
    AUTO_FREE char *directory = host_project_state(&host, "conversations");
    REQUIRE(directory_make_private(directory, NULL));
}

static void save(const struct buffer *content)
{
    AUTO_FREE char *directory = host_project_state(&host, "conversations");
    AUTO_FREE char *path = path_join(directory, "saved.jsonl");
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(fd_write_all(fd, content->data, content->length));
    REQUIRE(ftruncate(fd, (off_t)content->length) == 0);
}

/* Each call is followed by its result, and there is no other result. */
static void check_request(const json_t *request)
{
    for (size_t i = 0; i < json_array_size(request); i++) {
        const json_t *message = json_array_get(request, i);
        const json_t *calls = json_object_get(message, "calls");
        REQUIRE(json_get_text(message, "content") && !message_has_role(message, "tool"));
        REQUIRE(!message_has_role(message, "user") ||
                !message_has_role(json_array_get(request, i - 1), "user"));
        for (size_t call = 0; call < json_array_size(calls); call++) {
            const json_t *result = json_array_get(request, ++i);
            const char *id = json_get_text(json_array_get(calls, call), "id");
            REQUIRE(message_has_role(result, "tool"));
            REQUIRE(!id || text_equal(json_get_text(result, "call_id"), id));
        }
    }
}

static void on_event(void *data, const struct event *event)
{
    (void)data;
    REQUIRE(event->length <= strlen(event->text));
    REQUIRE(event->kind < EVENT_CALL_START || event->kind > EVENT_CALL_END ||
            (event->call->tool && event->call->subject));
}

static void check_records(struct conversation *conversation, const json_t *records)
{
    conversation_restore(conversation, records);
    REQUIRE(conversation_length(conversation) <= json_array_size(records));
    AUTO_JSON json_t *request = conversation_request(conversation);
    AUTO_JSON json_t *summary =
        conversation_summary_request(conversation, conversation_length(conversation), 128);
    check_request(request);
    check_request(summary);
    replay_records(&(struct context){.listener = on_event}, records);
}

void fuzz(struct input input)
{
    AUTO(buffer) content = {0};
    if (!host.state)
        make_state();
    bool has_own_header = input_byte(&input) == 'H';
    buffer_add_text(&content, has_own_header ? "" : HEADER);
    buffer_add(&content, input.bytes, input.length);
    save(&content);

    AUTO(conversation) conversation = {.file.host = &host};
    AUTO(error) error = {0};
    size_t damaged = 0;
    AUTO_JSON json_t *records =
        conversation_file_reopen(&conversation.file, "saved", &damaged, &error);
    REQUIRE(records || (has_own_header && error.message));
    if (!records)
        return;
    /* Every whole line is accounted for, and the next record will start one. */
    size_t lines = 0;
    for (size_t i = 0; i < content.length; i++)
        lines += content.data[i] == '\n';
    REQUIRE(1 + json_array_size(records) + damaged == lines);
    REQUIRE(content.data + conversation.file.size - 1 ==
            memrchr(content.data, '\n', content.length));
    check_records(&conversation, records);
}
