/* The parts of a project's set-up that dgc does not use, which one notice names. */
#ifndef CONFIG_UNUSED_H
#define CONFIG_UNUSED_H

#include "sandbox/host.h"

/* Names the files that dgc does not read, and then `in_files`: what it skips in those that it does.
 */
void unused_announce(const struct host *host, const struct strings *in_files,
                     struct strings *notices);

#endif
