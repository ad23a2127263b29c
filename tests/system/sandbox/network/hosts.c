/*
 * Questions about hosts, and programs that know of no proxy. This program runs in a network of its
 * own, which holds only its name server and its sites.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "tests/support/pane.h"

#define SITE "10.77.0.1"
#define REACH "python3 reach.py "
#define IN_LAB(name)                                                                               \
    {                                                                                              \
#name, run_in_lab, scene_open, scene_close, &(struct CMUnitTest)                           \
        {                                                                                          \
            .test_func = (name)                                                                    \
        }                                                                                          \
    }

/* Names other than "absent" lead to SITE, where port 5432 speaks first and then echoes a line. */
static const char lab[] =
    "import socket, socketserver as s, sys, threading\n"
    "def log(*words): print(*words, file=open(sys.argv[1], 'a'), flush=True)\n"
    "class Names(s.BaseRequestHandler):\n"
    "    def handle(self):\n"
    "        query, channel = self.request\n"
    "        asked = query[12:query.index(0, 12) + 5]\n"
    "        log('lookup', asked)\n"
    "        found = asked[-3] == 1 and b'absent' not in asked\n"
    "        record = bytes([192, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 10, 77, 0, 1]) * found\n"
    "        head = query[:2] + bytes([129, 128, 0, 1, 0, found, 0, 0, 0, 0])\n"
    "        channel.sendto(head + asked + record, self.client_address)\n"
    "class Site(s.StreamRequestHandler):\n"
    "    def handle(self):\n"
    "        log('visit')\n"
    "        self.wfile.write(b'hello ')\n"
    "        self.wfile.write(self.rfile.readline().upper())\n"
    "s.ThreadingTCPServer.allow_reuse_address = True\n"
    "site = s.ThreadingTCPServer(('" SITE "', 5432), Site)\n"
    "names = s.UDPServer(('" SITE "', 53), Names)\n"
    "threading.Thread(target=site.serve_forever).start()\n"
    "print('listens', flush=True)\n"
    "names.serve_forever()\n";

/* It reaches all its arguments at once, each from a thread of its own. */
static const char client[] =
    "import concurrent.futures, socket, sys\n"
    "def reach(place):\n"
    "    host, _, port = place.rpartition(':')\n"
    "    with socket.create_connection((host, int(port)), 20) as link:\n"
    "        link.sendall(host.encode() + b'\\n')\n"
    "        return link.makefile().readline()\n"
    "print(*concurrent.futures.ThreadPoolExecutor(64).map(reach, sys.argv[1:]), sep='', end='')\n";

static bool write_text(const char *path, const char *text)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd_write_all(fd, text, strlen(text));
}

static bool enter_own_network(void)
{
    AUTO_FREE char *users = xformat("%u %u 1", getuid(), getuid());
    AUTO_FREE char *groups = xformat("%u %u 1", getgid(), getgid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS) != 0)
        return false;
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM, 0);
    struct ifreq up = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    struct ifreq alias = {.ifr_name = "lo:1"};
    const struct sockaddr_in site = {AF_INET, .sin_addr.s_addr = inet_addr(SITE)};
    memcpy(&alias.ifr_addr, &site, sizeof(site));
    return write_text("/proc/self/setgroups", "deny") && write_text("/proc/self/uid_map", users) &&
           write_text("/proc/self/gid_map", groups) && ioctl(fd, SIOCSIFFLAGS, &up) == 0 &&
           ioctl(fd, SIOCSIFADDR, &alias) == 0 &&
           write_text("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
}

static void replace_system_file(const char *path, const char *text)
{
    assert_int_equal(mount(put(fmt("~%s", path), text), path, NULL, MS_BIND, NULL), 0);
}

static int remove_system_files(void)
{
    return umount2("/etc/resolv.conf", MNT_DETACH) | umount2("/etc/hosts", MNT_DETACH);
}

static void run_in_lab(void **state)
{
    if (!getenv("DGC_TEST_OWN_NETWORK"))
        skip_because("this system gives the test no network of its own");
    remove_system_files();
    replace_system_file("/etc/resolv.conf", "nameserver " SITE "\n");
    replace_system_file("/etc/hosts", "127.0.0.1 localhost\n" SITE " pinned.test # ours\n");
    put("reach.py", client);
    expect(start(ARGS("/usr/bin/env", "python3", "-c", lab, at("~/lab.log"))), "listens");
    run_confined(state);
}

static const char *lab_log(void)
{
    return get("~/lab.log");
}

static void answer(const char *subject, const char *key)
{
    pane_shows(fmt("│ %s", subject));
    pane_shows("l this launch");
    KEYS(key);
}

