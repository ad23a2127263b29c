#include "sandbox/policy.h"

#include "base/text.h"

bool policy_grants_gpu(const struct policy *policy, const char *device)
{
    static const char *const names[] = {"/dev/dri", "/dev/kfd", "/dev/dxg", "/dev/accel", NULL};
    for (size_t i = 0; i < policy->device_allow.count; i++) {
        if (text_equal_folded(policy->device_allow.items[i], "gpu"))
            return text_in(device, names) || text_after(device, "/dev/nvidia");
    }
    return false;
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
           policy->localhost >= other->localhost && policy_limits_cover(policy, other) &&
           strings_include(&other->protect, &policy->protect) &&
           strings_include(&other->hide, &policy->hide);
}

bool policy_equal(const struct policy *left, const struct policy *right)
{
    return policy_covers(left, right) && policy_covers(right, left);
}
