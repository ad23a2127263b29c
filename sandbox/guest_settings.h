/* The part of a policy that only the microvm and kubernetes backends read. */
#ifndef SANDBOX_GUEST_SETTINGS_H
#define SANDBOX_GUEST_SETTINGS_H

#include "base/strings.h"

/* Whether msb can run in a view of the host in which the project's controls are mounted. */
enum microvm_view {
    VIEW_UNTRIED,
    VIEW_WORKS,
    VIEW_LACKS_BUBBLEWRAP,
    /* In a view root has no capabilities, and so could not change another user's project. */
    VIEW_LACKS_OWNER,
};

/* In both, times are seconds, and text that is NULL is not set. */
struct microvm_settings {
    char *image;
    char *memory;
    char *msb_path;
    struct strings extra_flags;
    /* The timeout is for one command, and 0 is no limit. */
    double timeout;
    bool skips_doctor;
    bool reuse;
    /* No setting gives this: `traits_settle` finds it. */
    enum microvm_view view;
};

struct kubernetes_settings {
    char *context;
    char *namespace_name;
    char *warm_pool;
    char *image;
    double ready_timeout;
    double sandbox_timeout;
    /* For these two, 0 is no limit. */
    double command_timeout;
    double idle_timeout;
};

#endif
