/* The seccomp filter: what namespaces or Landlock leave open, and no more, so that tools work. */
#ifndef SANDBOX_BACKENDS_LINUX_FILTER_H
#define SANDBOX_BACKENDS_LINUX_FILTER_H

#include "base/error.h"

/* What it must refuse besides, where there are no namespaces to hide it. */
enum filter_extra {
    FILTER_HOST_OBJECTS = 1 << 0,
    FILTER_NETWORK = 1 << 1,
    FILTER_UNIX_SOCKETS = 1 << 2,
};

/* A descriptor with the compiled program, which the caller closes; or -1. */
int filter_compile(struct error *error);
/* Confines the calling process, which has no new privileges. False with errno on failure. */
bool filter_load(unsigned extras);

#endif
