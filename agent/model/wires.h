/* The table of wires, and which of them an endpoint gets. */
#ifndef AGENT_MODEL_WIRES_H
#define AGENT_MODEL_WIRES_H

#include "agent/model/wire.h"

extern const struct wire chat_wire, responses_wire, anthropic_wire, ollama_wire;

const struct wire *wires_choose(const struct endpoint *endpoint);
/* Returns the URL of `resource`, such as "models", at an endpoint. The caller frees it. */
char *wires_url(const char *base_url, const char *resource);
/* The same for a resource that lies beside the /v1 in which base_url may end. */
char *wires_root_url(const char *base_url, const char *resource);

#endif
