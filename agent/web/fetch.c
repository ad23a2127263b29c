#include "agent/web/fetch.h"

#include <stdlib.h>
#include <string.h>

#include "agent/turn/host_questions.h"
#include "agent/web/page.h"
#include "base/text.h"
#include "base/worker.h"

enum {
    MAX_REDIRECTS = 10,
    /* The lookups and downloads of a call have this long together. A question stops the clock. */
    TIMEOUT_MS = 30000,
};

struct fetch {
    struct tool_use *use;
    int redirects;
    int64_t remaining_ms;
    int64_t step_began_ms;
    /* Each HOST:PORT that the user has allowed for this call. */
    struct strings allowed;

    /* The rest is about the current hop. */
    struct url url;
    json_t *found;
    struct outbound_route route;
    struct worker worker;
    struct watch timeout;
    struct fetch_question host_question;
    struct decision decision;
    struct call_summary summary;
    struct question rule_question;
};

static void admit(struct fetch *fetch);
static void connect_to_found(struct fetch *fetch);

static struct outbound describe(const struct context *context, const struct url *url,
                                const struct strings *allowed)
{
    return (struct outbound){context->host, sandbox_policy(context->sandbox), allowed,
                             &url->address, url->uses_tls};
}

static struct outbound outbound_of(const struct fetch *fetch)
{
    return describe(fetch->use->context, &fetch->url, &fetch->allowed);
}

static void set_url(const struct context *context, const char *text,
                    struct permission_request *request)
{
    AUTO(url) url = {0};
    const bool is_valid = text && url_parse(&url, NULL, text, NULL);
    const struct outbound outbound = describe(context, &url, NULL);
    request->url = text;
    request->host_is_open = is_valid && outbound_judge(&outbound) == OUTBOUND_OPEN;
}

void fetch_fill_request(const struct tool_use *use, struct permission_request *request)
{
    set_url(use->context, json_get_text(use->arguments, "url"), request);
}

void fetch_release(void *state)
{
    struct fetch *fetch = state;
    worker_release(&fetch->worker);
    watch_stop(&fetch->timeout);
    fetch_question_release(&fetch->host_question);
    question_withdraw(&fetch->rule_question);
    decision_release(&fetch->decision);
    outbound_route_release(&fetch->route);
    json_release(&fetch->found);
    url_release(&fetch->url);
    strings_release(&fetch->allowed);
    free(fetch);
}

/* Frees `fetch`, whose result is filled in. */
static void finish(struct fetch *fetch)
{
    struct tool_use *use = fetch->use;
    use->state = NULL;
    fetch_release(fetch);
    watch_timer(&use->timer, use->context->loop, 0, use->finished, use->data);
}

/* Frees `fetch`. The `kind` is "Error" or "Denied". */
static void fail(struct fetch *fetch, const char *kind, const char *why)
{
    struct tool_result *result = &fetch->use->result;
    if (fetch->redirects)
        buffer_format(&result->text, "%s: after a redirect to %s: %s", kind, fetch->url.text, why);
    else
        buffer_format(&result->text, "%s: %s", kind, why);
    result->summary = xstrndup(result->text.data, strcspn(result->text.data, "\n"));
    result->failed = true;
    finish(fetch);
}

void fetch_cancel(void *state)
{
    fail(state, "Error", "the user interrupted it");
}

static void on_timeout(void *data)
{
    fail(data, "Error", "the page did not arrive within 30 seconds");
}

static void start_step(struct fetch *fetch, worker_task *task, worker_done *done)
{
    struct loop *loop = fetch->use->context->loop;
    fetch->step_began_ms = clock_ms();
    watch_timer(&fetch->timeout, loop, fetch->remaining_ms, on_timeout, fetch);
    worker_start(&fetch->worker, loop, task, done, fetch);
}

static void end_step(struct fetch *fetch)
{
    watch_stop(&fetch->timeout);
    fetch->remaining_ms -= clock_ms() - fetch->step_began_ms;
}

static void on_rule_answer(void *data, enum answer answer)
{
    struct fetch *fetch = data;
    for (size_t i = 0; answer == ANSWER_ALWAYS && i < fetch->decision.rules.count; i++)
        context_allow_always(fetch->use->context, fetch->decision.rules.items[i]);
    if (answer == ANSWER_DENY)
        fail(fetch, "Denied", "the user said no");
    else
        admit(fetch);
}

static void ask_about_redirect(struct fetch *fetch)
{
    const struct context *context = fetch->use->context;
    struct decision *decision = &fetch->decision;
    if (!context->can_ask) {
        AUTO_FREE char *why = xformat("%s, and there is nobody to ask", decision->reason);
        fail(fetch, "Denied", why);
        return;
    }
    replace_text(&decision->reason, xformat("%s, and a redirect leads here", decision->reason));
    fetch->summary =
        (struct call_summary){context->label, fetch->use->tool->name, fetch->url.text,
                              .rule = decision->rules.count ? decision->rules.items[0] : NULL};
    fetch->summary.title = "Follow the redirect to this page?";
    fetch->rule_question = (struct question){context, &fetch->summary, decision->reason,
                                             on_rule_answer, .data = fetch};
    question_ask(&fetch->rule_question);
}

/* A redirect within one host does not repeat the question that the previous hop has passed. */
static void apply_rules(struct fetch *fetch, const struct url *previous)
{
    const struct context *context = fetch->use->context;
    const struct settings *settings = &context->config->settings;
    struct permission_request request = tool_request(fetch->use);
    AUTO(decision) before = {0};
    set_url(context, previous->text, &request);
    permissions_decide(settings, context->host, &request, &before);
    set_url(context, fetch->url.text, &request);
    decision_release(&fetch->decision);
    permissions_decide(settings, context->host, &request, &fetch->decision);
    bool was_answered = text_equal(previous->address.host, fetch->url.address.host) &&
                        text_equal(before.reason, fetch->decision.reason);
    if (fetch->decision.verdict == VERDICT_DENY)
        fail(fetch, "Denied", fetch->decision.reason);
    else if (fetch->decision.verdict == VERDICT_ASK && !was_answered)
        ask_about_redirect(fetch);
    else
        admit(fetch);
}

