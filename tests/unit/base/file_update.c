/* Replacing a file while others save it, and when the process or the disk gives out. */
#include "base/file_update.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/child.h"
#include "tests/support/process.h"

#define ACL "system.posix_acl_access"
#define SAVE_BY_RENAME(text) "echo " text " > saved; mv saved file.txt"

/* What happens right before each of the next renames. */
static struct {
    const char *scripts[2];
    size_t count;
    size_t killed_at;
    bool lacks_flags;
} renames;

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    size_t index = renames.count++;
    if (renames.count == renames.killed_at)
        raise(SIGKILL);
    if (index < COUNT_OF(renames.scripts) && renames.scripts[index])
        on_host(renames.scripts[index]);
    if (!renames.lacks_flags || !flags)
        return (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags);
    errno = EINVAL;
    return -1;
}

/* Returns the error, or "". The texts are as in `struct file_update`. */
static const char *update(const char *expected, const char *content, const char *twin)
{
    AUTO(buffer) before = {0};
    AUTO(buffer) after = {0};
    AUTO(strings) twins = {0};
    AUTO(error) error = {0};
    buffer_add_text(&before, expected ? expected : "");
    buffer_add_text(&after, content ? content : "");
    if (twin)
        strings_add(&twins, at(twin));
    struct file_update change = {expected ? &before : NULL, content ? &after : NULL,
                                 .twins = &twins};
    bool applied = file_update_apply(at("file.txt"), &change, &error);
    memset(&renames, 0, sizeof(renames));
    return applied ? "" : fmt("%s", error.message);
}

static void assert_tidy(void)
{
    assert_string_equal(on_host("find . -name '.dgc-*'"), "");
}

TEST(a_save_in_the_last_instant_stays)
{
    static const char *const saves[] = {SAVE_BY_RENAME("new"), "echo new > file.txt"};
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        put("file.txt", "one\n");
        renames.scripts[0] = saves[i];
        assert_has(update("one\n", "two\n", NULL), "another program saved it");
        assert_string_equal(get("file.txt"), "new\n");
    }
    on_host("rm file.txt");
    renames.scripts[0] = saves[0];
    assert_has(update(NULL, "two\n", NULL), "another program saved it");
    assert_has(update("one\n", NULL, NULL), "another program saved it");
    assert_string_equal(get("file.txt"), "new\n");
    assert_string_equal(update("new\n", NULL, NULL), "");
    assert_false(exists("file.txt"));
    assert_tidy();
}

TEST(of_two_saves_in_an_instant_neither_is_removed)
{
    put("file.txt", "one\n");
    renames.scripts[0] = SAVE_BY_RENAME("first");
    renames.scripts[1] = SAVE_BY_RENAME("second");
    assert_has(update("one\n", "two\n", NULL), "beside it, as .dgc-");
    assert_string_equal(on_host("cat file.txt .dgc-*"), "first\nsecond\n");
}

TEST(a_file_system_that_cannot_swap_is_still_checked)
{
    static const char *const steps[][3] = {{"one\n", "two\n", "two\n"},  {"one\n", "lost", "two\n"},
                                           {NULL, "lost", "two\n"},      {"one\n", NULL, "two\n"},
                                           {"two\n", NULL, "(missing)"}, {NULL, "new", "new"}};
    put("file.txt", "one\n");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        renames.lacks_flags = true;
        update(steps[i][0], steps[i][1], NULL);
        assert_string_equal(get("file.txt"), steps[i][2]);
    }
    assert_tidy();
}

TEST(after_a_crash_each_name_is_whole)
{
    static const char *const left[] = {"one\none\n", "two\none\n", "two\ntwo\n"};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        on_host("rm -rf sub file.txt; mkdir sub; echo one > file.txt; ln file.txt sub/twin");
        pid_t pid = fork();
        if (pid == 0) {
            renames.killed_at = i + 1;
            _exit(*update("one\n", "two\n", "sub/twin"));
        }
        assert_int_equal(child_wait(pid) == 0, i == 2);
        assert_string_equal(on_host("cat file.txt sub/twin"), left[i]);
    }
    on_host("test file.txt -ef sub/twin; test $(stat -c %h file.txt) = 2");
}

TEST(a_write_that_runs_out_of_room_changes_no_name)
{
    on_host("echo one > file.txt; ln file.txt twin");
    pid_t pid = fork();
    if (pid == 0) {
        signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){6, 6});
        _exit(!strstr(update("one\n", "more than fits\n", "twin"), "cannot write it"));
    }
    assert_int_equal(child_wait(pid), 0);
    assert_string_equal(on_host("test file.txt -ef twin; cat twin"), "one\n");
    assert_has(update("one\n", "two\n", "gone/twin"), "cannot keep its hard link");
    assert_string_equal(get("file.txt"), "one\n");
    assert_tidy();
}

TEST(attributes_and_the_acl_are_kept_and_none_is_gained)
{
    /* The owner may read and write, and user 12345 may read. */
    static const char acl[] = "\2\0\0\0"
                              "\1\0\6\0\377\377\377\377"
                              "\2\0\4\0\x39\x30\0\0"
                              "\4\0\0\0\377\377\377\377"
                              "\x10\0\4\0\377\377\377\377"
                              "\x20\0\0\0\377\377\377\377";
    const size_t size = sizeof(acl) - 1;
    char found[sizeof(acl)];
    const char *file = put("file.txt", "one\n");
    if (setxattr(file, "user.tag", "a\0b", 3, 0) != 0 || setxattr(file, ACL, acl, size, 0) != 0)
        skip_because("this file system has no extended attributes or no ACLs");
    assert_string_equal(update("one\n", "two\n", NULL), "");
    assert_int_equal(getxattr(file, "user.tag", found, size), 3);
    assert_memory_equal(found, "a\0b", 3);
    assert_int_equal(getxattr(file, ACL, found, size), size);
    assert_memory_equal(found, acl, size);

    assert_int_equal(removexattr(file, ACL), 0);
    assert_int_equal(setxattr(scene.project, "system.posix_acl_default", acl, size, 0), 0);
    assert_string_equal(update("two\n", "three\n", NULL), "");
    assert_int_equal(getxattr(file, ACL, found, size), -1);
    assert_string_equal(on_host("stat -c %a file.txt"), "640\n");
}

TEST(the_owner_and_the_set_id_bits_are_kept)
{
    put("file.txt", "one\n");
    /* Only root outside a sandbox can give the file away. */
    on_host("chown 12345:23456 file.txt 2>/dev/null || true; chmod 6750 file.txt");
    const char *before = on_host("stat -c '%u %g %a' file.txt");
    assert_string_equal(update("one\n", "two\n", NULL), "");
    assert_string_equal(on_host("stat -c '%u %g %a' file.txt"), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_save_in_the_last_instant_stays),
        CASE(of_two_saves_in_an_instant_neither_is_removed),
        CASE(a_file_system_that_cannot_swap_is_still_checked),
        CASE(after_a_crash_each_name_is_whole),
        CASE(a_write_that_runs_out_of_room_changes_no_name),
        CASE(attributes_and_the_acl_are_kept_and_none_is_gained),
        CASE(the_owner_and_the_set_id_bits_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