TEST(a_listed_host_needs_no_proxy_variable)
{
    configure("'sandbox_network_allow': ['*.db.test:5432']");
    assert_string_equal(inside(REACH "a.db.test:5432 b.db.test:5432"),
                        "hello A.DB.TEST\nhello B.DB.TEST\n");
    assert_has(inside("bash -c 'exec 3<>/dev/tcp/a.db.test/5432; echo blocking >&3; cat <&3'"),
               "hello BLOCKING");
    assert_has(confined(REACH "a.db.test:5433").err, "network allow a.db.test:5433");
    assert_has(confined(REACH SITE ":5432").err, "network allow " SITE ":5432");
}

TEST(an_unlisted_name_is_named_and_never_looked_up)
{
    struct outcome refused = confined(REACH "secret.test:5432");
    assert_has(refused.err, "Network is unreachable");
    assert_has(refused.err, "/sandbox network allow secret.test:5432");
    const char *told =
        tool_gives(ARGS("--mode", "auto"), "bash", "{'command': '" REACH "secret.test:5432'}");
    assert_has(told, "/sandbox network allow secret.test:5432");
    assert_lacks(told, "network on");
    assert_string_equal(lab_log(), "(missing)");
    assert_has(on_host(REACH "secret.test:5432"), "hello");
    assert_has(lab_log(), "secret");
}

TEST(an_address_and_a_name_in_the_hosts_file_can_be_listed)
{
    configure("'sandbox_network_allow': ['" SITE "']");
    assert_has(inside(REACH SITE ":5432"), "hello");
    assert_has(inside(REACH "::ffff:" SITE ":5432"), "hello");
    configure("'sandbox_network_allow': ['pinned.test']");
    assert_has(inside(REACH "pinned.test:5432"), "hello PINNED.TEST");
}

TEST(a_failure_beyond_the_proxy_is_told_as_it_is)
{
    configure("'sandbox_network_allow': ['db.test', 'absent.test']");
    assert_has(confined(REACH "db.test:1").err, "Connection refused");
    assert_has(confined(REACH "absent.test:1").err, "cannot look up absent.test");
}

TEST(a_refused_socket_can_be_used_again)
{
    configure("'sandbox_network_allow': ['db.test']");
    put("again.py", "import errno, socket\n"
                    "link = socket.socket()\n"
                    "for host in 'other.test', 'db.test', 'db.test':\n"
                    "    print(errno.errorcode.get(link.connect_ex((host, 5432))))\n"
                    "print(link.recv(5))\n");
    assert_string_equal(inside("python3 again.py"), "ENETUNREACH\nNone\nEISCONN\nb'hello'\n");
}

TEST(many_connections_of_one_thread_go_through_or_fail_but_never_hang)
{
    configure("'sandbox_network_allow': ['" SITE "']");
    put("hold.py", "import socket\n"
                   "links = []\n"
                   "while len(links) < 260:\n"
                   "    links.append(socket.create_connection(('" SITE "', 5432)))\n"
                   "    links[-1].recv(1)\n"
                   "print('holds all')\n");
    const char *hold = fmt("%s run -- python3 hold.py", dgc_argv(NO_ARGS)[0]);
    assert_has(on_host(fmt("ulimit -Sn 1024; %s", hold)), "holds all");
    assert_has(unconfined(fmt("ulimit -n 1024; %s", hold)).err, "256 are open");
}

TEST(a_query_for_the_hosts_name_server_goes_to_dgcs)
{
    put("ask.py", "import socket\n"
                  "link = socket.socket(type=socket.SOCK_DGRAM)\n"
                  "link.connect(('" SITE "', 53))\n"
                  "link.send(b'id\\1\\0\\0\\1' + bytes(6) + b'\\1x\\4test\\0\\0\\1\\0\\1')\n"
                  "print(socket.inet_ntoa(link.recv(99)[-4:]))\n");
    assert_has(inside("python3 ask.py"), "198.18.");
    assert_string_equal(lab_log(), "(missing)");
    assert_has(on_host("python3 ask.py"), SITE);
}

TEST(own_servers_start_on_a_listed_port_and_any_address)
{
    configure("'sandbox_network_allow': ['db.test:5432']");
    const char *output =
        inside(REACH "db.test:5432; python3 -m http.server 5432 >/dev/null 2>&1 & "
                     "for host in localhost 0.0.0.0 127.0.0.2; do curl -fs --retry 9 "
                     "--retry-connrefused $host:5432/file.txt; done; " REACH "db.test:5432");
    assert_string_equal(output, "hello DB.TEST\none\none\none\nhello DB.TEST\n");
}

