#include "sandbox/report/remedy.h"

#include "base/memory.h"
#include "base/text.h"

static const struct {
    const char *key;
    const char *command;
} commands[] = {
    {"sandbox_read_allow", "/sandbox allow read"},
    {"sandbox_write_allow", "/sandbox allow write"},
    {"sandbox_env_allow", "/sandbox allow env"},
    {"sandbox_socket_allow", "/sandbox allow socket"},
    {"sandbox_device_allow", "/sandbox allow device"},
    {"sandbox_git_remotes", "/sandbox allow remote"},
    {"sandbox_git_signing", "/sandbox allow signing"},
    {"sandbox_worktree_commit", "/sandbox allow commits"},
    {"sandbox_network_allow", "/sandbox network allow"},
    {"sandbox_port_allow", "/sandbox port allow"},
    {"sandbox_port_publish", "/sandbox port publish"},
    {"sandbox_hide", "/sandbox hide"},
};

const char *remedy_command(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(key, commands[i].key))
            return commands[i].command;
    }
    return key;
}
