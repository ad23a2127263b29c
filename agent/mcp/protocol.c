#include "agent/mcp/protocol.h"

#include "base/program.h"
#include "base/text.h"

json_t *mcp_client_info(void)
{
    return json_pack("{ss ss}", "name", "dgc", "version", DGC_VERSION);
}

json_t *mcp_with_meta(json_t *params)
{
    json_object_set_new(params, "_meta",
                        json_pack("{ss s{} so}", MCP_META "protocolVersion", MCP_NEWEST,
                                  MCP_META "clientCapabilities", MCP_META "clientInfo",
                                  mcp_client_info()));
    return params;
}

json_int_t mcp_request(struct rpc *rpc, const char *method, json_t *params,
                       const struct strings *headers, rpc_answer *answer, void *data)
{
    return rpc_request(rpc, method,
                       text_equal(rpc->version, MCP_NEWEST) ? mcp_with_meta(params) : params,
                       headers, answer, data);
}
