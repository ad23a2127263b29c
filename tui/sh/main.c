/* dgc-sh, which is bash through `dgc run --keep`. Every argument is bash's. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "base/path.h"
#include "base/peer.h"
#include "base/program.h"
#include "base/route.h"
#include "base/text.h"
#include "base/variables.h"
#include "tui/front/run.h"
#include "tui/safe_text.h"

/* The second is its name where bubblewrap has mounted it. */
static const char *const supervisor_names[] = {"dgc-supervisor", "supervisor", NULL};

/* PATH comes second, since a user may have put this program there under bash's name. */
static const char *find_bash(void)
{
    return access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "bash";
}

/* The job server is descriptors or a file in /tmp, neither of which is in the boundary. */
static char *without_job_server(const char *flags)
{
    const char *start = strstr(flags, "--jobserver-");
    if (!start)
        return xstrdup(flags);
    return xformat("%.*s%s", (int)(start - flags), flags, start + strcspn(start, " "));
}

/* Without these, a recursive make would forget its options, and really build under `make -n`. */
static void pass_make_variables(struct strings *variables)
{
    static const char *const names[] = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        AUTO_FREE char *passed = value ? without_job_server(value) : NULL;
        if (passed)
            variables_set(variables, names[i], passed);
    }
}

/* SHELL may lead here through a link that the boundary does not show. */
static void pass_shell(struct strings *variables)
{
    const char *shell = getenv("SHELL");
    AUTO_FREE char *real = shell && *shell == '/' ? route_real_path(shell) : NULL;
    if (real && text_equal(path_name(real), "dgc-sh"))
        variables_set(variables, "SHELL", find_bash());
}

int main(int argc, char **argv)
{
    AUTO(strings) command = {0};
    strings_add(&command, find_bash());
    /* A dash before its name is how a shell is told that it is a login shell. */
    if (argc > 0 && argv[0][0] == '-')
        strings_add(&command, "--login");
    for (int i = 1; i < argc; i++)
        strings_add(&command, argv[i]);
    /* In a boundary, bash is confined already, and no keeper can be reached. */
    if (peer_is_confined_below(supervisor_names)) {
        AUTO(error) error = {0};
        execvp(command.items[0], strings_vector(&command));
        error_system(&error, "cannot start bash");
        complain("%s", error.message);
        return STATUS_NOT_FOUND;
    }
    program_prepare();
    AUTO(strings) variables = {0};
    pass_make_variables(&variables);
    pass_shell(&variables);
    const struct arguments arguments = {SUBCOMMAND_RUN, .command = command.items,
                                        .variables = &variables, .keep = true};
    return run_main(&arguments, NULL);
}
