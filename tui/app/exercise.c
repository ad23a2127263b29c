#include "tui/app/exercise.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/workspace/workspace.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "sandbox/roots_edit.h"
#include "tui/safe_text.h"

static const struct step {
    const char *tool;
    const char *arguments;
    /* What the result must hold, and what the host's a.txt must hold afterwards unless that is
     * NULL. */
    const char *result;
    const char *file;
    bool needs_remote;
} steps[] = {
    {"write_file", "{\"path\": \"a.txt\", \"content\": \"one\\n\"}", "Created", .file = "one"},
    {"edit_file", "{\"path\": \"a.txt\", \"old_string\": \"one\", \"new_string\": \"two\"}",
     "Changed", .file = "two"},
    {"multi_edit",
     "{\"path\": \"a.txt\", \"edits\": [{\"old_string\": \"two\", \"new_string\": \"three\"}]}",
     "Changed", .file = "three"},
    {"apply_patch", "{\"path\": \"a.txt\", \"patch\": \"@@\\n-three\\n+four\"}", "Changed",
     .file = "four"},
    {"bash", "{\"command\": \"cat a.txt; echo five > a.txt; exit 3\"}", "four\n[exit code 3]",
     .file = "five"},
    {"read_file", "{\"path\": \"a.txt\"}", .result = "1\tfive"},
    {"list_dir", "{}", .result = "a.txt\n"},
    {"glob", "{\"pattern\": \"*.txt\"}", .result = "a.txt\n"},
    {"grep", "{\"pattern\": \"f.ve\"}", .result = "a.txt:1:five"},
    {"download_file", "{\"path\": \"a.txt\"}", "Saved 5 bytes", .needs_remote = true},
    {"todo", "{\"todos\": [{\"content\": \"check\"}]}", .result = "0 of 1 done"},
    {"bash", "{\"command\": \"sleep 600\", \"timeout\": 1}", .result = "exit code 124"},
    {"bash", "{\"command\": \"sleep 600\", \"background\": true}", .result = "has the id 1"},
    {"bash_output", "{\"id\": \"1\"}", .result = "job 1: running"},
    {"bash_kill", "{\"id\": \"1\"}", .result = "job 1: interrupted"},
};

static void on_event(void *data, const struct event *event)
{
    if (event->kind == EVENT_NOTICE)
        complain("%s", event->text);
    else if (event->kind == EVENT_DONE && event->failed)
        error_set(data, "%s", event->text);
}

static void keep_only_the_backend(struct config *config, const char *scratch)
{
    struct settings *settings = &config->settings;
    replace_text(&config->host.project, xstrdup(scratch));
    replace_text(&config->host.directory, xstrdup(scratch));
    rules_release(&settings->rules);
    hooks_release(&settings->hooks);
    settings->policy.mode = SANDBOX_ON;
    settings->mode = MODE_AUTO;
    settings->checkpoints = settings->policy.keeps_cache = false;
}

static void remove_download(const char *result)
{
    const char *start = strstr(result, ", as /");
    AUTO_FREE char *folder = start ? path_parent(start + strlen(", as ")) : NULL;
    if (folder)
        directory_remove_tree(AT_FDCWD, folder);
}

static bool take_step(struct shell *shell, const struct step *step, struct error *error)
{
    agent_call_tool(shell->agent, step->tool, step->arguments);
    while (!shell->exiting && agent_is_busy(shell->agent))
        loop_step(shell->loop);
    if (shell->exiting)
        return error_set(error, "interrupted");
    if (error->message)
        return error_wrap(error, "%s", step->tool);
    const char *result = agent_last_result(shell->agent);
    AUTO_FREE char *path = path_join(shell->config->host.project, "a.txt");
    AUTO_FREE char *content = file_read_trimmed(path);
    if (!strstr(result, step->result))
        return error_set(error, "%s should have given \"%s\", but gave: %s", step->tool,
                         step->result, result);
    if (step->needs_remote)
        remove_download(result);
    return !step->file || text_equal(content, step->file) ||
           error_set(error, "what %s wrote did not reach this machine", step->tool);
}

static bool take_steps(struct shell *shell, struct error *error)
{
    AUTO(buffer) status = {0};
    shell_write_status(shell, false, &status);
    AUTO_FREE char *safe = safe_text(status.data);
    fputs(safe, stdout);
    if (sandbox_health(agent_sandbox(shell->agent)) != SANDBOX_WORKING)
        return error_set(error, "no tool was tried");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i].needs_remote && !workspace_is_remote(&shell->config->settings.policy))
            continue;
        bool passed = take_step(shell, &steps[i], error);
        printf("%s  %s\n", passed ? "ok  " : "FAIL", steps[i].tool);
        fflush(stdout);
        if (!passed)
            return false;
    }
    puts(
        "Not tried: task, skill and the tools that ask you; python, web_fetch and MCP tools, which "
        "run outside.");
    return true;
}

bool exercise_run(struct shell *shell, struct error *error)
{
    AUTO_FREE char *made =
        path_join(host_temporary_directory(&shell->config->host), "dgc-exercise-XXXXXX");
    AUTO_FREE char *scratch = mkdtemp(made) ? route_real_path(made) : NULL;
    if (!scratch)
        return error_system(error, "cannot make %s", made);
    keep_only_the_backend(shell->config, scratch);
    bool passed = shell_open(shell, &(struct view){.event = on_event, .data = error}, error) &&
                  take_steps(shell, error);
    shell_close(shell);
    directory_remove_tree(AT_FDCWD, scratch);
    if (!file_mode(scratch))
        roots_forget(&shell->config->host, scratch, NULL);
    return passed;
}
