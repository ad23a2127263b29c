/* Keeps a server's tokens out of what it sends back, which the model and the user will read. */
#ifndef AGENT_MCP_TOKENS_H
#define AGENT_MCP_TOKENS_H

#include "base/json.h"
#include "config/mcp.h"

/* Adds the parts of the server's headers and URL that look like secrets. */
void mcp_find_tokens(struct strings *tokens, const struct mcp_settings *settings);
/* Returns a copy of `value` with a placeholder for each token. The caller owns it. */
json_t *mcp_redact(const struct strings *tokens, json_t *value);

#endif
