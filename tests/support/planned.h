/* The plan for the scene's project, made in the test's own process. */
#ifndef TESTS_SUPPORT_PLANNED_H
#define TESTS_SUPPORT_PLANNED_H

#include "config/config.h"
#include "sandbox/plan/edit.h"
#include "tests/support/process.h"

struct planned {
    struct config config;
    struct plan plan;
    struct error error;
};

/* Fills in the zeroed `planned`, which the caller releases even on failure. */
bool make_plan(struct planned *planned);
void planned_release(struct planned *planned);

#endif