static void follow(struct fetch *fetch, const char *location)
{
    AUTO(error) error = {0};
    AUTO(url) next = {0};
    if (fetch->redirects == MAX_REDIRECTS) {
        fail(fetch, "Error", "there are over 10 redirects");
    } else if (!url_parse(&next, fetch->url.text, location, &error)) {
        error_wrap(&error, "the page redirects to a place that is refused");
        fail(fetch, "Error", error.message);
    } else {
        AUTO(url) previous = fetch->url;
        fetch->url = next;
        next = (struct url){0};
        fetch->redirects++;
        json_release(&fetch->found);
        apply_rules(fetch, &previous);
    }
}

/* An error is part of the result, so that a failure of the worker means a crash. */
static json_t *download(void *data, struct error *error)
{
    const struct fetch *fetch = data;
    size_t offset = (size_t)tool_number(fetch->use, "offset", 0);
    json_t *page = page_download(&fetch->url, &fetch->route, offset, error);
    return page ? page : json_pack("{so}", "error", json_text(error->message));
}

static void after_download(void *data, json_t *page, const char *failure)
{
    struct fetch *fetch = data;
    struct tool_result *result = &fetch->use->result;
    end_step(fetch);
    if (failure) {
        AUTO_FREE char *why = xformat(
            "the worker that reads the page failed, as broken HTML can make it: %s", failure);
        fail(fetch, "Error", why);
    } else if (json_get_text(page, "error")) {
        fail(fetch, "Error", json_get_text(page, "error"));
    } else if (json_get_text(page, "location")) {
        follow(fetch, json_get_text(page, "location"));
    } else {
        if (fetch->redirects)
            buffer_format(&result->text, "[Redirected to %s]\n", fetch->url.text);
        buffer_add_text(&result->text, json_get_text(page, "text"));
        result->summary = xstrdup(json_get_text(page, "summary"));
        finish(fetch);
    }
}

static void refuse(struct fetch *fetch, const char *place)
{
    const struct outbound outbound = outbound_of(fetch);
    AUTO_FREE char *why = outbound_refuse(&outbound, place);
    fail(fetch, "Denied", why);
}

static void on_host_answer(void *data, bool allowed)
{
    struct fetch *fetch = data;
    if (!allowed) {
        refuse(fetch, fetch->host_question.places.items[0]);
        return;
    }
    strings_extend(&fetch->allowed, &fetch->host_question.places);
    if (fetch->found)
        connect_to_found(fetch);
    else
        admit(fetch);
}

static void ask_for_grant(struct fetch *fetch, const struct strings *places, const char *reason)
{
    const struct outbound outbound = outbound_of(fetch);
    AUTO(strings) askable = {0};
    for (size_t i = 0; i < places->count; i++) {
        if (outbound_may_ask(&outbound, places->items[i]))
            strings_add(&askable, places->items[i]);
    }
    if (!fetch_question_ask(&fetch->host_question, &askable, reason))
        refuse(fetch, places->items[0]);
}

static void connect_to_found(struct fetch *fetch)
{
    const struct outbound outbound = outbound_of(fetch);
    AUTO(error) error = {0};
    outbound_route_release(&fetch->route);
    if (!outbound_find_route(&outbound, fetch->found, &fetch->route, &error)) {
        fail(fetch, "Error", error.message);
    } else if (fetch->route.ungranted.count) {
        AUTO_FREE char *reason =
            xformat("web_fetch wants %s, which leads to this machine or a private network",
                    fetch->url.address.host);
        ask_for_grant(fetch, &fetch->route.ungranted, reason);
    } else {
        start_step(fetch, download, after_download);
    }
}

static json_t *look_up(void *data, struct error *error)
{
    const struct outbound outbound = outbound_of(data);
    return outbound_look_up(&outbound, error);
}

static void after_lookup(void *data, json_t *found, const char *failure)
{
    struct fetch *fetch = data;
    end_step(fetch);
    fetch->found = json_incref(found);
    if (failure)
        fail(fetch, "Error", failure);
    else
        connect_to_found(fetch);
}

/* A name is looked up only once it is allowed, so that a lookup cannot carry data out. */
static void admit(struct fetch *fetch)
{
    const struct outbound outbound = outbound_of(fetch);
    if (outbound_judge(&outbound) != OUTBOUND_NEEDS_GRANT) {
        start_step(fetch, look_up, after_lookup);
        return;
    }
    AUTO(strings) places = {0};
    strings_push(&places, address_text(&fetch->url.address));
    ask_for_grant(fetch, &places,
                  fetch->redirects ? "a redirect leads web_fetch to this host, which is not listed"
                                   : "web_fetch waits to reach this host, which is not listed");
}

enum tool_progress fetch_start(struct tool_use *use, struct error *error)
{
    struct fetch *fetch = xcalloc(1, sizeof(*fetch));
    *fetch = (struct fetch){
        use, .remaining_ms = TIMEOUT_MS,
        .host_question = {use->context->host_questions, on_host_answer, .data = fetch}};
    if (!url_parse(&fetch->url, NULL, json_get_text(use->arguments, "url"), error)) {
        fetch_release(fetch);
        return TOOL_FAILED;
    }
    use->state = fetch;
    admit(fetch);
    return TOOL_WAITING;
}
