/* Places that stay hidden, even where PATH names them or a wider rule would show them. */
#ifndef SANDBOX_PLANNING_CONCEALMENT_H
#define SANDBOX_PLANNING_CONCEALMENT_H

#include "sandbox/plan/edit.h"

/* Adds the real paths of dgc's own files, the credential `stores`, and a sub-agent's parent. */
void concealment_list(const struct plan *plan, const struct strings *stores,
                      struct strings *concealed);
/* Covers each of those places that the finished paths would show, unless a grant names it. */
void concealment_apply(struct plan *plan, const struct strings *stores,
                       const struct strings *concealed);

/* This is the `reason` of a rule that covers a credential store. */
extern const char concealment_store_reason[];

#endif
