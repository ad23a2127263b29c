/* Named hosts and single ports, against servers on loopback. */
#include <signal.h>
#include <stdlib.h>

#include "tests/support/model.h"
#include "tests/support/pane.h"
#include "tests/support/web.h"

#define CURL "curl -sS -m 20 "

static int serve_greeting(void)
{
    put("~/site/greeting", "hello from the host\n");
    return web_serve("~/site");
}

static void allow_only(int port)
{
    configure(fmt("'sandbox_network_allow': ['127.0.0.1:%d']", port));
}

TEST(a_listed_host_is_served_and_no_other)
{
    int port = serve_greeting();
    int other = serve_greeting();
    const char *fetch = fmt(CURL "http://127.0.0.1:%d/greeting", port);
    assert_has(confined(fetch).err, "connect");
    assert_lacks(inside("env"), "proxy");
    allow_only(port);
    assert_has(inside(fetch), "hello");
    assert_has(inside(fmt("%s --proxytunnel", fetch)), "hello");
    assert_has(inside(fmt("head -c 3000000 /dev/zero | %s --data-binary @-", fetch)),
               "got 3000000");
    assert_int_not_equal(confined(fmt("%s --noproxy '*'", fetch)).status, 0);
    const char *unlisted = fmt(CURL "-i http://127.0.0.1:%d/greeting", other);
    struct outcome refused = confined(unlisted);
    assert_has(refused.out, "403");
    assert_has(refused.out, fmt("/sandbox network allow 127.0.0.1:%d", other));
    assert_has(refused.err, "The sandbox refused a connection");
    assert_lacks(confined(fmt("%s --proxytunnel", unlisted)).out, "hello");
    assert_has(on_host(unlisted), "hello");
    assert_has(in_shell("/sandbox log\n"), fmt("refused 127.0.0.1:%d", other));
}

TEST(a_large_download_arrives_whole_at_a_slow_reader)
{
    const char *sum =
        on_host("mkdir ~/site; head -c 50000000 /dev/urandom | tee ~/site/large | cksum");
    int port = web_serve("~/site");
    allow_only(port);
    assert_string_equal(inside(fmt(CURL "http://127.0.0.1:%d/large | { sleep 0.3; cksum; }", port)),
                        sum);
}

TEST(git_clones_through_the_proxy)
{
    on_host("git clone -q --bare . ~/site/repo.git; git -C ~/site/repo.git update-server-info");
    int port = web_serve("~/site");
    const char *clone = fmt("git clone -q http://127.0.0.1:%d/repo.git copy", port);
    assert_int_not_equal(confined(clone).status, 0);
    allow_only(port);
    inside(clone);
    assert_string_equal(get("copy/file.txt"), "one\n");
}

TEST(a_name_for_loopback_needs_the_address_listed_too)
{
    int port = serve_greeting();
    const char *fetch = fmt(CURL "--noproxy '' http://localhost:%d/greeting", port);
    configure("'sandbox_network_allow': ['localhost']");
    assert_has(confined(fetch).out, "an address of this machine");
    configure("'sandbox_network_allow': ['localhost', '127.0.0.1']");
    assert_has(inside(fetch), "hello");
}

TEST(the_server_sees_only_the_name_that_was_checked)
{
    int port = serve_greeting();
    allow_only(port);
    inside(fmt(CURL "-H 'Host: other.invalid' http://127.0.0.1:%d/greeting", port));
    assert_has(web_log(), fmt("Host: 127.0.0.1:%d", port));
    assert_lacks(web_log(), "other.invalid");
}

TEST(a_commands_own_server_is_reached_directly)
{
    configure("'sandbox_network_allow': ['registry.invalid']");
    assert_has(
        inside("python3 -m http.server -b 127.0.0.1 8123 >/dev/null 2>&1 & " CURL
               "--retry 9 --retry-delay 1 --retry-connrefused http://127.0.0.1:8123/file.txt"),
        "one");
}

TEST(it_chains_to_the_users_proxy_and_keeps_its_password)
{
    int proxy = serve_greeting();
    int port = 0;
    AUTO_CLOSE int never_answered = listen_on_loopback(&port);
    allow_only(port);
    set_variable("http_proxy", fmt("http://me:" CANARY "@127.0.0.1:%d", proxy));
    set_variable("https_proxy", fmt("http://me:" CANARY "@127.0.0.1:%d", proxy));
    const char *fetch = fmt(CURL "http://127.0.0.1:%d/greeting", port);
    const char *output = inside(fmt("%s; %s --proxytunnel; env", fetch, fetch));
    assert_has(output, "hello from the host\nhello from the host\n");
    assert_lacks(output, CANARY);
    assert_has(web_log(), fmt("GET http://127.0.0.1:%d/greeting", port));
    assert_has(web_log(), fmt("CONNECT 127.0.0.1:%d", port));
    assert_has(web_log(), "Proxy-Authorization: Basic bWU6Y2FuYXJ5LTVkMWUwNw==");
}

