/*
 * The backend for hosts whose kernel offers no sandbox. It scans commands, and runs them
 * unconfined.
 */
#include "sandbox/backends/backend.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/gate/scan.h"
#include "sandbox/plan/edit.h"

static void add_system(struct plan *plan)
{
    /* Programs need these variables to start at all on Android. */
    static const char *const names[] = {"PREFIX", "ANDROID_ROOT", "ANDROID_DATA"};
    plan_rules_set(&plan->paths, PLAN_READ, "/", NULL, "outside the project");
    for (size_t i = 0;
         variables_get(&plan->host->environment, "ANDROID_ROOT") && i < COUNT_OF(names); i++) {
        const char *value = variables_get(&plan->host->environment, names[i]);
        if (value)
            variables_set(&plan->environment, names[i], value);
    }
}

static const char *rule_refusal(const struct plan *plan, const struct plan_rule *rule)
{
    if (rule->access == PLAN_WRITE || rule->access == PLAN_PRIVATE || rule->access == PLAN_PINNED ||
        rule->access == PLAN_DEVICE)
        return NULL;
    if (rule->access == PLAN_PROTECTED || rule->access == PLAN_WATCHED)
        return "protected";
    return path_within(rule->path, plan->host->project)
               ? "in the project, and the sandbox is read-only"
               : "outside the project";
}

static const char *refusal_below(const struct plan *plan, const struct plan_rules *rules,
                                 const char *path)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct plan_rule *rule = &rules->items[i];
        if (rule->access != PLAN_WATCHED && rule->access != PLAN_LINK &&
            path_within(rule->path, path) && rule_refusal(plan, rule))
            return "above something that may not be changed";
    }
    return NULL;
}

static const char *refusal(const void *data, const char *path, enum gate_reach reach)
{
    const struct plan *plan = data;
    const char *why = rule_refusal(plan, plan_verdict(plan, path));
    /* At the project's top, `chmod -R` or `git clean` is ordinary work. */
    bool is_ordinary = reach == GATE_TREE && text_equal(path, plan->host->project);
    if (why || reach == GATE_PATH_ALONE || is_ordinary)
        return why;
    why = refusal_below(plan, &plan->paths, path);
    return why ? why : refusal_below(plan, &plan->controls, path);
}

static enum objection judge(const struct plan *plan, const char *directory, char *const *argv,
                            char **reason)
{
    static const enum objection objections[] = {
        [GATE_ALLOW] = OBJECTION_NONE, [GATE_ASK] = OBJECTION_ASK, [GATE_DENY] = OBJECTION_DENY};
    const struct gate_fence fence = {directory, plan->host->home, &plan->environment, refusal,
                                     plan};
    AUTO(gate_finding) finding = {0};
    gate_scan_argv(&fence, argv, &finding);
    *reason = take_text(&finding.reason);
    return objections[finding.verdict];
}

static void describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    (void)host;
    strings_add(guarantees, "Only allowed environment variables are passed.");
    strings_add(limits, "The gate is not a security boundary. Reads and the network are open.");
    strings_format(limits,
                   "It denies the writes that a command line shows, outside %s, and asks where it "
                   "cannot see the target. A program or a script can write anywhere.",
                   policy->mode == SANDBOX_READ_ONLY ? "the temporary directories"
                                                     : "the project and the temporary directories");
}

const struct backend gate_backend = {
    .name = "gate",
    .capabilities =
        (const char *const[CAPABILITY_COUNT]){
            [CAPABILITY_BOUNDARY] = "NO",
            [CAPABILITY_READS] = "no",
            [CAPABILITY_WRITES] = "scanned",
            [CAPABILITY_MODES] = "scanned",
            [CAPABILITY_GIT_CONTROLS] = "scanned",
            [CAPABILITY_GIT_COPIES] = "no",
            [CAPABILITY_HIDE] = "refused",
            [CAPABILITY_PROTECT] = "scanned",
            [CAPABILITY_ENVIRONMENT] = "yes",
            [CAPABILITY_NETWORK] = "no",
            [CAPABILITY_HOSTS] = "refused",
            [CAPABILITY_SOCKETS] = "no",
            [CAPABILITY_SIGNALS] = "no",
            [CAPABILITY_ENDS] = "no",
            [CAPABILITY_TEMPORARY] = "no",
            [CAPABILITY_PROCESSES] = "no",
            [CAPABILITY_SERVERS] = "yes",
            [CAPABILITY_SHARED_MEMORY] = "yes",
            [CAPABILITY_TERMINALS] = "yes",
            [CAPABILITY_GIT_SERVICES] = "direct",
            [CAPABILITY_CACHE] = "no",
        },
    .layout = LAYOUT_OPEN,
    .shares_temporary = true,
    .refused_keys =
        (const char *const[]){"sandbox_hide", "sandbox_network_allow", "sandbox_port_allow",
                              "sandbox_port_publish", "sandbox_limits", NULL},
    .advice = "It is a static gate, not a security boundary: reads and the network are open. It "
              "denies a command that shows a write outside the project and $TMPDIR, and asks the "
              "user when it cannot see the target, so name targets in plain words.",
    .add_system = add_system,
    .judge = judge,
    .open = backend_open_unconfined,
    .describe = describe,
};
