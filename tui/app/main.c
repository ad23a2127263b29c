/* dgc-shell, which `dgc` becomes for the shell, -p, and whatever else needs a heavy library. */
#include <langinfo.h>
#include <locale.h>
#include <unistd.h>

#include "base/os.h"
#include "base/program.h"
#include "base/text.h"
#include "tui/app/exercise.h"
#include "tui/app/remote_run.h"
#include "tui/app/secrets_notice.h"
#include "tui/arguments.h"
#include "tui/lines/line_mode.h"
#include "tui/lines/one_turn.h"
#include "tui/safe_text.h"
#include "tui/screen/screen.h"
#include "worktree/git.h"

/* Only characters follow the locale; numbers in JSON must not. All text in dgc is UTF-8. */
static void choose_locale(void)
{
    setlocale(LC_CTYPE, "");
    if (!text_equal(nl_langinfo(CODESET), "UTF-8"))
        setlocale(LC_CTYPE, "C.UTF-8");
}

static bool serve(struct shell *shell, struct error *error)
{
    if (shell->arguments->exercise)
        return exercise_run(shell, error);
    if (shell->arguments->subcommand != SUBCOMMAND_REVIEW)
        secrets_notice_add(shell->config);
    if (shell->arguments->one_turn || shell->arguments->subcommand == SUBCOMMAND_REVIEW)
        return one_turn_run(shell, error);
    enum screen_outcome outcome =
        shell->arguments->classic ? SCREEN_IMPOSSIBLE : screen_run(shell, error);
    return outcome == SCREEN_IMPOSSIBLE ? line_mode_run(shell, error) : outcome == SCREEN_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    program_prepare();
    choose_locale();
    AUTO(arguments) arguments = {0};
    AUTO(config) config = {0};
    AUTO(error) error = {0};
    bool parsed = arguments_parse(&arguments, argv, &error);
    if (parsed && arguments.subcommand == SUBCOMMAND_RUN)
        return run_main(&arguments, remote_run);
    if (!parsed || !config_load(&config, environ, ".", &arguments.flags, &error)) {
        complain("%s", error.message);
        return STATUS_USAGE;
    }
    config.host.git = &confined_git;
    struct shell shell = {.arguments = &arguments, .config = &config};
    bool done = serve(&shell, &error);
    if (shell.ending_signal)
        signals_raise_default(shell.ending_signal);
    if (!done)
        complain("%s", error.message);
    if (shell.misused)
        return STATUS_USAGE;
    return done ? STATUS_DONE : STATUS_FAILED;
}
