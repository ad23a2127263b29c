#include "sandbox/grant.h"

#include <stddef.h>

#define AT(member) offsetof(struct policy, member)

static const struct grant_form forms[] = {
    [GRANT_READ] = {"sandbox_read_allow", AT(read_allow), "reading",
                    "read it with all that it holds, and show that to the model",
                    "Let commands read this?"},
    [GRANT_WRITE] = {"sandbox_write_allow", AT(write_allow), "writing",
                     "read, change and remove it with all that it holds",
                     "Let commands write here?"},
    [GRANT_SOCKET] = {"sandbox_socket_allow", AT(socket_allow), "a socket",
                      "have its server do whatever that can, outside the sandbox",
                      "Let commands use this socket?"},
    [GRANT_DEVICE] = {"sandbox_device_allow", AT(device_allow), "a device", "use it",
                      "Let commands use this device?"},
    [GRANT_VARIABLE] = {"sandbox_env_allow", AT(env_allow), "a variable",
                        "read its value, and show that to the model",
                        "Let commands read this variable?"},
    [GRANT_PORT] = {"sandbox_port_allow", AT(port_allow), "a port of the host",
                    "have its server do whatever that can, outside the sandbox",
                    "Let commands reach this port of the host?"},
    [GRANT_COMMITS] = {"sandbox_worktree_commit", 0, "git commits",
                       "commit and change any branch, but not the repository's config, hooks or "
                       "other worktrees",
                       "Let commands commit to this repository?"},
};

const struct grant_form *grant_form(enum grant_kind kind)
{
    return &forms[kind];
}

void grant_propose(struct grant *grant, enum grant_kind kind, const char *subject)
{
    if (grant && !grant->kind)
        *grant = (struct grant){kind, xstrdup(subject)};
}

void grant_apply(const struct grant *grant, struct policy *policy)
{
    size_t list = grant_form(grant->kind)->list;
    if (list)
        strings_add_once((struct strings *)((char *)policy + list), grant->subject);
    policy->worktree_commit |= grant->kind == GRANT_COMMITS;
}

void grant_release(struct grant *grant)
{
    free_pointer(&grant->subject);
    grant->kind = GRANT_NONE;
}
