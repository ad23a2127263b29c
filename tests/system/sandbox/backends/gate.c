/* The gate as a backend. tests/unit/ has the scanner's verdicts. */
#include "base/path.h"
#include "tests/support/pane.h"

#define NO_BOUNDARY "not a security boundary"
#define GATE "'sandbox_backend': 'gate'"

TEST(a_visible_write_outside_is_denied_on_every_path_to_a_command)
{
    configure(GATE);
    const char *result =
        tool_gives(AUTO_MODE, "bash", "{'command': 'touch made; cp file.txt ~/private/copy'}");
    assert_has(result, at("~/private/copy"));
    assert_has(result, "outside_reason");
    assert_has(in_shell("!touch made; echo x > ~/private/copy\n"), "/sandbox allow write");
    assert_int_equal(dgc("", ARGS("run", "cp", "file.txt", at("~/private/copy"))).status, 125);
    assert_has(tool_gives(AUTO_MODE, "write_file", "{'path': '~/private/copy', 'content': ''}"),
               "the gate allows no write");
    assert_has(in_shell("!echo x >> .git/config\n"), "protected");
    configure(GATE ", 'hooks': {'PreToolUse': [{'command': 'touch ~/private/copy'}]}");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'touch made'}"), "Blocked");
    assert_false(exists("~/private/copy") || exists("made"));

    configure(GATE ", 'sandbox_write_allow': ['~/private']");
    in_shell("!touch made; cp file.txt ~/private/copy\n");
    assert_true(exists("~/private/copy") && exists("made"));
}

TEST(every_kind_of_place_has_a_verdict)
{
    configure(GATE);
    const char *output = in_shell(
        fmt("!touch %s/made\n!git remote add a /b\n!git branch -u a\n/sandbox explain /etc\n",
            scene.root));
    assert_has(output, "outside the project");
    assert_has(output, "git remote would write");
    assert_has(output, "git branch would write");
    assert_has(output, "/etc is read-only");
    assert_has(dgc("", ARGS("run", "--sandbox", "read-only", "touch", "made")).err, "read-only");
}

TEST(the_projects_top_may_be_changed_but_not_emptied)
{
    configure(GATE);
    assert_has(in_shell("!find . -delete\n"), "may not be changed");
    assert_has(in_shell(fmt("!rm -rf '%s'\n", scene.project)), "may not be changed");
    assert_true(exists(".git/config"));
    assert_lacks(
        in_shell("!chmod -R u+w .\n!git clean -fd\n!git checkout .\n!find . -name '*.o' -delete\n"
                 "!mkdir a; cp -a a/. .\n!rm -rf ./*\n"),
        "would write");
    assert_false(exists("file.txt"));
}

TEST(read_only_fences_the_project_too)
{
    configure(GATE ", 'sandbox_read_only': true");
    const char *output = in_shell("!rm file.txt\n!cat file.txt; git status --short\n");
    assert_has(output, "read-only");
    assert_has(output, "one\n");
}

TEST(what_it_cannot_see_asks_in_every_mode)
{
    configure(GATE);
    assert_has(tool_gives(ARGS("--mode", "auto", "--allow-tool", "Bash"), "bash",
                          "{'command': 'f=made; touch $f'}"),
               "nobody to ask");
    assert_has(in_shell("!f=made; touch $f\n"), "nobody to ask");
    assert_int_equal(dgc("", ARGS("run", "sh", "-c", "f=made; touch $f")).status, 125);
    assert_false(exists("made"));
    pane_start("");
    pane_enter("!f=made; touch $f");
    assert_lacks(pane_shows("y yes"), "always");
    KEYS("y");
    pane_shows("└ done");
    assert_true(exists("made"));
    pane_finish();
}

