#include "tests/support/scene.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/program.h"
#include "base/route.h"
#include "base/variables.h"
#include "tests/support/model.h"
#include "tests/support/process.h"

struct scene scene;

void check_part(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "expected %s\"%s\" in:\n%.4000s\n", wanted ? "" : "no ", part,
            text ? text : "(null)");
    _fail(file, line);
}

void skip_because(const char *reason)
{
    fprintf(stderr, "SKIPPED: %s\n", reason);
    if (getenv("DGC_TEST_NO_SKIP"))
        fail();
    skip();
}

const char *keep(char *owned)
{
    strings_push(&scene.pool, owned ? owned : xstrdup("(null)"));
    return scene.pool.items[scene.pool.count - 1];
}

const char *fmt(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    return keep(text);
}

const char *js(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    for (char *character = text; *character; character++) {
        if (*character == '\'')
            *character = '"';
        else if (*character == '`')
            *character = '\'';
    }
    return keep(text);
}

const char *at(const char *path)
{
    return keep(path_expand(path, scene.project, scene.home));
}

const char *put_bytes(const char *path, const char *bytes, size_t length)
{
    assert_true(directory_make_private(keep(path_parent(at(path))), NULL));
    AUTO_CLOSE int fd = open(at(path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    assert_true(fd >= 0 && fd_write_all(fd, bytes, length));
    return at(path);
}

const char *put(const char *path, const char *text)
{
    return put_bytes(path, text, strlen(text));
}

const char *put_program(const char *path, const char *text)
{
    assert_int_equal(chmod(put(path, text), 0755), 0);
    return at(path);
}

const char *get(const char *path)
{
    AUTO(buffer) content = {0};
    return file_read(at(path), 64 * MIB, &content, NULL) ? keep(buffer_take(&content))
                                                         : "(missing)";
}

bool exists(const char *path)
{
    return file_mode(at(path)) != 0;
}

void set_variable(const char *name, const char *value)
{
    variables_set(&scene.environment, name, value);
}

void use_rig(const char *name)
{
    const char *others = variables_get(&scene.environment, "LD_PRELOAD");
    set_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    set_variable("LD_PRELOAD",
                 fmt("%s %s/%s.so", others ? others : "", getenv("DGC_TEST_RIGS"), name));
}

void use_no_rig(void)
{
    variables_unset(&scene.environment, "LD_PRELOAD");
}

void add_to_path(const char *directory)
{
    set_variable("PATH", fmt("%s:%s", at(directory), variables_get(&scene.environment, "PATH")));
}

void configure(const char *members)
{
    put("~/.dgc/config.json",
        js("{'base_url': '%s'%s%s}", model_url(), *members ? ", " : "", members));
}

void make_repository(const char *path)
{
    put(fmt("%s/file.txt", at(path)), "one\n");
    on_host(fmt("cd '%s' && git init -q -b main --template= && mkdir .git/hooks && git add . && "
                "git commit -qm first",
                at(path)));
}

void run_confined(void **state)
{
    const struct CMUnitTest *test = *state;
#ifndef __APPLE__
    struct outcome probe =
        unconfined("bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc true");
    if (probe.status != 0)
        skip_because(fmt("bubblewrap does not start here: %s", probe.all));
#endif
    test->test_func(state);
}

int scene_open(void **state)
{
    (void)state;
    program_prepare();
    const char *base = getenv("DGC_TEST_BASE");
    AUTO_FREE char *root = xformat("%s/scene-XXXXXX", base ? base : "/var/tmp");
    if (!mkdtemp(root))
        return -1;
    scene.root = keep(route_real_path(root));
    scene.home = fmt("%s/home", scene.root);
    scene.directory = scene.project = fmt("%s/code/project", scene.home);
    set_variable("HOME", scene.home);
    set_variable("PATH", "/usr/bin:/bin");
    set_variable("LANG", "C.UTF-8");
    set_variable("GIT_CONFIG_NOSYSTEM", "1");
    put("~/.gitconfig", "[user]\n\tname = Tester\n\temail = tester@example.org\n");
    put("~/private/notes", CANARY);
    make_repository(scene.project);
    model_open();
    configure("");
    return 0;
}

int scene_close(void **state)
{
    (void)state;
    processes_end();
    model_close();
    /* A dgc that has just lost its terminal may still be removing its own files. */
    bool removed = false;
    for (int attempt = 0; attempt < 100 && !(removed = directory_remove_tree(AT_FDCWD, scene.root));
         attempt++)
        poll(NULL, 0, 20);
    strings_release(&scene.environment);
    strings_release(&scene.pool);
    return removed ? 0 : -1;
}
