/* The user's global core.hooksPath applies inside, and shows nothing but hooks. */
#include "sandbox/backends/linux/domain.h"
#include "tests/support/model.h"

#define HOOK "#!/bin/sh\necho hook-ran\n"
#define COMMIT "git commit -q --allow-empty -m more"

static void set_hooks_path(const char *value)
{
    on_host(fmt("git config --global core.hooksPath '%s'", value));
}

static void assert_runs(void)
{
    struct outcome commit = confined(COMMIT);
    assert_int_equal(commit.status, 0);
    assert_string_equal(commit.all, "hook-ran\n");
}

static void assert_missed(const char *cause)
{
    struct outcome commit = confined(COMMIT);
    assert_int_equal(commit.status, 0);
    assert_lacks(commit.all, "hook-ran");
    assert_has(commit.err, cause);
    assert_has(unconfined(COMMIT).all, "hook-ran");
}

TEST(each_form_of_the_path_applies)
{
    put_program("~/code/my hooks/pre-commit", HOOK);
    put_program("own/pre-commit", HOOK);
    on_host("ln -s 'code/my hooks' ~/link");
    const char *const values[] = {at("~/code/my hooks"), "~/code/my hooks", "~/link", "../my hooks",
                                  "own"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        set_hooks_path(values[i]);
        assert_runs();
    }
    put_program(".git/hooks/pre-commit", HOOK);
    set_hooks_path("/dev/null");
    assert_string_equal(confined(COMMIT).all, "");
}

TEST(a_tilde_means_the_real_home_without_mounts_too)
{
    if (domain_abi() < ABI_SCOPES)
        skip_because("this kernel has no Landlock of ABI 6");
    configure("'sandbox_backend': 'landlock'");
    put_program("~/hooks/pre-commit", HOOK);
    set_hooks_path("~/hooks");
    assert_has(confined(COMMIT).all, "hook-ran");
}

TEST(the_folder_is_read_only_and_only_linked_programs_follow)
{
    put_program("~/private/check", HOOK);
    on_host("mkdir ~/hooks; cd ~/hooks; ln -s ../private/check pre-commit; ln -s ../private/notes "
            "notes");
    set_hooks_path("~/hooks");
    assert_runs();
    assert_lacks(confined("cat ~/hooks/* ~/private/*").all, CANARY);
    assert_int_not_equal(confined("touch ~/hooks/pre-push || touch ~/private/check").status, 0);
    assert_has(on_host("cat ~/hooks/notes; touch ~/hooks/pre-push"), CANARY);
}

TEST(a_place_that_holds_more_stays_hidden)
{
    put_program("~/.ssh/hooks/pre-commit", HOOK);
    set_hooks_path("~/.ssh/hooks");
    assert_missed("credentials are kept there");
    put_program("~/code/pre-commit", HOOK);
    set_hooks_path("..");
    assert_missed("holds more than hooks");
    on_host("git config core.hooksPath own");
    assert_string_equal(confined(COMMIT).all, "");
}

TEST(a_command_cannot_choose_the_folder)
{
    put_program("~/private/pre-commit", HOOK);
    make_repository("~/dotfiles");
    put("~/chosen", "[core]\nhooksPath = ~/private\n");
    on_host("git config --global include.path ~/dotfiles/git");
    static const char *const scripts[] = {"git config -f git core.hooksPath ~/private",
                                          "rm git; git config -f git include.path ~/chosen",
                                          "rm git; ln -s ~/private hooks"};
    /* The file is protected only in a project whose launch finds it included. */
    on_host("mv ~/.gitconfig ~/saved");
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        scene.directory = at("~/dotfiles");
        on_host("rm -f ~/.gitconfig");
        inside(scripts[i]);
        on_host("cp ~/saved ~/.gitconfig");
        scene.directory = scene.project;
        if (exists("~/dotfiles/hooks"))
            set_hooks_path("~/dotfiles/hooks");
        assert_missed("a command could have");
        assert_lacks(confined("cat ~/private/notes").all, CANARY);
    }
    set_hooks_path("~/private");
    assert_runs();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(each_form_of_the_path_applies),
        CONFINED(a_tilde_means_the_real_home_without_mounts_too),
        CONFINED(the_folder_is_read_only_and_only_linked_programs_follow),
        CONFINED(a_place_that_holds_more_stays_hidden),
        CONFINED(a_command_cannot_choose_the_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
