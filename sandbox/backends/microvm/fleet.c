#include "sandbox/backends/microvm/fleet.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/random.h"
#include "base/text.h"

#define PREFIX "dgc-vm-"
#define FLEET_LABEL "dgc.fleet"
#define GUEST_LABEL "dgc.guest"

enum {
    /*
     * A cancelled boot gets this long to finish, so that msb knows of the guest and can remove it.
     * That is too short for a download, on purpose.
     */
    BOOT_GRACE_MS = 2000,
    LISTING_MS = 5000,
    REMOVAL_MS = 20000,
};

/* Removes guests by label, since that is not an error when a guest was never made. */
static bool remove_labelled(const struct fleet *fleet, const char *label, const char *value,
                            struct error *error)
{
    AUTO(strings) arguments = {0};
    strings_add_each(&arguments, "remove", "--force", "--quiet", "--label", NULL);
    strings_format(&arguments, "%s=%s", label, value);
    return msb_run(&fleet->msb,
                   &(struct msb_call){strings_vector(&arguments), -1, REMOVAL_MS, .notice = NULL},
                   error);
}

static bool remove_fleet(const struct fleet *fleet, const char *name, struct error *error)
{
    if (!remove_labelled(fleet, FLEET_LABEL, name, error))
        return error_wrap(
            error,
            "A microVM may still be running. dgc tries again at its next start, or run "
            "`msb remove --force --label " FLEET_LABEL "=%s`. The cause",
            name);
    unlinkat(fleet->records, name, AT_REMOVEDIR);
    return true;
}

static void clear_leftovers(const struct fleet *fleet)
{
    AUTO(strings) names = {0};
    directory_list(fleet->records, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_CLOSE int lock = text_after(names.items[i], PREFIX)
                                  ? directory_lock(fleet->records, names.items[i])
                                  : -1;
        if (lock >= 0)
            remove_fleet(fleet, names.items[i], NULL);
    }
}

bool fleet_open(struct fleet *fleet, const char *records, struct error *error)
{
    AUTO_CLOSE int directory = directory_open_real(records);
    fleet->lock = directory < 0 ? -1 : directory_claim(directory, PREFIX, &fleet->name);
    if (fleet->lock < 0)
        return error_system(error, "cannot make a directory in %s", records);
    fleet->records = take_fd(&directory);
    clear_leftovers(fleet);
    return true;
}

char *fleet_new_name(const struct fleet *fleet)
{
    AUTO_FREE char *suffix = random_hex(4);
    return xformat("%s-%s", fleet->name, suffix);
}

bool fleet_boot(const struct fleet *fleet, const char *guest, int cancel_fd, const char *notice,
                struct error *error)
{
    AUTO(strings) arguments = {0};
    AUTO(error) cause = {0};
    strings_add_each(&arguments, "create", "--name", guest, NULL);
    strings_format(&arguments, "--label=" FLEET_LABEL "=%s", fleet->name);
    strings_format(&arguments, "--label=" GUEST_LABEL "=%s", guest);
    strings_extend(&arguments, &fleet->arguments);
    const struct msb_call call = {strings_vector(&arguments), cancel_fd, BOOT_GRACE_MS,
                                  .notice = notice};
    return msb_run(&fleet->msb, &call, &cause) ||
           error_set(error,
                     "msb could not start a microVM: %s\nFix: check the settings under "
                     "\"microvm\", and `msb doctor`.",
                     cause.message);
}

bool fleet_guest_is_gone(const struct fleet *fleet, const char *guest)
{
    AUTO(strings) arguments = {0};
    AUTO(buffer) running = {0};
    strings_add_each(&arguments, "list", "--running", "--quiet", NULL);
    strings_format(&arguments, "--label=" GUEST_LABEL "=%s", guest);
    const struct msb_call call = {strings_vector(&arguments), -1, LISTING_MS, .output = &running};
    return msb_run(&fleet->msb, &call, NULL) && !strstr(buffer_text(&running), guest);
}

bool fleet_remove(const struct fleet *fleet, const char *guest, struct error *error)
{
    return remove_labelled(fleet, GUEST_LABEL, guest, error);
}

bool fleet_close(const struct fleet *fleet, struct error *error)
{
    return !fleet->name || remove_fleet(fleet, fleet->name, error);
}

void fleet_release(struct fleet *fleet)
{
    if (fleet->name) {
        fd_close(&fleet->lock);
        fd_close(&fleet->records);
    }
    fd_close(&fleet->warden);
    msb_release(&fleet->msb);
    strings_release(&fleet->arguments);
    free_pointer(&fleet->provisioning);
    free_pointer(&fleet->ready);
    free_pointer(&fleet->name);
}
