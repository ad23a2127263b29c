#include "tests/support/pod_turns.h"

#include <signal.h>

#include "tests/support/tasks.h"

void check_turn_with_every_tool(void)
{
    static const char *const calls[][3] = {
        {"bash",
         "{'command': 'pwd; ls; git status --short; git diff | tail -1; git log --format=%s'}",
         "/workspace\nfile.txt\nold.txt\n M file.txt\n+dirty\nsecond\n[exit code 0]"},
        {"write_file", "{'path': '/workspace/sub/a.txt', 'content': 'one\\n'}",
         "Created sub/a.txt"},
        {"edit_file", "{'path': 'sub/a.txt', 'old_string': 'one', 'new_string': 'two'}", "Changed"},
        {"multi_edit",
         "{'path': 'sub/a.txt', 'edits': [{'old_string': 'two', 'new_string': 'three'}]}",
         "Changed"},
        {"apply_patch", "{'path': 'old.txt', 'patch': '*** Delete File: old.txt'}", "Removed"},
        {"bash",
         "{'command': 'chmod +x sub/a.txt; ln -s sub link; mkdir out; echo three > out/x; echo "
         "report > /outputs/r'}",
         "[exit code 0]"},
        {"read_file", "{'path': 'link/a.txt'}", "1\tthree"},
        {"list_dir", "{}", "file.txt\nlink@\nout/\nsub/\n"},
        {"glob", "{'pattern': '*.txt'}", "file.txt\nsub/a.txt\n"},
        {"grep", "{'pattern': 'three|dirty'}", "file.txt:2:dirty\nsub/a.txt:1:three\n"},
        {"grep", "{'pattern': 'three', 'path': 'out'}", "out/x:1:three\n"},
        {"bash", "{'command': 'cp sub/a.txt /tmp/a; echo more >> sub/a.txt'}", "[exit code 0]"},
        {"write_file", "{'path': 'sub/a.txt', 'content': ''}", "changed since you last saw it"},
        {"bash", "{'command': 'cat /tmp/a > sub/a.txt'}", "[exit code 0]"},
        {"download_file", "{'path': '/outputs/r'}", "Saved 7 bytes"},
        {"todo", "{'todos': []}", "0 of 0"},
        {"bash", "{'command': 'sleep 600', 'timeout': 0.2}", "exit code 124"},
        {"bash", "{'command': 'sleep 600', 'background': true}", "has the id 1"},
        {"bash_output", "{'id': '1'}", "running"},
        {"bash_kill", "{'id': '1'}", "interrupted"},
    };
    put(".gitignore", "out\n.env\n");
    put(".env", CANARY);
    put("old.txt", "old\n");
    on_host("git add .; git commit -qm second; echo dirty >> file.txt");
    configure(KUBERNETES ", 'hooks': {'Stop': [{'command': 'pwd > hooked'}]}");
    const char *repository = fingerprint(".git");
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        model_calls(calls[i][0], calls[i][1]);
    model_says("over");
    struct outcome outcome = dgc("", ARGS("-p", "go", "--mode", "auto"));
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_has(model_last_message((int)i + 1), calls[i][2]);
    assert_has(outcome.all, "[applied]");
    assert_int_equal(outcome.status, 0);
    assert_has(model_system_prompt(0), "The project is /workspace");
    assert_string_equal(
        on_host("test -x link/a.txt && cat link/a.txt hooked .env; ls; cat ~/.dgc/downloads/*/r"),
        "three\n/workspace\n" CANARY "file.txt\nhooked\nlink\nsub\nreport\n");
    assert_string_equal(fingerprint(".git"), repository);
    assert_no_task_is_left();
}

void check_lost_pod(const char *evict)
{
    configure(KUBERNETES);
    model_runs_each(ARGS("echo one > first", "echo two >> first",
                         "touch last; echo waits-$((6 * 7)); sleep 600", "touch never"));
    struct process *shell = start(dgc_argv(AUTO_MODE));
    type(shell, "go\n");
    expect(shell, "waits-42");
    assert_string_equal(get("first"), "one\ntwo\n");
    on_host(evict);
    expect(shell, "lost, and with it the changes of the call bash(touch last;");
    assert_string_equal(on_host("ls"), "file.txt\nfirst\n");
    assert_has(converse(shell, "!ls | xargs"), "file.txt first\n");
    assert_has(converse(shell, "/undo"), "deleted first\n");
    model_says("over");
    converse(shell, "again");
    assert_has(model_last_message(-1), "the call bash(touch last;");
    finish(shell);
    assert_no_task_is_left();
}

void check_resumed_conversation(void)
{
    configure(KUBERNETES);
    model_runs_each(ARGS("touch saved", "echo work | tee running /tmp/own; echo waits-$((6 * 7)); "
                                        "sleep 600"));
    struct process *shell = start(dgc_argv(AUTO_MODE));
    type(shell, "go\n");
    expect(shell, "waits-42");
    /* As in a crash of the machine, the driver gets no time to delete the claim. */
    on_host(fmt("kill -STOP %1$d; for child in $(cat /proc/%1$d/task/*/children); do "
                "if grep -qs dgc-kubernetes /proc/$child/comm; then kill -9 $child; fi; done",
                (int)shell->pid));
    kill(shell->pid, SIGKILL);
    finish(shell);
    const char *look = "!cat /tmp/own; ls | xargs\n";
    assert_lacks(dgc(look, ARGS("--continue", "--sandbox", "read-only")).all, "outlived");
    assert_no_task_is_left();
    struct outcome outcome = dgc(look, ARGS("--continue"));
    assert_has(outcome.all, "The pod outlived an earlier dgc");
    assert_has(outcome.out, "work\nfile.txt saved\n");
    assert_false(exists("running"));
    in_shell(fmt("/mode acceptEdits\n/tasks apply %s\n", kept_id()));
    assert_string_equal(get("running"), "work\n");
}

const char *listeners_of(pid_t pid)
{
    return on_host(fmt("walk() { readlink /proc/$1/fd/* | sed -n 's/^socket:.\\(.*\\).$/\\1/p';"
                       "  for child in $(cat /proc/$1/task/*/children); do walk $child; done; };"
                       "walk %d >~/sockets; test -s ~/sockets || exit;"
                       "cat /proc/net/tcp* | awk '$4 == \"0A\"' | grep -wFf ~/sockets || :",
                       (int)pid));
}

void check_parallel_tasks(int count)
{
    AUTO(strings) names = {0};
    configure(fmt(KUBERNETES ", 'max_parallel_tasks': %d", count));
    for (int i = 0; i < count; i++) {
        strings_format(&names, "task%d", i);
        task_will_run(names.items[i], fmt("git status --short; ls /tmp/own-* 2>/dev/null; touch "
                                          "/tmp/own-%d; echo %d > made-%d",
                                          i, i, i));
    }
    run_tasks((const char *const *)strings_vector(&names));
    for (int i = 0; i < count; i++) {
        assert_string_equal(task_saw(names.items[i]), "[exit code 0]");
        assert_string_equal(get(fmt("made-%d", i)), fmt("%d\n", i));
    }
    assert_no_task_is_left();
}
