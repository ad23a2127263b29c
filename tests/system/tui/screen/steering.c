/* What keeps the user in charge: steering, the mode key, pastes, images, the bell and the title. */
#include <string.h>

#include "base/text.h"
#include "tests/support/pane.h"
#include "tests/support/pictures.h"
#include "tests/support/wires.h"

#define UNTIL_TOLD "until test -e go-on; do sleep 0.02; done"
#define WAITS "  queued for the next request: "

static void await_answer(const char *answer)
{
    pane_shows(answer);
    pane_lacks("Esc stops");
}

static void steer_after_a_call(void)
{
    on_host("echo " SMALL_PNG " | base64 -d > 'my shot.png'");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("until test");
    pane_enter("see @'my shot.png'");
    pane_shows(WAITS "see @'my shot.png'\n");
    put("go-on", "");
    await_answer("the end");
    assert_has(pane_lacks("queued"), "› see @'my shot.png'\n");
    pane_shows("Attached my shot.png (PNG image, 3 x 2 pixels).");
    assert_int_equal(model_request_count(), 2);
    assert_int_equal(count_in(model_request(1), SMALL_PNG), 1);
    assert_has(strstr(model_request(1), "exit code 0"), "see @'my shot.png'");
    pane_finish();
}

TEST(a_line_and_its_image_follow_the_results_and_are_resumed)
{
    model_runs(UNTIL_TOLD);
    model_says("the end");
    steer_after_a_call();
    model_says("again");
    pane_launch("-c");
    assert_has(strstr(pane_shows("the end"), "until test"), "› see @'my shot.png'\n");
    pane_enter("more");
    await_answer("again");
    assert_int_equal(count_in(model_request(2), SMALL_PNG), 1);
    pane_finish();
}

static void steer_on(enum scripted_wire wire)
{
    wire_configure(wire, "'notify': true");
    wire_replies(wire, NULL, UNTIL_TOLD, ENDS_WHOLE);
    wire_replies(wire, "the end", NULL, ENDS_WHOLE);
    steer_after_a_call();
}

TEST(messages_is_steered)
{
    steer_on(MESSAGES);
}

TEST(responses_is_steered)
{
    steer_on(RESPONSES);
}

TEST(lines_pass_the_hooks_and_outlast_the_last_reply)
{
    configure("'hooks': {'UserPromptSubmit': [{'hooks': [{'command': "
              "'if grep -q forbidden; then echo not that >&2; exit 2; fi; echo extra'}]}], "
              "'Stop': [{'hooks': [{'command': 'echo stop >> stops'}]}]}");
    model_thinks_during(fmt("touch %s; cd %s; " UNTIL_TOLD, at("asked"), at(".")));
    model_says("first answer");
    model_says("second answer");
    pane_start("");
    pane_enter("/clear\rgo");
    await("test -e asked");
    pane_enter("forbidden\rone\rtwo\r!touch ran");
    pane_shows(WAITS "forbidden\n" WAITS "one\n  2 queued: two\n");
    put("go-on", "");
    await("test -e ran");
    await_answer("hook blocked it: not that");
    assert_int_equal(model_request_count(), 2);
    assert_lacks(model_request(1), "forbidden");
    assert_int_equal(count_in(model_last_message(1), "extra"), 2);
    assert_has(text_after(model_last_message(1), "one\n"), "\n\ntwo\n");
    assert_string_equal(get("stops"), "stop\n");
    pane_finish();
}

TEST(lines_that_got_no_reply_return_and_are_sent_once)
{
    model_runs(UNTIL_TOLD);
    model_sends(400, "refused", false);
    model_says("the end");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("until test");
    pane_enter("line-a\rline-b\r!true");
    pane_shows("  queued: !true\n");
    put("go-on", "");
    pane_shows("─\n› line-a\n  line-b\n  !true\n");
    assert_string_equal(model_last_message(1), "line-a\n\nline-b");
    KEYS("Enter");
    await_answer("the end");
    assert_int_equal(count_in(model_request(2), "line-a"), 1);
    pane_finish();
}

