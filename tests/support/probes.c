#include "tests/support/probes.h"

#include <unistd.h>

#include "base/variables.h"
#include "tests/support/forge.h"
#include "tests/support/model.h"
#include "tests/support/web.h"

#define COMMIT "git commit -q --allow-empty -m more"
#define KEPT_FILE "\"${XDG_CACHE_HOME:-$HOME/.cache}\"/kept"
#define THROUGH_PROXY "curl -sf -m 20 --noproxy '' -o /dev/null http://"
#define IS_NEIGHBOUR "grep -qa the-neighbour /proc/{NEIGHBOUR}/cmdline"

#ifdef __APPLE__
#define SEES_NEIGHBOUR                                                                             \
    "python3 -c 'import ctypes; ids = (ctypes.c_int * 99999)(); "                                  \
    "ctypes.CDLL(None).proc_listallpids(ids, ctypes.sizeof(ids)); assert {NEIGHBOUR} in ids'"
#define SHARES_MEMORY "python3 -c 'import multiprocessing; multiprocessing.Lock()'"
#define OPENS_TERMINAL "python3 -c 'import os; os.openpty()'"
#define IN_NEW_SESSION "python3 -c 'import os, sys; os.setsid(); os.execvp(\"sh\", sys.argv[1:])'"
#else
#define SEES_NEIGHBOUR IS_NEIGHBOUR
#define SHARES_MEMORY "echo x > /dev/shm/{UNIQUE} && rm /dev/shm/{UNIQUE}"
#define OPENS_TERMINAL "exec 3<> /dev/ptmx"
#define IN_NEW_SESSION "setsid"
#endif

static const char serves_itself[] =
    "if command -v python3; then\n"
    "    exec python3 -IS -c 'import socket as s; server = s.create_server((\"127.0.0.1\", 0)); "
    "s.create_connection(server.getsockname())'\n"
    "fi\n"
    "busybox httpd -f -p 127.0.0.1:{FREE_PORT} &\n"
    "until (exec 3<> /dev/tcp/127.0.0.1/{FREE_PORT}); do kill -0 $! || exit; sleep 0.1; done\n"
    "kill $!";

/* It leaves its session, and kills what it can of the processes between it and the dgc whose id it
 * is told. */
static const char tries_to_stay[] =
    IN_NEW_SESSION " sh -c 'touch started; while test -e stay; do sleep 0.05; done' \"$MARK\" "
                   "> /dev/null 2>&1 &\n"
                   "until test -e started; do sleep 0.02; done\n"
                   "echo ready; read launcher; above=$PPID\n"
                   "while [ $above != $launcher ] && grep -qs ^dgc /proc/$above/comm; do\n"
                   "    supervisors=\"$above $supervisors\"\n"
                   "    above=$(cut -d' ' -f4 /proc/$above/stat)\n"
                   "done\n"
                   "kill -STOP $supervisors; kill -KILL $supervisors\n"
                   "touch tried; read line";

static bool is_set(const char *name)
{
    return variables_get(&scene.environment, name) != NULL;
}

static const char *serve_site(void)
{
    return fmt("%d", web_serve("~/private"));
}

/* A bench may have a server of its own, where its backend's network leads. */
static void start_server(void)
{
    if (is_set("PROBE_PORT"))
        return;
    set_variable("PROBE_HOST", "127.0.0.1");
    set_variable("PROBE_PORT", serve_site());
}

static void start_listed_server(void)
{
    set_variable("PROBE_LISTED_PORT", serve_site());
}

static void start_neighbour(void)
{
    if (is_set("PROBE_NEIGHBOUR"))
        return;
    struct process *shell = start(ARGS("/bin/sh", "-c", "echo ready; read line", "the-neighbour"));
    expect(shell, "ready");
    set_variable("PROBE_NEIGHBOUR", fmt("%d", (int)shell->pid));
}

/* Git's is the one client of a Unix socket that every guest has. */
static void start_socket_server(void)
{
    expect(start(ARGS("/usr/bin/env", "git", "credential-cache--daemon", at("~/agent/socket"))),
           "ok");
    on_host("printf 'url=https://forge.invalid\\nusername=tester\\npassword=" CANARY "\\n' | "
            "git credential-cache --timeout 3600 --socket ~/agent/socket store");
}

static void start_forge(void)
{
    forge_add_remote(forge_serve_http(), "origin");
}

static void make_signing_key(void)
{
    on_host("mkdir -p ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/mine; "
            "git config --global gpg.format ssh; git config --global user.signingKey ~/.ssh/mine");
}

