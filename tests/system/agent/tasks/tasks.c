/* Sub-agents: what they can reach, and what becomes of their work. */
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

#define TEN_LINES "seq 10 > lines; git add .; git commit -qm lines"

TEST(sixteen_parallel_tasks_all_land)
{
    AUTO(strings) names = {0};
    on_host("seq 160 > lines; git add .; git commit -qm lines; mkdir ~/meeting");
    configure("'max_parallel_tasks': 16, 'sandbox_write_allow': ['~/meeting']");
    for (int i = 1; i <= 16; i++) {
        strings_format(&names, "t%d", i);
        task_will_run(
            keep(xstrdup(names.items[i - 1])),
            fmt("touch ~/meeting/%d; until [ $(ls ~/meeting | wc -l) = 16 ]; do sleep 0.1; done; "
                "sed -i '%ds/^/changed /' lines; echo %d > new%d; git add -A",
                i, i * 10, i, i));
    }
    const char *repository = fingerprint(".git");
    run_tasks((const char *const *)names.items);
    assert_string_equal(on_host("grep -c changed lines; cat new* | wc -l"), "16\n16\n");
    assert_string_equal(fingerprint(".git"), repository);
    assert_has(model_request(-1), "t16 is done");
    assert_no_task_is_left();
}

TEST(no_more_run_at_once_than_the_setting_says)
{
    on_host("mkdir ~/meeting");
    configure("'max_parallel_tasks': 1, 'sandbox_write_allow': ['~/meeting']");
    task_will_run("a", "sleep 0.3; touch ~/meeting/a");
    task_will_run("b", "ls ~/meeting");
    assert_has(run_tasks(ARGS("a", "b")), "nothing to change");
    assert_has(task_saw("b"), "a\n");
}

TEST(the_parents_files_are_out_of_reach)
{
    put(".env", CANARY);
    put("file.txt", CANARY);
    on_host("echo .env > .git/info-exclude; mkdir -p .git/info; mv .git/info-exclude "
            ".git/info/exclude");
    configure(fmt("'sandbox_read_allow': ['~/code', '%s']", at(".env")));
    const char *script =
        fmt("ln -s %s link; cat file.txt .env link %s; rm link", at(".env"), at("file.txt"));
    model_select("one");
    model_runs(script);
    model_calls("read_file", fmt("{'path': '%s'}", at(".env")));
    model_calls("grep", fmt("{'pattern': 'canary', 'path': '%s'}", scene.project));
    model_runs(fmt("ln -s %s link", at(".env")));
    model_calls("read_file", "{'path': 'link'}");
    model_calls("grep", "{'pattern': 'canary'}");
    model_calls("write_file", fmt("{'path': '%s', 'content': ''}", at("file.txt")));
    model_calls("task", "{'description': 'x', 'prompt': 'y'}");
    model_says("done");
    model_select("");
    assert_has(run_tasks(ARGS("one")),
               "did not have the project's uncommitted changes in: file.txt.");
    model_select("one");
    assert_lacks(model_request(-1), CANARY);
    assert_has(model_last_message(1), "one\n");
    for (int i = 2; i <= 3; i++)
        assert_has(model_last_message(i), "stay inside its worktree");
    assert_has(model_last_message(8), "only the main agent");
    assert_lacks(model_request(0), js("'name':'task'"));
    assert_string_equal(get("file.txt"), CANARY);

    on_host("rm link");
    configure("'sandbox': false");
    run_task(script);
    assert_has(task_saw("one"), CANARY);
}

