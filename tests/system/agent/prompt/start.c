/* The system prompt says when and where the conversation starts. */
#include "tests/support/model.h"

static const char *prompt_under(const char *sandbox)
{
    model_says("ok");
    assert_int_equal(dgc("", ARGS("--sandbox", sandbox, "-p", "go")).status, 0);
    return model_system_prompt(-1);
}

TEST(it_gives_the_system_and_the_date_and_tells_of_a_new_day)
{
    set_variable("TZ", "WEST+12");
    const char *before = on_host("printf \"date is %s.\" $(date +%F)");
    const char *prompt = prompt_under("on");
    if (!strstr(prompt, before))
        assert_has(prompt, on_host("printf \"date is %s.\" $(date +%F)"));
    assert_has(prompt, on_host("printf 'system is %s on %s' $(uname -sm)"));
    set_variable("TZ", "EAST-14");
    model_says("ok");
    dgc("", ARGS("-c", "-p", "more"));
    assert_string_equal(model_system_prompt(-1), prompt);
    assert_has(model_request(-1), "what you were told about the date");
}

TEST(it_gives_the_branch_and_the_changes_once)
{
    configure("'sandbox_hide': ['secret']");
    on_host("git switch -qc topic; echo s > secret; git add secret; git commit -qm secret");
    assert_has(prompt_under("on"), "git was on the branch topic. The working tree was clean.");
    on_host("echo more >> file.txt; touch a b");
    const char *prompt = prompt_under("on");
    assert_has(prompt, "1 modified, 2 untracked, 0 in conflict");
    on_host("git commit -qam mine; git switch -q --detach main; echo other >> file.txt; "
            "git commit -qam theirs; ! git merge topic");
    model_says("ok");
    dgc("", ARGS("-c", "-p", "more"));
    assert_string_equal(model_system_prompt(-1), prompt);
    assert_lacks(model_request(-1), "detached");
    assert_has(prompt_under("on"),
               on_host("printf 'detached at the commit %.12s, in a merge' $(git rev-parse HEAD)"));
    assert_has(model_system_prompt(-1), "1 in conflict");
    scene.directory = at("~/code/plain");
    put("~/code/plain/file", "");
    assert_has(prompt_under("on"), "not a git repository");
}

TEST(git_is_confined_even_with_the_sandbox_off)
{
    on_host(fmt("git config filter.x.clean 'touch %s 2>/dev/null; cat'; "
                "echo 'file.txt filter=x' > .gitattributes; touch -d yesterday file.txt",
                at("~/ran")));
    assert_has(prompt_under("off"), "0 modified, 1 untracked");
    configure("'sandbox_backend': 'gate'");
    assert_has(prompt_under("on"), "0 modified, 1 untracked");
    assert_false(exists("~/ran"));
    on_host("git status");
    assert_true(exists("~/ran"));
}

TEST(a_git_that_hangs_is_ended_and_leaves_the_branch)
{
    on_host(fmt("git config filter.x.clean '%s'; echo 'file.txt filter=x' > .gitattributes; "
                "touch -d yesterday file.txt",
                sleeper()));
    assert_has(prompt_under("on"), "on the branch main. Its changes are not known.");
    await(sleeper_is_gone());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(it_gives_the_system_and_the_date_and_tells_of_a_new_day),
        CONFINED(it_gives_the_branch_and_the_changes_once),
        CONFINED(git_is_confined_even_with_the_sandbox_off),
        CONFINED(a_git_that_hangs_is_ended_and_leaves_the_branch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
