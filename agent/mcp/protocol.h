/* What each request to a server carries, which depends on the version of MCP. */
#ifndef AGENT_MCP_PROTOCOL_H
#define AGENT_MCP_PROTOCOL_H

#include "agent/mcp/rpc.h"

/* The caller owns the result. */
json_t *mcp_client_info(void);
/* Adds to `params` what MCP_NEWEST needs, and returns it. */
json_t *mcp_with_meta(json_t *params);
/* Works as `rpc_request`, and adds what the agreed version needs. */
json_int_t mcp_request(struct rpc *rpc, const char *method, json_t *params,
                       const struct strings *headers, rpc_answer *answer, void *data);

#endif
