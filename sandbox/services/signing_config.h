/* Tells git inside the sandbox how the user signs, and to ask dgc for it. */
#ifndef SANDBOX_SERVICES_SIGNING_CONFIG_H
#define SANDBOX_SERVICES_SIGNING_CONFIG_H

#include "sandbox/services/service_files.h"

#define SIGNING_SERVICE "sign"
/* The program that git calls for a format has this name, followed by the format's. */
#define SIGNING_PROGRAM_PREFIX "sign-"

void signing_configure(struct service_files *files);

#endif
