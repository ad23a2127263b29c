/* What grep shows of one file. */
#ifndef AGENT_TOOLS_MATCHES_H
#define AGENT_TOOLS_MATCHES_H

#include "agent/tools/line_pattern.h"
#include "base/strings.h"

enum match_output {
    MATCH_CONTENT,
    MATCH_FILES,
    MATCH_COUNT,
};

struct match_format {
    enum match_output output;
    /* How many lines are shown on each side of a match. */
    size_t context;
    /* The most results that one file gives. */
    size_t limit;
};

/* Takes the name of an output mode. NULL and "" mean the content. */
bool match_output_parse(const char *name, enum match_output *output, struct error *error);
/* Adds the results to `found`, which starts empty: each matching line with those around it, or one
 * line for the file. Returns false when the pattern is too hard for the text. */
bool matches_list(const struct line_pattern *pattern, const struct match_format *format,
                  const char *path, const char *text, struct strings *found);

#endif
