#include "tests/stress/watching.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/loop.h"
#include "base/os.h"
#include "base/text.h"

enum {
    MOST_RESIDENT_KIB = 256 * 1024
};

void watching_begin(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    if (!os_adopt_orphans())
        abort();
}

static pid_t to_pid(const char *text)
{
    return (pid_t)strtol(text, NULL, 10);
}

static const char *name_of(const char *pid)
{
    return keep(text_trimmed(get(fmt("/proc/%s/comm", pid))));
}

/* It comes first, and parents come before their children. */
static void list_family(pid_t ancestor, struct strings *pids)
{
    strings_format(pids, "%d", (int)ancestor);
    for (size_t i = 0; i < pids->count; i++) {
        const char *path = fmt("/proc/%s/task/%s/children", pids->items[i], pids->items[i]);
        AUTO_FREE char *children = file_read_trimmed(path);
        assert_true(children || i > 0);
        strings_split(pids, children ? children : "", " ");
    }
}

pid_t descendant_called(pid_t ancestor, const char *name)
{
    AUTO(strings) pids = {0};
    list_family(ancestor, &pids);
    for (size_t i = 1; i < pids.count; i++) {
        if (text_equal(name_of(pids.items[i]), name))
            return to_pid(pids.items[i]);
    }
    fail_msg("there is no %s", name);
    abort();
}

const char *holdings(pid_t pid)
{
    AUTO(strings) pids = {0};
    AUTO(buffer) out = {0};
    list_family(pid, &pids);
    for (size_t i = 0; i < pids.count; i++) {
        AUTO(strings) descriptors = {0};
        AUTO(strings) mounts = {0};
        /* Only root can list the supervisor's. */
        directory_list(AT_FDCWD, fmt("/proc/%s/fd", pids.items[i]), &descriptors);
        strings_split(&mounts, get(fmt("/proc/%s/mountinfo", pids.items[i])), "\n");
        buffer_format(&out, "%s: %zu descriptors, %zu mounts\n", name_of(pids.items[i]),
                      descriptors.count, mounts.count);
    }
    return keep(buffer_take(&out));
}

void assert_memory_stayed_bounded(pid_t pid)
{
    const char *peak = strstr(get(fmt("/proc/%d/status", (int)pid)), "VmHWM:");
    assert_non_null(peak);
    assert_in_range(strtol(peak + strlen("VmHWM:"), NULL, 10), 1, MOST_RESIDENT_KIB);
}

static const char *find_remaining(void)
{
    AUTO(strings) pids = {0};
    list_family(getpid(), &pids);
    for (size_t i = 1; i < pids.count; i++) {
        const char *name = name_of(pids.items[i]);
        if (!text_equal(name, name_of("self")) &&
            waitpid(to_pid(pids.items[i]), NULL, WNOHANG) <= 0)
            return name;
    }
    return NULL;
}

void assert_no_process_remains(void)
{
    int64_t deadline = give_up_time();
    for (const char *name = NULL; (name = find_remaining()); poll(NULL, 0, 10)) {
        if (clock_ms() > deadline)
            fail_msg("%s remains, in:\n%s", name, holdings(getpid()));
    }
}

const char *repeated(const char *text, size_t count)
{
    AUTO(buffer) out = {0};
    for (size_t i = 0; i < count; i++)
        buffer_add_text(&out, text);
    return keep(buffer_take(&out));
}