TEST(git_reads_and_stages_but_cannot_commit_or_touch_the_parent)
{
    on_host(TEN_LINES "; git tag v1; git branch other");
    const char *repository = fingerprint(".git");
    run_task(
        fmt("set -e; git log --oneline v1 other; git show -s main; git blame lines >/dev/null; "
            "echo x > file.txt; git diff; git restore file.txt; git mv lines moved; git rm -q "
            "file.txt; "
            "echo n > new; git add new; git status --short; "
            "git commit -nqm x || echo refused; git -c core.hooksPath=/dev/null commit -qm x || "
            "echo again; "
            "git stash || echo unstashed; touch %s/x || echo sealed; git log --oneline | wc -l",
            at(".git")));
    const char *saw = task_saw("one");
    static const char *const parts[] = {"+x\n",
                                        "D  file.txt\nR  lines -> moved\nA  new\n",
                                        "sub-agent cannot commit",
                                        "refused",
                                        "again",
                                        "unstashed",
                                        "sealed\n2\n[exit code 0]"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(saw, parts[i]);
    assert_string_equal(fingerprint(".git"), repository);
    assert_string_equal(on_host("git status --short"), " D file.txt\n D lines\n?? moved\n?? new\n");
}

TEST(every_kind_of_change_is_merged_with_the_parents_own)
{
    on_host("seq 100 > renamed; seq 200 300 > fled; seq 10 > both; echo x | tee gone script secret "
            "kind > /dev/null; "
            "mkdir dir; echo x > dir/f; ln -s file.txt link; printf 'a\\0b' > binary; git add .; "
            "git commit -qm more; "
            "sed -i 1s/^/mine/ renamed both; mv fled arrived; chmod 640 both; echo staged > "
            "staged; git add staged");
    const char *index = on_host("cksum .git/index .git/refs/heads/main");
    assert_has(
        run_task(
            "mv renamed 'new name'; echo theirs | tee -a both fled; rm gone; chmod +x script; "
            "chmod 600 secret; "
            "rm kind; mkdir kind; echo y > kind/f; rm -r dir; echo z > dir; ln -sfn both link; "
            "printf 'c\\0d' > binary; touch $'odd\\xff\\nname' file.txt"),
        "Applied to the project");
    assert_string_equal(on_host("head -1 'new name'; sed -n '1p;$p' both; tail -1 arrived; cat "
                                "kind/f dir; readlink link; "
                                "tr '\\0' - < binary; stat -c ' %a' both secret; test -x script -a "
                                "-e $'odd\\xff\\nname'"),
                        "mine1\nmine1\ntheirs\ntheirs\ny\nz\nboth\nc-d 640\n 600\n");
    assert_false(exists("renamed") || exists("gone") || exists("fled"));
    assert_string_equal(on_host("cksum .git/index .git/refs/heads/main"), index);
    assert_no_task_is_left();
}

TEST(line_ends_modes_and_empty_files_do_not_mislead_the_merge)
{
    on_host(
        "printf 'a\\r\\nb\\r\\n' > dos; seq 50 > secret; echo 'dos text=auto' > .gitattributes; "
        "mkdir x; touch x/init; git add . 2>&1; git commit -qm x; chmod 600 secret");
    assert_has(run_task("sed -i s/a/c/ dos; mv secret moved"), "Applied");
    assert_string_equal(on_host("cat dos; stat -c %a moved"), "c\r\nb\r\n600\n");
    assert_has(run_task("rm secret"), "conflicts with the project");
    put("x/init", "mine");
    assert_has(run_task("rm -r x; mkdir y; touch y/init"), "conflicts with the project in x/init");
}

TEST(ignored_files_come_along_when_they_are_plainly_work)
{
    on_host("printf 'build/\\n*.log\\n' > .gitignore; git add .; git commit -qm ignore");
    const char *result = run_task("mkdir build; mv file.txt build; touch build/junk; echo hours > "
                                  "result.log; git init -q nested; touch nested/f");
    assert_has(result, "discarded: build/junk, nested/.git.");
    assert_string_equal(on_host("cat build/* result.log nested/f"), "one\nhours\n");
}

TEST(a_conflict_keeps_both_sides_until_the_user_decides)
{
    put("file.txt", "mine\n");
    const char *result = run_task("echo theirs > file.txt; echo new > new");
    assert_has(result, "conflicts with the project in file.txt");
    assert_has(result, "+theirs");
    assert_string_equal(get("file.txt"), "mine\n");
    assert_false(exists("new"));

    on_host("git commit -q --amend -am other; git reflog expire --expire=now --all; git gc -q "
            "--prune=now");
    const char *id = kept_id();
    const char *output = in_shell(fmt("/tasks\n/tasks diff %s\n/tasks apply %s\n", id, id));
    assert_has(output, "1 kept task waits");
    assert_has(output, fmt("%s  one  [kept]", id));
    assert_has(output, "| -one\n  | +theirs");
    assert_has(output, "Nothing was applied");
    in_shell(fmt("/tasks apply %s markers\n", id));
    assert_string_equal(get("file.txt"), "<<<<<<< project\nmine\n=======\ntheirs\n>>>>>>> task\n");
    assert_true(exists("new"));
    assert_no_task_is_left();
    in_shell("/undo\n");
    assert_string_equal(get("file.txt"), "mine\n");
}

static void assert_kept_and_drop(const char *result, const char *reason)
{
    assert_has(result, reason);
    assert_has(result, "The work is kept");
    assert_false(exists("harmless"));
    assert_has(in_shell(fmt("/tasks apply %s\n", kept_id())), "Nothing was applied");
    assert_has(in_shell(fmt("/tasks drop %s\n", kept_id())), "Dropped");
    assert_no_task_is_left();
}

TEST(nothing_lands_through_a_link_on_a_protected_path_or_against_a_rule)
{
    on_host("ln -s ~/private escape; git config core.hooksPath tools/hooks");
    assert_kept_and_drop(run_task("touch harmless; mkdir escape; echo x > escape/planted"),
                         "a link or a file on the way");
    assert_false(exists("~/private/planted"));
    assert_kept_and_drop(
        run_task(
            "touch harmless; mkdir evil; touch evil/x; ln -s evil tools; sleep 0.1; ls tools* -d"
            "; rm -rf tools*; touch tools"),
        "is protected");
    configure("'permissions': {'deny': ['Edit(/generated/**)']}");
    assert_kept_and_drop(run_task("touch harmless; mkdir generated; touch generated/x"),
                         "the deny rule");
    configure("'sandbox': false");
    assert_kept_and_drop(run_task("touch harmless; mkdir .dgc; echo {} > .dgc/config.json"),
                         "is protected");
}

TEST(without_the_right_to_edit_the_work_is_kept)
{
    task_will_run("one", "echo two > file.txt");
    const char *result = tool_gives(ARGS("--allow-tool", "Bash"), "task",
                                    "{'description': 'd', 'prompt': 'one: go'}");
    assert_has(result, "nobody to ask (--mode acceptEdits");
    assert_has(dgc(fmt("/tasks apply %s\n", kept_id()), ARGS("--sandbox", "read-only")).all,
               "read-only");
    assert_string_equal(get("file.txt"), "one\n");
    assert_has(in_shell(fmt("/tasks apply %s\n/tasks apply ../x\n", kept_id())),
               "There is no task");
    assert_string_equal(get("file.txt"), "two\n");
}

TEST(an_interrupted_or_failed_task_is_kept_and_its_processes_end)
{
    task_will_run("one", fmt("echo work > made; %s", sleeper()));
    model_starts_tasks(ARGS("one"));
    struct process *turn = start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", "go")));
    await(sleeper_runs());
    assert_has(in_shell(fmt("/tasks drop %s\n", kept_id())), "is running");
    kill(turn->pid, SIGINT);
    assert_has(finish(turn).err, "it was interrupted; kept");
    assert_int_equal(unconfined(sleeper_is_gone()).status, 0);
    assert_false(exists("made"));
    in_shell(fmt("/tasks apply %s\n", kept_id()));
    assert_string_equal(get("made"), "work\n");

    model_select("two");
    model_runs("touch second");
    model_select("");
    assert_has(run_tasks(ARGS("two")), "the sub-agent failed");
    assert_has(in_shell(fmt("/tasks diff %s\n", kept_id())), "added second");
}

TEST(it_can_start_from_the_working_tree_and_share_ignored_folders)
{
    on_host("printf 'deps/\\n.env\\n*.log\\n' > .gitignore; touch gone; git add .; git commit -qm "
            "ignore; rm gone; mkdir deps");
    put("file.txt", "dirty\n");
    put("untracked", "new\n");
    put("deps/library", "shared\n");
    put("deps/token", CANARY);
    put(".env", CANARY);
    put("hidden", CANARY);
    configure("'subagent_base': 'working-tree', 'subagent_link_paths': ['deps', 'absent'], "
              "'sandbox_hide': ['hidden', 'deps/token']");
    model_select("one");
    model_runs("cat file.txt untracked deps/library; cat .env hidden deps/token; test -e gone || "
               "echo gone; "
               "touch deps/x || echo sealed; echo x > file.txt; git restore .; git clean -fdq; "
               "echo more >> file.txt; touch build.log");
    model_calls("grep", "{'pattern': 'shared|canary', 'path': 'deps'}");
    model_calls("write_file", "{'path': 'deps/library', 'content': ''}");
    model_calls("write_file", "{'path': 'report.log', 'content': 'asked for'}");
    model_says("done");
    model_select("");
    assert_has(run_tasks(ARGS("one")), "but discarded: build.log.");
    model_select("one");
    assert_has(model_last_message(1), "dirty\nnew\nshared\n");
    assert_has(model_last_message(1), "gone\n");
    assert_has(model_last_message(1), "sealed");
    assert_has(model_last_message(2), "library:1:shared");
    assert_has(model_last_message(3), "can only read");
    assert_lacks(model_request(-1), CANARY);
    assert_string_equal(get("file.txt"), "dirty\nmore\n");
    assert_string_equal(get("report.log"), "asked for");
    assert_true(exists("untracked") && !exists("gone"));

    put("source/a", "");
    configure("'subagent_link_paths': ['source']");
    model_select("");
    assert_has(run_task("true"), "only folders that git ignores");
    assert_no_task_is_left();
}

TEST(trusted_hooks_run_in_the_worktree_as_they_were_trusted)
{
    put_program(".dgc/guard", "#!/bin/sh\nexit 0\n");
    on_host("git add .; git commit -qm old");
    put_program(".dgc/guard", "#!/bin/sh\necho \"blocked in $PWD\"; exit 1\n");
    put(".dgc/config.json",
        js("{'hooks': {'PreToolUse': [{'matcher': 'bash', 'command': '.dgc/guard'}]}}"));
    dgc("", ARGS("--trust"));
    assert_has(run_task("touch x"), "nothing to change");
    assert_has(task_saw("one"), fmt("blocked in %s/", at("~/.dgc/worktrees")));
}

TEST(the_main_key_does_not_go_to_a_subagents_other_endpoint)
{
    set_variable("DGC_API_KEY", "main-" CANARY);
    configure(fmt("'subagent_base_url': '%s/other', 'subagent_model': 'small'", model_url()));
    run_task("env");
    model_select("one");
    assert_has(model_headers(0), "/other/");
    assert_lacks(model_headers(0), CANARY);
    assert_has(model_request(0), js("'model':'small'"));
    set_variable("DGC_SUBAGENT_API_KEY", "its-own-key-0123456789");
    run_task("env");
    assert_lacks(task_saw("one"), "its-own-key");
    model_select("one");
    assert_has(model_headers(0), "Bearer its-own-key");
}

static void answer(const char *label, const char *key)
{
    pane_shows(label);
    pane_shows("y yes");
    KEYS(key);
}

TEST(each_task_has_a_card_and_its_questions_are_labelled)
{
    task_will_run("a", "until test -e ~/go/a; do sleep 0.02; done; echo a > from-a");
    model_select("b");
    model_calls("read_file", "{'path': 'file.txt'}");
    model_sends(200, "", true);
    model_select("");
    model_starts_tasks(ARGS("a", "b"));
    configure("'sandbox_write_allow': ['~/go']");
    put("~/go/a", "");
    pane_start("");
    pane_enter("go");
    answer("Run this command? It will run sandboxed\n  For the task \"a\"\n", "y");
    answer("  For the task \"a\"\n  │ Its changes, into the project\n  │ added from-a\n", "y");
    pane_shows("  └ applied · sandboxed");
    pane_shows("○ Task b\n  │ Read file.txt\n  └ running · sandboxed");
    assert_string_equal(get("from-a"), "a\n");
    KEYS("Escape");
    pane_lacks("Esc stops");
    assert_no_task_is_left();
    pane_finish();
}

TEST(tightening_the_sandbox_reaches_a_running_task)
{
    model_select("one");
    model_runs(sleeper());
    model_runs("touch late || echo sealed");
    model_says("done");
    model_select("");
    model_starts_tasks(ARGS("one"));
    model_says("finished");
    pane_start("--mode auto");
    pane_enter("go");
    await(sleeper_runs());
    pane_enter("/sandbox read-only");
    pane_shows("finished");
    assert_has(task_saw("one"), "sealed");
    pane_finish();
}

TEST(no_command_leaves_a_sub_agents_sandbox)
{
    model_select("one");
    model_calls("bash", "{'command': 'touch ~/escaped', 'outside_reason': 'it must'}");
    model_says("done");
    model_select("");
    run_tasks(ARGS("one"));
    assert_has(task_saw("one"), "no command leaves a sub-agent's sandbox");
    assert_false(exists("~/escaped"));
}

TEST(the_diff_of_a_merge_names_what_it_leaves_out_and_shows_source_with_a_nul)
{
    put("file.txt", "mine\n");
    const char *result = run_task("echo theirs > file.txt; printf '//\\0\\nrun();\\n' > a.js; "
                                  "echo 'conf*' > .gitignore; touch conftest.py");
    const char *const diffs[] = {result, in_shell(fmt("/tasks diff %s\n", kept_id()))};
    for (size_t i = 0; i < COUNT_OF(diffs); i++) {
        assert_has(diffs[i], "=== left out conftest.py, which git ignores");
        assert_has(diffs[i], "+run();");
    }
}

TEST(a_link_into_the_worktree_leads_into_the_project_afterwards)
{
    const char *result = run_task("echo work > made; ln -s \"$PWD/made\" file; ln -s \"$PWD\" top; "
                                  "ln -s /usr/bin other; ln -s made near");
    assert_has(result, "now lead into the project: file, top");
    assert_string_equal(on_host("readlink file top other near"),
                        fmt("%s/made\n%s\n/usr/bin\nmade\n", scene.project, scene.project));
    assert_no_task_is_left();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(sixteen_parallel_tasks_all_land),
        CONFINED(no_more_run_at_once_than_the_setting_says),
        CONFINED(the_parents_files_are_out_of_reach),
        CONFINED(git_reads_and_stages_but_cannot_commit_or_touch_the_parent),
        CONFINED(every_kind_of_change_is_merged_with_the_parents_own),
        CONFINED(line_ends_modes_and_empty_files_do_not_mislead_the_merge),
        CONFINED(ignored_files_come_along_when_they_are_plainly_work),
        CONFINED(a_conflict_keeps_both_sides_until_the_user_decides),
        CONFINED(nothing_lands_through_a_link_on_a_protected_path_or_against_a_rule),
        CONFINED(without_the_right_to_edit_the_work_is_kept),
        CONFINED(an_interrupted_or_failed_task_is_kept_and_its_processes_end),
        CONFINED(it_can_start_from_the_working_tree_and_share_ignored_folders),
        CONFINED(trusted_hooks_run_in_the_worktree_as_they_were_trusted),
        CONFINED(the_main_key_does_not_go_to_a_subagents_other_endpoint),
        CONFINED(each_task_has_a_card_and_its_questions_are_labelled),
        CONFINED(tightening_the_sandbox_reaches_a_running_task),
        CONFINED(no_command_leaves_a_sub_agents_sandbox),
        CONFINED(the_diff_of_a_merge_names_what_it_leaves_out_and_shows_source_with_a_nul),
        CONFINED(a_link_into_the_worktree_leads_into_the_project_afterwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
