/*
 * Records what a turn changes, without blocking the loop. Whatever is about to run for the turn
 * first declares its intent: the files that it may change. What changes outside every intent is the
 * user's.
 */
#ifndef AGENT_CHECKPOINTS_RECORDER_H
#define AGENT_CHECKPOINTS_RECORDER_H

#include "agent/checkpoints/tally.h"
#include "worktree/checkpoint.h"

/* The owner zeroes it, and sets `context`, which is borrowed. */
struct recorder {
    const struct context *context;
    /* The id of this dgc among those that share the store, and the lock that shows it running. */
    char *launch;
    int launch_lock;
    /* These two are NULL outside a turn that has a prompt. */
    char *id;
    char *prompt;
    struct intent *intents;
    /* What the open span covers. While the worker runs, it is what that is to open. */
    struct coverage coverage;
    bool is_working;
    /* The store may have a record of this turn. */
    bool has_record;
    bool is_ending;
    /* The worker was interrupted, and may have left any span open. */
    bool was_stopped;
    /* A scan has failed in this turn, which then tries no other. */
    bool cannot_scan;
    bool had_jobs;
    unsigned last_job;
    /* Turns that were not fully recorded, until the store has been told of them. */
    json_t *gaps;
    /* The last failure is kept, so that the user hears of one cause only once. */
    char *last_failure;
    struct worker worker;
    /* What the last turn changed, once it has ended. */
    struct turn_changes changes;
    struct tally tally;
};

/* A zeroed intent is idle. */
struct intent {
    struct recorder *recorder;
    struct intent *next;
    struct coverage coverage;
    /* This is set while the intent waits. */
    watch_callback *done;
    void *data;
    struct watch timer;
};

/*
 * These replace what the intent was for. They return false if its owner may go on at once.
 * Otherwise `done` follows from the loop, unless it is NULL, and also if recording failed.
 */
bool intend_project(struct intent *intent, const struct context *context, watch_callback *done,
                    void *data);
/* Declares the file at the real `path`, even if it is ignored. Copies `path`. */
bool intend_file(struct intent *intent, const struct context *context, const char *path,
                 watch_callback *done, void *data);
/* Has the span closed unless others need it. It comes before a wait for the model or the user. */
bool intend_nothing(struct intent *intent, const struct context *context, watch_callback *done,
                    void *data);
/* The span stays open until the next intent, so that calls in a row share it. */
void intent_release(struct intent *intent);

/* Returns whether turns in this context get checkpoints. */
bool recorder_is_on(const struct context *context);
/* Starts a turn. Copies `prompt`; without one, nothing is recorded. */
void recorder_begin(struct recorder *recorder, const char *prompt);
/* Tells the turn of a merge into the project, which a worker made and so recorded out of its sight.
 */
void recorder_note_merge(const struct context *context);
/* Ends the turn, after every other intent. It returns and calls as `intend_nothing` does. */
bool recorder_end(struct recorder *recorder, struct intent *intent, watch_callback *done,
                  void *data);
/* Gives up opening a span. The intents that wait for it are still called. */
void recorder_interrupt(struct recorder *recorder);
/* Shows other dgcs that this one runs. It must come before a worker that adds records. */
void recorder_enter(struct recorder *recorder);
/* Opens the store in a worker, and tells it of the gaps. `recorder_forget_gaps` follows a save. */
bool recorder_open_store(const struct recorder *recorder, struct snapshots *snapshots,
                         struct error *error);
void recorder_forget_gaps(struct recorder *recorder);
/* Returns the author of the turn under way. It borrows from the recorder. */
struct author recorder_author(const struct recorder *recorder);
void recorder_release(struct recorder *recorder);

#endif
