/* The dependency folders that a sub-agent shares with its parent. */
#include "tests/support/tasks.h"

#define SITE ".venv/lib/python3.11/site-packages"

/* The parent's source has changed since the commit that a sub-agent starts from. */
static void make_project(void)
{
    put(".gitignore", ".env\n.venv/\nnode_modules/\nbuild/\n");
    put("packages/own/source", "committed\n");
    on_host("git add .; git commit -qm source");
    put("packages/own/source", CANARY);
    put(".env", CANARY);
    put("build/output", CANARY);
    put("node_modules/other/index", "other\n");
    put("packages/own/node_modules/deep/index", "deep\n");
    on_host("mkdir node_modules/@scope; ln -s ../../packages/own node_modules/@scope/own");
    put(".venv/pyvenv.cfg", "home = /usr/bin\n");
    put(SITE "/own.pth", fmt("%s/packages/own\n%s-2\n", scene.project, scene.project));
    put(SITE "/library/module", "library\n");
    put_program(".venv/bin/tool", fmt("#!/bin/sh\ncat %s/packages/own/source\n", scene.project));
}

TEST(they_are_there_and_lead_to_the_sub_agents_own_source)
{
    make_project();
    add_to_path(".venv/bin");
    run_task("echo own > packages/own/source; cat node_modules/other/index "
             "packages/own/node_modules/deep/index " SITE "/library/module; tool; "
             "cat node_modules/@scope/own/source $(head -1 " SITE "/own.pth)/source "
             "$(realpath node_modules/other)/../@scope/own/source; tail -1 " SITE "/own.pth; "
             "test $(command -v tool) = $PWD/.venv/bin/tool && echo moved; git restore .; "
             "echo [$(git status --short)]; cat .env build/output node_modules/other/../../.env "
             "$(realpath node_modules/other)/../../build/output");
    assert_has(task_saw("one"),
               fmt("other\ndeep\nlibrary\nown\nown\nown\nown\n%s-2\nmoved\n[]\n", scene.project));
    assert_lacks(task_saw("one"), CANARY);
    assert_no_task_is_left();
}

TEST(nothing_that_it_does_to_them_reaches_the_parent)
{
    make_project();
    const char *before = fmt("%s%s", fingerprint(".venv"), fingerprint("node_modules"));
    const char *result = run_task("echo x >> node_modules/other/index || echo sealed; "
                                  "echo x >> .venv/bin/tool; echo x > node_modules/new; "
                                  "rm " SITE "/library; echo work > work");
    assert_has(task_saw("one"), "sealed");
    assert_has(result, "discarded: .venv, node_modules");
    assert_string_equal(get("work"), "work\n");
    assert_string_equal(fmt("%s%s", fingerprint(".venv"), fingerprint("node_modules")), before);
    assert_no_task_is_left();
}

TEST(hidden_files_stay_hidden_and_an_empty_list_shares_nothing)
{
    make_project();
    put(".venv/bin/postactivate", fmt("%s " CANARY, scene.project));
    put("node_modules/other/index", CANARY);
    configure("'sandbox_hide': ['.venv/bin/postactivate', 'node_modules']");
    run_task("cat .venv/bin/postactivate node_modules/other/index " SITE "/library/module");
    assert_has(task_saw("one"), "library\n");
    assert_lacks(task_saw("one"), CANARY);
    configure("'subagent_link_paths': []");
    run_task("test -e .venv -o -e node_modules || echo absent");
    assert_has(task_saw("one"), "absent");
}

TEST(an_environment_may_have_any_name_and_ignore_itself)
{
    put("env/pyvenv.cfg", "home = /usr/bin\n");
    put("env/.gitignore", "*\n");
    put_program("env/bin/tool", "#!/bin/sh\necho ran\n");
    configure("'sandbox': 'off'");
    const char *result = run_task("env/bin/tool");
    assert_has(result, "nothing to change");
    assert_lacks(result, "discarded");
    assert_has(task_saw("one"), "ran\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(they_are_there_and_lead_to_the_sub_agents_own_source),
        CONFINED(nothing_that_it_does_to_them_reaches_the_parent),
        CONFINED(hidden_files_stay_hidden_and_an_empty_list_shares_nothing),
        CONFINED(an_environment_may_have_any_name_and_ignore_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
