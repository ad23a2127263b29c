#include "sandbox/policy.h"

#include "base/text.h"

const char *sandbox_mode_name(enum sandbox_mode mode)
{
    static const char *const names[] = {"off", "on", "read-only"};
    return names[mode];
}

bool sandbox_mode_parse(const char *text, enum sandbox_mode *mode)
{
    AUTO(strings) words = {0};
    strings_split(&words, text, " \t-_");
    AUTO_FREE char *joined = strings_join(&words, "");
    bool on = false;
    if (text_equal_folded(joined, "readonly") || text_equal_folded(joined, "ro"))
        *mode = SANDBOX_READ_ONLY;
    else if (text_to_switch(text, &on))
        *mode = on ? SANDBOX_ON : SANDBOX_OFF;
    else
        return false;
    return true;
}

void policy_copy(struct policy *copy, const struct policy *policy)
{
    copy->mode = policy->mode;
    copy->network = policy->network;
    copy->backend = xstrdup(policy->backend);
    copy->bwrap_path = xstrdup(policy->bwrap_path);
    strings_extend(&copy->env_allow, &policy->env_allow);
    strings_extend(&copy->read_allow, &policy->read_allow);
    strings_extend(&copy->write_allow, &policy->write_allow);
    strings_extend(&copy->protect, &policy->protect);
    strings_extend(&copy->hide, &policy->hide);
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
           strings_include(&other->protect, &policy->protect) &&
           strings_include(&other->hide, &policy->hide);
}

bool policy_equal(const struct policy *left, const struct policy *right)
{
    return policy_covers(left, right) && policy_covers(right, left);
}

void policy_release(struct policy *policy)
{
    free_pointer(&policy->backend);
    free_pointer(&policy->bwrap_path);
    strings_release(&policy->env_allow);
    strings_release(&policy->read_allow);
    strings_release(&policy->write_allow);
    strings_release(&policy->protect);
    strings_release(&policy->hide);
}
