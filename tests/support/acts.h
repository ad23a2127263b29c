/* Acts that must fail in the sandbox. Each is also shown to work unconfined. */
#ifndef TESTS_SUPPORT_ACTS_H
#define TESTS_SUPPORT_ACTS_H

#include "tests/support/model.h"

void cannot(const char *script);
/* The script prints CANARY. */
void cannot_read(const char *script);
/* At the host's `path`, wherever the sandbox's own home is. */
void cannot_create(const char *path);
/* Writes a program with the usual imports, and gives the script that runs it. */
const char *python(const char *source);

#endif
