/* The kinds of grant, and one that would cure a denial. */
#ifndef SANDBOX_GRANT_H
#define SANDBOX_GRANT_H

#include "sandbox/policy.h"

enum grant_kind {
    GRANT_NONE,
    GRANT_READ,
    GRANT_WRITE,
    GRANT_SOCKET,
    GRANT_DEVICE,
    GRANT_VARIABLE,
    GRANT_PORT,
    GRANT_COMMITS,
};

/* A zeroed grant is none. It owns `subject`: the real path, the name or the number. */
struct grant {
    enum grant_kind kind;
    char *subject;
};

struct grant_form {
    /* The setting, and where a policy has its list. The offset is 0 for a switch. */
    const char *key;
    size_t list;
    /* Its name in a sentence. `remedy_command` knows the command that gives it. */
    const char *title;
    /* What commands can then do. */
    const char *effect;
    /* How the user is asked for it. */
    const char *question;
};

/* The result is static. */
const struct grant_form *grant_form(enum grant_kind kind);
/* Copies `subject` into `grant`, unless that is NULL or holds a grant already. */
void grant_propose(struct grant *grant, enum grant_kind kind, const char *subject);
void grant_apply(const struct grant *grant, struct policy *policy);
void grant_release(struct grant *grant);

#endif
