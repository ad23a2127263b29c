/* `dgc` itself. It loads no heavy library, and hands over to dgc-shell for what needs one. */
#include <stdio.h>
#include <unistd.h>

#include "base/os.h"
#include "base/program.h"
#include "sandbox/backends/kubernetes/manifests.h"
#include "tui/front/clean.h"
#include "tui/front/doctor.h"
#include "tui/front/run.h"
#include "tui/keep/control.h"
#include "tui/safe_text.h"

static int start_shell(char **argv, enum exit_status on_failure)
{
    AUTO(error) error = {0};
    AUTO_FREE char *shell = program_find("dgc-shell", &error);
    if (shell) {
        execv(shell, argv);
        error_system(&error, "cannot start %s", shell);
    }
    complain("%s", error.message);
    return (int)on_failure;
}

static int print_manifests(const struct arguments *arguments)
{
    AUTO(config) config = {0};
    AUTO(error) error = {0};
    if (!config_load(&config, environ, ".", &arguments->flags, &error)) {
        complain("%s", error.message);
        return STATUS_USAGE;
    }
    AUTO_FREE char *text = manifests_text(&config.settings.policy, &config.host.environment);
    return fputs(text, stdout) < 0 || fflush(stdout) != 0 ? STATUS_FAILED : STATUS_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    program_prepare();
    AUTO(arguments) arguments = {0};
    AUTO(error) error = {0};
    if (!arguments_parse(&arguments, argv, &error)) {
        complain("%s. See dgc --help.", error.message);
        return arguments.subcommand == SUBCOMMAND_RUN ? STATUS_SANDBOX_FAILED : STATUS_USAGE;
    }
    if (arguments.help || arguments.version) {
        AUTO_FREE char *help = arguments_help();
        fputs(arguments.help ? help : "dgc " DGC_VERSION "\n", stdout);
        return STATUS_DONE;
    }
    if (arguments.subcommand == SUBCOMMAND_MANIFESTS)
        return print_manifests(&arguments);
    if (arguments.subcommand == SUBCOMMAND_CLEAN)
        return clean_main(&arguments);
    if (arguments.subcommand == SUBCOMMAND_STOP)
        return keep_stop_main();
    if (arguments.subcommand == SUBCOMMAND_DOCTOR && !arguments.exercise)
        return doctor_main(&arguments);
    if (arguments.subcommand != SUBCOMMAND_RUN)
        return start_shell(argv, STATUS_FAILED);
    int status = run_main(&arguments, NULL);
    return status == RUN_NEEDS_WRAPPER ? start_shell(argv, STATUS_SANDBOX_FAILED) : status;
}
