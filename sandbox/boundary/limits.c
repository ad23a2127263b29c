#include "sandbox/boundary/limits.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "sandbox/supervisor/protocol.h"

enum {
    /* RLIMIT_NPROC also counts the supervisor and the command's reaper. */
    OWN_PROCESSES = 2
};

void limits_prepare(const struct limit_settings *wanted)
{
    if (limits_are_set(wanted))
        cgroup_make_room();
}

static bool limit_memory(struct limits *limits, struct error *error)
{
    struct cgroup *group = &limits->memory_group;
    uint64_t bytes = limits->wanted.memory;
    if (!cgroup_make(group, "memory", error))
        return false;
    /* Otherwise a command over the limit would go on in swap. */
    const char *swap = group->is_unified ? "memory.swap.max" : "memory.memsw.limit_in_bytes";
    return cgroup_set(group, group->is_unified ? "memory.max" : "memory.limit_in_bytes", bytes,
                      error) &&
           (!cgroup_has(group, swap) ||
            cgroup_set(group, swap, group->is_unified ? 0 : bytes, error)) &&
           /*
            * A v1 group can inherit a disabled OOM killer, and would then wait for memory forever.
            */
           (group->is_unified || cgroup_set(group, "memory.oom_control", 0, error));
}

static const struct cgroup *counting_group(const struct limits *limits)
{
    const struct cgroup *shared = &limits->memory_group;
    return shared->path && cgroup_has(shared, "pids.max") ? shared : &limits->process_group;
}

/* Tests RLIMIT_NPROC in a child, since the kernel exempts the host's root under any user id. */
static bool rlimit_binds(void)
{
    pid_t pid = child_fork((const int[]){-1, -1, -1}, 3, NULL);
    if (pid == 0) {
        pid_t extra = setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}) == 0 ? fork() : 0;
        if (extra > 0)
            child_wait(extra);
        _exit(extra < 0 ? 0 : 1);
    }
    return pid > 0 && child_wait(pid) == 0;
}

/* Before Linux 5.14, RLIMIT_NPROC counts all of the user's processes on the host. */
static bool namespaces_count_apart(void)
{
    struct utsname system;
    char *rest = NULL;
    if (uname(&system) != 0)
        return false;
    long major = strtol(system.release, &rest, 10);
    return major > 5 || (major == 5 && *rest == '.' && strtol(rest + 1, NULL, 10) >= 14);
}

static bool limit_processes(struct limits *limits, bool has_own_users, struct error *error)
{
    AUTO(error) cause = {0};
    if (counting_group(limits)->path || cgroup_make(&limits->process_group, "pids", &cause))
        return cgroup_set(counting_group(limits), "pids.max", limits->wanted.processes, error);
    if (!has_own_users || !namespaces_count_apart())
        return error_set(error, "%s, and RLIMIT_NPROC would count all your processes",
                         cause.message);
    if (!rlimit_binds())
        return error_set(error, "%s, and RLIMIT_NPROC does not bind root", cause.message);
    limits->process_rlimit = (int32_t)limits->wanted.processes + OWN_PROCESSES;
    return true;
}

static bool refuse(struct limits *limits, const char *key, const struct error *cause,
                   struct error *error)
{
    limits_release(limits);
    return error_set(
        error,
        "the limit on %s in sandbox_limits cannot be enforced: %s.\nFix: on a system "
        "with cgroup v2, start dgc as `systemd-run %s--scope -p Delegate=yes dgc`; or "
        "drop that limit from ~/.dgc/config.json, or from the project's .dgc/config.json.",
        key, cause->message, geteuid() ? "--user " : "");
}

bool limits_open(struct limits *limits, const struct limit_settings *wanted, bool has_own_users,
                 struct error *error)
{
    AUTO(error) cause = {0};
    limits->wanted = *wanted;
    if (wanted->memory && !limit_memory(limits, &cause))
        return refuse(limits, "memory", &cause, error);
    if (wanted->processes && !limit_processes(limits, has_own_users, &cause))
        return refuse(limits, "processes", &cause, error);
    return true;
}

bool limits_send(const struct limits *limits, int channel)
{
    if (!limits_are_set(&limits->wanted))
        return true;
    const struct cgroup *const groups[] = {&limits->memory_group, &limits->process_group};
    int procs[COUNT_OF(groups)] = {-1, -1};
    size_t count = 0;
    bool ready = true;
    for (size_t i = 0; ready && i < COUNT_OF(groups); i++) {
        if (groups[i]->path)
            ready = (procs[count++] = cgroup_open_procs(groups[i])) >= 0;
    }
    const struct message message = {MESSAGE_LIMITS, limits->process_rlimit};
    bool sent = ready && message_send(channel, message, procs, count);
    for (size_t i = 0; i < count; i++)
        fd_close(&procs[i]);
    return sent;
}

static bool has_grown(const struct cgroup *group, const char *file, const char *name,
                      uint64_t *known)
{
    uint64_t now = group->path ? cgroup_count(group, file, name) : 0;
    if (now <= *known)
        return false;
    *known = now;
    return true;
}

bool limits_refused_a_process(struct limits *limits)
{
    return limits->wanted.processes &&
           has_grown(counting_group(limits), "pids.events", "max", &limits->refused_forks);
}

bool limits_killed_for_memory(struct limits *limits)
{
    const struct cgroup *group = &limits->memory_group;
    return has_grown(group, group->is_unified ? "memory.events" : "memory.oom_control", "oom_kill",
                     &limits->memory_kills);
}

bool limits_shared_memory_is_full(const struct limits *limits)
{
    return limits->memory_group.path && cgroup_count(&limits->memory_group, "memory.stat",
                                                     "shmem") > limits->wanted.memory / 4 * 3;
}

void limits_exempt_process(struct limits *limits)
{
    if (limits->process_rlimit)
        limits->process_rlimit++;
}

void limits_release(struct limits *limits)
{
    cgroup_release(&limits->memory_group);
    cgroup_release(&limits->process_group);
}
