#include "sandbox/report/preview.h"

#include <unistd.h>

#include "base/path.h"
#include "base/program.h"
#include "base/shell_words.h"
#include "sandbox/backends/backend.h"
#include "sandbox/backends/refusals.h"
#include "sandbox/plan/check.h"
#include "sandbox/planning/planner.h"
#include "sandbox/report/explain.h"

bool preview_plan(struct plan *plan, const struct host *host, const struct policy *policy,
                  struct error *error)
{
    struct policy enabled = *policy;
    if (enabled.mode == SANDBOX_OFF)
        enabled.mode = SANDBOX_ON;
    AUTO_FREE char *place = host_storage_place(host, false);
    AUTO_FREE char *real_place = route_locate(place);
    AUTO_FREE char *storage = path_join(real_place, "launch-XXXXXXXX");
    const struct backend *backend = backend_for(&enabled, error);
    return backend && backend_check(backend, &enabled, error) &&
           backend_plan(plan, host, &enabled, LANE_COMMANDS, storage, error) &&
           plan_check(plan, &enabled, host, error);
}

bool preview_launch(const struct host *host, const struct policy *policy, char *const *argv,
                    struct buffer *out, struct error *error)
{
    AUTO(plan) plan = {0};
    AUTO(strings) words = {0};
    AUTO_FREE char *supervisor = program_find("dgc-supervisor", error);
    if (!supervisor || !preview_plan(&plan, host, policy, error))
        return false;
    const struct backend *backend = backend_for(&plan.policy, NULL);
    const struct launch launch = {&plan, supervisor, STDIN_FILENO, STDERR_FILENO, 0, NULL};
    if (backend->show && !backend->show(&launch, &words, error))
        return false;
    buffer_format(out, "Sandbox: %s (backend %s%s)\n", sandbox_mode_name(plan.policy.mode),
                  backend->name, backend->judge ? ": not a security boundary" : "");
    explain_plan(&plan, out);
    AUTO_FREE char *amounts = limits_describe(&plan.policy.limits);
    if (limits_are_set(&plan.policy.limits))
        buffer_format(out, "Limits: %s\n", amounts);
    AUTO_FREE char *launch_line = shell_join(strings_vector(&words));
    AUTO_FREE char *command = shell_join(argv);
    buffer_format(out, "Launch: %s\nCommand, in %s: %s\n", words.count ? launch_line : supervisor,
                  host->directory, command);
    return true;
}
