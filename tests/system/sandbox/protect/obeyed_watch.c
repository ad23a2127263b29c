/* The user hears by name of each obeyed file that changes while a command runs. */
#include <unistd.h>

#include "tests/support/model.h"

#define CHANGED " changed while a command ran"

static void assert_named(const char *script, const char *path)
{
    assert_string_equal(confined("true").err, "");
    const struct outcome outcome = confined(script);
    assert_int_equal(outcome.status, 0);
    assert_has(outcome.err, fmt("%s" CHANGED, path));
}

TEST(a_file_is_named_by_whatever_route_it_changes)
{
    assert_named("echo a > .envrc", ".envrc");
    assert_named("touch -r .envrc then; echo b > .envrc; touch -r then .envrc", ".envrc");
    assert_named("mkdir -p x/deep; echo a > x/deep/hook; mv x .Claude", ".Claude/deep/hook");
    assert_named("ln -s later .mcp.json", ".mcp.json");
    assert_named("echo a > later", ".mcp.json");
    on_host("ln .envrc alias; mkdir one two; touch one/tasks.json two/tasks.json;"
            "ln -s one current; ln -s current .vscode");
    assert_named("echo c > alias", ".envrc");
    assert_named("echo a > one/tasks.json", ".vscode/tasks.json");
    assert_named("ln -sfn two current", ".vscode/tasks.json");
    assert_named("rm .envrc", ".envrc");
    assert_has(confined("mkdir .zed; touch .zed/tasks.json; chmod 100 .zed").err, ".zed");
    on_host("chmod 700 .zed");
}

/* Root can list any folder. */
TEST(a_folder_that_cannot_be_listed_is_named)
{
    put("web/file", "");
    scene.directory = at("web");
    const char *said = confined("touch .envrc; chmod 100 .").err;
    on_host("chmod 700 .");
    assert_has(said, geteuid() ? "web can no longer be listed" : "web/.envrc" CHANGED);
}

TEST(ordinary_work_is_quiet)
{
    put(".vscode/settings.json", "{}");
    assert_string_equal(confined("cat .vscode/*; mkdir src .idea; touch new src/a").err, "");
}

TEST(the_way_to_the_working_directory_is_watched)
{
    put("packages/web/file", "");
    scene.directory = at("packages/web");
    assert_named("touch .envrc", "packages/web/.envrc");
    assert_named("touch ../.envrc", "packages/.envrc");
}

TEST(a_crowded_folder_or_a_circle_of_links_hides_nothing_else)
{
    on_host("mkdir .idea .cursor; ln -s . .cursor/self; cd .idea; touch $(seq 1100)");
    assert_named("touch .idea/zz", ".idea");
    assert_named("touch .envrc", ".envrc");
}

TEST(a_checkout_completes_and_is_named)
{
    put(".vscode/tasks.json", "{}");
    on_host("git switch -qc tools; git add .vscode; git commit -qm tools; git switch -q -");
    assert_named("git switch -q tools", ".vscode/tasks.json");
    assert_string_equal(on_host("git status --porcelain .vscode"), "");
}

TEST(a_change_between_commands_is_the_users)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo fir''st\n/sandbox status\n");
    expect(shell, "first");
    expect(shell, "bwrap");
    put(".envrc", "mine");
    type(shell, "!touch .mcp.json\n");
    const char *said = finish(shell).all;
    assert_has(said, ".mcp.json" CHANGED);
    assert_lacks(said, ".envrc");
}

TEST(a_background_job_is_named_while_it_runs)
{
    put(".envrc", "mine");
    put("job", fmt("until [ -e go ]; do sleep 0.02; done; echo x >> .envrc; %s", sleeper()));
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!sh job >/dev/null 2>&1 & echo star''ted\n");
    expect(shell, "started");
    put("go", "");
    expect(shell, ".envrc" CHANGED);
    finish(shell);
}

TEST(one_turn_tells_of_it_also_in_json)
{
    model_runs("echo a >> .envrc");
    model_says("done");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "go")).err, ".envrc" CHANGED);
    model_runs("echo a >> .envrc");
    model_says("done");
    assert_has(dgc("", ARGS("--mode", "auto", "--output-format", "json", "-p", "go")).out,
               ".envrc" CHANGED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_file_is_named_by_whatever_route_it_changes),
        CONFINED(a_folder_that_cannot_be_listed_is_named),
        CONFINED(ordinary_work_is_quiet),
        CONFINED(the_way_to_the_working_directory_is_watched),
        CONFINED(a_crowded_folder_or_a_circle_of_links_hides_nothing_else),
        CONFINED(a_checkout_completes_and_is_named),
        CONFINED(a_change_between_commands_is_the_users),
        CONFINED(a_background_job_is_named_while_it_runs),
        CONFINED(one_turn_tells_of_it_also_in_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
