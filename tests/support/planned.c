#include "tests/support/planned.h"

#include "sandbox/backends/backend.h"

void planned_release(struct planned *planned)
{
    plan_release(&planned->plan);
    config_release(&planned->config);
    error_release(&planned->error);
}

bool make_plan(struct planned *planned)
{
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    return config_load(&planned->config, environment.items, scene.directory,
                       &(struct config_flags){0}, &planned->error) &&
           backend_plan(&planned->plan, &planned->config.host, &planned->config.settings.policy,
                        LANE_COMMANDS, at("~/.dgc/run/launch"), &planned->error);
}
