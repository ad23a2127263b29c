#include "agent/tool_api/reading.h"

#include "agent/permissions/reading_commands.h"
#include "agent/permissions/reading_policy.h"
#include "base/path.h"
#include "sandbox/project.h"
#include "sandbox/traits.h"

static void on_notice(void *data, const char *text)
{
    context_notice_once(data, "%s", text);
}

static bool check_backend(const struct policy *policy, struct error *error)
{
    const struct traits traits = traits_of(policy);
    if (!traits.exists || traits.is_advisory || traits.guest_project)
        return error_set(error, "the %s backend gives no boundary for that", traits.backend);
    return true;
}

/* Returns the sandbox that has `policy`, borrowed. A review's own often does. */
static struct sandbox *find_sandbox(const struct context *context, const struct policy *policy)
{
    struct sandbox **own = context->reading_sandbox;
    if (policy_equal(policy, sandbox_policy(context->sandbox)))
        return context->sandbox;
    if (!*own)
        *own = sandbox_new(context->loop, context->host, policy, on_notice, (void *)context);
    else if (!policy_equal(policy, sandbox_policy(*own)))
        sandbox_set_policy(*own, policy);
    return *own;
}

/* Git has its own copy of a tracked file, which hiding that file does not hide. */
static bool check_history(const struct plan *plan, struct error *error)
{
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        const char *relative = path_below(rule->path, plan->host->project);
        if (rule->access == PLAN_MASKED && relative && host_project_tracks(plan->host, relative))
            return error_set(error, "git could print %s, which is hidden but tracked", relative);
    }
    return true;
}

static struct sandbox *choose_sandbox(const struct context *context, enum command_reach reach,
                                      struct error *error)
{
    AUTO(policy) policy = {0};
    policy_copy(&policy, sandbox_policy(context->sandbox));
    if (!reading_policy_narrow(&policy, &context->config->settings.rules, context->host, error) ||
        !check_backend(&policy, error))
        return NULL;
    struct sandbox *sandbox = find_sandbox(context, &policy);
    const struct plan *plan = sandbox_plan(sandbox, error);
    return plan && (reach == READS_FILES || check_history(plan, error)) ? sandbox : NULL;
}

void reading_examine(struct tool_use *use)
{
    const struct context *context = use->context;
    use->reading_sandbox = NULL;
    error_release(&use->reading_obstacle);
    const struct permission_request request = tool_request(use);
    bool is_wanted = context->config->settings.mode == MODE_PLAN || context->role == ROLE_REVIEW;
    if (!is_wanted || !request.command || request.outside_reason ||
        json_is_true(json_object_get(use->arguments, "background")))
        return;
    enum command_reach reach = reading_commands_classify(request.command);
    if (reach != MAY_DO_MORE)
        use->reading_sandbox = choose_sandbox(context, reach, &use->reading_obstacle);
}