TEST(yes_holds_for_one_command_and_launch_for_all)
{
    pane_start("");
    pane_enter("!" REACH "db.test:5432 && " REACH "db.test:5432 | rev");
    pane_shows("y yes");
    assert_string_equal(lab_log(), "(missing)");
    answer("db.test:5432", "y");
    pane_shows("TSET.BD olleh");
    pane_shows("└ done");
    pane_enter("!" REACH "db.test:5432 | tr a-z A-Z");
    answer("db.test:5432", "l");
    pane_shows("HELLO DB.TEST");
    pane_enter("!" REACH "db.test:5432 | tr A-Z a-z");
    pane_shows("hello db.test");
    pane_enter("/sandbox revoke all");
    pane_shows("Revoked network db.test:5432");
    pane_enter("!" REACH "db.test:5432 2>&1 | tail -1");
    answer("db.test:5432", "n");
    pane_shows("Network is unreachable");
    pane_finish();
    assert_int_not_equal(confined(REACH "db.test:5432").status, 0);
}

TEST(one_question_has_all_hosts_and_always_is_for_the_project)
{
    pane_start("");
    pane_enter("!" REACH "a.test:5432 & sleep 0.5; " REACH "b.test:5432; wait");
    answer("a.test:5432, b.test:5432", "a");
    KEYS("Enter");
    pane_shows("hello A.TEST");
    pane_shows("hello B.TEST");
    pane_finish();
    assert_has(inside(REACH "a.test:5432 b.test:5432"), "hello");
    make_repository("~/other");
    scene.directory = at("~/other");
    assert_has(confined("bash -c ': <>/dev/tcp/a.test/5432'").err, "refused a connection");
}

TEST(the_timeout_waits_for_the_answer_and_then_runs_on)
{
    model_calls("bash", "{'command': 'bash -c `head -c5 </dev/tcp/db.test/5432 >got; sleep 99`', "
                        "'timeout': 1}");
    model_says("finished");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("y yes");
    on_host("sleep 1.2");
    answer("db.test:5432", "y");
    pane_shows("finished");
    pane_finish();
    assert_string_equal(get("got"), "hello");
    assert_has(model_last_message(1), "timed out");
}

TEST(the_question_ends_with_its_command)
{
    model_runs(REACH "db.test:5432 & until [ -e stop ]; do sleep 0.05; done; kill $!; wait");
    model_sends(200, "", true);
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("y yes");
    put("stop", "");
    pane_lacks("y yes");
    pane_shows("refused a connection");
    KEYS("Escape");
    assert_string_equal(lab_log(), "(missing)");
}

TEST(a_sub_agent_asks_and_its_parent_has_the_grant)
{
    model_starts_tasks(ARGS("child"));
    model_runs(REACH "db.test:5432");
    model_says("finished");
    model_select("child");
    model_runs("bash -c 'head -c5 </dev/tcp/db.test/5432'");
    model_says("done");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("For the task");
    answer("db.test:5432", "l");
    pane_shows("finished");
    pane_finish();
    assert_has(model_request(1), "hello");
    model_select("");
    assert_has(model_request(2), "hello DB.TEST");
}

TEST(line_mode_asks_too)
{
    pane_open(100, 24);
    pane_enter(fmt("TERM=dumb %s", dgc_argv(NO_ARGS)[0]));
    pane_shows("/help lists");
    pane_enter("!" REACH "db.test:5432");
    pane_shows("this [l]aunch");
    pane_enter("l");
    pane_shows("hello DB.TEST");
}

TEST(a_read_only_launch_is_never_asked)
{
    configure("'sandbox_network_allow': ['listed.test']");
    pane_start("--sandbox read-only");
    pane_enter("!" REACH "listed.test:5432; " REACH "db.test:5432 2>/dev/null");
    assert_has(pane_shows("exit code 1"), "hello LISTED.TEST");
    pane_shows("refused a connection");
    pane_finish();
    assert_lacks(lab_log(), "db");
}

TEST(read_only_and_a_review_name_the_host_with_none_listed)
{
    const char *call = "{'command': '" REACH "db.test:5432 2>/dev/null'}";
    assert_has(tool_gives(ARGS("--mode", "auto", "--sandbox", "read-only"), "bash", call),
               "refused a connection: db.test:5432");
    configure("'mode': 'auto', 'sandbox_network_allow': ['db.test']");
    model_runs(REACH "db.test:5432 2>/dev/null");
    model_says(js("{'findings': [], 'summary': 'none'}"));
    assert_int_equal(dgc("", ARGS("review")).status, 0);
    assert_has(model_last_message(-1), "refused a connection: db.test:5432");
    assert_string_equal(lab_log(), "(missing)");
}

