/* The functions of policy.h that copy, narrow and free a policy. */
#include "sandbox/policy.h"

#include <stddef.h>

#include "sandbox/policy_members.h"

#define AT(member) offsetof(struct policy, member)
static const size_t lists[] = {AT(env_allow),    AT(read_allow),    AT(write_allow),
                               AT(protect),      AT(hide),          AT(socket_allow),
                               AT(device_allow), AT(network_allow), AT(port_allow),
                               AT(port_publish), AT(git_remotes),   AT(git_push_allow),
                               AT(git_push_ask), AT(git_push_deny), AT(microvm.extra_flags)};
static const size_t texts[] = {AT(backend),
                               AT(bwrap_path),
                               AT(microvm.image),
                               AT(microvm.memory),
                               AT(microvm.msb_path),
                               AT(kubernetes.context),
                               AT(kubernetes.namespace_name),
                               AT(kubernetes.warm_pool),
                               AT(kubernetes.image)};

char **policy_text_at(struct policy *policy, size_t index)
{
    return index < COUNT_OF(texts) ? (char **)((char *)policy + texts[index]) : NULL;
}

struct strings *policy_list_at(struct policy *policy, size_t index)
{
    return index < COUNT_OF(lists) ? (struct strings *)((char *)policy + lists[index]) : NULL;
}

void policy_copy(struct policy *copy, const struct policy *policy)
{
    *copy = *policy;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *policy_text_at(copy, i) = xstrdup(*policy_text_at(copy, i));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct strings borrowed = *policy_list_at(copy, i);
        *policy_list_at(copy, i) = (struct strings){0};
        strings_extend(policy_list_at(copy, i), &borrowed);
    }
}

void policy_drop_services(struct policy *policy)
{
    policy->git_signing = false;
    strings_release(&policy->git_remotes);
    strings_release(&policy->git_push_allow);
}

void policy_isolate(struct policy *policy)
{
    policy_drop_services(policy);
    policy->network = policy->localhost = policy->keeps_cache = policy->worktree_commit = false;
    strings_release(&policy->socket_allow);
    strings_release(&policy->device_allow);
    strings_release(&policy->network_allow);
    strings_release(&policy->port_allow);
    strings_release(&policy->port_publish);
}

void policy_release(struct policy *policy)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free_pointer(policy_text_at(policy, i));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_release(policy_list_at(policy, i));
}
