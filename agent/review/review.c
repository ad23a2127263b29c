#include "agent/review/review.h"

#include <stdlib.h>

#include "agent/permissions/permissions.h"
#include "agent/review/parts.h"
#include "agent/review/report.h"
#include "agent/session/session.h"
#include "base/path.h"
#include "base/text.h"
#include "base/worker.h"
#include "sandbox/traits.h"

/* The bytes of diff in a part, for each token of the context. That is well under half of the
 * context, so that there is room to read files. */
#define PART_SHARE 1.25

struct review {
    const struct context *parent;
    enum review_scope scope;
    char *reference;
    char *focus;
    review_done *done;
    void *data;

    struct config config;
    struct session *session;
    /* The server is being asked for the size of its context, on which the parts depend. */
    bool is_probing;
    struct worker worker;
    struct watch step;
    json_t *report;
    json_t *parts;
    size_t next_part;
    /* An answer to this part that was not in the form asked for. */
    char *first_answer;
    char *failure;
};

static void settle_part(struct review *review, const char *failure)
{
    const json_t *files =
        json_object_get(json_array_get(review->parts, review->next_part++), "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *file = json_string_value(json_array_get(files, i));
        if (failure)
            report_add_skipped(review->report, file, failure);
        else
            report_add_reviewed(review->report, file);
    }
    free_pointer(&review->first_answer);
}

static void finish(void *data)
{
    struct review *review = data;
    AUTO_JSON json_t *report = json_incref(review->report);
    report_add_note(report, review->first_answer);
    while (review->next_part < json_array_size(review->parts))
        settle_part(review, "the review ended early");
    if (review->failure)
        report_fail(report, review->failure);
    report_sort(report);
    review->done(review->data, report);
}

static void ask_next(struct review *review)
{
    size_t count = json_array_size(review->parts);
    if (review->failure || review->next_part == count) {
        finish(review);
        return;
    }
    AUTO(buffer) prompt = {0};
    buffer_add_text(&prompt, "Review this change.");
    if (count > 1) {
        context_notice(review->parent, "Reviewing part %zu of %zu.", review->next_part + 1, count);
        buffer_format(&prompt, " This is part %zu of %zu; the others are reviewed apart.",
                      review->next_part + 1, count);
    }
    if (review->scope == REVIEW_STAGED || review->scope == REVIEW_COMMIT)
        buffer_add_text(&prompt, " The files on disk may differ from it.");
    if (*review->focus)
        buffer_format(&prompt, " The user asks you to attend to: %s", review->focus);
    buffer_format(&prompt, "\n%s\n%s",
                  json_get_text(json_array_get(review->parts, review->next_part), "text"),
                  report_answer_format);
    session_clear(review->session);
    turn_start_prompt(&review->session->turn, prompt.data, false);
}

static void after_answer(void *data)
{
    struct review *review = data;
    const char *answer = session_last_answer(review->session);
    if (review->failure) {
        finish(review);
    } else if (report_add_answer(review->report, answer)) {
        settle_part(review, NULL);
        ask_next(review);
    } else if (!review->first_answer) {
        review->first_answer = xstrdup(answer);
        turn_start_prompt(&review->session->turn, report_answer_format, false);
    } else {
        report_add_note(review->report, review->first_answer);
        report_fail(review->report,
                    "the model's answer was not a list of findings, so it is given as it came");
        settle_part(review, "the answer could not be read");
        ask_next(review);
    }
}

static void fail(struct review *review, const char *failure)
{
    if (!review->failure)
        review->failure = xstrdup(failure);
}

static void on_event(void *data, const struct event *event)
{
    struct review *review = data;
    if (event->kind == EVENT_DONE) {
        if (event->failed)
            fail(review, event->text);
        watch_timer(&review->step, review->parent->loop, 0, after_answer, review);
    } else if (event->kind != EVENT_RESET && event->kind != EVENT_PROMPT &&
               event->kind != EVENT_TEXT) {
        context_emit(review->parent, *event);
    }
}

