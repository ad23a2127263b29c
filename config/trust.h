/* Which exact content of which project's .dgc/ the user has agreed to. */
#ifndef CONFIG_TRUST_H
#define CONFIG_TRUST_H

#include "base/error.h"

/*
 * Returns a digest of every name, byte and executable bit below `directory`, or NULL. The caller
 * frees it.
 */
char *trust_digest(const char *directory, struct error *error);
/* Sets `*trusted` if the user trusted the project with this digest. `state` is their own .dgc. */
bool trust_look_up(const char *state, const char *project, const char *digest, bool *trusted,
                   struct error *error);
bool trust_record(const char *state, const char *project, const char *digest, struct error *error);
/* Ends the trust in the project, whatever content it was for. */
bool trust_forget(const char *state, const char *project, struct error *error);

#endif
