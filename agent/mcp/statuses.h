/* What it means when an HTTP reply has no answer in it. */
#ifndef AGENT_MCP_STATUSES_H
#define AGENT_MCP_STATUSES_H

#include "base/json.h"
#include "base/strings.h"

/* Returns where a redirect from `url` leads, which the caller frees. Returns NULL unless that has
 * the same scheme, host and port, since the headers go along. */
char *mcp_redirect_target(const char *url, const char *location);
/* Returns whether a reply to a request in a session says that the session is no more. */
bool mcp_is_unknown_session(long status, const char *body);
/* Returns a JSON-RPC error that names the cause and the fix. The caller owns it. `body` is the
 * reply's JSON or text, or NULL. */
json_t *mcp_status_fault(long status, const json_t *body, const struct strings *headers);

#endif
