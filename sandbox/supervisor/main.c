/*
 * The first process of a boundary. It starts already confined, and gives each command a reaper.
 * If that process becomes the redirector, its child goes on here, and both end together.
 * With arguments it is instead the client of dgc's services.
 */
#include <stdio.h>
#include <unistd.h>

#include "base/os.h"
#include "sandbox/supervisor/client.h"
#include "sandbox/supervisor/reaper.h"
#include "sandbox/supervisor/waiting.h"

int main(int count, char **arguments)
{
    if (count > 1)
        return client_run(arguments + 1);
    /* When the first process of a namespace exits, the kernel ends all the others. */
    const bool has_namespace = getpid() == 1;
    os_close_from(PROTOCOL_CONTROL_FD + 1);
    waiting_prepare();
    if (!os_adopt_orphans() || !serving_say_hello()) {
        perror("dgc-supervisor, which only dgc can start");
        _exit(1);
    }
    struct serving serving = {reaper_run, .reuses_reapers = true};
    while (serving_check_reapers()) {
        if (waiting_sleep(PROTOCOL_CONTROL_FD) && !serving_take_message(&serving))
            break;
    }
    if (!has_namespace) {
        serving_dismiss_spare(&serving);
        waiting_let_children_end();
        waiting_kill_descendants();
    }
    _exit(0);
}
