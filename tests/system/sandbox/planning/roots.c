/* Nothing that a command leaves behind widens a later launch, in this project or another. */
#include "tests/support/acts.h"

static void enter_other_project(void)
{
    if (!exists("~/code/other"))
        make_repository("~/code/other");
    scene.directory = at("~/code/other");
}

static void assert_refused(const char *cause)
{
    struct outcome outcome = dgc("", ARGS("run", "true"));
    assert_has(outcome.err, cause);
    assert_int_equal(outcome.status, 125);
}

static const char *model_reads(const char *path)
{
    return tool_gives(AUTO_MODE, "read_file", fmt("{'path': '%s'}", path));
}

TEST(a_marker_in_a_subfolder_keeps_the_restrictions)
{
    static const char *const markers[] = {"mkdir app/.dgc", "git init -q app",
                                          "echo gitdir: x > app/.git"};
    put(".dgc/config.json",
        js("{'sandbox_hide': ['app/secret'], 'sandbox_protect': ['app/rules']}"));
    put(".dgc/permissions.json", js("{'deny': ['Read(app/denied)', 'Bash(uname *)']}"));
    configure("'sandbox_hide': ['app/mine'], 'permissions': {'deny': ['Read(./app/also)']}");
    on_host("mkdir app; for name in secret mine denied also rules plain; do echo " CANARY
            " > app/$name; done");
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        scene.directory = scene.project;
        on_host("rm -rf app/.dgc app/.git");
        inside(markers[i]);
        scene.directory = at("app");
        cannot_read("cat secret");
        cannot_read("cat mine");
        cannot("touch rules");
        inside("touch new");
    }
    assert_lacks(model_reads("denied"), CANARY);
    assert_lacks(model_reads("also"), CANARY);
    assert_has(model_reads("plain"), CANARY);
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'uname -s'}"), "Denied");
}

TEST(a_project_that_was_never_launched_keeps_its_restrictions_in_a_wider_root)
{
    put(".dgc/config.json", js("{'sandbox_hide': ['app/secret'], 'sandbox_read_only': true}"));
    put("app/secret", CANARY);
    scene.directory = at("~/code");
    inside("mkdir project/app/.dgc");
    scene.directory = at("app");
    cannot_read("cat secret");
    cannot("touch new");
}

TEST(a_restriction_that_disappears_holds_until_the_user_confirms)
{
    put(".dgc/config.json", js("{'sandbox_hide': 'secret', 'mode': 'plan', 'sandbox': true, "
                               "'permissions': {'deny': ['Bash(uname *)']}}"));
    put("secret", CANARY);
    inside("true");
    scene.directory = at("~/code");
    inside("rm -r project/.dgc");
    scene.directory = scene.project;
    cannot_read("cat secret");
    const char *output = in_shell("/permissions\n/trust\n");
    assert_has(output, "Mode: plan");
    assert_has(output, "deny Bash(uname *)");
    assert_has(output, js("no longer has {'mode': 'plan'}, {'sandbox_hide': ['secret']}"));
    assert_has(output, "stays in force until /trust yes");
    assert_has(in_shell("/trust yes\n"), "From the next launch on");
    struct outcome outcome = confined("cat secret");
    assert_has(outcome.out, CANARY);
    assert_lacks(outcome.err, "no longer has");
}

TEST(a_package_that_loses_its_marker_keeps_its_restrictions)
{
    put("app/.dgc/config.json",
        js("{'sandbox_hide': 'secret', 'permissions': {'deny': ['Read(./denied)']}}"));
    put("app/secret", CANARY);
    put("app/denied", CANARY);
    scene.directory = at("app");
    inside("true");
    scene.directory = scene.project;
    inside("rm -r app/.dgc");
    scene.directory = at("app");
    cannot_read("cat secret");
    assert_lacks(model_reads("denied"), CANARY);
    assert_has(confined("true").err, fmt("(from %s)", at("app")));
    assert_has(in_shell("/trust yes\n"), "From the next launch on");
    struct outcome outcome = confined("cat secret");
    assert_has(outcome.out, CANARY);
    assert_lacks(outcome.err, "no longer has");
}

