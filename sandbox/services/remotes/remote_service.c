/* The service "remote", which git runs as a remote helper: `remote NAME URL`. */
#include "base/text.h"
#include "sandbox/services/remotes/remote_fetch.h"
#include "sandbox/services/remotes/remote_push.h"
#include "sandbox/services/remotes/routing.h"
#include "sandbox/services/service.h"

enum {
    MAX_ORDER_LENGTH = 256
};

static bool connect_to(const struct remote_access *access, bool pushes, struct error *error)
{
    if ((pushes && !remote_access_check_denial(access, error)) ||
        !remote_access_check_grant(access, error))
        return false;
    AUTO(host_git) git = {0};
    bool is_done = host_git_open(&git, access, error) &&
                   (pushes ? remote_push(&git, error) : remote_fetch(&git, error));
    /* A push that got as far as its refs has logged those. */
    if (!pushes || !is_done)
        remote_access_log(access, pushes ? "push" : "fetch", is_done ? "done" : "failed", NULL);
    return is_done || error_wrap(error, "%s", access->label);
}

/* A command may have given a routed name another URL. Git's own helper gets that, confined. */
static bool hand_back_unknown(const struct service_call *call)
{
    const char *name = call->words.items[1];
    const char *url = call->words.items[2];
    AUTO(remote_access) access = {.call = call};
    remote_access_find(&access, name, url, false, NULL);
    if (access.remote || !url_is_http(url))
        return false;
    AUTO(strings) argv = {0};
    strings_add_each(&argv, "git", "remote-http", name, url, NULL);
    service_call_hand_back(call, strings_vector(&argv));
    return true;
}

static bool serve(struct service_call *call, struct error *error)
{
    if (call->words.count != 3)
        return error_set(error, "the service takes a remote's name and its URL.");
    if (hand_back_unknown(call))
        return true;
    AUTO_FREE char *order = service_call_read_line(call, MAX_ORDER_LENGTH, error);
    if (text_equal(order, "capabilities")) {
        service_call_print(call, "connect\n\n");
        replace_text(&order, service_call_read_line(call, MAX_ORDER_LENGTH, error));
    }
    if (text_is_empty(order))
        return !error->message;
    bool pushes = text_equal(order, "connect git-receive-pack");
    if (!pushes && !text_equal(order, "connect git-upload-pack"))
        return error_set(error, "only fetches and pushes go through dgc.");
    AUTO(remote_access) access = {.call = call};
    return remote_access_find(&access, call->words.items[1], call->words.items[2], pushes, error) &&
           connect_to(&access, pushes, error);
}

const struct service remote_service = {"remote", routing_configure, serve};
