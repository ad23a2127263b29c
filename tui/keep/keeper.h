/*
 * The keeper of one project's boundaries. Callbacks only record what happened, and main.c
 * acts on it between two steps of the loop.
 */
#ifndef TUI_KEEP_KEEPER_H
#define TUI_KEEP_KEEPER_H

#include "sandbox/sandbox.h"
#include "tui/keep/call.h"
#include "tui/keep/wire.h"

/* The sandbox for one policy, with a /tmp and a home of its own. */
struct kept {
    struct kept *next;
    struct keeper *keeper;
    struct strings identity;
    /* Its variables and directory are those of the call that started last. */
    struct host host;
    struct sandbox *sandbox;
    /* This holds only if it did for every call. */
    bool mode_is_option;
    bool network_is_option;
    /* The settings no longer allow it, so it closes when its last caller has gone. */
    bool is_revoked;
    int64_t idle_since_ms;
    bool was_busy;
};

enum caller_state {
    CALLER_NEW,
    /* It has asked for a terminal or a command, and waits for its turn. */
    CALLER_QUEUED,
    /* Its turn has come, and it waits for the boundary. */
    CALLER_OPENING,
    /* It was accepted, and its job waits in the sandbox. */
    CALLER_STARTING,
    CALLER_RUNNING,
    /* It waits for the keeper's end. */
    CALLER_STOPPING,
    /* It is dropped once all was sent to it. */
    CALLER_SERVED,
    CALLER_GONE,
};

struct caller {
    struct caller *next;
    struct keeper *keeper;
    enum caller_state state;
    struct wire_end wire;
    struct keep_call call;
    bool wants_terminal;
    int fds[3];
    /* It is NULL unless the caller waits for this sandbox or runs in it. */
    struct kept *kept;
    unsigned job;
    /* A signal has told the caller to end, so its command leaves nothing running. */
    bool was_interrupted;
};

struct keeper {
    struct loop *loop;
    const char *project;
    char *build;
    /* What `peer_mounts` gives for the keeper itself. */
    ino_t mounts;
    /* The callers are in the order of their arrival. */
    struct caller *callers;
    struct kept *kept;
    int64_t idle_ms;
    /* What the user must hear, and no caller was there for. */
    struct strings unheard;
    /* It takes no more calls, and ends with the last of its callers, or at once if it must stop. */
    bool is_leaving;
    bool must_stop;
};

/* Takes `socket`, and closes it unless its peer is the user. */
void caller_admit(struct keeper *keeper, int socket);
/* Takes the caller as far as it can go now. */
void caller_advance(struct caller *caller);
void caller_tell(struct caller *caller, const char *notice);
/* Ends the command, if that has not finished. */
void caller_free(struct caller *caller);

/* Returns the sandbox for the call, and revokes each that the call's settings no longer allow. */
struct kept *kept_choose(struct keeper *keeper, struct keep_call *call);
/* Gives the sandbox the variables and the directory of the call, and takes them from the call. */
void kept_take_caller(struct kept *kept, struct keep_call *call);
/* Closes each sandbox that was revoked or has been idle for too long, unless it has a caller. */
void kept_close_unwanted(struct keeper *keeper);
/* Closes every sandbox, and gives its running callers `reason` as their result. */
void kept_close_all(struct keeper *keeper, const char *reason);
/* Adds the words of an answer to KEEP_LIST. */
void kept_describe(const struct keeper *keeper, struct strings *words);

#endif
