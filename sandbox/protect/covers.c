#include "sandbox/protect/covers.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/loop.h"
#include "base/os.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/protect/memory.h"

/* The pause between two searches, as a multiple of what one takes. */
enum {
    SEARCH_PAUSE = 10
};

char *covers_list(const struct plan *plan, bool with_times)
{
    struct buffer list = {0};
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        struct stat status = {0};
        if (rule->access != PLAN_HIDDEN && rule->access != PLAN_MASKED)
            continue;
        file_note_read(AT_FDCWD, rule->path, READ_ENTRY);
        if (lstat(rule->path, &status) != 0)
            continue;
        /* A new file may get the old one's number. A directory's time changes with each entry. */
        const struct timespec changed =
            S_ISDIR(status.st_mode) || !with_times ? (struct timespec){0} : os_changed(&status);
        buffer_format(&list, "%llu %lld %ld\n", (unsigned long long)status.st_ino,
                      (long long)changed.tv_sec, changed.tv_nsec);
    }
    AUTO(strings) stores = {0};
    if (plan->policy.read_allow.count || plan->policy.write_allow.count)
        sensitive_list_stores(plan->host, &stores);
    for (size_t i = 0; i < stores.count; i++) {
        if (plan_shows(plan, stores.items[i]))
            buffer_format(&list, "%s\n", stores.items[i]);
    }
    return buffer_take(&list);
}

bool covers_lack_mask(struct plan *plan)
{
    const struct survey_memory *memory = survey_memory_of(plan);
    const struct strings *absent = &memory->absent_hidden;
    /* A search without a watcher visits every folder, and so may take only a part of the time. */
    if (watcher_is_on(memory->watcher) ||
        clock_ms() - memory->matched.searched_ms >= SEARCH_PAUSE * memory->matched.cost_ms)
        survey_memory_renew_matches(plan);
    if (memory->has_new_matches)
        return true;
    for (size_t i = 0; i < absent->count; i++) {
        struct stat status;
        if (file_target_status(absent->items[i], &status))
            return true;
    }
    return false;
}
