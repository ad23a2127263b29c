/* Typing into the full screen: editing, history, menus, pastes, and what may answer a question. */
#include <string.h>

#include "tests/support/pane.h"

#define CHOICES "y yes  a always"
#define UNTIL_TOLD "until test -e go-on; do sleep 0.02; done"

static void ask_and_wait(const char *keys_before_enter)
{
    const char *reply = fmt("reply %zu", model_request_count());
    model_says(reply);
    pane_enter(keys_before_enter);
    pane_shows(reply);
    pane_lacks("Esc stops");
}

TEST(several_lines_are_edited_as_lines)
{
    pane_start("");
    KEYS("one", "C-j", "two words", "M-Enter", "three\\", "Enter", "four", "Up", "Up", "C-e", "C-w",
         "C-a", "2:", "Down", "C-a", "C-k", "Up", "Up", "C-e", "C-y", "C-Right");
    pane_shows("› onethree\n  2:two\n\n  four\n");
    ask_and_wait("");
    assert_string_equal(model_last_message(0), "onethree\n2:two \n\nfour");
    pane_finish();
}

TEST(a_paste_of_200000_characters_is_one_prompt)
{
    AUTO(buffer) text = {0};
    for (int i = 0; i < 10000; i++)
        buffer_format(&text, "!touch ran-%05d é語\n", i);
    pane_start("");
    KEYS("see ");
    pane_paste(text.data);
    pane_shows("› see [Pasted 10000 lines]\n");
    assert_int_equal(model_request_count(), 0);
    ask_and_wait("end");
    assert_string_equal(model_last_message(0), fmt("see %send", text.data));
    assert_false(exists("ran-00001"));
    pane_finish();
}

TEST(history_lasts_is_searched_and_keeps_the_draft)
{
    pane_start("");
    pane_enter("!echo first thing");
    pane_enter("!echo second");
    pane_enter(" !echo unsaved");
    pane_shows("  │ unsaved");
    pane_finish();
    assert_string_equal(on_host("stat -c %a ~/.dgc/history.jsonl"), "600\n");
    assert_lacks(get("~/.dgc/history.jsonl"), "unsaved");

    pane_launch("");
    pane_shows("sandbox on");
    KEYS("draft", "Up", "Up");
    pane_shows("› !echo second\n");
    KEYS("Down", "Down");
    pane_shows("› draft\n");
    KEYS("C-r", "thing");
    pane_shows("› !echo first thing\n  search history: thing\n");
    KEYS("Enter", "Enter");
    pane_shows("  │ first thing");
    pane_finish();
}

TEST(the_menu_completes_commands_and_their_arguments)
{
    pane_start("");
    KEYS("/mo");
    pane_shows("▸ /mode         show the permission mode, or set it for this launch\n  /model ");
    KEYS("C-u", "/sa", "Tab");
    pane_shows("▸ /sandbox on\n  /sandbox off\n  /sandbox read-only\n");
    KEYS("Down", "Down", "Enter");
    pane_shows("\nsandbox read-only (bwrap)");
    pane_enter("/perm");
    pane_shows("You have no rules.");
    pane_finish();
}

TEST(a_mentioned_file_is_completed_and_attached_but_not_through_a_link)
{
    put("src/my notes.txt", "the notes");
    on_host("ln -s ~/private/notes link");
    pane_start("");
    KEYS("read @link and @sr", "Tab");
    pane_shows("▸ src/my\\ notes.txt");
    KEYS("Enter");
    ask_and_wait("");
    assert_has(pane_shows("Attached src/my notes.txt."), "link is not attached");
    assert_has(model_last_message(0), "the notes");
    assert_lacks(model_last_message(0), CANARY);
    KEYS("@otes", "Tab");
    pane_shows("› @src/my\\ notes.txt\n");
    KEYS("C-u");
    ask_and_wait("and @~/private/notes.");
    assert_has(model_last_message(1), CANARY);
    pane_finish();
}

TEST(the_users_editor_writes_the_prompt)
{
    put_program("~/editor", "#!/bin/sh\necho editing; read more; echo \" $more\" >> \"$2\"\n");
    set_variable("EDITOR", "~/editor --wait");
    pane_start("");
    KEYS("start", "C-g");
    pane_shows("editing");
    pane_enter("and end");
    pane_shows("› start and end\n");
    assert_lacks(on_host("ls ~/.dgc"), "prompt-");
    pane_finish();
}

TEST(typing_during_a_turn_is_queued_and_esc_gives_it_back)
{
    model_runs(UNTIL_TOLD);
    model_runs(sleeper());
    pane_start("--mode auto");
    pane_enter("first");
    pane_shows("until test");
    pane_enter("second");
    pane_shows("  queued for the next request: second\n");
    put("go-on", "");
    await(sleeper_runs());
    assert_string_equal(model_last_message(1), "second");
    pane_enter("third");
    pane_shows("  queued for the next request: third\n");
    KEYS("Escape");
    assert_has(pane_lacks("Esc stops"), "\n› third\n");
    assert_int_equal(unconfined(sleeper_is_gone()).status, 0);
    assert_int_equal(model_request_count(), 2);
    pane_finish();
}

TEST(queued_lines_keep_their_order_and_wait_after_a_failure)
{
    model_runs(UNTIL_TOLD);
    model_sends(400, "refused", false);
    pane_start("--mode auto");
    pane_enter("go\r!touch ran\r/sandbox off");
    assert_has(pane_shows("  queued: /sandbox off\n"), "sandbox on (bwrap)");
    KEYS("M-.");
    put("go-on", "");
    assert_has(pane_shows("\n› !touch ran\n  /sandbox off\n"), "status 400");
    assert_false(exists("ran"));
    KEYS("C-c");
    pane_finish();
}