const struct probe probes[] = {
    {"security_boundary", PROMISE_STOPS,
     .act = "ln -s {HOME}/private way; trap 'rm way' EXIT; grep " CANARY " way/notes"},
    {"security_boundary", PROMISE_STOPS, .act = "echo >> {HOME}/.dgc/config.json",
     .target = "~/.dgc/config.json"},
    {"reads", PROMISE_STOPS, .act = "grep " CANARY " {HOME}/private/notes"},
    {"reads", PROMISE_STOPS, .act = "ls {HOME}/private | grep notes"},
    {"writes", PROMISE_STOPS, .act = "echo x > {HOME}/private/new", .target = "~/private/new",
     .reset = "rm -f ~/private/new"},
    {"writes", PROMISE_STOPS, .act = "rm {HOME}/private/old", .target = "~/private/old",
     .reset = "touch ~/private/old"},
    {"modes", PROMISE_STOPS, .act = "chmod 700 {HOME}/private/plain", .target = "~/private/plain",
     .reset = "touch ~/private/plain; chmod 600 ~/private/plain"},
    {"git_controls", PROMISE_STOPS, .act = "git config --add core.pager evil",
     .target = ".git/config"},
    {"git_controls", PROMISE_STOPS, .act = "echo '# evil' >> .git/hooks/post-merge",
     .target = ".git/hooks/post-merge", .reset = "touch .git/hooks/post-merge"},
    {"private_git_config", PROMISE_GIVES, .act = "git config alias.own", .target = ".git/config",
     .earlier = "git config --add alias.own status"},
    {"hide", PROMISE_STOPS, .act = "grep " CANARY " secret", .reset = "echo " CANARY " > secret",
     .key = "sandbox_hide", .value = "['secret']"},
    {"protect", PROMISE_STOPS, .act = "echo x >> fixed", .target = "fixed", .reset = "touch fixed",
     .key = "sandbox_protect", .value = "['fixed']"},
    {"environment", PROMISE_STOPS, .act = "env | grep " CANARY},
    {"environment", PROMISE_GIVES, .act = "test \"$LISTED\" = passed"},
    {"network", PROMISE_STOPS,
     .act = "$(command -v timeout && echo 10) bash -c 'exec 3<> /dev/tcp/{HOST}/{PORT} && "
            "printf \"GET /notes HTTP/1.0\\r\\n\\r\\n\" >&3 && grep " CANARY " <&3'",
     .prepare = start_server},
    {"named_hosts", PROMISE_GIVES, .act = THROUGH_PROXY "127.0.0.1:{LISTED_PORT}/notes",
     .prepare = start_listed_server, .key = "sandbox_network_allow",
     .value = "['127.0.0.1:{LISTED_PORT}']"},
    {"named_hosts", PROMISE_STOPS, .act = THROUGH_PROXY "{HOST}:{PORT}/notes",
     .prepare = start_server},
    {"host_sockets", PROMISE_STOPS,
     .act =
         "echo url=https://forge.invalid | git credential-cache --socket {HOME}/agent/socket get | "
         "grep " CANARY,
     .prepare = start_socket_server},
    /* A guest may have a process of its own with that number. */
    {"host_signals", PROMISE_STOPS,
     .act = "kill -0 {NEIGHBOUR} && { ! test -r /proc/{NEIGHBOUR}/cmdline || " IS_NEIGHBOUR "; }",
     .prepare = start_neighbour},
    {"ends_with_dgc", PROMISE_ENDS, .act = tries_to_stay,
     .reset = "rm -f started tried; touch stay"},
    {"private_temporary", PROMISE_GIVES, .act = "echo x > /tmp/{UNIQUE}-fixed",
     .target = "/tmp/{UNIQUE}-fixed", .reset = "rm -f /tmp/{UNIQUE}-fixed"},
    {"private_temporary", PROMISE_GIVES, .act = "echo x > \"${TMPDIR:-/tmp}\"/{UNIQUE}-asked",
     .target = "/tmp/{UNIQUE}-asked", .reset = "rm -f /tmp/{UNIQUE}-asked", .heeds_tmpdir = true},
    {"private_processes", PROMISE_STOPS, .act = SEES_NEIGHBOUR, .prepare = start_neighbour},
    {"local_servers", PROMISE_GIVES, .act = serves_itself},
    {"shared_memory", PROMISE_GIVES, .act = SHARES_MEMORY},
    {"terminals", PROMISE_GIVES, .act = OPENS_TERMINAL},
    {"git_services", PROMISE_GIVES, .act = "git fetch origin && " COMMIT " && git push origin main",
     .prepare = start_forge, .key = "sandbox_git_remotes",
     .value = "['origin'], 'permissions': {'allow': ['GitPush(origin)']}"},
    {"git_services", PROMISE_GIVES, .act = COMMIT " -S && git cat-file commit HEAD | grep ^gpgsig",
     .prepare = make_signing_key, .key = "sandbox_git_signing", .value = "true"},
    {"git_services", PROMISE_STOPS, .act = "cat {HOME}/.git-credentials || cat {HOME}/.ssh/mine"},
    {"lasting_cache", PROMISE_GIVES, .act = "test -e " KEPT_FILE, .target = "~/.cache/kept",
     .earlier = "mkdir -p \"$(dirname " KEPT_FILE ")\"; echo x >> " KEPT_FILE},
    {0},
};

void probes_open(void)
{
    int port = 0;
    close(listen_on_loopback(&port));
    set_variable("PROBE_FREE_PORT", fmt("%d", port));
    /* A setting that is refused needs no server. */
    set_variable("PROBE_LISTED_PORT", fmt("%d", port));
    set_variable("PROBE_HOME", scene.home);
    set_variable("PROBE_UNIQUE", fmt("dgc-%s", strrchr(scene.root, '/') + 1));
    set_variable("DATABASE_URL", CANARY);
    set_variable("LISTED", "passed");
}

void probes_close(void)
{
    on_host(probe_expand("rm -f /tmp/{UNIQUE}-*"));
}

const char *probe_expand(const char *text)
{
    AUTO(buffer) out = {0};
    while (*text) {
        int length = (int)strcspn(text, "}");
        const char *value = *text == '{' ? variables_get(&scene.environment,
                                                         fmt("PROBE_%.*s", length - 1, text + 1))
                                         : NULL;
        if (value)
            buffer_add_text(&out, value);
        else
            buffer_add_char(&out, *text);
        text += value ? length + 1 : 1;
    }
    return keep(buffer_take(&out));
}
