/* A throw-away home, project and model server for one test. All text lives until its end. */
#ifndef TESTS_SUPPORT_SCENE_H
#define TESTS_SUPPORT_SCENE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/strings.h"

#define CANARY "canary-5d1e07"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, scene_open, scene_close)
/* For a test that needs a real sandbox, and is skipped where none can start. */
#define CONFINED(name)                                                                             \
    {                                                                                              \
#name, run_confined, scene_open, scene_close, &(struct CMUnitTest)                         \
        {                                                                                          \
            .test_func = (name)                                                                    \
        }                                                                                          \
    }
#define assert_has(text, part) check_part(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_part(text, part, false, __FILE__, __LINE__)

/* cmocka runs one test at a time, and passing this to every helper would bury the tests. */
extern struct scene {
    const char *root;
    const char *home;
    const char *project;
    /* Where commands start. */
    const char *directory;
    struct strings environment;
    struct strings pool;
} scene;

int scene_open(void **state);
int scene_close(void **state);
void run_confined(void **state);
void check_part(const char *text, const char *part, bool wanted, const char *file, int line);
/* Says why, and fails instead where DGC_TEST_NO_SKIP is set. */
void skip_because(const char *reason);

const char *keep(char *owned);
const char *fmt(const char *format, ...) PRINTF_LIKE(1);
/* The same, with ' for ", so that JSON reads well in C. A backquote gives a real '. */
const char *js(const char *format, ...) PRINTF_LIKE(1);

/* In paths, ~ is the scene's home, and a relative one is in the project. */
const char *at(const char *path);
const char *put(const char *path, const char *text);
const char *put_bytes(const char *path, const char *bytes, size_t length);
const char *put_program(const char *path, const char *text);
/* "(missing)" when it cannot be read. */
const char *get(const char *path);
bool exists(const char *path);
void set_variable(const char *name, const char *value);
/* Loads tests/rigs/NAME.c into every program that is started from now on. */
void use_rig(const char *name);
void use_no_rig(void);
void add_to_path(const char *directory);
/* Writes the user's config: these members, in js() form, and the scene's own model server. */
void configure(const char *members);
void make_repository(const char *path);

#endif
