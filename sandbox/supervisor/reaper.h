/* The parent of one command. It adopts the command's orphans, so the whole tree can be ended. */
#ifndef SANDBOX_SUPERVISOR_REAPER_H
#define SANDBOX_SUPERVISOR_REAPER_H

/* Runs in a child of the supervisor, whose standard descriptors are already the command's. */
_Noreturn void reaper_run(int channel);

#endif
