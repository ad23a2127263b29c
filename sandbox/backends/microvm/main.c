/* Stands in for the supervisor, on the host, and runs each command in a microVM. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/loop.h"
#include "base/path.h"
#include "sandbox/backends/microvm/probe.h"
#include "sandbox/backends/microvm/relay.h"
#include "sandbox/backends/microvm/warden.h"
#include "sandbox/supervisor/waiting.h"

enum {
    COMMANDS_END_MS = 25000,
    CHECK_MS = 2,
};

static bool read_parameters(json_t *parameters, struct fleet *fleet, struct error *error)
{
    const char *msb = NULL;
    const char *path = NULL;
    const char *provisioning = NULL;
    json_t *arguments = NULL;
    if (json_unpack(parameters, "{ss ss ss so}", "msb", &msb, "path", &path, "furnishing",
                    &provisioning, "arguments", &arguments) != 0)
        return error_set(error,
                         "only dgc can start dgc-microvm.\nFix: if it did, install dgc again.");
    msb_prepare(&fleet->msb, msb, path);
    fleet->provisioning = xstrdup(provisioning);
    fleet->reuse = json_is_true(json_object_get(parameters, "reuse"));
    fleet->pauses = json_is_true(json_object_get(parameters, "pauses"));
    for (size_t i = 0; i < json_array_size(arguments); i++)
        strings_add(&fleet->arguments, json_string_value(json_array_get(arguments, i)));
    return true;
}

/* The first guest boots before the hello, so that no command's timeout pays for a download. */
static bool open_fleet(struct fleet *fleet, struct error *error)
{
    AUTO_JSON json_t *parameters = json_loadfd(STDIN_FILENO, 0, NULL);
    if (!read_parameters(parameters, fleet, error))
        return false;
    const char *storage = json_get_text(parameters, "storage");
    AUTO_FREE char *records = path_parent(storage);
    /* Nothing in the project may pass for msb's configuration, or for the image. */
    if (chdir(storage) != 0)
        return error_system(error, "cannot enter %s", storage);
    if (!probe_check(&fleet->msb, storage,
                     json_is_true(json_object_get(parameters, "skips_doctor")), error) ||
        !fleet_open(fleet, records, error))
        return false;
    AUTO_FREE char *notice =
        xformat("Starting a microVM from %s. The first start downloads that image.",
                json_get_text(parameters, "image"));
    fleet->ready = fleet_new_name(fleet);
    return warden_start(fleet, notice, error);
}

static void serve(struct fleet *fleet)
{
    while (serving_check_reapers()) {
        if (!waiting_sleep(PROTOCOL_CONTROL_FD))
            continue;
        if (!serving_take_message(&(struct serving){microvm_relay_run, .data = fleet}))
            return;
        if (!fleet->reuse)
            free_pointer(&fleet->ready);
    }
}

/* Waits for the relays, since one that is still booting would leave its guest after the removal. */
static void let_commands_end(void)
{
    int64_t deadline = clock_ms() + COMMANDS_END_MS;
    while (waitpid(-1, NULL, WNOHANG) >= 0 && clock_ms() < deadline)
        poll(NULL, 0, CHECK_MS);
}

int main(void)
{
    AUTO(fleet) fleet = {.warden = -1};
    AUTO(error) error = {0};
    /* dgc waits for the end of the log. Relays inherit this copy, so it waits for their guests too.
     */
    AUTO_CLOSE int log = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, PROTOCOL_MAX_FDS);
    waiting_prepare();
    if (open_fleet(&fleet, &error) && serving_say_hello())
        serve(&fleet);
    else if (error.message)
        fprintf(stderr, "%s\n", error.message);
    shutdown(PROTOCOL_CONTROL_FD, SHUT_RDWR);
    fd_close(&fleet.warden);
    let_commands_end();
    if (!fleet_close(&fleet, &error))
        fprintf(stderr, "%s\n", error.message);
    return error.message != NULL;
}
