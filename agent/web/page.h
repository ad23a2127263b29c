/* Downloads one URL, and makes text of the answer. */
#ifndef AGENT_WEB_PAGE_H
#define AGENT_WEB_PAGE_H

#include "agent/http/url.h"
#include "sandbox/outbound.h"

/*
 * Only a worker calls this, since a hostile page can keep the decoders busy or crash them. Returns
 * an object, which the caller owns, with the `location` of a redirect, or else with the `text` from
 * byte `offset` on and a `summary`.
 */
json_t *page_download(const struct url *url, const struct outbound_route *route, size_t offset,
                      struct error *error);

#endif
