/* What the requests of a conversation have used, as far as the servers report it. */
#ifndef AGENT_HISTORY_SPENDING_H
#define AGENT_HISTORY_SPENDING_H

#include "base/json.h"

/* The report on one request, or the sum of several. */
struct usage {
    size_t prompt;
    /* The part of `prompt` that came from the server's cache. */
    size_t cached;
    size_t completion;
    /* The cost is in US dollars. A reported cost of zero differs from none. */
    double cost;
    bool has_cost;
};

struct spending {
    struct usage usage;
    size_t requests;
    /* How many of the requests came with a count of tokens, and how many with a cost. */
    size_t counted;
    size_t priced;
    /* A report has come since the last record. */
    bool is_unsaved;
};

void usage_add(struct usage *sum, const struct usage *usage);
/* Counts one request, whose `usage` may be empty. */
void spending_add(struct spending *spending, const struct usage *usage);
/* Returns the totals for a record. The caller owns the object. */
json_t *spending_to_json(const struct spending *spending);
struct spending spending_from_json(const json_t *totals);

#endif
