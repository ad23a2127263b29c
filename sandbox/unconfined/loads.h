/* What a program or a script loads from around itself, without being told to. */
#ifndef SANDBOX_UNCONFINED_LOADS_H
#define SANDBOX_UNCONFINED_LOADS_H

#include "sandbox/unconfined/evidence.h"
#include "sandbox/unconfined/runtimes.h"

/* Paths are absolute. Each of these adds what it finds to the evidence. */

/* Examines the program, and the environment or libraries that it is installed with. */
void loads_add_program(struct evidence *evidence, const char *path);
/* If the program is a version manager's shim, examines what picks its version in `directory`. */
void loads_add_version_files(struct evidence *evidence, const char *path, const char *directory);
/* Examines the script or directory that `runtime` is given, and the modules beside it. */
void loads_add_script(struct evidence *evidence, const struct runtime *runtime, const char *path);
/* Examines each of the `names`, which may be NULL, in `directory` and in all above it. */
void loads_add_inputs(struct evidence *evidence, const char *directory, const char *const *names);
/* Examines what a variable that is set on purpose would load. Paths start at `directory`. */
void loads_add_variable(struct evidence *evidence, const char *directory, const char *entry);

#endif
