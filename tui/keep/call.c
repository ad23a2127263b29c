#include "tui/keep/call.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/program.h"
#include "base/stamp.h"
#include "base/text.h"
#include "sandbox/policy_members.h"
#include "tui/keep/wire.h"

/* One walk over a call both writes and reads it, so that the two cannot differ. */
struct transfer {
    /* Exactly one of these two is set. */
    struct strings *out;
    const struct strings *in;
    size_t position;
    bool has_failed;
};

static const char *next_word(struct transfer *transfer)
{
    transfer->has_failed |= transfer->position == transfer->in->count;
    return transfer->has_failed ? "" : transfer->in->items[transfer->position++];
}

static uint64_t transfer_number(struct transfer *transfer, uint64_t number)
{
    if (transfer->in)
        return strtoull(next_word(transfer), NULL, 10);
    strings_format(transfer->out, "%" PRIu64, number);
    return number;
}

static void transfer_text(struct transfer *transfer, char **text)
{
    if (!transfer_number(transfer, *text != NULL))
        return;
    if (transfer->in)
        *text = xstrdup(next_word(transfer));
    else
        strings_add(transfer->out, *text);
}

static void transfer_list(struct transfer *transfer, struct strings *list)
{
    uint64_t count = transfer_number(transfer, list->count);
    if (transfer->out)
        strings_extend(transfer->out, list);
    for (uint64_t i = 0; transfer->in && i < count && !transfer->has_failed; i++)
        strings_add(list, next_word(transfer));
}

/* The numbers of the guests' settings are left out, since no guest is kept. */
static void transfer_policy(struct transfer *transfer, struct policy *policy)
{
    bool *const switches[] = {&policy->network,         &policy->hides_toolchains,
                              &policy->keeps_cache,     &policy->requires_cache,
                              &policy->worktree_commit, &policy->git_signing};
    policy->mode = (enum sandbox_mode)transfer_number(transfer, policy->mode);
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        *switches[i] = transfer_number(transfer, *switches[i]);
    policy->limits.processes = transfer_number(transfer, policy->limits.processes);
    policy->limits.memory = transfer_number(transfer, policy->limits.memory);
    for (size_t i = 0; policy_text_at(policy, i); i++)
        transfer_text(transfer, policy_text_at(policy, i));
    for (size_t i = 0; policy_list_at(policy, i); i++)
        transfer_list(transfer, policy_list_at(policy, i));
}

static void transfer_identity(struct transfer *transfer, struct keep_call *call)
{
    struct host *host = &call->host;
    char **const paths[] = {&host->home_as_given, &host->home,    &host->state_as_given,
                            &host->state,         &host->project, &host->repository,
                            &host->worktree_entry};
    transfer_policy(transfer, &call->policy);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        transfer_text(transfer, paths[i]);
    host->links_to_repository = transfer_number(transfer, host->links_to_repository);
    transfer_list(transfer, &call->inodes);
    transfer_list(transfer, &host->enclosing);
    transfer_list(transfer, &host->shared_paths);
}

static void transfer_rest(struct transfer *transfer, struct keep_call *call)
{
    uint64_t *const numbers[] = {&call->idle_ms, &call->timeout_ms, &call->terminal_use,
                                 &call->umask};
    transfer_identity(transfer, call);
    transfer_text(transfer, &call->host.directory);
    transfer_list(transfer, &call->host.environment);
    transfer_list(transfer, &call->host.secret_names);
    call->mode_is_option = transfer_number(transfer, call->mode_is_option);
    call->network_is_option = transfer_number(transfer, call->network_is_option);
    transfer_list(transfer, &call->argv);
    transfer_list(transfer, &call->variables);
    transfer_text(transfer, &call->label);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = transfer_number(transfer, *numbers[i]);
}

char *keep_build_of(const char *program)
{
    struct stat status;
    if (stat(program, &status) != 0)
        return NULL;
    struct buffer out = {0};
    buffer_format(&out, "%d " DGC_VERSION " ", KEEP_PROTOCOL_VERSION);
    stamp_describe(&out, &status);
    return buffer_take(&out);
}

bool keep_order_interrupts(enum message_type order, int value)
{
    return (order == ORDER_SIGNAL_MAIN || order == ORDER_SIGNAL_GROUP) &&
           (value == SIGTERM || value == SIGINT || value == SIGHUP || value == SIGQUIT);
}

void keep_call_write(struct keep_call *call, struct strings *words)
{
    strings_add(words, call->build);
    transfer_rest(&(struct transfer){.out = words}, call);
}

bool keep_call_read(struct keep_call *call, const struct strings *words, const char *build)
{
    struct transfer transfer = {.in = words};
    if (!text_equal(next_word(&transfer), build))
        return false;
    transfer_rest(&transfer, call);
    const struct host *host = &call->host;
    return !transfer.has_failed && transfer.position == words->count && call->argv.count &&
           host->home_as_given && host->home && host->state_as_given && host->state &&
           host->project && host->directory;
}

void keep_call_identify(struct keep_call *call, struct strings *words)
{
    transfer_identity(&(struct transfer){.out = words}, call);
}

void keep_call_release(struct keep_call *call)
{
    free_pointer(&call->build);
    policy_release(&call->policy);
    host_release(&call->host);
    strings_release(&call->inodes);
    strings_release(&call->argv);
    strings_release(&call->variables);
    free_pointer(&call->label);
}
