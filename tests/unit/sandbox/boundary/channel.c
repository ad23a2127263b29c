/* The test plays the supervisor and the reaper, so no command runs. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/os.h"
#include "sandbox/boundary/channel.h"
#include "tests/support/scene.h"

static void ignore(void *data)
{
    (void)data;
}

static bool is_ready(const char *records, struct error *error)
{
    (void)records;
    (void)error;
    return true;
}

static void answer_spawn(int control, struct message report)
{
    struct message spawn;
    int fds[PROTOCOL_MAX_FDS];
    assert_true(message_receive(control, &spawn, fds));
    assert_true(message_send(fds[PROTOCOL_MAX_FDS - 1], report, NULL, 0));
    for (size_t i = 0; i < PROTOCOL_MAX_FDS; i++)
        close(fds[i]);
}

/* What the channel's owner learns from a driver's first report. */
static const char *effect_of(enum message_type type, int value)
{
    int ends[2];
    assert_true(os_socket_pair(ends));
    AUTO_CLOSE int control = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    AUTO_CLOSE int root = open("/", O_RDONLY | O_CLOEXEC);
    const struct backend backend = {
        .has_driver = true, .has_own_files = true, .is_ready = is_ready};
    struct boundary boundary = {.state = BOUNDARY_OPEN,
                                .plan.host = &(struct host){0},
                                .changed = ignore,
                                .backend = &backend,
                                .launcher = {.control = control, .inside = {root, -1}}};
    const struct job_spec spec = {(char *[]){"true", NULL}, .directory = "/", .fds = {-1, -1, -1}};
    struct loop *loop = loop_new();
    struct channel *channel = channel_new(loop, &spec, ignore, NULL);
    channel->boundary = &boundary;
    channel_start(channel, &boundary.policy);
    assert_int_equal(channel->state, CHANNEL_OPEN);
    assert_true(channel->far_end >= 0);
    answer_spawn(theirs, (struct message){(int32_t)type, value});
    loop_step(loop);
    assert_int_equal(channel->far_end, -1);
    const char *effect = fmt("signal %d, code %d, %s", channel->stop_signal, channel->result.code,
                             boundary.error.message ? boundary.error.message : "sound");
    channel_free(channel);
    loop_free(loop);
    error_release(&boundary.error);
    return effect;
}

TEST(a_report_with_a_senseless_value_only_breaks_the_boundary)
{
    static const struct message reports[] = {
        {REPORT_STOPPED, -1},        {REPORT_STOPPED, NSIG},
        {REPORT_CANNOT_EXECUTE, -2}, {REPORT_EXITED, 256},
        {REPORT_DRIVER_FAILED, -1},  {REPORT_DRIVER_FAILED, -(int)sizeof(struct message)},
        {REPORT_EXITED, -NSIG},      {REPORT_DRIVER_FAILED, PROTOCOL_MAX_TEXT + 1}};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        assert_string_equal(effect_of((enum message_type)reports[i].type, reports[i].value),
                            "signal 0, code 0, its supervisor broke the protocol");
    assert_string_equal(effect_of(REPORT_TAKEN, 0), "signal 0, code 0, sound");
    assert_string_equal(effect_of(REPORT_STOPPED, 19), "signal 19, code 0, sound");
    assert_string_equal(effect_of(REPORT_EXITED, -9), "signal 0, code 9, sound");
    assert_string_equal(effect_of(REPORT_DRIVER_FAILED, PROTOCOL_MAX_TEXT),
                        "signal 0, code 0, sound");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_report_with_a_senseless_value_only_breaks_the_boundary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
