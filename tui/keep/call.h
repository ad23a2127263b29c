/* One call of `dgc run --keep`, as its caller has judged it, and its form as words. */
#ifndef TUI_KEEP_CALL_H
#define TUI_KEEP_CALL_H

#include "sandbox/host.h"
#include "sandbox/job.h"

/* A call owns all its members. */
struct keep_call {
    /* The build of the keeper that the caller would start. */
    char *build;
    struct policy policy;
    struct host host;
    /* Those of the project and of each grant, since a boundary goes on showing what was replaced.
     */
    struct strings inodes;
    /* An option chose these parts of the policy, which so say nothing of the settings. */
    bool mode_is_option;
    bool network_is_option;
    uint64_t idle_ms;

    struct strings argv;
    /* What the command gets on top of the plan's variables. */
    struct strings variables;
    /* The command as the log may show it. */
    char *label;
    uint64_t timeout_ms;
    uint64_t terminal_use;
    uint64_t umask;
};

/* Returns what tells this build of `program` from every other, or NULL. The caller frees it. */
char *keep_build_of(const char *program);

/* Returns whether the order passes on a signal that tells a program to end. */
bool keep_order_interrupts(enum message_type order, int value);

void keep_call_write(struct keep_call *call, struct strings *words);
/* Fills the zeroed `call`. Returns false unless the words are a whole call for `build`. */
bool keep_call_read(struct keep_call *call, const struct strings *words, const char *build);
/* Adds the words of the policy and of the host's paths. Calls share a boundary only if all match.
 */
void keep_call_identify(struct keep_call *call, struct strings *words);
void keep_call_release(struct keep_call *call);

#endif
