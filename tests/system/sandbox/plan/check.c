/* The last check, as users meet it. tests/unit/ has its rules. */
#include "tests/support/acts.h"

/* The planner shows whatever repository the alternates name, and knows no better here. */
TEST(nothing_runs_under_a_plan_that_breaks_a_rule)
{
    make_repository("~/.password-store");
    put(".git/objects/info/alternates", at("~/.password-store/.git/objects\n"));
    const char *const *const commands[] = {ARGS("run", "touch", "ran"),
                                           ARGS("run", "--dry-run", "touch", "ran")};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome outcome = dgc("", commands[i]);
        assert_has(outcome.err, "the plan breaks the rule \"secrets\"");
        assert_has(outcome.err, ".password-store/.git/objects would be shown");
        assert_int_equal(outcome.status, 125);
    }
    assert_has(in_shell("!touch ran\n"), "the plan breaks the rule \"secrets\"");
    assert_false(exists("ran"));
    configure("'sandbox_read_allow': ['~/.password-store/.git/objects']");
    inside("touch ran; ls ~/.password-store/.git/objects/info");
    assert_true(exists("ran"));
}

/* The old plan shows a folder that no grant names any more. */
TEST(a_change_of_the_controls_brings_a_new_check_and_spares_running_jobs)
{
    put("~/v1/file", "old");
    put("~/v2/file", "new");
    on_host("ln -s v1 ~/current");
    configure("'sandbox_write_allow': ['~/current']");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, fmt("!%s >/dev/null 2>&1 &\n", sleeper()));
    await(sleeper_runs());
    on_host("ln -sfn v2 ~/current; git config core.hooksPath other-hooks");
    type(shell, "!touch ~/v1/made; echo it is $(cat ~/current/file) $((6 * 7))\n");
    assert_has(expect(shell, " 42"), "it is new");
    assert_false(exists("~/v1/made"));
    on_host(sleeper_runs());
    finish(shell);
}

TEST(a_store_that_the_host_makes_or_replaces_is_hidden_from_the_next_command)
{
    put("~/.docker/config.json", "");
    put("~/.config/editor", "");
    configure("'sandbox_read_allow': ['~/.config', '~/.docker']");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo first $((6 * 7))\n");
    expect(shell, "first 42");
    on_host("cd ~/.docker; echo " CANARY " > new; mv new config.json");
    type(shell, "!cat ~/.docker/config.json; echo second $((6 * 7))\n");
    expect(shell, "second 42");
    put("~/.config/gh/hosts.yml", CANARY);
    type(shell, "!cat ~/.config/gh/hosts.yml; ls ~/.config\n");
    const char *output = finish(shell).all;
    assert_lacks(output, CANARY);
    assert_has(output, "editor");
}

TEST(a_worktree_in_or_of_a_secret_place_still_works)
{
    on_host("git worktree add -q --detach ~/.dgc/tree; git worktree add -q --detach ~/.ssh/tree");
    inside("git status");
    make_repository("~/.password-store");
    put("~/.password-store/secret", CANARY);
    on_host("git -C ~/.password-store worktree add -q --detach ~/code/tree");
    scene.directory = at("~/code/tree");
    inside("git status");
    cannot_read("cat ~/.password-store/secret");
}

TEST(a_wide_grant_leaves_out_the_credential_stores_in_it)
{
    put("~/.local/share/keyrings/login", CANARY);
    put("~/.local/share/notes", "kept");
    put("~/.docker/config.json", CANARY);
    configure("'sandbox_write_allow': ['~/.local'], 'sandbox_read_allow': ['~/.docker']");
    cannot_read("cat ~/.local/share/keyrings/login");
    cannot_read("cat ~/.docker/config.json");
    struct outcome outcome = confined("cat ~/.local/share/notes && touch ~/.local/share/new");
    assert_has(outcome.out, "kept");
    assert_has(outcome.err, "keyrings holds credentials, so it stays hidden inside");
    assert_true(exists("~/.local/share/new"));
    cannot("python3 -c 'import os; os.chdir(os.path.expanduser(\"~/.local\")); "
           "os.rename(\"share\", \"moved\"); os.rename(\"moved\", \"share\")'");
    configure(
        "'sandbox_write_allow': ['~/.local'], 'sandbox_read_allow': ['~/.local/share/keyrings']");
    assert_has(inside("cat ~/.local/share/keyrings/login"), CANARY);
}

TEST(keys_that_are_linked_into_a_granted_folder_stay_hidden)
{
    put("~/dotfiles/keys.json", js("{'note': '" CANARY "'}"));
    on_host("chmod 600 ~/dotfiles/keys.json; ln -s ~/dotfiles/keys.json ~/.dgc/secrets.json");
    configure("'sandbox_read_allow': ['~/dotfiles']");
    inside("ls ~/dotfiles");
    cannot_read("cat ~/dotfiles/keys.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(nothing_runs_under_a_plan_that_breaks_a_rule),
        CONFINED(a_change_of_the_controls_brings_a_new_check_and_spares_running_jobs),
        CONFINED(a_store_that_the_host_makes_or_replaces_is_hidden_from_the_next_command),
        CONFINED(a_worktree_in_or_of_a_secret_place_still_works),
        CONFINED(a_wide_grant_leaves_out_the_credential_stores_in_it),
        CONFINED(keys_that_are_linked_into_a_granted_folder_stay_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
