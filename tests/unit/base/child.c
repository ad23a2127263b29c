#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "tests/support/process.h"

enum {
    FIRST_STRAY = 20,
    STRAYS = 100
};

static bool closes_strays_without_close_range(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    bool is_old = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(close_range), 0) == 0 &&
                  seccomp_load(filter) == 0;
    for (int fd = FIRST_STRAY - 1; fd < FIRST_STRAY + STRAYS; fd++)
        dup2(STDIN_FILENO, fd);
    os_close_from(FIRST_STRAY);
    for (int fd = FIRST_STRAY; fd < FIRST_STRAY + STRAYS; fd++) {
        if (fcntl(fd, F_GETFD) >= 0)
            return false;
    }
    return is_old && fcntl(FIRST_STRAY - 1, F_GETFD) >= 0;
}

TEST(descriptors_are_closed_on_an_old_kernel_too)
{
    pid_t pid = child_fork((const int[]){-1, -1, -1}, 3, NULL);
    if (pid == 0)
        _exit(closes_strays_without_close_range() ? 0 : 1);
    assert_int_equal(child_wait(pid), 0);
}

TEST(a_start_that_fails_says_why_and_leaves_the_callers_descriptors)
{
    AUTO(error) error = {0};
    int fds[] = {-1, -1, STDERR_FILENO};
    const struct child child = {(char *const *)ARGS("/nowhere/program"), NULL, fds, .fd_count = 3};
    assert_int_equal(child_start(&child, &error), -1);
    assert_has(error.message, "cannot start /nowhere/program: No such file");
    assert_int_equal(fds[2], STDERR_FILENO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(descriptors_are_closed_on_an_old_kernel_too),
        CASE(a_start_that_fails_says_why_and_leaves_the_callers_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