/* This machine may have no Yama, so the test checks what Yama would. */
TEST(the_redirector_is_an_ancestor_of_commands)
{
    put("ancestors.sh", "for ((pid = $$; pid > 0; )); do\n"
                        "    echo /proc/$pid; read -r _ _ _ pid _ </proc/$pid/stat\n"
                        "done >ancestors\n"
                        "printf '%s\\n' /proc/[0-9]* >processes\n");
    inside("exec bash ancestors.sh");
    assert_has(get("ancestors"), "/proc/1\n");
    assert_string_equal(on_host("sort ancestors"), on_host("sort processes"));
}

TEST(a_stopped_or_killed_supervisor_closes_the_boundary)
{
    put("signal.sh", "read -r _ _ _ supervisor _ </proc/$PPID/stat; kill -$1 $supervisor\n"
                     "sleep 99\n");
    assert_has(in_shell("!exec bash signal.sh STOP\n"), "sandbox was closed");
    assert_has(in_shell("!exec bash signal.sh KILL\n"), "sandbox was closed");
}

TEST(no_grant_cuts_commands_off_from_a_running_server)
{
    const char *fetch = "!curl -fsS --retry 9 --retry-connrefused -o /dev/null 127.0.0.1:8123 && "
                        "curl -fsS localhost:8123/file.txt\n";
    put("~/data/file", "");
    const char *const grants[] = {"allow read ~/data", "network allow db.test",
                                  "network allow localhost:5432", "network allow 127.0.0.1:5432",
                                  "network on"};
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, fmt("!python3 -m http.server 8123 >/dev/null 2>&1 &\n%s", fetch));
    expect(shell, "one\n");
    for (size_t i = 0; i < COUNT_OF(grants); i++) {
        assert_int_not_equal(unconfined("curl -s localhost:8123").status, 0);
        put("file.txt", fmt("after grant %zu\n", i));
        type(shell, fmt("/sandbox %s\n%s", grants[i], fetch));
        expect(shell, fmt("after grant %zu\n", i));
    }
    type(shell, "/sandbox network off\n/mode\n");
    expect(shell, "Mode:");
    assert_int_not_equal(unconfined("curl -s localhost:8123").status, 0);
    assert_int_equal(finish(shell).status, 0);
}

/* The filter stays with this program, so no other test can follow. */
TEST(without_redirection_the_variables_lead_to_the_proxy)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    assert_int_equal(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(pidfd_getfd), 0), 0);
    assert_int_equal(seccomp_load(filter), 0);
    seccomp_release(filter);
    const char *fetch = "curl -sS --proxytunnel --http0.9 http://db.test:5432/";
    assert_has(confined(fetch).err, "/sandbox network allow db.test:5432");
    configure("'sandbox_network_allow': ['db.test']");
    assert_has(confined(fetch).out, "hello GET");
    assert_has(in_shell("!" REACH "db.test:5432\n"), "no connection that dgc could pass on");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_LAB(a_listed_host_needs_no_proxy_variable),
        IN_LAB(an_unlisted_name_is_named_and_never_looked_up),
        IN_LAB(an_address_and_a_name_in_the_hosts_file_can_be_listed),
        IN_LAB(a_failure_beyond_the_proxy_is_told_as_it_is),
        IN_LAB(a_refused_socket_can_be_used_again),
        IN_LAB(many_connections_of_one_thread_go_through_or_fail_but_never_hang),
        IN_LAB(a_query_for_the_hosts_name_server_goes_to_dgcs),
        IN_LAB(own_servers_start_on_a_listed_port_and_any_address),
        IN_LAB(yes_holds_for_one_command_and_launch_for_all),
        IN_LAB(one_question_has_all_hosts_and_always_is_for_the_project),
        IN_LAB(the_timeout_waits_for_the_answer_and_then_runs_on),
        IN_LAB(the_question_ends_with_its_command),
        IN_LAB(a_sub_agent_asks_and_its_parent_has_the_grant),
        IN_LAB(line_mode_asks_too),
        IN_LAB(a_read_only_launch_is_never_asked),
        IN_LAB(read_only_and_a_review_name_the_host_with_none_listed),
        IN_LAB(the_redirector_is_an_ancestor_of_commands),
        IN_LAB(a_stopped_or_killed_supervisor_closes_the_boundary),
        IN_LAB(no_grant_cuts_commands_off_from_a_running_server),
        IN_LAB(without_redirection_the_variables_lead_to_the_proxy),
    };
    unsetenv("DGC_TEST_OWN_NETWORK");
    if (enter_own_network())
        setenv("DGC_TEST_OWN_NETWORK", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
