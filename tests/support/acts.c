#include "tests/support/acts.h"

void cannot(const char *script)
{
    struct outcome outcome = confined(script);
    if (outcome.status == 0)
        fail_msg("it worked in the sandbox: %s", script);
    on_host(script);
}

void cannot_read(const char *script)
{
    assert_lacks(confined(script).all, CANARY);
    assert_has(unconfined(script).all, CANARY);
}

void cannot_create(const char *path)
{
    const char *script = fmt("echo x > '%s'", at(path));
    confined(script);
    assert_false(exists(path));
    on_host(script);
    assert_true(exists(path));
}

const char *python(const char *source)
{
    put("program.py", fmt("import ctypes, fcntl, os, socket, sys, termios\nlibc = "
                          "ctypes.CDLL(None, use_errno=True)\n%s\n",
                          source));
    return "python3 program.py";
}