static json_t *gather(void *data, struct error *error)
{
    const struct review *review = data;
    const struct config *config = &review->config;
    return review_diff(&config->host, &config->settings.policy,
                       (struct review_target){review->scope, review->reference}, error);
}

/* The diff must not show the model what read_file would deny or ask about. */
static void apply_rules(const struct review *review, struct hard_links *links, json_t *file)
{
    const struct config *config = &review->config;
    AUTO_FREE char *path = path_join(config->host.project, json_get_text(file, "file"));
    const struct place place = {path, path, .zone = ZONE_PROJECT};
    const struct permission_request request = {"Read", ACTION_READ, .place = &place,
                                               .links = links};
    AUTO(decision) decision = {0};
    permissions_decide(&config->settings, &config->host, &request, &decision);
    if (decision.verdict != VERDICT_ALLOW && json_get_text(file, "diff")) {
        json_object_del(file, "diff");
        json_set_text(file, "skipped", decision.reason);
    }
}

static void after_gathering(void *data, json_t *files, const char *failure)
{
    struct review *review = data;
    AUTO(hard_links) links = {0};
    if (failure)
        fail(review, failure);
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *file = json_array_get(files, i);
        apply_rules(review, &links, file);
        if (json_get_text(file, "skipped"))
            report_add_skipped(review->report, json_get_text(file, "file"),
                               json_get_text(file, "skipped"));
    }
    review->parts = review_parts(
        files, (size_t)((double)client_context_size(&review->session->client) * PART_SHARE));
    ask_next(review);
}

static void start_gathering(void *data)
{
    struct review *review = data;
    review->is_probing = false;
    worker_start(&review->worker, review->parent->loop, gather, after_gathering, review);
}

struct review *review_start(const struct context *parent, struct review_target target,
                            const char *focus, review_done *done, void *data)
{
    struct review *review = xcalloc(1, sizeof(*review));
    *review = (struct review){parent, target.scope, xstrdup(target.reference), xstrdup(focus),
                              done,   data,         .report = report_new()};
    struct config *config = &review->config;
    AUTO(error) error = {0};
    const struct policy *policy = &config->settings.policy;
    bool usable = config_load_for_review(config, parent->config, &error);
    if (usable && traits_of(policy).is_advisory)
        usable = error_set(
            &error, "a review must be read-only and offline, and the %s is not a security boundary",
            traits_of(policy).backend);
    if (!usable) {
        fail(review, error.message);
        watch_timer(&review->step, parent->loop, 0, finish, review);
        return review;
    }
    if (config->ignores_project)
        context_notice(parent, "%s is not trusted, so the review ignores all of its settings.",
                       config->host.project);
    const struct helper_spec spec = {ROLE_REVIEW, NULL, config,   &config->host,
                                     policy,      NULL, on_event, review};
    review->session = session_new_helper(parent, &spec);
    review->is_probing = client_learn_context(&review->session->client, start_gathering, review);
    if (!review->is_probing)
        start_gathering(review);
    return review;
}

void review_interrupt(struct review *review)
{
    fail(review, "interrupted");
    if (review->is_probing) {
        client_cancel(&review->session->client);
        watch_timer(&review->step, review->parent->loop, 0, finish, review);
    }
    worker_stop(&review->worker);
    if (review->session && turn_is_busy(&review->session->turn))
        turn_interrupt(&review->session->turn);
}

struct sandbox *review_sandbox(const struct review *review)
{
    return review->session ? review->session->context.sandbox : NULL;
}

void review_free(struct review *review)
{
    if (!review)
        return;
    session_free(review->session);
    worker_release(&review->worker);
    watch_stop(&review->step);
    config_release(&review->config);
    json_release(&review->report);
    json_release(&review->parts);
    free(review->reference);
    free(review->focus);
    free(review->first_answer);
    free(review->failure);
    free(review);
}
