/* What a command sends to dgc's services, and the limits on what dgc starts for it. */
#include <unistd.h>

#include "base/os.h"
#include "sandbox/plan/edit.h"
#include "sandbox/project.h"
#include "sandbox/services/host_program.h"
#include "sandbox/services/remotes/push_request.h"
#include "sandbox/services/services.h"
#include "sandbox/supervisor/client.h"
#include "sandbox/supervisor/protocol.h"
#include "tests/support/process.h"

#define ZERO "0000000000000000000000000000000000000000"
#define ID "1234567890abcdef1234567890abcdef12345678"

static bool take_bytes(void *data, void *bytes, size_t length)
{
    struct buffer *input = data;
    if (length > input->length)
        return false;
    memcpy(bytes, input->data, length);
    buffer_drop_front(input, length);
    return true;
}

/* Returns the error, or "" for a push that is accepted. */
static const char *read_push(struct buffer *input)
{
    AUTO(push_request) request = {0};
    AUTO(error) error = {0};
    buffer_add_text(input, PACKET_FLUSH_TEXT);
    return push_request_read(&request, strlen(ID), take_bytes, input, &error)
               ? ""
               : fmt("%s", error.message);
}

static const char *read_update(const char *line)
{
    AUTO(buffer) input = {0};
    packet_format(&input, "%s", line);
    return read_push(&input);
}

TEST(a_ref_is_only_a_name)
{
    static const char *const names[] = {"HEAD",     "--mirror",      "refs/*",     "refs/a:b",
                                        "refs/a b", "refs/a/../b",   "refs/a\033", "refs/a@{1}",
                                        "refs/a^",  "refs/a.lock/b", "refs/"};
    assert_string_equal(read_update(ZERO " " ID " refs/heads/größe\n"), "");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_has(read_update(fmt(ZERO " " ID " %s", names[i])), "invalid");
    assert_has(read_update(fmt(ZERO " " ID " refs/%0*d", PUSH_MAX_TEXT, 0)), "over 255 bytes");
    assert_has(read_update(ZERO " main refs/heads/a"), "malformed");
    assert_has(read_update(ZERO " " ZERO " refs/heads/a"), "absent");
    assert_has(read_update("push-cert"), "malformed");
}

TEST(a_push_has_limits_and_leaves_its_pack_unread)
{
    AUTO(buffer) input = {0};
    for (int i = 0; i <= PUSH_MAX_REFS; i++)
        packet_format(&input, ZERO " " ID " refs/tags/%d", i);
    assert_has(read_push(&input), "limit of 2000 refs");
    buffer_release(&input);
    packet_format(&input, ZERO " " ID " refs/tags/a");
    packet_format(&input, ID " " ZERO " refs/tags/a");
    assert_has(read_push(&input), "twice");
    buffer_release(&input);
    packet_format(&input, ZERO " " ID " refs/tags/a");
    buffer_add_text(&input, PACKET_FLUSH_TEXT "PACK");
    assert_string_equal(read_push(&input), "");
    assert_string_equal(input.data, "PACK" PACKET_FLUSH_TEXT);
    assert_has(read_push(&input), "malformed");
}

static const char *receive(int32_t size, size_t fd_count)
{
    int ends[2];
    assert_true(os_socket_pair(ends));
    const int fds[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    message_send(ends[1], (struct message){CLIENT_CALL, size}, fds, fd_count);
    fd_write_all(ends[1], "lfs", sizeof("lfs"));
    close(ends[1]);
    AUTO_CLOSE int connection = ends[0];
    AUTO(service_call) call = {.connection = connection};
    AUTO(error) error = {0};
    return fmt("%s", service_call_receive(&call, &error) ? call.words.items[0] : error.message);
}

TEST(a_call_must_be_whole_and_small)
{
    assert_string_equal(receive(sizeof("lfs"), 3), "lfs");
    assert_has(receive(sizeof("lfs"), 2), "malformed");
    assert_has(receive(CLIENT_MAX_WORDS_SIZE + 1, 3), "16 KiB");
    assert_has(receive(-1, 3), "malformed");
    assert_has(receive(3, 3), "incomplete");
    assert_has(receive(100, 3), "incomplete");
}

TEST(a_silent_program_is_ended_with_its_children)
{
    AUTO(host) host = {0};
    assert_true(host_discover(&host, strings_vector(&scene.environment), scene.project, NULL));
    const struct service_call call = {&host, &(struct policy){.mode = SANDBOX_ON},
                                      .connection = -1};
    AUTO(strings) argv = {0};
    strings_add_each(&argv, "sh", "-c", fmt("%s; true", sleeper()), NULL);
    const struct host_program_spec spec = {UNCONFINED_TOOL, strings_vector(&argv),
                                           .answer_limit_ms = 1};
    AUTO(host_program) program = {0};
    AUTO(error) error = {0};
    assert_false(host_program_run(&program, &call, &spec, &error));
    assert_has(error.message, "gave no answer");
    await(sleeper_runs());
    host_program_release(&program);
    await(sleeper_is_gone());
}

TEST(files_that_could_not_be_written_are_tried_again)
{
    AUTO(host) host = {0};
    AUTO(plan) plan = {0};
    assert_true(host_discover(&host, strings_vector(&scene.environment), scene.project, NULL));
    plan_rules_set(&plan.paths, PLAN_SUPPLIED, CLIENT_DIRECTORY, at("~/client"), "services");
    const struct policy policy = {.mode = SANDBOX_ON, .git_signing = true};
    struct services services = {loop_new(), &host, &policy, .are_offered = true};
    assert_false(services_prepare(&services, &plan, NULL));
    assert_false(services_prepare(&services, &plan, NULL));
    on_host("mkdir ~/client");
    assert_true(services_prepare(&services, &plan, NULL));
    on_host("test -S ~/client/" CLIENT_SOCKET " && grep -q program ~/client/" CLIENT_GIT_CONFIG);
    services_release(&services);
    loop_free(services.loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_ref_is_only_a_name),
        CASE(a_push_has_limits_and_leaves_its_pack_unread),
        CASE(a_call_must_be_whole_and_small),
        CASE(a_silent_program_is_ended_with_its_children),
        CASE(files_that_could_not_be_written_are_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
