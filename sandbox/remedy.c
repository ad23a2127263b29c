#include "sandbox/remedy.h"

#include <string.h>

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
    {"sandbox_localhost", "/sandbox allow localhost"},
    {"sandbox_port_allow", "/sandbox port allow"},
    {"sandbox_port_publish", "/sandbox port publish"},
    {"sandbox_hide", "/sandbox hide"},
    {"sandbox_backend", "/sandbox backend"},
    {"base_url", "/connect"},
};

const char *remedy_command(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(key, commands[i].key))
            return commands[i].command;
    }
    return key;
}

const char *remedy_undoing(const char *key)
{
    if (text_equal(key, "sandbox_hide"))
        return "take it back with /sandbox unhide";
    return remedy_command(key) == key ? "drop it from ~/.dgc/config.json or .dgc/config.json"
                                      : "take it back with /sandbox revoke";
}

char *remedy_without_shell(const char *message)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_after(commands[i].command, "/sandbox") && strstr(message, commands[i].command))
            return xformat("%s is typed in dgc's shell. For `dgc run`, set \"%s\" in "
                           "~/.dgc/config.json.",
                           commands[i].command, commands[i].key);
    }
    return NULL;
}
