/* Sub-agents whose work is a script. */
#ifndef TESTS_SUPPORT_TASKS_H
#define TESTS_SUPPORT_TASKS_H

#include "tests/support/model.h"

/* Queues a sub-agent that runs `script` and ends. */
void task_will_run(const char *name, const char *script);
/* One turn with these tasks, in auto mode. Returns the last result that the parent got. */
const char *run_tasks(const char *const *names);
/* Both for one task called "one". */
const char *run_task(const char *script);
/* What the last call of that sub-agent gave it. */
const char *task_saw(const char *name);
/* Of the only kept task. */
const char *kept_id(void);
void assert_no_task_is_left(void);
/* Of the only checkpoint store, which must also pass SQLite's own check. */
long stored_object_count(void);
/* Stands for every name, mode and byte below `directory`, but dgc's empty mount points. */
const char *fingerprint(const char *directory);

#endif
