/* The function of os.h that tells whether processes have run, by the kernel's count of switches. */
#include "base/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"

enum {
    MAX_THREADS = 256
};

struct census {
    struct buffer text;
    /* The ids of the processes that were found so far. */
    struct strings processes;
    size_t threads;
};

/* A thread that has run is either running still, or has been switched out once more. */
static bool add_thread(struct census *census, const char *directory, size_t siblings)
{
    AUTO_FREE char *status_file = xformat("%s/status", directory);
    AUTO_FREE char *children_file = xformat("%s/children", directory);
    AUTO_FREE char *count = xformat("\nThreads:\t%zu\n", siblings);
    AUTO(buffer) status = {0};
    AUTO(buffer) children = {0};
    if (++census->threads > MAX_THREADS || !file_read(children_file, MIB, &children, NULL) ||
        !file_read(status_file, MIB, &status, NULL))
        return false;
    const char *state = strstr(buffer_text(&status), "\nState:\t");
    const char *switches = strstr(buffer_text(&status), "\nvoluntary_ctxt_switches:");
    if (!state || !switches || !strchr("STZ", state[strlen("\nState:\t")]) ||
        !strstr(buffer_text(&status), count))
        return false;
    const char *end = strstr(switches, "\nnonvoluntary");
    end = end ? end + 1 + strcspn(end + 1, "\n") : NULL;
    buffer_format(&census->text, "%s%.*s\n", directory, end ? (int)(end - switches) : 0, switches);
    strings_split(&census->processes, buffer_text(&children), " \n");
    return end != NULL;
}

static bool add_process(struct census *census, const char *id)
{
    AUTO_FREE char *tasks = xformat("/proc/%s/task", id);
    AUTO(strings) names = {0};
    bool sleeps = directory_list(AT_FDCWD, tasks, &names) && names.count;
    for (size_t i = 0; sleeps && i < names.count; i++) {
        AUTO_FREE char *directory = xformat("%s/%s", tasks, names.items[i]);
        sleeps = add_thread(census, directory, names.count);
    }
    return sleeps;
}

static void census_release(struct census *census)
{
    buffer_release(&census->text);
    strings_release(&census->processes);
}

char *os_describe_sleepers(pid_t root)
{
    AUTO(census) census = {0};
    strings_format(&census.processes, "%ld", (long)root);
    for (size_t i = 0; i < census.processes.count; i++) {
        if (!add_process(&census, census.processes.items[i]))
            return NULL;
    }
    return buffer_take(&census.text);
}
