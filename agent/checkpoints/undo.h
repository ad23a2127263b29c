/* Shows what the last turn changed, and takes it back. Both block, and the caller owns the JSON. */
#ifndef AGENT_CHECKPOINTS_UNDO_H
#define AGENT_CHECKPOINTS_UNDO_H

#include "config/config.h"

/* Gives "id", "conversation", "prompt", "diff", "unfinished", "moved", and the lists "edited" and
 * "unrecorded" as text. */
json_t *undo_describe(const struct config *config, struct error *error);
/* Fails under read-only. It does not block. */
bool undo_is_allowed(const struct config *config, struct error *error);
/* Takes back the turn `id`. With `overwrite`, later edits go too. Returns the list of what it did,
 * as text. */
json_t *undo_apply(const struct config *config, const char *id, bool overwrite,
                   struct error *error);

#endif
