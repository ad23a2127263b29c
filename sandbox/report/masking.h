/* Takes what may be a secret out of text that dgc records. The caller frees each result. */
#ifndef SANDBOX_REPORT_MASKING_H
#define SANDBOX_REPORT_MASKING_H

#include "sandbox/host.h"

/* Returns `text` with each of the model's keys masked. */
char *masking_keys(const struct host *host, const char *text);
/* Returns the start of the command, with the keys and the values of variables masked. */
char *masking_command(const struct host *host, const char *command);

#endif
