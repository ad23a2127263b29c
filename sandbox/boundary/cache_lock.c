#include "sandbox/boundary/cache_lock.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/path.h"
#include "base/random.h"
#include "sandbox/project_record.h"

/* The lock's file holds a word of this length, which each launch draws anew. */
enum {
    VISIT_LENGTH = 16
};

char *cache_record_file(const struct host *host, const char *name)
{
    AUTO_FREE char *record = host_project_state(host, PROJECT_RECORDS);
    return path_join(record, name);
}

int cache_lock_open(const struct host *host)
{
    AUTO_FREE char *path = cache_record_file(host, "cache-lock");
    return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

int cache_lock_share(const struct host *host)
{
    AUTO_CLOSE int lock = cache_lock_open(host);
    if (lock < 0 || flock(lock, LOCK_SH) != 0)
        return -1;
    AUTO_FREE char *visit = random_hex(VISIT_LENGTH / 2);
    /* On a full disk the word is taken away, which ends a trim as well. */
    if (pwrite(lock, visit, VISIT_LENGTH, 0) != VISIT_LENGTH && ftruncate(lock, 0) != 0)
        return -1;
    return take_fd(&lock);
}

bool cache_lock_enter(int lock, struct buffer *visit)
{
    if (flock(lock, LOCK_EX | LOCK_NB) != 0)
        return false;
    char latest[VISIT_LENGTH];
    bool is_read = pread(lock, latest, VISIT_LENGTH, 0) == VISIT_LENGTH;
    if (is_read && !visit->length)
        buffer_add(visit, latest, VISIT_LENGTH);
    if (is_read && memcmp(visit->data, latest, VISIT_LENGTH) == 0)
        return true;
    cache_lock_leave(lock);
    return false;
}

void cache_lock_leave(int lock)
{
    flock(lock, LOCK_UN);
}