TEST(the_model_can_ask_to_run_one_command_anyway)
{
    static const char *const backends[] = {"gate", "bwrap"};
    const char *call =
        "{'command': 'cp file.txt ~/private/copy', 'outside_reason': 'to install it'}";
    pane_open(80, 24);
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        configure(fmt("'mode': 'auto', 'permissions': {'allow': ['Bash']}, 'sandbox_backend': '%s'",
                      backends[i]));
        assert_has(tool_gives(NO_ARGS, "bash", call), "nobody to ask");
        assert_has(tool_gives(ARGS("--sandbox", "read-only"), "bash", call),
                   "no command leaves a read-only sandbox");
        assert_false(exists("~/private/copy"));
        model_calls("bash", call);
        model_runs("cp file.txt ~/private/second");
        model_says("over");
        pane_launch("");
        pane_shows("ctx");
        pane_enter("go");
        const char *question = pane_shows("y yes");
        assert_has(question, "OUTSIDE THE SANDBOX");
        assert_has(question, "\"to install");
        assert_lacks(question, "always");
        KEYS("y");
        if (strcmp(backends[i], "bwrap") == 0) {
            assert_has(pane_shows("a always"), "Let commands write here?");
            KEYS("n");
        }
        pane_shows("\nover");
        assert_false(exists("~/private/second"));
        on_host("rm ~/private/copy");
        pane_finish();
    }
}

TEST(it_says_everywhere_that_it_is_no_boundary)
{
    configure(GATE);
    set_variable("DATABASE_URL", CANARY);
    const char *output = in_shell("/sandbox\n/sandbox network off\n!env\n");
    assert_has(output,
               "Sandbox: on (backend gate: " NO_BOUNDARY "; reads and the network are open)");
    assert_has(output, "That has no effect");
    assert_lacks(output, CANARY);
    assert_has(dgc("", ARGS("run", "true")).err, NO_BOUNDARY);
    assert_has(dgc("", ARGS("doctor", "--json")).out, js("'security_boundary': false"));
    assert_has(dgc("", ARGS("review")).err, NO_BOUNDARY);
    model_runs("cat ~/private/notes");
    pane_start("");
    pane_shows(" gate: " NO_BOUNDARY "  · reads and net open");
    pane_enter("go");
    pane_shows("gate: " NO_BOUNDARY "  Run this command?");
    assert_has(model_system_prompt(0), NO_BOUNDARY);
    assert_lacks(model_system_prompt(0), "network is off");
    KEYS("Escape");
    pane_shows("interrupted");
    pane_finish();
    configure(GATE ", 'sandbox_hide': ['file.txt']");
    assert_has(in_shell("!cat file.txt\n"), "cannot enforce sandbox_hide");
}

TEST(it_needs_neither_tmp_nor_bin_bash)
{
    configure(GATE);
    put("~/usr/tmp/.keep", "");
    put("~/lines", "!echo $BASH > made; echo x > ~/usr/tmp/x; mktemp\n");
    on_host("mkdir ~/usr/bin; cp /bin/bash ~/usr/bin");
    const char *prefix = keep(path_parent(keep(path_parent(dgc_path()))));
    const char *phone =
        fmt("bwrap --unshare-user --ro-bind /usr /usr --ro-bind /etc /etc --symlink usr/lib /lib "
            "--symlink usr/lib64 /lib64 "
            "--dev /dev --ro-bind /proc /proc --ro-bind %s %s --bind %s %s --remount-ro / "
            "--setenv TMPDIR ~/usr/tmp --setenv PATH ~/usr/bin:/usr/bin %s",
            prefix, prefix, scene.root, scene.root, dgc_path());
    assert_has(on_host(fmt("%s < ~/lines", phone)), "/tmp.");
    assert_string_equal(get("made"), fmt("%s\n", at("~/usr/bin/bash")));
    assert_has(on_host(fmt("cd; %s doctor", phone)), "Sandbox: on (backend gate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_visible_write_outside_is_denied_on_every_path_to_a_command),
        CONFINED(every_kind_of_place_has_a_verdict),
        CONFINED(the_projects_top_may_be_changed_but_not_emptied),
        CONFINED(read_only_fences_the_project_too),
        CONFINED(what_it_cannot_see_asks_in_every_mode),
        CONFINED(the_model_can_ask_to_run_one_command_anyway),
        CONFINED(it_says_everywhere_that_it_is_no_boundary),
        CONFINED(it_needs_neither_tmp_nor_bin_bash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
