/* The keeper's sandboxes: which one a call gets, and when each closes. */
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "sandbox/traits.h"
#include "tui/keep/keeper.h"
#include "worktree/git.h"

enum {
    MAX_UNHEARD = 100
};

static void on_notice(void *data, const char *text)
{
    const struct kept *kept = data;
    struct keeper *keeper = kept->keeper;
    bool is_heard = false;
    for (struct caller *caller = keeper->callers; caller; caller = caller->next) {
        if (caller->kept == kept && caller->state <= CALLER_RUNNING) {
            caller_tell(caller, text);
            is_heard = true;
        }
    }
    if (!is_heard && keeper->unheard.count < MAX_UNHEARD)
        strings_add_once(&keeper->unheard, text);
}

static struct kept *add_kept(struct keeper *keeper, const struct keep_call *call,
                             const struct strings *identity)
{
    struct kept *kept = xcalloc(1, sizeof(*kept));
    *kept = (struct kept){keeper->kept, keeper, .mode_is_option = true, .network_is_option = true};
    keeper->kept = kept;
    strings_extend(&kept->identity, identity);
    host_copy(&kept->host, &call->host);
    kept->host.user = geteuid();
    kept->host.git = &confined_git;
    clock_gettime(CLOCK_REALTIME, &kept->host.started);
    kept->sandbox = sandbox_new(keeper->loop, &kept->host, &call->policy, on_notice, kept);
    sandbox_offer_services(kept->sandbox, (struct service_asker){0});
    return kept;
}

/* `policy_covers` leaves out what dgc itself serves. */
static bool serves_as_much(const struct policy *now, const struct policy *old)
{
    return strings_include(&now->network_allow, &old->network_allow) &&
           strings_include(&now->port_allow, &old->port_allow) &&
           strings_include(&now->port_publish, &old->port_publish) &&
           now->git_signing >= old->git_signing &&
           strings_include(&now->git_remotes, &old->git_remotes) &&
           strings_include(&now->git_push_allow, &old->git_push_allow) &&
           strings_include(&old->git_push_ask, &now->git_push_ask) &&
           strings_include(&old->git_push_deny, &now->git_push_deny);
}

/* An option is for its own call, so it revokes nothing, and what it granted is not revoked. */
static bool is_still_allowed(const struct kept *kept, const struct keep_call *call)
{
    const struct policy *old = sandbox_policy(kept->sandbox);
    struct policy now = call->policy;
    if (kept->mode_is_option || call->mode_is_option)
        now.mode = old->mode;
    if (kept->network_is_option || call->network_is_option)
        now.network = old->network;
    return policy_covers(&now, old) && serves_as_much(&now, old);
}

struct kept *kept_choose(struct keeper *keeper, struct keep_call *call)
{
    AUTO(strings) identity = {0};
    keep_call_identify(call, &identity);
    struct kept *chosen = NULL;
    for (struct kept *kept = keeper->kept; kept; kept = kept->next) {
        if (!kept->is_revoked && strings_equal(&kept->identity, &identity))
            chosen = kept;
        else if (!is_still_allowed(kept, call))
            kept->is_revoked = true;
    }
    if (!chosen)
        chosen = add_kept(keeper, call, &identity);
    chosen->mode_is_option &= call->mode_is_option;
    chosen->network_is_option &= call->network_is_option;
    chosen->was_busy = true;
    return chosen;
}

static void move_list(struct strings *to, struct strings *from)
{
    strings_release(to);
    *to = *from;
    *from = (struct strings){0};
}

void kept_take_caller(struct kept *kept, struct keep_call *call)
{
    struct host *host = &kept->host;
    bool has_moved = !text_equal(host->directory, call->host.directory);
    if (!has_moved && strings_equal(&host->environment, &call->host.environment) &&
        strings_equal(&host->secret_names, &call->host.secret_names))
        return;
    replace_text(&host->directory, xstrdup(call->host.directory));
    move_list(&host->environment, &call->host.environment);
    move_list(&host->secret_names, &call->host.secret_names);
    sandbox_fit_caller(kept->sandbox, has_moved);
}

static bool has_caller(const struct kept *kept)
{
    const struct caller *caller = kept->keeper->callers;
    while (caller && caller->kept != kept)
        caller = caller->next;
    return caller != NULL;
}

static void close_kept(struct kept **link, const char *reason)
{
    struct kept *kept = *link;
    sandbox_end_jobs(kept->sandbox, reason);
    /* The results of the jobs that were ended come from the loop. */
    while (sandbox_count_jobs(kept->sandbox) && has_caller(kept))
        loop_step(kept->keeper->loop);
    *link = kept->next;
    sandbox_free(kept->sandbox);
    host_release(&kept->host);
    strings_release(&kept->identity);
    free(kept);
}

void kept_close_unwanted(struct keeper *keeper)
{
    int64_t now = clock_ms();
    for (struct kept **link = &keeper->kept; *link;) {
        struct kept *kept = *link;
        bool is_called = has_caller(kept);
        bool is_busy = is_called || sandbox_count_jobs(kept->sandbox);
        if (is_busy || kept->was_busy)
            kept->idle_since_ms = now;
        kept->was_busy = is_busy;
        if (!is_called && (kept->is_revoked || now - kept->idle_since_ms >= keeper->idle_ms))
            close_kept(link, "its rules were tightened");
        else
            link = &kept->next;
    }
}

void kept_close_all(struct keeper *keeper, const char *reason)
{
    while (keeper->kept)
        close_kept(&keeper->kept, reason);
}

void kept_describe(const struct keeper *keeper, struct strings *words)
{
    strings_add(words, keeper->project);
    strings_format(words, "%ld", (long)getpid());
    for (const struct kept *kept = keeper->kept; kept; kept = kept->next) {
        const struct policy *policy = sandbox_policy(kept->sandbox);
        strings_add_each(words, traits_of(policy).backend, sandbox_mode_name(policy->mode), NULL);
        strings_format(words, "%d", policy->network);
        strings_format(words, "%zu", sandbox_count_jobs(kept->sandbox));
    }
}
