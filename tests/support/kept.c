#include "tests/support/kept.h"

#include "base/json.h"

int close_keeping_scene(void **state)
{
    scene.directory = scene.project;
    finish(start(dgc_argv(ARGS("stop"))));
    return scene_close(state);
}

const char *dgc_sh_path(void)
{
    return fmt("%s-sh", dgc_path());
}

struct outcome kept(const char *script)
{
    return dgc("", ARGS("run", "--keep", "--", "bash", "-c", script));
}

const char *in_kept(const char *script)
{
    struct outcome outcome = kept(script);
    if (outcome.status)
        fail_msg("%s: status %d: %s", script, outcome.status, outcome.all);
    return outcome.out;
}

pid_t keeper_id(void)
{
    AUTO_JSON json_t *report = json_loads(dgc("", ARGS("doctor", "--json")).out, 0, NULL);
    json_int_t id = json_get_integer(json_array_get(json_object_get(report, "kept"), 0), "pid");
    assert_true(id > 1);
    return (pid_t)id;
}

/* Nothing may reap the keeper in a container, so a zombie counts as ended. */
const char *has_ended(pid_t process)
{
    return fmt("! test -e /proc/%ld/exe", (long)process);
}
