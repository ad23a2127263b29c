/* What one scan knows so far, and its verdict. */
#ifndef SANDBOX_BACKENDS_GATE_STATE_H
#define SANDBOX_BACKENDS_GATE_STATE_H

#include "sandbox/backends/gate/fence.h"
#include "sandbox/backends/gate/finding.h"

/* Stands for a directory, path or link text that the scan cannot know. */
#define GATE_UNKNOWN ""

/*
 * A link, or a copy that may hold links, that an earlier command may have put at the real `path`.
 */
struct gate_link {
    char *path;
    /* A symbolic link's text, or the real path of what was copied or moved here with its links. */
    char *target;
    bool is_copy;
};

struct gate_call;
struct gate_program;

/* The state of one scan. Its lists only grow, since any command may fail or be skipped. */
struct gate_scan {
    const struct gate_fence *fence;
    /* The tables of known programs, ending with NULL. */
    const struct gate_program *const *tables;
    /*
     * Judges the pattern `word` as the script of a new shell that `call` starts. It is a callback
     * because scripts hold commands, and commands such as `sh -c` hold scripts in turn.
     */
    void (*judge_script)(const struct gate_call *call, const char *word);

    struct gate_finding *finding;
    size_t effort;
    int depth;
    struct gate_link *links;
    size_t link_count;
    /* The real paths of links and directories that may by now be gone, or closed to `cd`. */
    struct strings disturbed;
    /* Every directory that the line may have been in. */
    struct strings visited;
    /* Where a `break`, `continue` or `return` left the innermost loop or function. */
    struct strings jumps;
    /* The values, as NAME=pattern, of the few variables that decide where a write goes. */
    struct strings assigned;
    /* The scripts given to `trap`, which run at a time that the scan cannot tell. */
    struct strings traps;
    /* After `set -P`, `cd ..` no longer undoes a step through a link. */
    bool may_be_physical;
};

/* One command in one of the directories where it may run. Everything is borrowed. */
struct gate_call {
    struct gate_scan *scan;
    /* The absolute directory as `pwd` would print it, or GATE_UNKNOWN. */
    const char *directory;
    const char *program;
    /* The pattern of a here-document or here-string on its standard input, or NULL. */
    const char *input;
};

void gate_scan_release(struct gate_scan *scan);

/* Raises the finding to `verdict`. It keeps the first reason given for the strictest verdict. */
void gate_report(struct gate_scan *scan, enum gate_verdict verdict, const char *format, ...)
    PRINTF_LIKE(3);
/*
 * Counts work, in units of about one system call. Past the limit it reports GATE_ASK and returns
 * false.
 */
bool gate_spend(struct gate_scan *scan, size_t effort);
bool gate_spend_on_text(struct gate_scan *scan, const char *text);
/*
 * Enters one level of nesting, which `gate_ascend` must leave. Past the limit it reports GATE_ASK
 * and returns false instead.
 */
bool gate_descend(struct gate_scan *scan);
void gate_ascend(struct gate_scan *scan);

/* Records NAME=pattern, if the variable is one that decides where a write goes. */
void gate_assign(struct gate_scan *scan, const char *assignment);
/* Marks the variable that `word` names or assigns as having a value that the scan cannot know. */
void gate_forget(struct gate_scan *scan, const char *word);
/* Restores `assigned` from a copy, after assignments that applied to only one command. */
void gate_restore(struct gate_scan *scan, const struct strings *before);
/* Returns a variable's value as a pattern, or NULL if it is unset or empty. The caller frees it. */
char *gate_variable(const struct gate_scan *scan, const char *name);

#endif
