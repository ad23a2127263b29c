/* HTML as Markdown for a model to read. It is never rendered, so its text is not escaped. */
#ifndef AGENT_WEB_HTML_H
#define AGENT_WEB_HTML_H

#include "base/buffer.h"
#include "base/error.h"

/* Fills the empty `out` from `html`, which is UTF-8. Relative links start at `url`. */
bool html_to_markdown(const struct buffer *html, const char *url, struct buffer *out,
                      struct error *error);

#endif
