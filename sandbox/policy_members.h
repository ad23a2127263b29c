/* Walks over the texts and lists of a policy, for code that must treat them all alike. */
#ifndef SANDBOX_POLICY_MEMBERS_H
#define SANDBOX_POLICY_MEMBERS_H

#include "sandbox/policy.h"

/* These two return the member, or NULL if `index` is past the last. */
char **policy_text_at(struct policy *policy, size_t index);
struct strings *policy_list_at(struct policy *policy, size_t index);

#endif
