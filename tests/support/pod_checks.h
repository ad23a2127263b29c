/* What must hold for any pod. Both the stand-in and the real sandboxd are held to it. */
#ifndef TESTS_SUPPORT_POD_CHECKS_H
#define TESTS_SUPPORT_POD_CHECKS_H

#include "tests/support/claimant.h"

void check_pod_commands(const struct claimant *claimant);
void check_pod_orders(const struct claimant *claimant);
void check_pod_client(const struct pod *pod);
void check_pod_files(const struct pod *pod);
void check_pod_transfers(const struct pod *pod);

/* Between `host_directory` and the workspace, with a limit of 8 MiB. "" or the error. */
const char *try_send(const struct pod *pod, const char *host_directory, const char *const *paths);
const char *try_fetch(const struct pod *pod, const char *host_directory, const char *const *paths);

#endif
