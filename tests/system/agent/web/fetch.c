/* web_fetch, against two sites on loopback. */
#include <stdlib.h>

#include "tests/support/pane.h"
#include "tests/support/web.h"

/* It also answers as a proxy would, since it looks only at the end of a request's target. The first
 * site speaks TLS if the home has a certificate. */
static const char server[] =
    "import gzip, http.server as h, os, ssl, sys, threading\n"
    "home = os.environ['HOME']\n"
    "class Site(h.BaseHTTPRequestHandler):\n"
    "    def log_message(self, *_): pass\n"
    "    def do_GET(self):\n"
    "        print(self.server.server_port, self.path, self.headers['Proxy-Authorization'],\n"
    "              file=open(sys.argv[1], 'a'), flush=True)\n"
    "        path, _, to = self.path.partition('?')\n"
    "        name, headers = path.split('/')[-1], {'Content-Type': 'text/html'}\n"
    "        status, body = 200, b'<h1>Menu</h1>'\n"
    "        if name == 'hang': threading.Event().wait()\n"
    "        if to or name == 'loop': status, headers = 302, {'Location': to or 'loop'}\n"
    "        if name == 'gone': status = 404\n"
    "        if name == 'broken':\n"
    "            body = b'<table><svg><select><title><select><td>x<math><th><mo><select></table>'\n"
    "        if name == 'image': headers = {'Content-Type': 'image/png'}\n"
    "        if name in ('long', 'bomb'):\n"
    "            headers = {'Content-Type': 'text/plain', 'Content-Encoding': 'gzip'}\n"
    "            body = gzip.compress(b'a' * (30000 if name == 'long' else 11 << 20) + b'end', 1)\n"
    "        self.send_response(status)\n"
    "        for header in headers.items(): self.send_header(*header)\n"
    "        self.end_headers(); self.wfile.write(body)\n"
    "sites = [h.ThreadingHTTPServer(('127.0.0.1', 0), Site) for _ in 'ab']\n"
    "if os.path.exists(home + '/cert'):\n"
    "    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)\n"
    "    tls.load_cert_chain(home + '/cert', home + '/key')\n"
    "    sites[0].socket = tls.wrap_socket(sites[0].socket, True)\n"
    "for site in sites: threading.Thread(target=site.serve_forever).start()\n"
    "print(*(site.server_port for site in sites), 'listen', flush=True)\n";

struct sites {
    long listed;
    long other;
};

static const char *visits(void)
{
    return get("~/visits");
}

/* Starts both sites, and lists the first beside the `members` of the config. */
static struct sites open_sites(const char *members)
{
    struct process *process = start(ARGS("/usr/bin/env", "python3", "-c", server, at("~/visits")));
    char *rest = NULL;
    struct sites sites = {.listed = strtol(expect(process, "listen"), &rest, 10)};
    sites.other = strtol(rest, NULL, 10);
    configure(fmt("'sandbox_network_allow': ['127.0.0.1:%ld', 'localhost']%s%s", sites.listed,
                  *members ? ", " : "", members));
    return sites;
}

static const char *url(long port, const char *path)
{
    return fmt("http://127.0.0.1:%ld/%s", port, path);
}

static const char *to(const char *address)
{
    return fmt("{'url': '%s'}", address);
}

static const char *fetched(const char *const *options, const char *address)
{
    return tool_gives(options, "web_fetch", to(address));
}