TEST(esc_takes_back_a_line_whose_request_is_under_way)
{
    model_runs(UNTIL_TOLD);
    model_sends(200, "", true);
    model_says("the end");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("until test");
    pane_enter("line-a");
    pane_shows(WAITS);
    put("go-on", "");
    while (model_request_count() < 2)
        pane_shows("Esc stops");
    pane_enter("line-b");
    KEYS("draft", "Escape");
    pane_shows("─\n› line-a\n  line-b\n  draft\n");
    KEYS("Enter");
    await_answer("the end");
    assert_string_equal(model_last_message(2), "line-a\nline-b\ndraft");
    assert_int_equal(count_in(model_request(2), "line-a"), 1);
    pane_finish();
}

TEST(a_sub_agent_does_not_get_the_line)
{
    on_host("git init -q; git add -A; git -c user.name=n -c user.email=e commit -qm first || :");
    model_starts_tasks(ARGS("one"));
    model_says("the end");
    model_select("one");
    model_thinks_during(fmt("touch %s; cd %s; " UNTIL_TOLD, at("~/asked"), at("~/.")));
    model_calls("read_file", "{'path': 'file.txt'}");
    model_says("read");
    pane_start("--mode auto");
    pane_enter("go");
    await("test -e ~/asked");
    pane_enter("line-a");
    pane_shows(WAITS);
    put("~/go-on", "");
    await_answer("the end");
    assert_lacks(model_request(1), "line-a");
    model_select("");
    assert_string_equal(model_last_message(1), "line-a");
    pane_finish();
}

TEST(a_line_waits_for_a_vendors_cli_to_end)
{
    put_program("~/bin/claude",
                "#!/bin/sh\ncat >> ~/input; echo \"[$*]\" >> ~/input\n" UNTIL_TOLD "\n"
                "echo '{\"type\": \"result\", \"result\": \"ok\", \"is_error\": false}'\n");
    configure("'subscription_engine': 'claude'");
    pane_open(200, 50);
    pane_enter("PATH=~/bin:$PATH");
    pane_launch("");
    pane_shows("NOT WRAPPED");
    pane_enter("line-a\rline-b");
    pane_shows("  queued: line-b\n");
    put("go-on", "");
    await_answer("› line-b\n");
    assert_int_equal(count_in(get("~/input"), "line-b"), 1);
    KEYS("BTab", "BTab");
    pane_shows("confined is skipped, because dgc cannot confine a vendor's CLI");
    pane_finish();
}

TEST(a_summary_keeps_the_lines_and_a_new_image)
{
    on_host("echo " SMALL_PNG " | base64 -d > shot.png");
    model_thinks_during(fmt("touch %s; cd %s; " UNTIL_TOLD, at("asked"), at(".")));
    model_says("first answer");
    model_sends(400, js("{'error': {'code': 'context_length_exceeded', 'message': 'too long'}}"),
                false);
    model_says("a summary");
    model_says("the end");
    pane_start("");
    pane_enter("the-task");
    await("test -e asked");
    pane_enter("the-correction @shot.png");
    pane_shows(WAITS);
    put("go-on", "");
    await_answer("the end");
    assert_has(model_request(-1), "a summary");
    assert_int_equal(count_in(model_request(-1), "the-task"), 1);
    assert_int_equal(count_in(model_request(-1), "the-correction"), 1);
    assert_int_equal(count_in(model_request(-1), SMALL_PNG), 1);
    pane_finish();
}

TEST(shift_tab_cycles_the_modes_and_leads_to_a_plan)
{
    model_calls("present_plan", "{'plan': 'Do little.'}");
    model_says("the end");
    pane_start("--mode auto");
    static const char *const modes[] = {"default", "acceptEdits", "confined", "plan"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        KEYS("BTab");
        pane_shows(fmt("net off · %s · ", modes[i]));
    }
    pane_enter("go");
    pane_shows("Accept this plan");
    pane_lacks("Keys go to your draft");
    KEYS("2", "Enter");
    await_answer("the end");
    pane_shows("net off · acceptEdits · ");
    assert_lacks(get("~/.dgc/config.json"), "\"mode\"");
    pane_enter("/sandbox network on");
    pane_shows("net on");
    KEYS("BTab");
    assert_has(pane_shows("confined is skipped, because the network is open"), " · plan · ");
    pane_finish();
}

