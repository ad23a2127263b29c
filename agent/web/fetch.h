/* One call of web_fetch: each hop's rules, questions, lookup and download, in that order. */
#ifndef AGENT_WEB_FETCH_H
#define AGENT_WEB_FETCH_H

#include "agent/tool_api/tool.h"

/* These are the members of the tool. The first URL has passed the permission rules already. */
enum tool_progress fetch_start(struct tool_use *use, struct error *error);
void fetch_cancel(void *state);
void fetch_release(void *state);
void fetch_fill_request(const struct tool_use *use, struct permission_request *request);

#endif