TEST(a_page_comes_as_text_and_within_limits)
{
    long port = open_sites("").listed;
    const char *const cases[][2] = {
        {to(url(port, "?/menu")), "/menu]\n# Menu"},
        {to(url(port, "long")), "Read on with offset 30000."},
        {fmt("{'url': '%s', 'offset': 30001}", url(port, "long")), "nd"},
        {fmt("{'url': '%s', 'offset': 40000}", url(port, "long")), "which has 30003 bytes"},
        {to(url(port, "bomb")), "over the limit of 10 MiB"},
        {to(url(port, "loop")), "over 10 redirects"},
        {to(url(port, "image")), "its type is image/png"},
        {to(url(port, "gone")), "status 404\n# Menu"},
        {to(url(port, fmt("?file://%s", put("secret", CANARY)))), "not file"},
        {to(url(port, fmt("?http://me:pw@127.0.0.1:%ld/", port))), "user name or password"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        model_calls("web_fetch", cases[i][0]);
    /* This page fails an assertion in some versions of gumbo, which must not show or end the turn.
     */
    model_calls("web_fetch", to(url(port, "broken")));
    model_says("finished");
    const char *shown = dgc("", ARGS("-p", "go", "--mode", "plan")).all;
    assert_has(shown, "finished");
    assert_lacks(shown, "Assertion");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_has(model_last_message((int)i + 1), cases[i][1]);
    assert_string_equal(model_last_message(3), "nd");
}

TEST(an_address_that_is_not_granted_is_never_reached)
{
    struct sites sites = open_sites("");
    const char *other = url(sites.other, "");
    const char *named = fmt("http://localhost:%ld/", sites.other);
    const char *grant = fmt("/sandbox network allow 127.0.0.1:%ld", sites.other);
    const char *const *open = ARGS("--mode", "auto", "--sandbox", "off");
    assert_has(fetched(AUTO_MODE, other), grant);
    assert_has(fetched(open, url(sites.listed, fmt("?http://0x7f.1:%ld", sites.other))), grant);
    assert_has(fetched(open, named), "a private or local address");
    assert_lacks(visits(), fmt("%ld /", sites.other));
    assert_has(in_shell("/sandbox log\n"), fmt("localhost:%ld", sites.other));
    configure(fmt("'sandbox_port_allow': [%ld]", sites.other));
    assert_has(fetched(NO_ARGS, named), "# Menu");
}

TEST(https_needs_a_trusted_certificate_for_that_very_name)
{
    web_make_certificate();
    long port = open_sites("").listed;
    configure(fmt("'sandbox_port_allow': [%ld]", port));
    const char *address = fmt("https://127.0.0.1:%ld/", port);
    assert_has(fetched(NO_ARGS, address), "certificate");
    set_variable("SSL_CERT_FILE", at("~/cert"));
    assert_has(fetched(NO_ARGS, fmt("https://localhost:%ld/", port)), "certificate");
    assert_string_equal(visits(), "(missing)");
    assert_has(fetched(NO_ARGS, fmt("%s?menu", address)), fmt("%smenu]\n# Menu", address));
}

TEST(rules_apply_at_each_hop)
{
    long port = open_sites("'permissions': {'deny': ['WebFetch(domain:localhost)'], "
                           "'ask': ['WebFetch(*/private)']}")
                    .listed;
    const char *named = fmt("http://LocalHost.:%ld/denied", port);
    assert_has(fetched(AUTO_MODE, named), "the deny rule");
    assert_has(fetched(AUTO_MODE, url(port, fmt("?%s", named))), "the deny rule");
    assert_has(fetched(AUTO_MODE, url(port, "?private")), "nobody to ask");
    assert_lacks(visits(), " /denied");
    assert_lacks(visits(), " /private");
}

TEST(an_open_network_leaves_the_question_to_the_mode)
{
    long port = open_sites("").listed;
    const char *named = fmt("http://localhost:%ld/", port);
    const char *open = fmt("'sandbox_network': true, 'sandbox_network_allow': ['127.0.0.1']");
    configure(open);
    assert_has(fetched(NO_ARGS, named), "add the allow rule WebFetch(domain:localhost)");
    assert_has(fetched(AUTO_MODE, named), "# Menu");
    const char *rule = "'permissions': {'allow': ['WebFetch(domain:localhost)']}";
    configure(fmt("%s, %s", open, rule));
    assert_has(fetched(NO_ARGS, named), "# Menu");
    configure(fmt("'sandbox_network_allow': ['127.0.0.1'], %s", rule));
    assert_has(fetched(NO_ARGS, named), "is not an allowed host");
}

TEST(the_users_proxy_carries_only_what_is_allowed)
{
    struct sites sites = open_sites("");
    set_variable("http_proxy", fmt("http://me:pw@127.0.0.1:%ld", sites.other));
    set_variable("no_proxy", "127.0.0.1");
    const char *named = fmt("http://localhost:%ld/", sites.listed);
    configure("'sandbox_network_allow': ['localhost']");
    assert_has(fetched(NO_ARGS, named), "a private or local address");
    assert_string_equal(visits(), "(missing)");
    configure(fmt("'sandbox_port_allow': [%ld]", sites.listed));
    assert_has(fetched(NO_ARGS, named), "# Menu");
    assert_string_equal(visits(), fmt("%ld %s Basic bWU6cHc=\n", sites.other, named));
}

TEST(a_hook_sees_the_call_as_webfetch)
{
    long port = open_sites("'hooks': {'PreToolUse': [{'matcher': 'WebFetch', 'hooks': [{'type': "
                           "'command', 'command': 'cat >&2; exit 2'}]}]}")
                    .listed;
    assert_has(fetched(ARGS("--sandbox", "off"), url(port, "")), url(port, ""));
    assert_string_equal(visits(), "(missing)");
}

TEST(a_sub_agent_keeps_to_the_same_hosts)
{
    struct sites sites = open_sites("");
    model_starts_tasks(ARGS("child"));
    model_says("finished");
    model_select("child");
    model_calls("web_fetch", to(url(sites.other, "")));
    model_calls("web_fetch", to(url(sites.listed, "")));
    model_says("done");
    assert_has(dgc("", ARGS("-p", "go", "--mode", "auto")).all, "finished");
    assert_string_equal(visits(), fmt("%ld / None\n", sites.listed));
}

TEST(a_review_fetches_nothing)
{
    long port = open_sites("").listed;
    put("file.txt", "changed\n");
    model_calls("web_fetch", to(url(port, "")));
    model_says("No findings.");
    dgc("", ARGS("review"));
    assert_has(model_last_message(1), "a review has no network");
    assert_lacks(model_request(0), "web_fetch");
    assert_string_equal(visits(), "(missing)");
}

static void answer(const char *key)
{
    pane_shows("y yes");
    KEYS(key);
}

TEST(yes_is_for_one_call_and_no_for_the_turn_and_escape_cancels)
{
    struct sites sites = open_sites("");
    model_calls("web_fetch", to(url(sites.listed, fmt("?%s", url(sites.other, "?menu")))));
    model_says("first done");
    model_calls("web_fetch", to(url(sites.other, "denied")));
    model_calls("web_fetch", to(url(sites.other, "denied")));
    model_says("second done");
    model_calls("web_fetch", to(url(sites.listed, "hang")));
    pane_start("");
    pane_enter("go");
    assert_has(pane_shows("Connect to this host?"), "a redirect leads");
    answer("y");
    pane_shows("first done");
    assert_has(model_last_message(-1), "# Menu");
    pane_enter("again");
    answer("n");
    pane_shows("second done");
    assert_lacks(visits(), "denied");
    pane_enter("wait");
    await("grep -q hang ~/visits");
    KEYS("Escape");
    pane_shows("the user interrupted it");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_page_comes_as_text_and_within_limits),
        CONFINED(an_address_that_is_not_granted_is_never_reached),
        CONFINED(https_needs_a_trusted_certificate_for_that_very_name),
        CONFINED(rules_apply_at_each_hop),
        CONFINED(an_open_network_leaves_the_question_to_the_mode),
        CONFINED(the_users_proxy_carries_only_what_is_allowed),
        CONFINED(a_sub_agent_keeps_to_the_same_hosts),
        CONFINED(a_review_fetches_nothing),
        CASE(a_hook_sees_the_call_as_webfetch),
        CONFINED(yes_is_for_one_call_and_no_for_the_turn_and_escape_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
