/* The command line, for every dgc program. */
#ifndef TUI_ARGUMENTS_H
#define TUI_ARGUMENTS_H

#include "config/config.h"
#include "sandbox/job.h"
#include "worktree/review_diff.h"

enum subcommand {
    SUBCOMMAND_SHELL = 1 << 0,
    SUBCOMMAND_RUN = 1 << 1,
    SUBCOMMAND_DOCTOR = 1 << 2,
    SUBCOMMAND_REVIEW = 1 << 3,
    SUBCOMMAND_MANIFESTS = 1 << 4,
    SUBCOMMAND_CLEAN = 1 << 5,
    SUBCOMMAND_STOP = 1 << 6,
};

enum exit_status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    /* The rest are for `dgc run`. */
    STATUS_TIMED_OUT = 124,
    STATUS_SANDBOX_FAILED = 125,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
};

enum resumption {
    RESUME_NOTHING,
    RESUME_NEWEST,
    /* Resume the conversation that is named, or else the one that the user picks. */
    RESUME_CHOSEN,
};

/* The arguments own `flags.settings`. The rest is borrowed from argv. */
struct arguments {
    enum subcommand subcommand;
    struct config_flags flags;
    /* With -p there is one turn, and its prompt is "" if all of it is piped in. Otherwise the
     * prompt is the shell's first, or NULL. */
    bool one_turn;
    const char *prompt;
    enum resumption resumption;
    const char *conversation;
    struct review_target review;
    /* This group is for `dgc run`. */
    char **command;
    /* What the command gets on top of the allowed variables, or NULL. */
    const struct strings *variables;
    bool keep;
    double timeout;
    bool has_timeout;
    bool dry_run;
    bool exercise;
    bool json;
    bool classic;
    bool help;
    bool version;
};

/* `arguments` starts zeroed; its subcommand is set even on failure. */
bool arguments_parse(struct arguments *arguments, char **argv, struct error *error);
/* The caller frees the result. */
char *arguments_help(void);
void arguments_release(struct arguments *arguments);

/* Returns the exit status of `dgc run` for a command that ended so. */
int exit_status_of(const struct job_result *result);

/* Sets the two keys that together say a sandbox mode. */
void set_sandbox_keys(json_t *settings, enum sandbox_mode mode);

#endif
