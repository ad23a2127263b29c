/* The table of vendors' CLIs: how each is called, and what its events mean. */
#ifndef AGENT_DELEGATION_VENDORS_H
#define AGENT_DELEGATION_VENDORS_H

#include "agent/delegation/vendor_turn.h"

struct vendor {
    const char *name;
    /* Ends with NULL. */
    const char *const *options;
    const char *mode_option;
    /* By dgc's mode. That for plan mode is the vendor's read-only one. */
    const char *modes[MODE_COUNT];
    /* In auto mode while dgc's sandbox is on, if it has a sandbox of its own. */
    const char *guarded_mode;
    /* Each goes before its value, in the same argument. Without them it has no effort, resumes by a
     * subcommand, and takes the prompt after `--`. */
    const char *effort_option;
    const char *resume_option;
    const char *prompt_option;
    /* Stands in for a prompt that comes on standard input; may be NULL. */
    const char *input_argument;
    void (*take_event)(struct vendor_turn *turn, const json_t *event);
};

/* Fails, listing the known ones, for any other name. */
const struct vendor *vendor_find(const char *name, struct error *error);
/* On PATH, but never where a confined command could have put it. The caller frees it. */
char *vendor_find_program(const struct vendor *vendor, const struct context *context,
                          struct error *error);
/* Static. */
const char *vendor_mode(const struct vendor *vendor, const struct settings *settings);

#endif