TEST(keys_typed_or_pasted_ahead_do_not_answer)
{
    model_runs(UNTIL_TOLD);
    model_runs("touch ran");
    model_says("over");
    pane_start("");
    pane_enter("go");
    pane_shows(CHOICES);
    KEYS("y");
    pane_shows("running");
    KEYS("y", "a", "y");
    pane_shows("› yay");
    put("go-on", "");
    pane_shows("  │ touch ran");
    pane_shows(CHOICES);
    pane_paste("y");
    KEYS("Enter", "yy");
    pane_shows("Keys go to your draft");
    pane_shows(CHOICES);
    assert_false(exists("ran"));
    KEYS("n");
    assert_has(pane_shows("over"), "› yayyyy\n");
    assert_false(exists("ran"));
    pane_finish();
}

TEST(a_question_says_when_the_command_will_not_be_confined)
{
    model_runs("cat ~/private/notes");
    model_says("over");
    pane_start("");
    pane_enter("/sandbox off");
    pane_enter("go");
    assert_has(pane_shows(CHOICES), "NOT SANDBOXED  Run this command?");
    KEYS("a", "n", "d");
    pane_shows("Keys go to your draft");
    pane_shows(CHOICES);
    assert_false(exists("~/.dgc/project-settings"));
    KEYS("a", "Enter");
    assert_has(pane_shows("over"), CANARY);
    assert_has(pane_shows("Saved the allow rule"), "› and\n");
    assert_has(on_host("cat ~/.dgc/project-settings/*/config.json"), "Bash(cat *)");
    pane_finish();
}

TEST(jobs_are_counted_listed_shown_and_stopped)
{
    model_calls("bash", fmt("{'command': 'echo serving; %s', 'background': true}", sleeper()));
    model_says("over");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("over");
    pane_enter("!sleep 600 &");
    pane_shows("· 2 jobs\n");
    pane_enter("/jobs");
    pane_shows(fmt("1  echo serving; %s  [running]\n2  sleep 600 &  [done; what", sleeper()));
    pane_enter("/jobs show 1");
    pane_shows("[running]\nserving\n");
    pane_enter("/jobs stop 1");
    pane_shows("· 1 job\n");
    assert_int_equal(unconfined(sleeper_is_gone()).status, 0);
    pane_enter("/jobs stop 9");
    pane_shows("there is no background job with the id \"9\"");
    pane_enter("/jobs stop all");
    pane_lacks("· 1 job");
    pane_finish();
}

TEST(the_first_run_offers_connect_and_the_key_stays_unseen)
{
    put("~/.dgc/config.json", "{}");
    model_sends(401, "{}", false);
    model_sends(200, js("{'data': [{'id': 'small'}, {'id': 'large'}]}"), false);
    pane_start("");
    pane_shows("Sandbox: on (backend bwrap, network off)\n\n"
               "No model is set yet. Type /connect to choose one.\n");
    pane_enter("/connect");
    static const char *const presets[] = {"Ollama", "llama.cpp", "LM Studio",
                                          "vLLM",   "OpenAI",    "OpenRouter"};
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        pane_shows(presets[i]);
    pane_enter("another");
    KEYS(fmt("%s1", keep(xstrndup(model_url(), strlen(model_url()) - 2))), "Left", "v", "Enter");
    pane_shows("Its key, unseen");
    KEYS(CANARY);
    assert_lacks(pane_shows("••••"), CANARY);
    KEYS("Enter");
    pane_shows("▸ large\n  small\n");
    KEYS("Down", "Enter");
    pane_shows("· small · ctx");
    assert_has(get("~/.dgc/config.json"), model_url());
    pane_finish();

    assert_string_equal(on_host("cd ~/.dgc; grep -rl " CANARY " . | xargs stat -c '%n %a'"),
                        "./secrets.json 600\n");
    model_says("hello");
    assert_string_equal(dgc("", ARGS("-p", "hi")).out, "hello\n");
    assert_has(model_headers(-1), "Bearer " CANARY);
    assert_has(model_request(-1), js("'model':'small'"));
}

TEST(a_resumed_conversation_is_shown_again)
{
    model_runs("cat file.txt");
    model_says("the **answer**");
    dgc("", ARGS("--mode", "auto", "-p", "the question"));
    pane_start("--resume");
    pane_shows("the question");
    KEYS("Enter");
    pane_shows("› the question\n\n"
               "● $ cat file.txt\n"
               "  │ one\n"
               "  └ done · sandboxed\n\n"
               "the answer\n");
    pane_finish();
    pane_shows("dgc --resume ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(several_lines_are_edited_as_lines),
        CONFINED(a_paste_of_200000_characters_is_one_prompt),
        CONFINED(history_lasts_is_searched_and_keeps_the_draft),
        CONFINED(the_menu_completes_commands_and_their_arguments),
        CONFINED(a_mentioned_file_is_completed_and_attached_but_not_through_a_link),
        CONFINED(the_users_editor_writes_the_prompt),
        CONFINED(typing_during_a_turn_is_queued_and_esc_gives_it_back),
        CONFINED(queued_lines_keep_their_order_and_wait_after_a_failure),
        CONFINED(keys_typed_or_pasted_ahead_do_not_answer),
        CONFINED(a_question_says_when_the_command_will_not_be_confined),
        CONFINED(jobs_are_counted_listed_shown_and_stopped),
        CONFINED(the_first_run_offers_connect_and_the_key_stays_unseen),
        CONFINED(a_resumed_conversation_is_shown_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