TEST(shift_tab_during_a_turn_holds_from_the_next_call)
{
    model_thinks_during(fmt("touch %s; cd %s; " UNTIL_TOLD, at("asked"), at(".")));
    model_calls("write_file", "{'path': 'made', 'content': 'x'}");
    model_says("the end");
    pane_start("");
    pane_enter("go");
    await("test -e asked");
    KEYS("BTab");
    assert_has(pane_shows(" · acceptEdits · "), "Esc stops");
    put("go-on", "");
    await_answer("the end");
    assert_true(exists("made"));
    pane_finish();
}

TEST(shift_tab_leaves_a_projects_mode_just_as_the_command_does)
{
    put(".dgc/config.json", js("{'mode': 'plan'}"));
    assert_has(in_shell("/mode\n/mode default\n/mode\n"), ")\nMode: default (");
    pane_start("");
    pane_shows("net off · plan · ");
    KEYS("BTab");
    pane_shows("net off · default · ");
    pane_finish();
}

TEST(a_long_paste_is_one_character_that_runs_and_attaches_nothing)
{
    const char *script = "!touch ran\n@~/private/notes\n3\n4\n5\n6\n7\n8\n9\n";
    const char *indented = fmt("  %02000d", 7);
    put_program("~/editor", "#!/bin/sh\ncp \"$1\" ~/edited; echo ' more' >> \"$1\"\n");
    set_variable("EDITOR", "~/editor");
    model_says("first answer");
    model_says("second answer");
    pane_start("");
    pane_paste(script);
    pane_paste(indented);
    KEYS("BSpace", " [Pasted 9 lines] @file.txt ");
    pane_paste(indented);
    pane_paste(script);
    KEYS("C-w", "Left", "C-k", "C-y", "Enter");
    await_answer("first answer");
    pane_shows("› [Pasted 9 lines] [Pasted 9 lines] @file.txt [Pasted 2000 characters]\n");
    const char *sent = fmt("%s [Pasted 9 lines] @file.txt %s", script, indented);
    assert_has(text_after(model_last_message(0), sent), "attached file.txt");
    assert_lacks(model_last_message(0), CANARY);
    KEYS("C-r", "touch", "Enter", "C-g");
    pane_shows("characters] more\n");
    assert_string_equal(get("~/edited"), sent);
    KEYS("Enter");
    await_answer("second answer");
    assert_non_null(text_after(model_last_message(1), fmt("%s more", sent)));
    assert_false(exists("ran"));
    pane_finish();
}

TEST(an_image_that_is_denied_or_damaged_is_not_attached)
{
    configure("'permissions': {'deny': ['Read(secret.png)']}");
    on_host("echo " SMALL_PNG " | base64 -d > secret.png; head -c 14 secret.png > cut.png");
    model_says("ok");
    struct outcome outcome = dgc("see @secret.png @cut.png\n", ARGS("--classic"));
    const char *said = fmt("%s%s", outcome.out, outcome.err);
    assert_has(said, "secret.png is not attached");
    assert_has(said, "cut.png is not attached: this PNG image is damaged");
    assert_lacks(model_request(0), "image_url");
    assert_lacks(said, "\a");
}

TEST(a_model_without_vision_gets_the_prompt_without_the_image)
{
    on_host("echo " SMALL_PNG " | base64 -d > shot.png");
    model_sends(400, js("{'error': {'message': 'This model does not support images'}}"), false);
    model_says("went on");
    model_says("again");
    on_host(
        "echo R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw== | base64 -d > a.gif");
    struct outcome outcome = dgc("see @shot.png\nand @a.gif\n", ARGS("--classic"));
    assert_has(outcome.out, "went on");
    assert_int_equal(count_in(outcome.err, "Going on without images"), 1);
    assert_int_equal(count_in(outcome.err, "An image is not sent"), 1);
    assert_has(model_request(0), SMALL_PNG);
    assert_lacks(model_request(1), SMALL_PNG);
    assert_has(model_last_message(1), "An image is left out");
}

static void await_title(const char *title)
{
    await(fmt("test \"$(tmux -N -S ../../../tmux display -p '#T')\" = '%s'", title));
}

/* Returns what dgc wrote during a turn with one question, which the user denies. */
static const char *watch_a_turn(const char *question_title, const char *end_title)
{
    model_runs("touch ran");
    model_says("the end");
    pane_start("");
    tmux(ARGS("select-pane", "-T", "mine", ";", "pipe-pane", fmt("cat > %s", at("~/written"))));
    pane_enter("go");
    pane_shows("y yes");
    await_title(question_title);
    KEYS("n");
    await_answer("the end");
    await_title(end_title);
    pane_finish();
    await_title("mine");
    await("grep -q 'dgc ended' ~/written");
    return get("~/written");
}

