/* The restrictions of a settings file that does not parse. A wrong guess can only forbid more. */
#ifndef CONFIG_CLAUDE_SALVAGE_H
#define CONFIG_CLAUDE_SALVAGE_H

#include "base/json.h"

/*
 * Returns new settings with the strings, `limit` at most, that follow "deny" or "ask" in `text` up
 * to the end of their list. Sets `*count` to their number.
 */
json_t *claude_salvage(const char *text, size_t limit, size_t *count);

#endif
