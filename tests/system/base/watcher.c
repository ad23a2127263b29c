/* A read set is current until what it read changes, and never where a change could go untold. */
#include "base/watcher.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/child.h"
#include "tests/support/process.h"

/* Reads the file unless that is needless, and returns whether it was. */
static bool is_skipped(struct watcher *watcher, struct read_set *reads, const char *path)
{
    if (!watcher_begin(watcher, reads))
        return true;
    get(path);
    watcher_end(watcher);
    return false;
}

static void settle(struct watcher *watcher, struct read_set *reads, const char *path)
{
    watcher_start(watcher);
    assert_false(is_skipped(watcher, reads, path));
    assert_true(is_skipped(watcher, reads, path));
}

TEST(a_change_is_seen_by_whatever_way_it_comes)
{
    static const struct {
        const char *script;
        bool matters;
    } cases[] = {
        {"echo new >> a/b/file", true},
        {"echo new >> second-name", true},
        {"chmod 600 second-name", true},
        {"echo new > other; mv other a/b/file", true},
        {"mv a old; cp -a old a", true},
        {"ln -sfn elsewhere link", true},
        {"rmdir a/c", true},
        {"chmod 700 a", true},
        {"cat a/b/file", false},
        {"touch a/b/other a/c/other other", false},
    };
    AUTO(watcher) watcher = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(read_set) reads = {0};
        const char *path = fmt("%zu/link/file", i);
        put(fmt("%zu/a/b/file", i), "old");
        on_host(fmt("cd %zu; mkdir a/c; ln -s a/c/../b link; ln a/b/file second-name", i));
        settle(&watcher, &reads, path);
        on_host(fmt("cd %zu; %s", i, cases[i].script));
        assert_string_equal(fmt("%s: %d", cases[i].script, !is_skipped(&watcher, &reads, path)),
                            fmt("%s: %d", cases[i].script, cases[i].matters));
    }
}

TEST(a_part_expires_its_whole_but_no_other_part)
{
    AUTO(watcher) watcher = {0};
    AUTO(read_set) whole = {0};
    settle(&watcher, read_set_part(&whole, "one"), "absent/file");
    settle(&watcher, read_set_part(&whole, "two"), "file.txt");
    settle(&watcher, &whole, "file.txt");
    put("absent/file", "");
    assert_false(watcher_is_current(&watcher, &whole));
    assert_false(watcher_is_current(&watcher, read_set_part(&whole, "one")));
    assert_true(watcher_is_current(&watcher, read_set_part(&whole, "two")));
}

TEST(a_file_is_read_each_time_while_it_is_mapped_for_writing)
{
    AUTO(watcher) watcher = {0};
    AUTO(read_set) reads = {0};
    settle(&watcher, &reads, "file.txt");
    AUTO_CLOSE int fd = open(at("file.txt"), O_RDWR | O_CLOEXEC);
    void *mapping = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0);
    fd_close(&fd);
    for (int i = 0; i < 3; i++)
        assert_false(is_skipped(&watcher, &reads, "file.txt"));
    munmap(mapping, 1);
    settle(&watcher, &reads, "file.txt");
}

TEST(lost_events_expire_everything)
{
    AUTO(watcher) watcher = {0};
    AUTO(read_set) reads = {0};
    const char *names[] = {put("one", ""), at("two")};
    long limit = strtol(get("/proc/sys/fs/inotify/max_queued_events"), NULL, 10);
    settle(&watcher, &reads, "file.txt");
    for (long i = 0; i <= limit / 2; i++)
        assert_int_equal(rename(names[i % 2], names[1 - i % 2]), 0);
    settle(&watcher, &reads, "file.txt");
}

TEST(nothing_is_skipped_once_watches_run_out)
{
    AUTO(watcher) watcher = {.limit = 2};
    AUTO(read_set) reads = {0};
    watcher_start(&watcher);
    for (int i = 0; i < 3; i++)
        assert_false(is_skipped(&watcher, &reads, "file.txt"));
    assert_false(watcher_is_on(&watcher));
}

TEST(nothing_is_skipped_on_a_file_system_without_events)
{
    AUTO(watcher) watcher = {0};
    AUTO(read_set) reads = {0};
    AUTO(read_set) other = {0};
    on_host("ln -s /proc/uptime link");
    settle(&watcher, &other, "file.txt");
    for (int i = 0; i < 3; i++)
        assert_false(is_skipped(&watcher, &reads, "link"));
    assert_true(is_skipped(&watcher, &other, "file.txt"));
}

static bool sees_a_mount(void)
{
    AUTO(watcher) watcher = {0};
    AUTO(read_set) reads = {0};
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        return false;
    watcher_start(&watcher);
    is_skipped(&watcher, &reads, "file.txt");
    return is_skipped(&watcher, &reads, "file.txt") &&
           mount(at("~/.gitconfig"), at("file.txt"), NULL, MS_BIND, NULL) == 0 &&
           !is_skipped(&watcher, &reads, "file.txt");
}

TEST(a_new_mount_expires_everything)
{
    pid_t pid = fork();
    if (pid == 0)
        _exit(!sees_a_mount());
    assert_int_equal(child_wait(pid), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_change_is_seen_by_whatever_way_it_comes),
        CASE(a_part_expires_its_whole_but_no_other_part),
        CASE(a_file_is_read_each_time_while_it_is_mapped_for_writing),
        CASE(lost_events_expire_everything),
        CASE(nothing_is_skipped_once_watches_run_out),
        CASE(nothing_is_skipped_on_a_file_system_without_events),
        CONFINED(a_new_mount_expires_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
