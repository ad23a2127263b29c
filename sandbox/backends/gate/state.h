/* What one scan knows so far, and its verdict. */
#ifndef SANDBOX_BACKENDS_GATE_STATE_H
#define SANDBOX_BACKENDS_GATE_STATE_H

#include "sandbox/backends/gate/fence.h"
#include "sandbox/backends/gate/finding.h"

/* Stands for a directory, path or link text that the scan cannot know. */
#define GATE_UNKNOWN ""

/* Something that the line may have put at the real `path`. */
struct gate_link {
    char *path;
    /* A symbolic link's text, or the real path of what was copied or moved here with its links. */
    char *target;
    bool is_copy;
};

struct gate_call;
struct gate_program;

/* The lists only grow, since any command may fail or be skipped. */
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
    /* Real paths of links and directories that may be gone, or closed, by now. */
    struct strings disturbed;
    /* Every directory that the line may have been in. */
    struct strings visited;
    /* Where a `break`, `continue` or `return` left the innermost loop or function. */
    struct strings jumps;
    /* NAME=pattern, for the few variables that decide where a write goes. */
    struct strings assigned;
    /* Scripts that run at a time that the scan cannot tell. */
    struct strings traps;
    /* After `set -P`, `cd ..` no longer undoes a step through a link. */
    bool may_be_physical;
};

/* One command in one of the directories where it may run. Everything is borrowed. */
struct gate_call {
    struct gate_scan *scan;
    /* Absolute, as `pwd` would print it, or GATE_UNKNOWN. */
    const char *directory;
    const char *program;
    /* The pattern of a here-document or here-string on its standard input, or NULL. */
    const char *input;
};

void gate_scan_release(struct gate_scan *scan);

/* Keeps the first reason for the strictest verdict. */
void gate_report(struct gate_scan *scan, enum gate_verdict verdict, const char *format, ...)
    PRINTF_LIKE(3);
/* Counts work, in units of about one system call. False, having asked, once there was too much. */
bool gate_spend(struct gate_scan *scan, size_t effort);
bool gate_spend_on_text(struct gate_scan *scan, const char *text);
/* False, having asked, when it is too deep. Otherwise `gate_ascend` must follow. */
bool gate_descend(struct gate_scan *scan);
void gate_ascend(struct gate_scan *scan);

/* Notes NAME=pattern, if the variable is one that matters. */
void gate_assign(struct gate_scan *scan, const char *assignment);
/* The variable that `word` names or assigns has a value that the scan cannot know from here on. */
void gate_forget(struct gate_scan *scan, const char *word);
/* Goes back to a copy of `assigned`, after assignments that were for one command. */
void gate_restore(struct gate_scan *scan, const struct strings *before);
/* Its value as a pattern; NULL when unset or empty. The caller frees it. */
char *gate_variable(const struct gate_scan *scan, const char *name);

#endif
