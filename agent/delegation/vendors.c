#include "agent/delegation/vendors.h"

#include <errno.h>

#include "agent/jobs/command.h"
#include "base/text.h"

static const struct vendor *const vendors[] = {&claude_vendor, &codex_vendor, &gemini_vendor};

const struct vendor *vendor_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (text_equal_folded(name, vendors[i]->name))
            return vendors[i];
    }
    error_set(error,
              "there is no engine called \"%s\"; there are claude, codex, gemini, and dgc itself",
              name);
    return NULL;
}

bool vendor_find_program(const struct vendor *vendor, const struct context *context,
                         struct unconfined *start, struct error *error)
{
    if (command_find_unconfined(start, context, vendor->name, UNCONFINED_TOOL, error))
        return true;
    if (errno != ENOENT)
        return error_wrap(error, "%s", vendor->name);
    return error_set(error,
                     "%s is not on PATH, other than where commands can write. Install it, or "
                     "choose the engine dgc",
                     vendor->name);
}

const char *vendor_mode(const struct vendor *vendor, const struct settings *settings,
                        struct error *error)
{
    bool is_read_only = settings->policy.mode == SANDBOX_READ_ONLY;
    const char *mode = vendor->modes[is_read_only ? MODE_PLAN : settings->mode];
    if (!mode)
        error_set(
            error,
            "%s can leave its plan mode by itself and then write anything, so dgc gives it no "
            "turn %s. Change that with %s, or choose another engine",
            vendor->name, is_read_only ? "while the sandbox is read-only" : "in plan mode",
            is_read_only ? "/sandbox on" : "/mode");
    if (settings->mode == MODE_AUTO && settings->policy.mode == SANDBOX_ON && vendor->guarded_mode)
        return vendor->guarded_mode;
    return mode;
}

bool vendor_mode_is_stricter(const struct vendor *vendor, const char *mode, const char *other)
{
    for (size_t i = 0; i < MODE_COUNT && !text_equal(vendor->modes[i], other); i++) {
        if (text_equal(vendor->modes[i], mode))
            return true;
    }
    return false;
}
