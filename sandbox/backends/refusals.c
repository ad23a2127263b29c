#include "sandbox/backends/refusals.h"

#include "base/text.h"
#include "sandbox/remedy.h"

static bool refuses(const struct backend *backend, const char *key)
{
    /* Only seatbelt can open the host's localhost without the rest of the network. */
    if (text_equal(key, "sandbox_localhost"))
        return backend != &seatbelt_backend && backend != &off_backend;
    return backend->refused_keys && text_in(key, backend->refused_keys);
}

bool backend_refuses(const struct policy *policy, const char *key)
{
    const struct backend *backend = backend_for(policy, NULL);
    return backend && refuses(backend, key);
}

bool backend_check(const struct backend *backend, const struct policy *policy, struct error *error)
{
    for (size_t i = 0; policy->mode != SANDBOX_OFF && i < policy->port_allow.count; i++) {
        if (strings_contain(&policy->port_publish, policy->port_allow.items[i]))
            return error_set(
                error,
                "port %s is in both sandbox_port_allow and sandbox_port_publish, "
                "which would lead in a circle.\nFix: take one back with /sandbox revoke.",
                policy->port_allow.items[i]);
    }
    bool writable = policy->mode != SANDBOX_READ_ONLY;
    const struct {
        const char *key;
        bool is_in_force;
    } settings[] = {
        {"sandbox_hide",
         policy->hide.count && (writable || backend->judge || backend->guest_project)},
        {"sandbox_protect", policy->protect.count && writable},
        {"sandbox_read_allow", policy->read_allow.count},
        {"sandbox_write_allow", policy->write_allow.count},
        {"sandbox_cache", policy->keeps_cache && policy->requires_cache && writable},
        {"sandbox_worktree_commit", policy->worktree_commit && writable},
        {"sandbox_git_remotes", policy->git_remotes.count && writable},
        {"sandbox_git_signing", policy->git_signing && writable},
        {"sandbox_limits", limits_are_set(&policy->limits)},
        {"sandbox_socket_allow", policy->socket_allow.count},
        {"sandbox_device_allow", policy->device_allow.count},
        {"sandbox_network_allow", policy->network_allow.count && !policy->network},
        {"sandbox_localhost", policy->localhost && !policy->network},
        {"sandbox_port_allow", policy->port_allow.count && !policy->network},
        {"sandbox_port_publish", policy->port_publish.count && !policy->network},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (settings[i].is_in_force && refuses(backend, settings[i].key))
            return error_set(
                error,
                "%s cannot enforce %s.\nFix: %s, or choose another backend with /sandbox backend.",
                backend->name, settings[i].key, remedy_undoing(settings[i].key));
    }
    return true;
}

void backend_explain(const struct backend *backend, const char *log, struct error *error)
{
    if (backend->explain)
        backend->explain(log, error);
    else if (backend->has_driver && *log)
        error_set(error, "%s", log);
    else
        error_set(error, "the supervisor did not start: %s", log);
}