TEST(a_command_does_not_choose_the_ignore_list_of_another_project)
{
    put("ignores", "the users own\n");
    put("gitconfig", fmt("[core]\nexcludesFile = %s\n", at("ignores")));
    on_host("git add gitconfig");
    on_host(fmt("git config --global include.path %s", at("gitconfig")));
    inside("true");
    enter_other_project();
    assert_has(inside("cat ~/.config/git/ignore"), "the users own");
    scene.directory = scene.project;
    inside(fmt("ln -sf %s ignores", at("~/private/notes")));
    enter_other_project();
    assert_lacks(inside("cat ~/.config/git/ignore"), CANARY);
    scene.directory = scene.project;
    inside(fmt("git config -f gitconfig core.excludesFile %s", at("~/private/notes")));
    enter_other_project();
    assert_lacks(inside("cat ~/.config/git/ignore"), CANARY);
}

TEST(the_trust_flag_confirms_a_removal_and_keeps_the_rest)
{
    put(".dgc/config.json", js("{'sandbox_hide': ['one', 'two']}"));
    put("one", CANARY);
    put("two", CANARY);
    inside("true");
    put(".dgc/config.json", js("{'sandbox_hide': ['two']}"));
    cannot_read("cat one");
    assert_has(dgc("", ARGS("run", "--trust", "cat", "one")).out, CANARY);
    assert_has(inside("cat one"), CANARY);
    on_host("rm -r .dgc");
    cannot_read("cat two");
}

TEST(what_the_settings_link_to_is_protected)
{
    put("shared/dgc.json", "{}");
    put("shared/hook", "");
    on_host("mkdir -p .dgc/hooks; ln -s ../shared/dgc.json .dgc/config.json; ln -s "
            "../../shared/hook .dgc/hooks/check");
    cannot("echo {} > shared/dgc.json");
    cannot("echo > shared/hook");
    inside("touch shared/other");
}

TEST(a_write_grant_leaves_out_the_users_own_settings)
{
    configure("'sandbox_write_allow': ['~/dotfiles']");
    on_host("mkdir -p ~/dotfiles/dgc; mv ~/.dgc/config.json ~/dotfiles/dgc; ln -s "
            "~/dotfiles/dgc/config.json ~/.dgc");
    inside("touch ~/dotfiles/dgc/other");
    cannot("echo >> ~/dotfiles/dgc/config.json");
    cannot("cd ~/dotfiles; python3 -c 'import os; os.rename(\"dgc\", \"x\"); os.rename(\"x\", "
           "\"dgc\")'");
    on_host("ln -s dgc ~/dotfiles/way; ln -sf ~/dotfiles/way/config.json ~/.dgc");
    assert_refused("a link that leads to dgc's own settings");
}

TEST(a_link_or_a_marker_beside_programs_on_the_path_shows_nothing_more)
{
    put_program("tools/bin/tool", "#!/bin/sh\necho the tool\n");
    put_program("~/private/bin/program", "");
    put("tools/src/notes", CANARY);
    on_host("mkdir old; ln -s ~/private old/lib");
    add_to_path("tools/bin");
    add_to_path("swapped/bin");
    inside(fmt("ln -s %s tools/share; ln -s %s tools/bin/; mkdir -p tools/pkg/tool old/bin; mv old "
               "swapped",
               at("~/private"), at("~/private/bin/program")));
    enter_other_project();
    assert_has(inside("tool"), "the tool");
    cannot_read("cat ~/private/notes");
    cannot("ls ~/private/bin/program");
    cannot_read(fmt("cat %s", at("tools/src/notes")));
}

TEST(a_grant_that_a_command_redirected_is_refused_by_name)
{
    put("out/keep", "");
    configure(fmt("'sandbox_write_allow': ['%s']", at("out")));
    inside(fmt("rm -r out; ln -s %s out", at("~/private")));
    enter_other_project();
    assert_refused(fmt("sandbox_write_allow cannot hold %s: it leads through a link that commands "
                       "can change, and now to %s",
                       at("out"), at("~/private")));
    assert_has(in_shell("/sandbox forget\n"), scene.project);
    assert_has(in_shell("/sandbox forget ~/private\n"), "is not among");
    assert_has(in_shell(fmt("/sandbox forget %s\n", scene.project)), "for yours");
    inside(fmt("touch %s/made", at("out")));
    assert_true(exists("~/private/made"));
}

