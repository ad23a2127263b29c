/* The tips that granted remotes have offered to this project, as dgc itself saw them pass. */
#ifndef SANDBOX_COPIES_FETCHED_H
#define SANDBOX_COPIES_FETCHED_H

#include "sandbox/host.h"

/* Adds the latest 4,096, the newest first. */
void fetched_list(const struct host *host, struct strings *tips);
bool fetched_record(const struct host *host, const struct strings *tips, struct error *error);

#endif
