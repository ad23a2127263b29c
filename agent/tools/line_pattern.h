/* A regular expression that is tried on each line of a text. */
#ifndef AGENT_TOOLS_LINE_PATTERN_H
#define AGENT_TOOLS_LINE_PATTERN_H

#include "base/error.h"
#include "base/strings.h"

struct line_pattern;

/* Returns a pattern that the caller frees, or NULL. */
struct line_pattern *line_pattern_new(const char *expression, struct error *error);
/* Adds "PATH:NUMBER:LINE" for up to `limit` lines. Returns false when the pattern is too hard for
 * the text. */
bool line_pattern_find(const struct line_pattern *pattern, const char *path, const char *text,
                       size_t limit, struct strings *found);
void line_pattern_free(struct line_pattern *pattern);

#endif
