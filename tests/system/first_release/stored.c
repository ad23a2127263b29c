/* Everything that the first release stored opens whole. README.md says how the data was made. */
#include "base/sha256.h"
#include "base/text.h"
#include "tests/support/pane.h"
#include "tests/support/tasks.h"
#include "tests/support/wires.h"

#define OLD_HOME "/var/tmp/first-release"
#define OLD_URL "http://127.0.0.1:18434/v1"

__asm__(".data\n.globl archive, archive_end\narchive:\n"
        ".incbin \"tests/system/first_release/home.tar.gz\"\narchive_end:\n.text\n");
extern const char archive[] __asm__("archive");
extern const char archive_end[] __asm__("archive_end");

static const char *digest(const char *text)
{
    return keep(sha256_hex(text, strlen(text)));
}

/* Unpacks the stored home as the scene's, and starts later commands in the project `name`. */
static void move_in(const char *name)
{
    put_bytes("~/archive", archive, (size_t)((uintptr_t)archive_end - (uintptr_t)archive));
    const char *old_id = fmt("%.16s", digest(fmt(OLD_HOME "/code/%s", name)));
    const char *project = fmt("%s/code/%s", scene.home, name);
    const char *id = fmt("%.16s", digest(project));
    on_host(fmt("set -e; cd; rm -r code .dgc; tar -xpzf archive --no-same-owner .dgc data code/%s\n"
                "cd .dgc; for old in */%s; do mv $old ${old%%/*}/%s; done\n"
                "grep -rlI --exclude-dir=conversations -e " OLD_HOME " -e made-up-key . | "
                "xargs sed -i 's," OLD_HOME ",%s,g; s,%s,%s,; s," OLD_URL ",%s,; s,%s,%s,'",
                name, old_id, id, scene.home, old_id, id, model_url(), digest(OLD_URL),
                digest(model_url())));
    scene.directory = scene.project = project;
}

static void assert_has_in_order(const char *text, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_has(text, *parts);
        text = strstr(text, *parts) + strlen(*parts);
    }
}

static const char *conversation_titled(const char *title)
{
    return keep(text_trimmed(
        on_host(fmt("grep -l '\"title\":\"%s\"' ~/.dgc/conversations/*/*.jsonl", title))));
}

static const char *id_of(const char *conversation)
{
    return keep(text_trimmed(on_host(fmt("basename '%s' .jsonl", conversation))));
}

TEST(the_settings_are_in_force_and_survive_saving)
{
    move_in("project");
    set_variable("STORED", "passed");
    put("hidden.log", CANARY);
    const char *result =
        tool_gives(NO_ARGS, "bash", "{'command': 'cat hidden.log ~/data/file /proc/self/environ'}");
    assert_has(result, "granted");
    assert_has(result, "STORED=passed");
    assert_lacks(result, CANARY);
    assert_has(model_request(-1), js("'model':'stored-model'"));
    assert_has(model_request(-1), js("'max_tokens':777"));
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'git push origin'}"), "Bash(git push *)");

    const char *before = get("~/.dgc/config.json");
    assert_has(before, "of another program");
    in_shell("/model other\n");
    assert_has(get("~/.dgc/config.json"), js("'model': 'other'"));
    in_shell("/model stored-model\n");
    assert_string_equal(get("~/.dgc/config.json"), before);
}

TEST(no_value_stops_the_launch_under_a_key_that_it_ignored)
{
    struct buffer members = {0};
    const char *const *keys = ARGS("api_mode", "thinking", "prompt_cache", "prompt_cache_key",
                                   "provider_state", "notify", "notify_after", "subagent_api_mode");
    for (const char *const *key = keys; *key; key++)
        buffer_format(&members, "'%s': ['odd'], ", *key);
    configure(fmt("%s'Thinking': 1", keep(buffer_take(&members))));
    model_says("over");
    struct outcome outcome = dgc("", ARGS("-p", "go"));
    assert_string_equal(outcome.out, "over\n");
    for (const char *const *key = keys; *key; key++)
        assert_has(outcome.err, fmt("dgc: %s ", *key));
}

TEST(the_secrets_reach_the_model_and_the_mcp_server)
{
    move_in("project");
    configure("'mcp_servers': {'server': {'command': 'sh', 'env_names': ['TOKEN'], "
              "'args': ['-c', 'echo $TOKEN > ~/token']}}");
    model_says("over");
    assert_has(in_shell("go\n"), "over");
    assert_has(model_headers(-1), "Bearer made-up-key");
    assert_string_equal(get("~/token"), "made-up-token\n");
}

TEST(the_project_is_trusted_until_it_changes)
{
    move_in("project");
    assert_has(tool_gives(NO_ARGS, "list_dir", "{'path': '.'}"), "the hook ran");
    /* The first release did not read these, so a user's trust never depended on them. */
    put(".claude/settings.json", js("{'permissions': {'allow': ['Bash(touch *)']}}"));
    assert_has(tool_gives(NO_ARGS, "list_dir", "{'path': '.'}"), "the hook ran");
    assert_has(in_shell("/permissions\n"), "Bash(uname)");
    assert_has(tool_gives(NO_ARGS, "bash", "{'command': 'touch new'}"), "Denied");
    on_host("echo >> .dgc/hook");
    assert_lacks(tool_gives(NO_ARGS, "list_dir", "{'path': '.'}"), "the hook ran");
}