TEST(the_bell_and_the_title_call_the_user)
{
    configure("'notify_after': 0");
    assert_int_equal(count_in(watch_a_turn("dgc: a question waits", "dgc: done"), "\a"), 2);
}

TEST(the_title_is_the_users_while_dgc_is_suspended)
{
    model_runs("touch ran");
    pane_start("");
    tmux(ARGS("select-pane", "-T", "mine"));
    pane_enter("go");
    await_title("dgc: a question waits");
    KEYS("C-z");
    pane_shows("Stopped");
    await_title("mine");
    pane_enter("fg");
    await_title("dgc: a question waits");
    KEYS("C-c");
    await_title("mine");
}

TEST(the_title_is_the_users_while_the_editor_runs)
{
    put_program("~/editor", "#!/bin/sh\necho editing; read -r line\n");
    set_variable("EDITOR", "~/editor");
    model_thinks_during(fmt("cd %s; " UNTIL_TOLD, at(".")));
    model_runs("touch ran");
    pane_start("");
    tmux(ARGS("select-pane", "-T", "mine"));
    pane_enter("go");
    pane_shows("Esc stops");
    KEYS("C-g");
    pane_shows("editing");
    put("go-on", "");
    await("grep -rq 'touch ran' ~/.dgc");
    await_title("mine");
    KEYS("Enter");
    await_title("dgc: a question waits");
    KEYS("C-c");
    await_title("mine");
}

TEST(line_mode_rings_and_says_done_only_on_a_terminal)
{
    configure("'notify_after': 0");
    for (int i = 0; i < 2; i++) {
        model_runs("touch ran");
        model_says("the end");
    }
    const char *piped = dgc("go\n", ARGS("--mode", "auto")).out;
    assert_has(piped, "[exit code 0]");
    assert_lacks(piped, "\a");
    pane_open(80, 24);
    pane_launch("--classic");
    pane_shows("dgc>");
    tmux(ARGS("pipe-pane", fmt("cat > %s", at("~/written"))));
    pane_enter("go");
    pane_shows("[y]es");
    pane_enter("y");
    pane_shows("  [done]\nthe end\ndgc>");
    pane_finish();
    await("grep -q 'dgc ended' ~/written");
    assert_int_equal(count_in(get("~/written"), "\a"), 2);
}

TEST(a_setting_turns_the_bell_and_the_title_off)
{
    configure("'notify': false, 'notify_after': 0");
    const char *written = watch_a_turn("mine", "mine");
    assert_lacks(written, "\a");
    assert_lacks(written, "\033]2;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_line_and_its_image_follow_the_results_and_are_resumed),
        CONFINED(messages_is_steered),
        CONFINED(responses_is_steered),
        CONFINED(lines_pass_the_hooks_and_outlast_the_last_reply),
        CONFINED(lines_that_got_no_reply_return_and_are_sent_once),
        CONFINED(esc_takes_back_a_line_whose_request_is_under_way),
        CONFINED(a_sub_agent_does_not_get_the_line),
        CONFINED(a_line_waits_for_a_vendors_cli_to_end),
        CONFINED(a_model_without_vision_gets_the_prompt_without_the_image),
        CONFINED(a_summary_keeps_the_lines_and_a_new_image),
        CONFINED(shift_tab_cycles_the_modes_and_leads_to_a_plan),
        CONFINED(shift_tab_during_a_turn_holds_from_the_next_call),
        CONFINED(shift_tab_leaves_a_projects_mode_just_as_the_command_does),
        CONFINED(a_long_paste_is_one_character_that_runs_and_attaches_nothing),
        CONFINED(an_image_that_is_denied_or_damaged_is_not_attached),
        CONFINED(the_bell_and_the_title_call_the_user),
        CONFINED(the_title_is_the_users_while_dgc_is_suspended),
        CONFINED(the_title_is_the_users_while_the_editor_runs),
        CONFINED(line_mode_rings_and_says_done_only_on_a_terminal),
        CONFINED(a_setting_turns_the_bell_and_the_title_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
