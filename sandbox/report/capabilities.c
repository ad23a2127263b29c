#include "sandbox/report/capabilities.h"

#include <string.h>

#include "sandbox/backends/backend.h"
#include "sandbox/traits.h"

enum {
    LABEL_WIDTH = 22,
    GAP = 1,
};

static const struct {
    const char *key;
    const char *label;
} rows[CAPABILITY_COUNT] = {
    [CAPABILITY_BOUNDARY] = {"security_boundary", "A security boundary"},
    [CAPABILITY_READS] = {"reads", "Stops reads outside"},
    [CAPABILITY_WRITES] = {"writes", "Stops writes outside"},
    [CAPABILITY_MODES] = {"modes", "Stops chmod outside"},
    [CAPABILITY_GIT_CONTROLS] = {"git_controls", "Git's controls changed"},
    [CAPABILITY_GIT_COPIES] = {"private_git_config", "Private git config"},
    [CAPABILITY_HIDE] = {"hide", "Hides listed files"},
    [CAPABILITY_PROTECT] = {"protect", "Protects listed files"},
    [CAPABILITY_ENVIRONMENT] = {"environment", "Environment allowlist"},
    [CAPABILITY_NETWORK] = {"network", "Network can be off"},
    [CAPABILITY_HOSTS] = {"named_hosts", "Allows named hosts"},
    [CAPABILITY_SOCKETS] = {"host_sockets", "Closes host sockets"},
    [CAPABILITY_SIGNALS] = {"host_signals", "Stops signals outside"},
    [CAPABILITY_ENDS] = {"ends_with_dgc", "Nothing outlives dgc"},
    [CAPABILITY_TEMPORARY] = {"private_temporary", "Private temp files"},
    [CAPABILITY_PROCESSES] = {"private_processes", "Private process list"},
    [CAPABILITY_SERVERS] = {"local_servers", "Own servers, offline"},
    [CAPABILITY_SHARED_MEMORY] = {"shared_memory", "Shared memory"},
    [CAPABILITY_TERMINALS] = {"terminals", "New terminals"},
    [CAPABILITY_GIT_SERVICES] = {"git_services", "Fetch, push and sign"},
    [CAPABILITY_CACHE] = {"lasting_cache", "Lasting private cache"},
};

static const char key[] =
    "detected: taken back, not prevented. refused: nothing runs while it is set.\n"
    "scanned: only where the command line shows it. ABI 6: from Linux 6.12.\n"
    "TMPDIR: for programs that use that variable. cluster: if that enforces it.\n"
    "expires: a claim that dgc could not delete lasts until its time is up.\n"
    "direct: commands use your credentials themselves, and no push asks.\n"
    "gate is not a security boundary: reads and the network are open.\n";

/* Returns the form that each backend takes here, up to a NULL. The caller frees the list. */
static const struct backend **list_columns(const struct policy *policy, const struct host *host)
{
    size_t count = 0;
    while (backends[count])
        count++;
    const struct backend **columns = xcalloc(count + 1, sizeof(const struct backend *));
    for (size_t i = 0; i < count; i++) {
        columns[i] = backends[i];
        if (!policy || !backends[i]->variant)
            continue;
        AUTO(policy) chosen = {0};
        policy_copy(&chosen, policy);
        replace_text(&chosen.backend, xstrdup(backends[i]->name));
        traits_settle(&chosen, host);
        columns[i] = backends[i]->variant(&chosen);
    }
    return columns;
}

static int width_of(const struct backend *backend)
{
    size_t width = strlen(backend->name);
    for (size_t i = 0; i < CAPABILITY_COUNT; i++)
        width = strlen(backend->capabilities[i]) > width ? strlen(backend->capabilities[i]) : width;
    return (int)width;
}

/* CAPABILITY_COUNT stands for the heading. */
static void write_row(const struct backend *const *columns, enum capability row, struct buffer *out)
{
    buffer_format(out, "%-*s", LABEL_WIDTH, row == CAPABILITY_COUNT ? "" : rows[row].label);
    for (const struct backend *const *backend = columns; *backend; backend++)
        buffer_format(out, "%*s%-*s", GAP, "", backend[1] ? width_of(*backend) : 0,
                      row == CAPABILITY_COUNT ? (*backend)->name : (*backend)->capabilities[row]);
    buffer_add_char(out, '\n');
}

void capabilities_write(const struct policy *policy, const struct host *host, struct buffer *out)
{
    AUTO_FREE const struct backend **columns = list_columns(policy, host);
    write_row(columns, CAPABILITY_COUNT, out);
    for (enum capability row = 0; row < CAPABILITY_COUNT; row++)
        write_row(columns, row, out);
    buffer_add_text(out, key);
}

json_t *capabilities_json(const struct policy *policy, const struct host *host)
{
    AUTO_FREE const struct backend **columns = list_columns(policy, host);
    json_t *table = json_object();
    for (const struct backend *const *backend = columns; *backend; backend++) {
        for (size_t i = 0; i < CAPABILITY_COUNT; i++)
            json_set_text(json_ensure(table, (*backend)->name, JSON_OBJECT), rows[i].key,
                          (*backend)->capabilities[i]);
    }
    return table;
}
