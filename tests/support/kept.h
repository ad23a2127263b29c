/* Calls of `dgc run --keep` in the scene. */
#ifndef TESTS_SUPPORT_KEPT_H
#define TESTS_SUPPORT_KEPT_H

#include "tests/support/process.h"

/* For a test that may leave a keeper, which is stopped even if the test fails. */
#define KEEPING(name)                                                                              \
    {                                                                                              \
#name, run_confined, scene_open, close_keeping_scene, &(struct CMUnitTest)                 \
        {                                                                                          \
            .test_func = (name)                                                                    \
        }                                                                                          \
    }

int close_keeping_scene(void **state);
const char *dgc_sh_path(void);
struct outcome kept(const char *script);
/* This asserts success, and returns standard output. */
const char *in_kept(const char *script);
/* Returns the id of the keeper that `dgc doctor` lists first. */
pid_t keeper_id(void);
/* Returns a script that succeeds once that process has ended. */
const char *has_ended(pid_t process);

#endif
