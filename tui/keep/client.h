/* The caller's side of `dgc run --keep`: it finds or starts the keeper, and follows one command. */
#ifndef TUI_KEEP_CLIENT_H
#define TUI_KEEP_CLIENT_H

#include "base/loop.h"
#include "config/config.h"
#include "sandbox/job.h"

struct keep_client;

/* Everything is borrowed for the client's life. */
struct keep_owner {
    struct loop *loop;
    const struct config *config;
    /* Once this is true, the client waits for the keeper no longer, and fails without an error. */
    const bool *gives_up;
    /* The notes on how the command ended are added here. */
    struct strings *notes;
    sandbox_notice *notice;
    void *data;
    /* As under bash, what the command leaves running goes on writing to the caller's own pipes. */
    bool lends_pipes;
};

/* Returns NULL if no boundary can be kept for this config. */
struct keep_client *keep_client_new(const struct keep_owner *owner, char *const *argv,
                                    struct error *error);
/* These three do as `sandbox_open_terminal`, `sandbox_spawn` and `sandbox_order`. The first two
 * turn the loop until the keeper has answered. If they fail, nothing ran. */
bool keep_client_open_terminal(struct keep_client *client, int ends[2], struct error *error);
bool keep_client_spawn(struct keep_client *client, const struct job_spec *spec,
                       struct error *error);
void keep_client_order(struct keep_client *client, enum message_type order, int value);
/* Returns true once the keeper has accepted the command, also if the loop has yet to hear of it. */
bool keep_client_has_started(struct keep_client *client);
/* A command that has not finished is ended. */
void keep_client_free(struct keep_client *client);

#endif
