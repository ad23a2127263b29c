#include "tui/screen/external_editor.h"

#include <paths.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/random.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/unconfined.h"

enum {
    CHECK_MS = 30
};

/* A turn goes on meanwhile, and its commands must still be watched and timed. */
static bool await(const struct shell *shell, pid_t pid)
{
    int status = -1;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        if (shell->exiting)
            kill(pid, SIGHUP);
        loop_step_within(shell->loop, CHECK_MS);
    }
    return status == 0;
}

static bool edit_file(const struct shell *shell, const char *path, struct error *error)
{
    const struct strings *environment = &shell->config->host.environment;
    const char *editor = variables_get_filled(environment, "VISUAL");
    if (!editor)
        editor = variables_get_filled(environment, "EDITOR");
    if (!editor)
        editor = "vi";
    /* The variable is a command line, such as `code --wait`. The path stays an argument. */
    AUTO_FREE char *script = xformat("%s \"$1\"", editor);
    AUTO(strings) argv = {0};
    strings_add_each(&argv, _PATH_BSHELL, "-c", script, "sh", NULL);
    AUTO(unconfined) start = {0};
    const struct unconfined_spec spec = {&shell->config->host, &shell->config->settings.policy,
                                         UNCONFINED_SETTING, .argv = argv.items};
    if (!unconfined_prepare(&start, &spec, error))
        return error_wrap(error, "%s", editor);
    strings_add(&start.argv, path);
    const int fds[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    const struct child child = {start.argv.items, strings_vector(&start.environment), fds,
                                COUNT_OF(fds), .keeps_terminal = true};
    pid_t pid = child_start(&child, error);
    return pid > 0 &&
           (await(shell, pid) ||
            error_set(error, "%s failed, so the draft is as it was. EDITOR names the editor.",
                      editor));
}

char *external_editor_run(const struct shell *shell, const char *text, struct error *error)
{
    /* The file lies where no confined command can read or swap it. */
    const char *state = shell->config->host.state;
    AUTO_FREE char *suffix = random_hex(4);
    AUTO_FREE char *path = xformat("%s/prompt-%s.md", state, suffix);
    AUTO(buffer) before = {0};
    AUTO(buffer) after = {0};
    buffer_add_text(&before, text);
    bool edited = directory_make_private(state, error) &&
                  file_replace_private(path, &before, error) && edit_file(shell, path, error) &&
                  file_read(path, 16 * MIB, &after, error);
    unlink(path);
    return edited ? text_trimmed(buffer_text(&after)) : NULL;
}
