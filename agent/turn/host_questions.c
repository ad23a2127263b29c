#include "agent/turn/host_questions.h"

#define KEY "sandbox_network_allow"

enum {
    /* A command must not be able to bury the user in hosts. */
    MAX_WAITING = 16,
    /* Connections that a command opens together get this long to join one question. */
    GATHER_MS = 150,
};

static void renew(void *data);

static void renew_soon(struct host_questions *questions)
{
    if (!watch_is_active(&questions->gathering))
        watch_timer(&questions->gathering, questions->context->loop, GATHER_MS, renew, questions);
}

/* A task's policy is not the one in the settings, so the host is added to the one in force. */
static void add_to_policy(const struct context *context, const char *place)
{
    AUTO(policy) policy = {0};
    policy_copy(&policy, sandbox_policy(context->sandbox));
    strings_add_once(&policy.network_allow, place);
    sandbox_set_policy(context->sandbox, &policy);
}

static void grant(const struct context *context, const char *place, enum answer answer)
{
    AUTO(error) error = {0};
    sandbox_log_grant(context->sandbox, KEY, place);
    if (answer == ANSWER_ONCE)
        return;
    if (answer == ANSWER_LAUNCH ? !config_add_item(context->config, KEY, place, false, &error)
                                : !config_add_project_item(context->config, KEY, place, &error))
        context_notice(context, "%s is %s", place, error.message);
    else if (answer == ANSWER_ALWAYS)
        context_notice(context,
                       "Saved %s for this project; /sandbox revoke network %s takes it back.",
                       place, place);
    add_to_policy(context, place);
}

static void record_answer(struct host_questions *questions, const char *place, enum answer answer)
{
    if (answer == ANSWER_DENY)
        strings_add(&questions->denied, place);
    else
        grant(questions->context, place, answer);
}

static void on_answer(void *data, enum answer answer)
{
    struct host_questions *questions = data;
    for (size_t i = 0; i < questions->asked.count; i++) {
        const char *place = questions->asked.items[i];
        record_answer(questions, place, answer);
        strings_remove_equal(&questions->waiting, place);
        sandbox_answer_host(questions->context->sandbox, place, answer != ANSWER_DENY);
    }
    strings_release(&questions->asked);
}

/* Another agent's question may have granted the same hosts, each in a sandbox of its own. */
static bool is_granted(void *data)
{
    const struct host_questions *questions = data;
    return strings_include(&questions->context->config->settings.policy.network_allow,
                           &questions->asked);
}

static const char *title_for(const struct strings *places)
{
    return places->count == 1 ? "Connect to this host?" : "Connect to these hosts?";
}

/* The question is put anew and never edited, so that no key answers for a host that was not read.
 */
static void renew(void *data)
{
    struct host_questions *questions = data;
    if (strings_equal(&questions->asked, &questions->waiting))
        return;
    question_withdraw(&questions->question);
    strings_release(&questions->asked);
    strings_extend(&questions->asked, &questions->waiting);
    if (!questions->asked.count)
        return;
    replace_text(&questions->subject, strings_join(&questions->asked, ", "));
    questions->summary =
        (struct call_summary){questions->context->label, "network", questions->subject, .rule = KEY,
                              .is_about_hosts = true};
    questions->summary.title = title_for(&questions->asked);
    questions->question = (struct question){
        questions->context,
        &questions->summary,
        questions->asked.count == 1 ? "a command waits to reach this host, which is not listed"
                                    : "a command waits to reach these hosts, which are not listed",
        on_answer,
        is_granted,
        .data = questions};
    question_ask(&questions->question);
}

static bool may_ask_about(const struct host_questions *questions, const char *place)
{
    return questions->may_ask && questions->context->can_ask &&
           !strings_contain(&questions->denied, place);
}

static bool ask(void *data, const char *place)
{
    struct host_questions *questions = data;
    if (!may_ask_about(questions, place) || questions->waiting.count == MAX_WAITING)
        return false;
    strings_add(&questions->waiting, place);
    renew_soon(questions);
    return true;
}

static void withdraw(void *data, const char *place)
{
    struct host_questions *questions = data;
    strings_remove_equal(&questions->waiting, place);
    renew_soon(questions);
}

static void on_fetch_answer(void *data, enum answer answer)
{
    const struct fetch_question *question = data;
    for (size_t i = 0; i < question->places.count; i++)
        record_answer(question->questions, question->places.items[i], answer);
    question->answered(question->data, answer != ANSWER_DENY);
}

static bool is_fetch_granted(void *data)
{
    const struct fetch_question *question = data;
    return strings_include(&question->questions->context->config->settings.policy.network_allow,
                           &question->places);
}

bool fetch_question_ask(struct fetch_question *question, const struct strings *places,
                        const char *reason)
{
    const struct context *context = question->questions->context;
    fetch_question_release(question);
    for (size_t i = 0; i < places->count && question->places.count < MAX_WAITING; i++) {
        if (may_ask_about(question->questions, places->items[i]))
            strings_add(&question->places, places->items[i]);
    }
    if (!question->places.count)
        return false;
    question->subject = strings_join(&question->places, ", ");
    question->reason = xstrdup(reason);
    question->summary = (struct call_summary){context->label,         "network",
                                              question->subject,      .rule = KEY,
                                              .is_about_hosts = true, .is_for_fetch = true};
    question->summary.title = title_for(&question->places);
    question->question = (struct question){context,         &question->summary, question->reason,
                                           on_fetch_answer, is_fetch_granted,   .data = question};
    question_ask(&question->question);
    return true;
}

void fetch_question_release(struct fetch_question *question)
{
    question_withdraw(&question->question);
    strings_release(&question->places);
    free_pointer(&question->subject);
    free_pointer(&question->reason);
}

void host_questions_init(struct host_questions *questions, const struct context *context)
{
    *questions = (struct host_questions){.context = context};
    sandbox_ask_about_hosts(context->sandbox, (struct host_asker){ask, withdraw, questions});
}

void host_questions_close(struct host_questions *questions)
{
    questions->may_ask = false;
    watch_stop(&questions->gathering);
    question_withdraw(&questions->question);
    for (size_t i = 0; i < questions->waiting.count; i++)
        sandbox_answer_host(questions->context->sandbox, questions->waiting.items[i], false);
    strings_release(&questions->waiting);
    strings_release(&questions->asked);
    strings_release(&questions->denied);
    free_pointer(&questions->subject);
}
