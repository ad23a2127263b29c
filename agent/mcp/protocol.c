#include "agent/mcp/protocol.h"

#include "base/program.h"
#include "base/text.h"

#define META "io.modelcontextprotocol/"

json_t *mcp_client_info(void)
{
    return json_pack("{ss ss}", "name", "dgc", "version", DGC_VERSION);
}

json_t *mcp_with_meta(json_t *params)
{
    json_object_set_new(params, "_meta",
                        json_pack("{ss s{} so}", META "protocolVersion", MCP_NEWEST,
                                  META "clientCapabilities", META "clientInfo", mcp_client_info()));
    return params;
}

json_int_t mcp_request(struct mcp_server *server, const char *method, json_t *params,
                       rpc_answer *answer, void *data)
{
    return rpc_request(&server->rpc, method,
                       text_equal(server->version, MCP_NEWEST) ? mcp_with_meta(params) : params,
                       answer, data);
}
