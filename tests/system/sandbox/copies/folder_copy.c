/* Hooks that a command installs run inside, and outside only once the user has accepted them. */
#include "tests/support/pane.h"

#define COMMIT "git commit -q --allow-empty -m x 2>&1"

static const char *hook(const char *path, const char *word)
{
    return fmt("printf '#!/bin/sh\\necho %s\\n' > %s; chmod +x %s", word, path, path);
}

TEST(a_hook_lasts_inside_and_waits_for_the_user)
{
    assert_has(confined(hook(".git/hooks/pre-commit", "theirs")).err,
               "a command changed pre-commit");
    assert_string_equal(confined(COMMIT).all, "theirs\n");
    assert_string_equal(on_host(COMMIT), "");
    assert_has(in_shell("/git\n"), ".git/hooks/pre-commit is new");
    assert_has(in_shell("/git accept\n"), "  | #!/bin/sh\n  | echo theirs\nAccepted");
    assert_string_equal(on_host(COMMIT), "theirs\n");
    assert_has(in_shell("!true\n/git\n"), "no private");
}

TEST(on_the_screen_accepting_shows_the_hook_and_asks)
{
    inside(hook(".git/hooks/pre-commit", "theirs"));
    pane_start("");
    pane_enter("/git accept");
    assert_has(pane_shows("Let your own git obey"), "| echo theirs");
    KEYS("Enter");
    pane_shows("Nothing was accepted");
    assert_false(exists(".git/hooks/pre-commit"));
    pane_enter("/git accept");
    pane_shows("Cancel");
    KEYS("Down", "Enter");
    pane_shows("Accepted.");
    pane_finish();
    assert_string_equal(on_host(COMMIT), "theirs\n");
}

TEST(the_users_hook_runs_inside_and_is_never_lost)
{
    on_host(hook(".git/hooks/pre-commit", "mine"));
    assert_string_equal(inside(COMMIT "; rm .git/hooks/pre-commit; " COMMIT), "mine\n");
    assert_string_equal(on_host(COMMIT), "mine\n");
    assert_has(in_shell("/git\n/git drop\n!" COMMIT "\n"), "has.\nmine\n");
    inside(hook(".git/hooks/pre-commit", "theirs"));
    on_host(hook(".git/hooks/pre-commit", "newer"));
    assert_string_equal(inside(COMMIT "; rm .git/hooks/pre-commit"), "newer\n");
    assert_has(in_shell("/git accept pre-commit\n"), "is saved as");
    assert_has(on_host(COMMIT "; cat ~/.dgc/git/*/*/*/replaced-*"), "echo newer");
    assert_false(exists(".git/hooks/pre-commit"));
}

TEST(an_installer_can_rewrite_the_folder_that_the_host_names)
{
    on_host(fmt("mkdir -p .husky/_; git config core.hooksPath .husky/_; %s",
                hook(".husky/_/pre-commit", "old")));
    assert_string_equal(confined(hook(".husky/_/pre-commit", "old")).all, "");
    assert_string_equal(inside(fmt("%s; " COMMIT, hook(".husky/_/pre-commit", "new"))), "new\n");
    assert_string_equal(on_host(COMMIT), "old\n");
}

TEST(samples_links_and_inner_folders_are_copied)
{
    on_host(fmt("touch .git/hooks/a.sample; mkdir .git/hooks/d; %s; ln -s d/real "
                ".git/hooks/pre-commit",
                hook(".git/hooks/d/real", "linked")));
    assert_string_equal(inside("test -f .git/hooks/a.sample && " COMMIT), "linked\n");
    on_host("rm -r .git/hooks/d .git/hooks/pre-commit");
    assert_string_equal(inside("ls .git/hooks | grep -vc sample || true"), "0\n");
}

TEST(no_link_in_the_copy_leads_dgc_elsewhere)
{
    inside(fmt("ln -s %s .git/hooks/d; ln -s %s .git/hooks/f", at("~/private"),
               at("~/private/notes")));
    assert_lacks(in_shell("/git show\n"), CANARY);
    on_host("mkdir .git/hooks/d; echo a | tee .git/hooks/d/notes .git/hooks/f");
    assert_string_equal(inside("cat .git/hooks/d/notes .git/hooks/f"), "a\na\n");
    assert_has(get("~/private/notes"), CANARY);
}

TEST(a_hooks_text_cannot_steer_the_terminal)
{
    inside("printf 'a\\033[2Kb\\rc\\000d' > .git/hooks/x");
    const char *shown = in_shell("/git show\n");
    assert_null(strpbrk(shown, "\033\r"));
    assert_has(shown, "^@d");
}

TEST(a_copy_past_the_limits_is_named_and_goes_on_working)
{
    assert_has(confined("truncate -s 1G .git/hooks/big").err, "more than 4,096 files");
    assert_has(in_shell("/git\n"), "starts it anew");
    assert_string_equal(inside("rm .git/hooks/big"), "");
    assert_string_equal(confined("true").all, "");
}

TEST(a_folder_too_large_to_copy_is_read_only)
{
    on_host("truncate -s 1G .git/hooks/big");
    const struct outcome outcome = confined("touch .git/hooks/x");
    assert_has(outcome.err, "as it has no private copy");
    assert_has(outcome.err, "Read-only");
}

TEST(a_hook_that_appears_on_the_host_beside_a_job_is_named)
{
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", "echo ready; read go")));
    expect(run, "ready");
    on_host("mkdir new; touch new/pre-push; rm -r .git/hooks; mv new .git/hooks");
    assert_has(finish(run).err, "while confined commands ran");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_hook_lasts_inside_and_waits_for_the_user),
        CONFINED(on_the_screen_accepting_shows_the_hook_and_asks),
        CONFINED(the_users_hook_runs_inside_and_is_never_lost),
        CONFINED(an_installer_can_rewrite_the_folder_that_the_host_names),
        CONFINED(samples_links_and_inner_folders_are_copied),
        CONFINED(no_link_in_the_copy_leads_dgc_elsewhere),
        CONFINED(a_hooks_text_cannot_steer_the_terminal),
        CONFINED(a_copy_past_the_limits_is_named_and_goes_on_working),
        CONFINED(a_folder_too_large_to_copy_is_read_only),
        CONFINED(a_hook_that_appears_on_the_host_beside_a_job_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
