/* The pipes of child.h, through which dgc talks to a program that it starts. */
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"

bool child_open_pipes(int theirs[3], int ours[3])
{
    int ends[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    bool opened = os_pipe(ends[0]) && os_pipe(ends[1]) && os_pipe(ends[2]);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        bool child_writes = i != STDIN_FILENO;
        theirs[i] = ends[i][child_writes];
        ours[i] = ends[i][!child_writes];
        if (!opened) {
            fd_close(&theirs[i]);
            fd_close(&ours[i]);
        }
    }
    return opened;
}