TEST(a_conversation_goes_on_with_every_message_on_every_wire)
{
    move_in("project");
    const char *file = conversation_titled("first prompt");
    const char *before = get(file);
    const char *const *messages =
        ARGS("first prompt", "expr 40 + 2", "absent", "42\\n", "No such file", "first answer",
             "second prompt", "expr 50 + 3", "53\\n", "second answer", "go on");
    model_says("over");
    assert_has(dgc("", ARGS("-c", "-p", "go on")).out, "over");
    assert_has_in_order(model_request(-1), messages);
    assert_has(model_request(-1),
               js("'reasoning_content':'an old thought','tool_calls':[{'id':'functions.bash:0'"));
    for (enum scripted_wire wire = MESSAGES; wire <= RESPONSES; wire++) {
        wire_configure(wire, "");
        wire_replies(wire, "over", NULL, ENDS_WHOLE);
        assert_has(dgc("", ARGS("-c", "-p", "again")).out, "over");
        assert_has_in_order(model_request(-1), messages);
        assert_lacks(model_request(-1), "an old thought");
    }
    assert_non_null(text_after(get(file), before));
}

TEST(what_a_conversation_replaced_or_took_back_stays_out)
{
    move_in("project");
    model_says("over");
    const char *id = id_of(conversation_titled("replaced prompt"));
    assert_has_in_order(in_shell(fmt("/resume\n/resume %s\ngo on\n", id)),
                        ARGS("first prompt", "replaced prompt", "over"));
    assert_has_in_order(model_request(-1),
                        ARGS("a summary", "later prompt", "later answer", "go on"));
    assert_lacks(model_request(-1), "replaced answer");
    assert_lacks(model_request(-1), "\"taken back");
}

TEST(the_history_is_recalled_and_added_to)
{
    move_in("project");
    const char *before = get("~/.dgc/history.jsonl");
    pane_start("");
    KEYS("Up");
    pane_shows("› /exit");
    KEYS("Up");
    assert_has(pane_shows("echo second line"), "echo café");
    KEYS("C-c");
    pane_lacks("echo second line");
    KEYS("C-r", "conn");
    pane_shows("/connect");
    KEYS("Escape");
    pane_lacks("conn");
    pane_enter("!expr 60 + 4");
    pane_shows("64");
    pane_finish();
    assert_has(text_after(get("~/.dgc/history.jsonl"), before), "!expr 60 + 4");
}

TEST(the_log_is_shown_and_added_to)
{
    move_in("project");
    const char *before = get("~/.dgc/sandbox.jsonl");
    const char *shown = in_shell("!: new\n/sandbox log\n");
    assert_has_in_order(shown, ARGS("echo café", "data", "STORED", "exit 7", "expr 40 + 2",
                                    "expr 50 + 3", ": new"));
    assert_lacks(shown, "echo three");
    assert_has(text_after(get("~/.dgc/sandbox.jsonl"), before), ": new");
}

static void assert_is_as_committed(void)
{
    assert_string_equal(on_host("git status --short --ignored"), "");
}

TEST(the_checkpoints_are_added_to_shown_undone_and_redone)
{
    move_in("turns");
    tool_gives(AUTO_MODE, "bash", "{'command': 'echo five > file.txt'}");
    assert_has(in_shell("/diff\n/undo\n"), "-four\n  | +five");
    assert_has(in_shell("/undo\n"), "The end of \"third\" was not recorded");
    assert_has(in_shell("/undo force\n/diff\n"), "-two\n  | +three");
    assert_string_equal(on_host("test ! -e made/new && cat file.txt added"), "three\nnew\n");
    in_shell("/undo\n/undo\n");
    assert_is_as_committed();
    in_shell("/redo\n/redo\n/redo\n/redo\n");
    assert_string_equal(on_host("cat file.txt added made/new; ls src"), "five\nnew\nnew\nkept\n");
}

static void assert_the_task_merges(void)
{
    const char *id =
        keep(text_trimmed(on_host(fmt("ls ~/.dgc/worktrees/%.16s", digest(scene.project)))));
    assert_has_in_order(in_shell(fmt("/tasks\n/tasks diff %s\n/tasks apply %s\n", id, id)),
                        ARGS("the stored task", "-one\n  | +two"));
    assert_string_equal(on_host("git status --short --ignored; cat link new/deep/f wanted.log"),
                        " M file.txt\n D gone\n M src/kept\n?? link\n?? new/\n!! wanted.log\n"
                        "two\nnew\nwanted\n");
    assert_false(exists(fmt("~/.dgc/worktrees/%.16s/%s", digest(scene.project), id)));
}

TEST(a_task_that_a_conflict_kept_merges)
{
    move_in("task");
    on_host("git checkout -q .");
    assert_the_task_merges();
}

TEST(a_task_that_a_crash_kept_merges)
{
    move_in("killed-task");
    assert_the_task_merges();
}

TEST(a_merge_that_was_cut_off_is_taken_back_and_can_be_repeated)
{
    move_in("cut-off");
    assert_string_equal(on_host("test ! -e gone && cat file.txt"), "two\n");
    assert_has(in_shell(""), "has been taken back");
    assert_is_as_committed();
    assert_the_task_merges();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_settings_are_in_force_and_survive_saving),
        CONFINED(no_value_stops_the_launch_under_a_key_that_it_ignored),
        CONFINED(the_secrets_reach_the_model_and_the_mcp_server),
        CONFINED(the_project_is_trusted_until_it_changes),
        CONFINED(a_conversation_goes_on_with_every_message_on_every_wire),
        CONFINED(what_a_conversation_replaced_or_took_back_stays_out),
        CONFINED(the_history_is_recalled_and_added_to),
        CONFINED(the_log_is_shown_and_added_to),
        CONFINED(the_checkpoints_are_added_to_shown_undone_and_redone),
        CONFINED(a_task_that_a_conflict_kept_merges),
        CONFINED(a_task_that_a_crash_kept_merges),
        CONFINED(a_merge_that_was_cut_off_is_taken_back_and_can_be_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
