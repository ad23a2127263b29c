/* The file of contents: what survives a crash and a full disk, and what a sweep gives back. */
#include "worktree/objects.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/child.h"
#include "base/text.h"
#include "tests/support/seeded.h"
#include "tests/support/tasks.h"

#define STORE "~/.dgc/checkpoints/project/objects"

static struct objects open_store(void)
{
    put(STORE ".neighbour", "");
    return (struct objects){.directory = at(STORE)};
}

static size_t size_on_disk(void)
{
    struct stat status;
    assert_int_equal(stat(at(STORE ".db"), &status), 0);
    return (size_t)status.st_size;
}

static const char *put_text(struct objects *objects, const char *text)
{
    AUTO(buffer) bytes = {0};
    buffer_add_text(&bytes, text);
    char *hash = objects_put(objects, &bytes, NULL);
    assert_non_null(hash);
    return keep(hash);
}

/* Puts `count` objects of `size` bytes that do not compress. */
static bool put_noise(struct objects *objects, size_t count, size_t size, struct error *error)
{
    AUTO(buffer) noise = {0};
    while (noise.length < size)
        buffer_add_char(&noise, (char)draw(256));
    for (size_t i = 0; i < count; i++) {
        memcpy(noise.data, &i, sizeof(i));
        AUTO_FREE char *hash = objects_put(objects, &noise, error);
        if (!hash)
            return false;
    }
    return true;
}

/* Returns the content, or else the error. */
static const char *read_back(struct objects *objects, const char *hash)
{
    AUTO(version) version = {0};
    AUTO(error) error = {0};
    const struct entry entry = {(char *)"file", S_IFREG | 0600, .hash = (char *)hash};
    bool read = objects_get(objects, &entry, &version, &error);
    return fmt("%s", read ? buffer_text(&version.bytes) : error.message);
}

static const char *commit_text(const char *text)
{
    AUTO(objects) objects = open_store();
    const char *hash = put_text(&objects, text);
    assert_true(objects_commit(&objects, NULL));
    return hash;
}

TEST(a_content_is_kept_once_under_its_git_hash_for_the_owner_alone)
{
    const char *empty = commit_text("");
    const char *hash = commit_text("one\n");
    assert_string_equal(commit_text("one\n"), hash);
    assert_has(on_host("git hash-object file.txt"), hash);
    assert_int_equal(stored_object_count(), 2);
    assert_int_equal(file_mode(at(STORE ".db")), S_IFREG | 0600);
    AUTO(objects) objects = open_store();
    assert_string_equal(read_back(&objects, hash), "one\n");
    assert_string_equal(read_back(&objects, empty), "");
}

TEST(a_killed_writer_leaves_what_was_committed_and_nothing_else)
{
    const char *hash = commit_text("earlier");
    size_t size = size_on_disk();
    pid_t writer = fork();
    if (writer == 0) {
        struct objects objects = open_store();
        put_noise(&objects, 80, 256 * KIB, NULL);
        raise(SIGKILL);
    }
    child_wait(writer);
    assert_true(size_on_disk() > size + MIB);
    AUTO(objects) objects = open_store();
    assert_string_equal(read_back(&objects, hash), "earlier");
    objects_release(&objects);
    assert_int_equal(size_on_disk(), size);
    assert_int_equal(stored_object_count(), 1);
}

/* A few objects reach the disk only at the commit, and many before it. */
TEST(a_full_disk_fails_the_whole_commit_and_gives_the_space_back)
{
    const char *hash = commit_text("earlier");
    size_t size = size_on_disk();
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    for (size_t count = 8; count <= 80; count *= 10) {
        AUTO(objects) objects = open_store();
        AUTO(error) error = {0};
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIB, usual.rlim_max});
        bool written = put_noise(&objects, count, 256 * KIB, &error);
        put_text(&objects, "after the failure");
        bool committed = objects_commit(&objects, written ? &error : NULL);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_int_equal(written, count == 8);
        assert_false(committed);
        assert_has(error.message, "cannot write to the checkpoint store");
        assert_int_equal(size_on_disk(), size);
        assert_string_equal(read_back(&objects, hash), "earlier");
    }
    commit_text("later");
    assert_int_equal(stored_object_count(), 2);
}

TEST(a_sweep_shrinks_the_file_and_takes_in_the_loose_objects)
{
    AUTO(objects) objects = open_store();
    AUTO(table) needed = {0};
    const char *loose = keep(text_trimmed(
        on_host("export GIT_OBJECT_DIRECTORY=" STORE "; mkdir " STORE "; "
                "echo unneeded | git hash-object -w --stdin >&2; git hash-object -w file.txt")));
    assert_string_equal(read_back(&objects, loose), "one\n");
    assert_true(put_noise(&objects, 1000, KIB, NULL));
    const char *hash = put_text(&objects, "needed");
    assert_true(put_noise(&objects, 4, 256 * KIB, NULL) && objects_commit(&objects, NULL));
    assert_true(size_on_disk() > 2 * MIB);
    table_add_once(&needed, hash);
    table_add_once(&needed, loose);
    objects_sweep(&objects, &needed);
    objects_release(&objects);
    assert_true(size_on_disk() <= 64 * KIB);
    assert_false(exists(STORE) || exists(STORE ".db-journal"));
    assert_int_equal(stored_object_count(), 2);
    assert_string_equal(read_back(&objects, hash), "needed");
    assert_string_equal(read_back(&objects, loose), "one\n");
}

TEST(damage_and_a_later_format_are_named_and_left_alone)
{
    static const char *const cases[][2] = {
        {"LC_ALL=C sed -i s/precious/specious/ " STORE ".db", "is damaged. Delete "},
        {"printf '\\2' | dd of=" STORE ".db bs=1 seek=63 conv=notrunc", "Upgrade dgc"},
        {"seq 1000 > " STORE ".db", "is damaged. Delete "}};
    const char *hash = commit_text("precious");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(objects) objects = open_store();
        on_host(cases[i][0]);
        const char *before = on_host("cksum " STORE ".db");
        assert_has(read_back(&objects, hash), cases[i][1]);
        assert_string_equal(on_host("cksum " STORE ".db"), before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_content_is_kept_once_under_its_git_hash_for_the_owner_alone),
        CASE(a_killed_writer_leaves_what_was_committed_and_nothing_else),
        CASE(a_full_disk_fails_the_whole_commit_and_gives_the_space_back),
        CASE(a_sweep_shrinks_the_file_and_takes_in_the_loose_objects),
        CASE(damage_and_a_later_format_are_named_and_left_alone),
    };
    seeded_start(1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
