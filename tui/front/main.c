/* `dgc` itself. It loads no heavy library, and hands over to dgc-shell when a model is needed. */
#include <stdio.h>
#include <unistd.h>

#include "base/program.h"
#include "tui/front/doctor.h"
#include "tui/front/run.h"
#include "tui/safe_text.h"

static int start_shell(char **argv)
{
    AUTO(error) error = {0};
    AUTO_FREE char *shell = program_find("dgc-shell", &error);
    if (shell) {
        execv(shell, argv);
        error_system(&error, "cannot start %s", shell);
    }
    complain("%s", error.message);
    return STATUS_FAILED;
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
    if (arguments.subcommand == SUBCOMMAND_RUN)
        return run_main(&arguments);
    return arguments.subcommand == SUBCOMMAND_DOCTOR ? doctor_main(&arguments) : start_shell(argv);
}
