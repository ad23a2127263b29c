/* A regular expression that is tried on each line of a text. */
#ifndef AGENT_TOOLS_LINE_PATTERN_H
#define AGENT_TOOLS_LINE_PATTERN_H

#include <stddef.h>

#include "base/error.h"

struct line_pattern;

/* `line` points into the text, and `offset` is where in the line the match starts. */
typedef bool line_visitor(void *data, size_t number, const char *line, size_t offset);

/* Returns a pattern that the caller frees, or NULL. */
struct line_pattern *line_pattern_new(const char *expression, struct error *error);
/* Calls back for each line that matches, until that returns false. Returns false when the pattern
 * is too hard for the text. */
bool line_pattern_find(const struct line_pattern *pattern, const char *text, line_visitor *visit,
                       void *data);
void line_pattern_free(struct line_pattern *pattern);

#endif
