#include "sandbox/backends/microvm/scripts.h"

#include <signal.h>
#include <string.h>

#include "base/buffer.h"
#include "base/shell_words.h"
#include "base/variables.h"

/* Each script gets the job's name as $0. Its control group holds detached processes too. */
#define GROUP "/sys/fs/cgroup/$0"
#define PROVISIONED "/run/dgc/provisioned"
#define PROVISIONER "/run/dgc/provisioner"

static const char wrapper[] =
    "dgc_say() { printf '\\036%s %s\\n' \"$0\" \"$1\" >&3; }\n"
    /* This shell must not add a line such as "Killed" to the command's errors. */
    "exec 3>&2 2>/dev/null\n"
    "trap : HUP INT QUIT TERM USR1 USR2 ALRM\n"
    "(\n"
    "  exec 2>&3\n"
    "  set -e\n"
    "  mkdir " GROUP "\n"
    "  echo 0 >" GROUP "/cgroup.procs\n"
    /* Without this, the guest would for five seconds miss the host's changes to files. */
    "  echo 2 >/proc/sys/vm/drop_caches\n"
    "  eval \"unset " SCRIPTS_SETUP "; $" SCRIPTS_SETUP "\"\n"
    "  cd \"$1\" || { dgc_say directory; exit; }\n"
    "  unset OLDPWD\n"
    "  shift\n"
    "  case $1 in\n"
    "  */*) [ -e \"$1\" ] || { dgc_say missing; exit; }\n"
    "    [ -f \"$1\" ] && [ -x \"$1\" ] || { dgc_say denied; exit; } ;;\n"
    "  *) command -v -- \"$1\" >/dev/null || { dgc_say missing; exit; } ;;\n"
    "  esac\n"
    "  read -r dgc_pid dgc_rest </proc/self/stat\n"
    "  dgc_say \"started $dgc_pid\"\n"
    "  [ -z \"$dgc_merges\" ] || exec 2>&1\n"
    "  exec \"$@\" 3>&-\n"
    ")\n"
    "dgc_status=$?\n"
    "echo 1 >" GROUP "/cgroup.kill\n"
    "dgc_say \"exited $dgc_status\"\n"
    "rmdir " GROUP "\n";

/* Commands can start together in a reused guest, and their copies of the home would collide. The
 * first writes its name, and the others wait until it has finished or its job is gone. */
static const char await_provisioner[] =
    "while [ ! -e " PROVISIONED " ] && ! (set -C; echo \"$0\" >" PROVISIONER ") 2>/dev/null &&\n"
    "  [ -e " PROVISIONER " ] && [ -d \"/sys/fs/cgroup/$(cat " PROVISIONER ")\" ]; do :; done\n";

/* Signals are sent by name, since the host's numbers need not be Linux's. */
static const struct {
    int number;
    const char *name;
} signal_names[] = {{SIGHUP, "HUP"},   {SIGINT, "INT"},   {SIGQUIT, "QUIT"}, {SIGTERM, "TERM"},
                    {SIGUSR1, "USR1"}, {SIGUSR2, "USR2"}, {SIGALRM, "ALRM"}};

static bool is_shell_name(const char *name)
{
    return !name[strspn(name, SHELL_NAME_CHARACTERS)] && !strchr("0123456789", *name);
}

char *scripts_setup(const struct command_request *request, const char *provisioning,
                    bool merges_errors)
{
    struct buffer out = {0};
    buffer_add_text(&out, await_provisioner);
    buffer_format(&out,
                  "if [ ! -e " PROVISIONED " ]; then\n%s: >" PROVISIONED "\nfi\ndgc_merges=%s\n",
                  provisioning, merges_errors ? "yes" : "");
    for (size_t i = 0; i < request->variables.count; i++) {
        AUTO_FREE char *name = variable_name(request->variables.items[i]);
        AUTO_FREE char *value = shell_quote(variable_value(request->variables.items[i]));
        if (is_shell_name(name))
            buffer_format(&out, "export %s=%s\n", name, value);
    }
    return buffer_take(&out);
}

static void add_script(struct strings *out, struct guest_job job, const char *script)
{
    /* Without --stream, msb passes no input and holds all output until the end. */
    strings_add_each(out, "exec", "--stream", "--quiet", "--user", "0", NULL);
    if (script == wrapper)
        strings_add_each(out, "--env", SCRIPTS_SETUP, NULL);
    strings_add_each(out, job.guest, "--", "/bin/sh", "-c", script, job.name, NULL);
}

void scripts_add_command(struct strings *out, struct guest_job job,
                         const struct command_request *request)
{
    add_script(out, job, wrapper);
    strings_add(out, request->directory);
    strings_extend(out, &request->arguments);
}

bool scripts_add_signal(struct strings *out, struct guest_job job, int signal_number, long pid,
                        bool to_all)
{
    for (size_t i = 0; i < COUNT_OF(signal_names); i++) {
        if (signal_names[i].number != signal_number)
            continue;
        add_script(out, job, to_all ? "kill -s $1 $(cat " GROUP "/cgroup.procs)" : "kill -s $1 $2");
        strings_add(out, signal_names[i].name);
        strings_format(out, "%ld", pid);
        return true;
    }
    return false;
}

void scripts_add_end(struct strings *out, struct guest_job job)
{
    add_script(out, job, "echo 1 >" GROUP "/cgroup.kill || [ ! -d " GROUP " ]");
}
