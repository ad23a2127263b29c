/* No note proposes a credential store, and a grant of one must be confirmed. */
#include "tests/support/pane.h"

static void make_stores(void)
{
    put("~/.ssh/key", CANARY);
    put("~/.config/gh/hosts.yml", CANARY);
    put("~/dotfiles/aws", CANARY);
    put("~/.docker/config.json", CANARY);
    put("~/data/table", "");
    on_host("ln -s ~/.ssh innocent; ln -s .ssh ~/shortcut;"
            " mkdir -p ~/.aws; ln -s ~/dotfiles/aws ~/.aws/credentials");
}

static const char *note_on(const char *path)
{
    return in_shell(fmt("!echo 'cat: %s: No such file or directory'; false\n", at(path)));
}

TEST(a_made_up_error_gets_no_store_proposed)
{
    make_stores();
    assert_has(note_on("~/data"), "/sandbox allow read");
    const char *const paths[] = {"~/.ssh", "~/.ssh/key", "~/.docker", "innocent/key", "~/dotfiles"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *note = note_on(paths[i]);
        assert_has(note, "dgc proposes no grant");
        assert_lacks(note, "/sandbox allow");
    }
}

TEST(a_list_of_borrowed_objects_gets_no_store_proposed)
{
    make_stores();
    put(".git/objects/info/alternates", fmt("%s\n", at("~/.ssh")));
    const char *warning = confined("true").err;
    assert_has(warning, "where credentials are kept");
    assert_lacks(warning, "/sandbox allow read");
}

TEST(without_a_terminal_the_grant_must_be_repeated)
{
    make_stores();
    const char *const paths[] = {"~/.ssh", "~/.ssh/key", "~/shortcut"};
    const char *show = fmt("!cat %s\n", at("~/.ssh/key"));
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *grant = fmt("/sandbox allow read %s\n", paths[i]);
        const char *once = in_shell(fmt("%s%s", grant, show));
        assert_has(once, "your SSH keys");
        assert_lacks(once, CANARY);
        assert_has(in_shell(fmt("%s%s%s", grant, grant, show)), CANARY);
    }
    assert_has(in_shell("/sandbox allow write ~/dotfiles save\n"), "your AWS access keys");
    assert_lacks(get("~/.dgc/config.json"), "dotfiles");
}

TEST(a_grant_above_a_store_still_hides_it)
{
    make_stores();
    const char *said =
        in_shell(fmt("/sandbox allow read ~/.config\n!cat %s\n", at("~/.config/gh/hosts.yml")));
    assert_has(said, "Added");
    assert_lacks(said, CANARY);
}

TEST(on_a_terminal_enter_alone_cancels)
{
    make_stores();
    pane_start("");
    pane_enter("/sandbox allow read ~/.ssh");
    assert_has(pane_shows("Grant it?"), "SSH");
    KEYS("Enter");
    pane_shows("Nothing was granted");
    pane_enter("/sandbox allow read ~/.ssh");
    pane_shows("Grant it?");
    KEYS("Down", "Enter");
    pane_shows("Added");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_made_up_error_gets_no_store_proposed),
        CONFINED(a_list_of_borrowed_objects_gets_no_store_proposed),
        CONFINED(without_a_terminal_the_grant_must_be_repeated),
        CONFINED(a_grant_above_a_store_still_hides_it),
        CONFINED(on_a_terminal_enter_alone_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
