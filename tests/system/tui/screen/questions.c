/* Questions and errors speak to a user, and a no can carry a reason to the model. */
#include "tests/support/forge.h"
#include "tests/support/pane.h"
#include "tests/support/web.h"

#define CHOICES "r no, say why"
#define TYPING "Enter no, with this reason  Esc back"

static void assert_asks(const char *title)
{
    pane_shows(title);
    pane_shows(CHOICES);
    KEYS("n");
}

static void begin_a_reason(void)
{
    pane_shows(CHOICES);
    KEYS("r");
    pane_shows(TYPING);
}

TEST(a_question_says_what_would_happen_and_a_missing_sandbox_first)
{
    model_calls("edit_file", "{'path': 'file.txt', 'old_string': 'one', 'new_string': 'two'}");
    model_calls("write_file", "{'path': 'src/new.c', 'content': 'x'}");
    model_calls("apply_patch", "{'path': 'file.txt', 'patch': '*** Delete File: file.txt'}");
    model_calls("bash", "{'command': 'true', 'outside_reason': 'it must'}");
    model_says("finished");
    pane_start("");
    pane_enter("go");
    pane_shows("\n  Always allows edits in all of");
    assert_asks("\nEdit file.txt?\n  │ 1 - one\n");
    assert_asks("\nCreate new.c?\n  │ src/new.c\n");
    assert_asks("\nDelete file.txt?\n");
    assert_asks("\n OUTSIDE THE SANDBOX  Run this command?\n");
    pane_shows("finished");
    pane_finish();
}

TEST(a_pasted_reason_outlasts_esc_and_leaves_the_draft_alone)
{
    model_runs("touch ran");
    model_says("finished");
    pane_start("");
    pane_enter("go");
    pane_shows(CHOICES);
    pane_paste("r");
    pane_shows("Keys go to your draft");
    begin_a_reason();
    pane_paste("not here\nyes, elsewhere");
    assert_has(pane_shows("› not here yes, elsewhere\n" TYPING), "  │ touch ran\n");
    KEYS("Escape");
    begin_a_reason();
    KEYS("Enter");
    pane_shows("finished");
    pane_shows("✗ $ touch ran\n  └ Denied by you\n");
    pane_shows("\n› r\n");
    assert_has(model_last_message(1), "Denied by the user");
    assert_has(model_last_message(1), "reason]\nnot here\nyes, elsewhere");
    assert_false(exists("ran"));
    KEYS("C-u");
    pane_finish();
}

TEST(a_reason_goes_to_the_sub_agent_that_asked)
{
    model_select("a");
    model_runs("touch ran");
    model_says("gave up");
    model_select("");
    model_starts_tasks(ARGS("a"));
    model_says("finished");
    pane_start("");
    pane_enter("go");
    begin_a_reason();
    pane_enter("use make");
    pane_shows("finished");
    assert_lacks(model_request(-1), "use make");
    model_select("a");
    assert_has(model_last_message(1), "use make");
    pane_finish();
}

static void refuse(const char *question, const char *reason)
{
    pane_shows(question);
    begin_a_reason();
    pane_enter(reason);
}

TEST(a_host_a_push_and_a_grant_are_refused_with_a_reason)
{
    forge_add_remote(forge_serve_http(), "origin");
    configure("'sandbox_git_remotes': ['origin']");
    model_calls("web_fetch", fmt("{'url': 'http://127.0.0.1:%d/'}", web_serve(".")));
    model_runs("git push origin main:topic");
    model_runs("cat ~/private/notes");
    model_says("finished");
    pane_start("--mode auto");
    pane_enter("go");
    refuse("Connect to this host?", "not that site");
    refuse("create refs/heads/topic", "not that branch");
    refuse("/sandbox allow read", "not that file");
    pane_shows("finished");
    assert_has(model_last_message(1), "reason]\nnot that site");
    assert_has(model_last_message(2), "reason]\nnot that branch");
    assert_has(model_last_message(3), "reason]\nnot that file");
    assert_string_equal(web_log(), "(missing)");
    assert_lacks(forge_git("origin", "show-ref"), "topic");
    assert_lacks(model_request(3), "Try again what failed");
    pane_finish();
}

TEST(the_reason_against_a_merge_goes_to_the_parent)
{
    configure("'permissions': {'allow': ['Bash']}");
    model_select("a");
    model_runs("touch made");
    model_says("done");
    model_select("");
    model_starts_tasks(ARGS("a"));
    model_says("finished");
    pane_start("");
    pane_enter("go");
    refuse("Its changes, into the project", "name it better");
    pane_shows("finished");
    assert_has(model_last_message(1), "reason]\nname it better");
    assert_false(exists("made"));
    pane_finish();
}

TEST(line_mode_takes_a_reason_to_the_end_of_a_paste)
{
    model_runs("touch ran");
    model_calls("write_file", "{'path': 'ran', 'content': 'x'}");
    model_says("finished");
    pane_open(80, 24);
    pane_launch("--classic");
    pane_shows("dgc>");
    pane_enter("go");
    pane_shows("Run this command? [y]es");
    pane_enter("r");
    pane_shows("Your reason (");
    pane_paste("first\nsecond");
    pane_shows("second");
    pane_enter(" half");
    pane_shows("Create ran? [y]es");
    pane_enter("r too slow");
    pane_shows("finished");
    assert_has(model_last_message(1), "reason]\nfirst\nsecond half");
    assert_has(model_last_message(2), "reason]\ntoo slow");
    assert_false(exists("ran"));
    pane_finish();
}

TEST(an_error_names_a_command_in_the_shell_and_else_an_option_or_the_file)
{
    model_sends(404, "no", false);
    assert_has(dgc("", ARGS("-p", "go")).err, "check --model, and that --base-url");
    assert_has(dgc("", ARGS("run", "cat", at("~/private/notes"))).err,
               "set \"sandbox_read_allow\" in ~/.dgc/config.json");
    model_sends(401, "no", false);
    pane_start("");
    pane_enter("go");
    pane_shows("/connect takes one");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_question_says_what_would_happen_and_a_missing_sandbox_first),
        CONFINED(a_pasted_reason_outlasts_esc_and_leaves_the_draft_alone),
        CONFINED(a_reason_goes_to_the_sub_agent_that_asked),
        CONFINED(a_host_a_push_and_a_grant_are_refused_with_a_reason),
        CONFINED(the_reason_against_a_merge_goes_to_the_parent),
        CONFINED(line_mode_takes_a_reason_to_the_end_of_a_paste),
        CONFINED(an_error_names_a_command_in_the_shell_and_else_an_option_or_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