TEST(an_unlisted_host_asks_the_user)
{
    int port = serve_greeting();
    const char *fetch = fmt("!" CURL "http://127.0.0.1:%d/greeting", port);
    allow_only(1);
    pane_start("");
    pane_enter(fetch);
    assert_has(pane_shows("y yes"), "not listed");
    KEYS("n");
    pane_shows("└ done");
    assert_string_equal(web_log(), "(missing)");
    pane_enter(fetch);
    pane_shows("y yes");
    KEYS("l");
    pane_shows("hello from");
    pane_enter(fmt("%s | rev", fetch));
    pane_shows("morf olleh");
    pane_finish();
    assert_lacks(get("~/.dgc/config.json"), fmt(":%d", port));
}

TEST(a_host_grant_applies_at_once_and_leaves_jobs_alone)
{
    int port = serve_greeting();
    const char *probe =
        fmt("!" CURL "-f http://127.0.0.1:%d/greeting >/dev/null 2>&1 && echo open || echo shut\n",
            port);
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, fmt("!%s &\n%s", sleeper(), probe));
    assert_lacks(expect(shell, "shut\n"), "open\n");
    type(shell, fmt("/sandbox network allow 127.0.0.1:%d\n%s", port, probe));
    assert_lacks(expect(shell, "open\n"), "shut\n");
    on_host(sleeper_runs());
    type(shell, fmt("/sandbox revoke 127.0.0.1:%d\n%s", port, probe));
    assert_lacks(expect(shell, "shut\n"), "open\n");
    assert_int_equal(finish(shell).status, 0);
}

TEST(a_host_port_can_be_allowed_and_a_denial_says_so)
{
    int port = serve_greeting();
    int other = serve_greeting();
    const char *fetch = fmt("!" CURL "http://localhost:%d/greeting\n", port);
    const char *denied = in_shell(fetch);
    assert_has(denied, fmt("/sandbox port allow %d", port));
    assert_lacks(denied, "hello");
    assert_has(in_shell(fmt("/sandbox port allow %d\n%s", port, fetch)), "hello");
    assert_lacks(in_shell(fmt("/sandbox port allow %d\n%s", other, fetch)), "hello");
}

TEST(a_published_port_reaches_a_confined_server)
{
    int port = 0;
    fd_close(&(int){listen_on_loopback(&port)});
    const char *fetch = fmt(CURL "http://127.0.0.1:%d/file.txt", port);
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, fmt("!python3 -m http.server -b 127.0.0.1 %d >/dev/null 2>&1 &\n!%s --retry 9 "
                    "--retry-delay 1 --retry-connrefused\n",
                    port, fetch));
    expect(shell, "one\n");
    assert_int_not_equal(unconfined(fetch).status, 0);
    type(shell, fmt("/sandbox port publish %d\n", port));
    expect(shell, "Added");
    await(fmt("%s | grep -q one", fetch));
    assert_has(on_host("cat /proc/net/tcp"), fmt("0100007F:%04X 00000000:0000 0A", port));
    type(shell, "/sandbox revoke all\n/mode\n");
    expect(shell, "Mode:");
    assert_int_not_equal(unconfined(fetch).status, 0);
    assert_int_equal(finish(shell).status, 0);
}

TEST(a_review_gets_no_host_and_no_port)
{
    int port = serve_greeting();
    configure(
        fmt("'mode': 'auto', 'sandbox_network_allow': ['127.0.0.1'], 'sandbox_port_allow': [%d]",
            port));
    const char *fetch = fmt(CURL "http://127.0.0.1:%d/greeting", port);
    assert_has(inside(fetch), "hello");
    put("file.txt", "two\n");
    model_runs(fetch);
    model_says("{\"findings\": []}");
    dgc("", ARGS("review"));
    assert_has(model_last_message(1), "connect");
}

TEST(tls_works_with_the_users_authority_directly_and_through_the_proxy)
{
    web_make_certificate();
    const char *listening =
        expect(start(ARGS("/usr/bin/env", "openssl", "s_server", "-www", "-no_dhe", "-accept",
                          "127.0.0.1:0", "-key", at("~/key"), "-cert", at("~/cert"))),
               "\n");
    int port = (int)strtol(strrchr(listening, ':') + 1, NULL, 10);
    const char *fetch = fmt(CURL "https://127.0.0.1:%d/", port);
    configure("'sandbox_network': true");
    assert_has(confined(fetch).err, "certificate");
    set_variable("SSL_CERT_FILE", at("~/cert"));
    assert_has(inside(fetch), "s_server");
    allow_only(port);
    assert_has(inside(fetch), "s_server");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_listed_host_is_served_and_no_other),
        CONFINED(a_large_download_arrives_whole_at_a_slow_reader),
        CONFINED(git_clones_through_the_proxy),
        CONFINED(a_name_for_loopback_needs_the_address_listed_too),
        CONFINED(the_server_sees_only_the_name_that_was_checked),
        CONFINED(a_commands_own_server_is_reached_directly),
        CONFINED(it_chains_to_the_users_proxy_and_keeps_its_password),
        CONFINED(an_unlisted_host_asks_the_user),
        CONFINED(a_host_grant_applies_at_once_and_leaves_jobs_alone),
        CONFINED(a_host_port_can_be_allowed_and_a_denial_says_so),
        CONFINED(a_published_port_reaches_a_confined_server),
        CONFINED(a_review_gets_no_host_and_no_port),
        CONFINED(tls_works_with_the_users_authority_directly_and_through_the_proxy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
