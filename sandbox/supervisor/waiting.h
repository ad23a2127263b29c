/* What the supervisor and its reapers share: both sleep on one socket and on their children. */
#ifndef SANDBOX_SUPERVISOR_WAITING_H
#define SANDBOX_SUPERVISOR_WAITING_H

#include <stdbool.h>

/* Blocks every signal, so that a command's `kill` reaches only those that cannot be blocked. */
void waiting_prepare(void);
/* Sleeps until a child changes state or `fd` is readable, and is true for the latter. */
bool waiting_sleep(int fd);
/* For a process that adopts orphans: returns when it has no descendant left. */
void waiting_kill_descendants(void);
/* For a moment. Where orphans cannot be adopted, only a reaper can find its command's. */
void waiting_let_children_end(void);

#endif
