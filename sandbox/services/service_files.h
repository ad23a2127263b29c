/* The read-only files through which git inside the sandbox learns of dgc's services. */
#ifndef SANDBOX_SERVICES_SERVICE_FILES_H
#define SANDBOX_SERVICES_SERVICE_FILES_H

#include "base/buffer.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"
#include "sandbox/supervisor/client.h"

/* The owner sets the first two members, which are borrowed. The struct owns the rest. */
struct service_files {
    const struct host *host;
    const struct policy *policy;
    /* Settings that the private ~/.gitconfig includes, so a repository's own outrank them. */
    struct buffer git_config;
    /* The other files in CLIENT_DIRECTORY. */
    struct strings names;
    struct strings texts;
};

/* Adds a file, unless one has that name. Copies the texts. */
void service_files_add(struct service_files *files, const char *name, const char *text);
/* Adds a program that calls `service`. The call's first argument is then the program's path. */
void service_files_add_program(struct service_files *files, const char *name, const char *service);

bool service_files_equal(const struct service_files *left, const struct service_files *right);
/* Writes the files in the open `directory`. A git that is running sees each either old or new. */
bool service_files_write(const struct service_files *files, int directory, struct error *error);
void service_files_release(struct service_files *files);

#endif
