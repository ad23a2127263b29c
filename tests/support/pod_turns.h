/* The agent on the kubernetes backend, on whichever cluster the scene has. */
#ifndef TESTS_SUPPORT_POD_TURNS_H
#define TESTS_SUPPORT_POD_TURNS_H

#include "tests/support/model.h"

#define KUBERNETES "'sandbox_backend': 'kubernetes'"

void check_turn_with_every_tool(void);
/* The TCP listeners of a process and its descendants, as lines of /proc/net/tcp. */
const char *listeners_of(pid_t pid);
/* `evict` is a script for the host that replaces the pod of the only claim. */
void check_lost_pod(const char *evict);
void check_resumed_conversation(void);
void check_parallel_tasks(int count);

#endif
