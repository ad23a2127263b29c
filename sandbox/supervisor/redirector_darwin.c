#include "sandbox/supervisor/redirector.h"

/* macOS has neither a private network nor a way to take over a system call. */
bool redirector_start(void)
{
    return false;
}
