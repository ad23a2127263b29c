/* The HTTP headers of a message to a server, as lines such as "Name: value". */
#ifndef AGENT_MCP_HEADERS_H
#define AGENT_MCP_HEADERS_H

#include "base/json.h"
#include "config/mcp.h"

/* Adds the user's headers, and those that repeat parts of `message` and name the session. The last
 * three arguments may be NULL. */
void mcp_add_headers(struct strings *lines, const struct mcp_settings *settings,
                     const json_t *message, const char *version, const char *session);
/* Adds a header for each argument that `schema` marks with x-mcp-header. Returns false if a mark is
 * not a header's name, which NULL `arguments` also find. */
bool mcp_add_argument_headers(struct strings *lines, const json_t *schema, const json_t *arguments);

#endif
