/* The table of vendors' CLIs: how each is called, and what its events mean. */
#ifndef AGENT_DELEGATION_VENDORS_H
#define AGENT_DELEGATION_VENDORS_H

#include "agent/delegation/vendor_turn.h"
#include "sandbox/unconfined.h"

struct vendor {
    const char *name;
    /* The options of every launch, ending with NULL. */
    const char *const *options;
    const char *mode_option;
    /* The vendor's mode for each of dgc's, from the strictest. The one for plan mode is the
     * vendor's read-only one, and NULL where the CLI can leave that by itself. dgc confines no CLI,
     * so confined mode gives it no more than acceptEdits does. */
    const char *modes[MODE_COUNT];
    /* A vendor that has a sandbox of its own gets this mode in auto mode, while dgc's sandbox is
     * on. */
    const char *guarded_mode;
    /* Each of these goes before its value, in the same argument. A vendor without them has no
     * effort, resumes by a subcommand, and takes the prompt after `--`. */
    const char *effort_option;
    const char *resume_option;
    const char *prompt_option;
    /* This argument, which may be NULL, stands in for a prompt that comes on standard input. */
    const char *input_argument;
    /* This may be NULL. It is what to do about an exit code for which the CLI's own advice names
     * options that dgc's user cannot give. */
    const char *fix;
    int code_with_fix;
    /* This is optional. It adds the options that depend on the project or the mode. */
    bool (*add_options)(const struct vendor_turn *turn, struct strings *argv, struct error *error);
    void (*take_event)(struct vendor_turn *turn, const json_t *event);
};

extern const struct vendor claude_vendor;
extern const struct vendor codex_vendor;
extern const struct vendor gemini_vendor;

/* Returns the vendor of that name. For any other name it fails, and lists the known ones. */
const struct vendor *vendor_find(const char *name, struct error *error);
/* Fills in `start` with the vendor's program, which is never one that a command could write. */
bool vendor_find_program(const struct vendor *vendor, const struct context *context,
                         struct unconfined *start, struct error *error);
/* Returns the static value for the vendor's `mode_option` under these settings. It fails where the
 * CLI cannot be held to them. */
const char *vendor_mode(const struct vendor *vendor, const struct settings *settings,
                        struct error *error);
/* Both modes are results of `vendor_mode`. */
bool vendor_mode_is_stricter(const struct vendor *vendor, const char *mode, const char *other);

#endif
