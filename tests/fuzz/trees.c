/* Lists of files: a pod's, a saved manifest and saved changes. The first byte says which. */
#include "base/lines.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/fuzz/support/fuzz.h"
#include "worktree/changes.h"
#include "worktree/remote/inventory.h"

#include <errno.h>
#include <sys/mman.h>

#define STORED "/made-up/stored"

/* What the only file holds, and what the pod answers to everything. */
static struct input stored;

bool __wrap_file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    (void)limit;
    errno = ENOENT;
    if (strcmp(path, STORED) != 0)
        return error_system(error, "cannot read %s", path);
    buffer_add(out, stored.bytes, stored.length);
    return true;
}

bool __wrap_pod_run_checked(const struct pod *pod, const struct pod_command *command,
                            struct pod_result *result, struct error *error)
{
    (void)pod;
    (void)command;
    (void)error;
    buffer_add(&result->output, stored.bytes, stored.length);
    return true;
}

bool __wrap_pod_get_file(const struct pod *pod, const char *path, size_t limit, struct buffer *out,
                         struct error *error)
{
    (void)pod;
    (void)path;
    (void)limit;
    (void)error;
    buffer_add_text(out, "*.o\nbuild/\n!keep.o\n");
    return true;
}

void __wrap_git_excludes_load_project(void *ignore, const struct host *host)
{
    (void)ignore;
    (void)host;
}

/* No name from a pod may leave the tree, or lead into a repository. */
static void check_pod(void)
{
    AUTO(manifest) manifest = {0};
    AUTO(error) error = {0};
    REQUIRE(inventory_take(&(struct inventory){.directory = "/workspace"}, &manifest, &error) ||
            error.message);
    for (size_t i = 0; i < manifest.count; i++) {
        AUTO_FREE char *framed = xformat("/%s/", manifest.entries[i].path);
        REQUIRE(!strstr(framed, "//") && !strstr(framed, "/../") && !strstr(framed, "/.git/"));
        REQUIRE(!(manifest.entries[i].mode & (S_ISUID | S_ISGID)));
    }
}

static void check_manifest(void)
{
    AUTO(manifest) manifest = {0};
    AUTO(error) error = {0};
    REQUIRE(manifest_load(&manifest, STORED, &error) || error.message);
    manifest_sort(&manifest);
    for (size_t i = 0; i < manifest.count; i++)
        REQUIRE(manifest_find(&manifest, manifest.entries[i].path));
}

static void check_changes(void)
{
    AUTO(changes) changes = {0};
    AUTO(error) error = {0};
    AUTO(buffer) list = {0};
    AUTO_CLOSE int fd = memfd_create("changes", MFD_CLOEXEC);
    AUTO_FREE char *file = xformat("/proc/self/fd/%d", fd);
    REQUIRE(fd_write_all(fd, stored.bytes, stored.length));
    REQUIRE(changes_load(&changes, file, &error) || error.message);
    REQUIRE(changes.bytes <= stored.length);
    changes_list(&changes, changes.count, &list);
    REQUIRE(lines_count(buffer_text(&list), list.length) == changes.count);
}

void fuzz(struct input input)
{
    static void (*const checks[])(void) = {check_pod, check_manifest, check_changes};
    unsigned choice = input_byte(&input) % COUNT_OF(checks);
    stored = input;
    checks[choice]();
}
