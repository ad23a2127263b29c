#include "sandbox/policy.h"

#include <stddef.h>

#include "base/text.h"

#define AT(member) offsetof(struct policy, member)
static const size_t lists[] = {
    AT(env_allow),  AT(read_allow),   AT(write_allow),        AT(protect),
    AT(hide),       AT(socket_allow), AT(device_allow),       AT(network_allow),
    AT(port_allow), AT(port_publish), AT(microvm.extra_flags)};
static const size_t texts[] = {AT(backend),
                               AT(bwrap_path),
                               AT(microvm.image),
                               AT(microvm.memory),
                               AT(microvm.msb_path),
                               AT(kubernetes.context),
                               AT(kubernetes.namespace_name),
                               AT(kubernetes.warm_pool),
                               AT(kubernetes.image)};

static char **text_at(struct policy *policy, size_t index)
{
    return (char **)((char *)policy + texts[index]);
}

static struct strings *list_at(struct policy *policy, size_t index)
{
    return (struct strings *)((char *)policy + lists[index]);
}

void policy_copy(struct policy *copy, const struct policy *policy)
{
    *copy = *policy;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *text_at(copy, i) = xstrdup(*text_at(copy, i));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct strings borrowed = *list_at(copy, i);
        *list_at(copy, i) = (struct strings){0};
        strings_extend(list_at(copy, i), &borrowed);
    }
}

bool policy_grants_gpu(const struct policy *policy, const char *device)
{
    static const char *const names[] = {"/dev/dri", "/dev/kfd", "/dev/dxg", "/dev/accel", NULL};
    for (size_t i = 0; i < policy->device_allow.count; i++) {
        if (text_equal_folded(policy->device_allow.items[i], "gpu"))
            return text_in(device, names) || text_after(device, "/dev/nvidia");
    }
    return false;
}

void policy_isolate(struct policy *policy)
{
    policy->network = policy->keeps_cache = policy->worktree_commit = false;
    strings_release(&policy->socket_allow);
    strings_release(&policy->device_allow);
    strings_release(&policy->network_allow);
    strings_release(&policy->port_allow);
    strings_release(&policy->port_publish);
}

bool limits_are_set(const struct limit_settings *wanted)
{
    return wanted->processes || wanted->memory;
}

static bool limit_covers(uint64_t limit, uint64_t other)
{
    return !limit || (other && other <= limit);
}

bool policy_limits_cover(const struct policy *policy, const struct policy *other)
{
    return limit_covers(policy->limits.processes, other->limits.processes) &&
           limit_covers(policy->limits.memory, other->limits.memory);
}

bool policy_covers(const struct policy *policy, const struct policy *other)
{
    if (policy->mode == SANDBOX_OFF)
        return true;
    return policy->mode <= other->mode && (policy->network || !other->network) &&
           text_equal(policy->backend, other->backend) &&
           strings_include(&policy->env_allow, &other->env_allow) &&
           strings_include(&policy->read_allow, &other->read_allow) &&
           strings_include(&policy->write_allow, &other->write_allow) &&
           strings_include(&policy->socket_allow, &other->socket_allow) &&
           strings_include(&policy->device_allow, &other->device_allow) &&
           policy->hides_toolchains <= other->hides_toolchains &&
           policy->keeps_cache >= other->keeps_cache &&
           (policy->network || policy->network_allow.count || !other->network_allow.count ||
            other->network) &&
           policy->worktree_commit >= other->worktree_commit &&
           policy_limits_cover(policy, other) &&
           strings_include(&other->protect, &policy->protect) &&
           strings_include(&other->hide, &policy->hide);
}

bool policy_equal(const struct policy *left, const struct policy *right)
{
    return policy_covers(left, right) && policy_covers(right, left);
}

void policy_release(struct policy *policy)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free_pointer(text_at(policy, i));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_release(list_at(policy, i));
}
