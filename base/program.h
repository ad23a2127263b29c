/* What every dgc program needs at its start. */
#ifndef BASE_PROGRAM_H
#define BASE_PROGRAM_H

#include "base/error.h"

#define DGC_VERSION "0.2.0"

/* Undoes what a caller may have left odd: closed standard descriptors, SIGPIPE and SIGCHLD. */
void program_prepare(void);
/* Finds one of dgc's own programs, in a build tree or installed. The caller frees the path. */
char *program_find(const char *name, struct error *error);

#endif
