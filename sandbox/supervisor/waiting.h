/* What the supervisor and its reapers share: both sleep on one socket and on their children. */
#ifndef SANDBOX_SUPERVISOR_WAITING_H
#define SANDBOX_SUPERVISOR_WAITING_H

#include <stdbool.h>

/* Blocks every signal, so that a command can only kill or stop this process, which is noticed. */
void waiting_prepare(void);
/* Sleeps until a child changes state or `fd` is readable. Returns true for the latter. */
bool waiting_sleep(int fd);
/* Kills every descendant, and returns when none is left. The process must adopt orphans. */
void waiting_kill_descendants(void);
/*
 * Gives the children about 50 ms to end by themselves. Where orphans cannot be adopted, only a
 * reaper can find those of its command.
 */
void waiting_let_children_end(void);

#endif