TEST(a_grant_through_the_users_own_older_link_keeps_working)
{
    on_host("mkdir ~/data; ln -s ~/data data");
    inside("touch made");
    enter_other_project();
    configure(fmt("'sandbox_write_allow': ['%s']", at("data")));
    inside(fmt("touch %s/made", at("data")));
    assert_true(exists("~/data/made"));
}

TEST(a_grant_is_saved_and_revoked_by_its_real_path)
{
    on_host("mkdir ~/data; ln -s data ~/way");
    in_shell("/sandbox allow write ~/way save\n");
    assert_has(get("~/.dgc/config.json"), js("'%s'", at("~/data")));
    assert_has(in_shell("/sandbox revoke write ~/way\n"), "Revoked");
    assert_lacks(get("~/.dgc/config.json"), at("~/data"));
}

TEST(a_list_of_alternates_that_a_command_could_write_is_not_followed)
{
    make_repository("~/code/secret");
    on_host(
        "git clone -q --bare . ~/pool.git; echo ~/pool.git/objects > .git/objects/info/alternates");
    const char *list =
        fmt("echo %s > ~/pool.git/objects/info/alternates", at("~/code/secret/.git/objects"));
    on_host(list);
    inside("ls ~/code/secret/.git/objects");
    on_host("rm ~/pool.git/objects/info/alternates");
    configure("'sandbox_write_allow': ['~/pool.git/objects']");
    enter_other_project();
    inside(list);
    scene.directory = scene.project;
    configure("");
    cannot("ls ~/code/secret/.git/objects");
    assert_has(confined("ls ~/pool.git/objects/info").err, "borrows objects from");
}

TEST(a_nested_repository_does_not_choose_what_its_own_launch_sees)
{
    make_repository("~/code/secret");
    inside(fmt("git init -q app; echo %s > app/.git/objects/info/alternates",
               at("~/code/secret/.git/objects")));
    scene.directory = at("app");
    cannot("ls ~/code/secret/.git/objects");
}

TEST(commands_in_two_projects_cannot_link_one_to_the_other)
{
    inside(fmt("mkdir app; echo gitdir: %s > app/.git", at("~/code/other/.git/worktrees/x")));
    enter_other_project();
    inside(fmt("mkdir -p .git/worktrees/x; cd .git/worktrees/x; echo ../.. > commondir; cp "
               "../../HEAD .; echo %s > gitdir",
               at("app/.git")));
    scene.directory = at("app");
    cannot("ls ~/code/other/.git/objects");
}

TEST(the_record_is_out_of_reach_and_fails_closed)
{
    static const char *const damaged[] = {"", "dgc-roots 2\n", "dgc-roots 1\nx 1 /a",
                                          "dgc-roots 1\np 1 /cut"};
    inside("true");
    cannot("cat ~/.dgc/roots");
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        put("~/.dgc/roots", damaged[i]);
        assert_refused("roots is damaged, or from a later dgc");
    }
    put("~/.dgc/restrictions.json", js("{'version': 2}"));
    on_host("rm ~/.dgc/roots");
    assert_refused("restrictions.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_marker_in_a_subfolder_keeps_the_restrictions),
        CONFINED(a_project_that_was_never_launched_keeps_its_restrictions_in_a_wider_root),
        CONFINED(a_restriction_that_disappears_holds_until_the_user_confirms),
        CONFINED(a_package_that_loses_its_marker_keeps_its_restrictions),
        CONFINED(a_command_does_not_choose_the_ignore_list_of_another_project),
        CONFINED(the_trust_flag_confirms_a_removal_and_keeps_the_rest),
        CONFINED(what_the_settings_link_to_is_protected),
        CONFINED(a_write_grant_leaves_out_the_users_own_settings),
        CONFINED(a_link_or_a_marker_beside_programs_on_the_path_shows_nothing_more),
        CONFINED(a_grant_that_a_command_redirected_is_refused_by_name),
        CONFINED(a_grant_through_the_users_own_older_link_keeps_working),
        CONFINED(a_grant_is_saved_and_revoked_by_its_real_path),
        CONFINED(a_list_of_alternates_that_a_command_could_write_is_not_followed),
        CONFINED(a_nested_repository_does_not_choose_what_its_own_launch_sees),
        CONFINED(commands_in_two_projects_cannot_link_one_to_the_other),
        CONFINED(the_record_is_out_of_reach_and_fails_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
