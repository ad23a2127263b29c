/* The process above one command. It adopts the command's orphans, so it can end the whole tree. */
#ifndef SANDBOX_SUPERVISOR_REAPER_H
#define SANDBOX_SUPERVISOR_REAPER_H

#include "sandbox/supervisor/serving.h"

command_server reaper_run;

#endif
