/* The seccomp filter: what namespaces or Landlock leave open, and no more, so that tools work. */
#ifndef SANDBOX_BACKENDS_LINUX_FILTER_H
#define SANDBOX_BACKENDS_LINUX_FILTER_H

#include <seccomp.h>

#include "base/error.h"

/* The kernel reads some arguments as 32 bits, so the upper half must not tell them apart. */
#define LOW_HALF 0xFFFFFFFFU

struct refusal {
    const char *call;
    int error_number;
    /* With a mask, the call is refused only when the masked argument equals the value. */
    unsigned argument;
    scmp_datum_t mask;
    scmp_datum_t value;
};

/* Functions that add rules return 0 or a negative errno, as libseccomp does. */
typedef int filter_rules(scmp_filter_ctx filter, const void *data);
int filter_refuse(scmp_filter_ctx filter, const struct refusal *list, size_t count);
int filter_refuse_calls(scmp_filter_ctx filter, const char *const *calls, size_t count,
                        int error_number);
filter_rules filter_refuse_vsock;

/* Makes the common rules and `more`, and writes them to `fd`, or with -1 loads them. Returns false
 * with errno on failure. */
bool filter_build(filter_rules *more, const void *data, int fd);
/* Returns a descriptor with the program for bubblewrap, which the caller closes, or -1. */
int filter_compile(struct error *error);

#endif
