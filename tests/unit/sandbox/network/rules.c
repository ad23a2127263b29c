/* The proxy's rules. Nothing here dials. */
#include "sandbox/network/rules.h"
#include "base/variables.h"
#include "sandbox/network/proxy_request.h"
#include "sandbox/network/upstream.h"
#include "tests/support/scene.h"

static bool lists(const char *pattern, const char *place)
{
    AUTO(strings) patterns = {0};
    AUTO(address) address = {0};
    strings_add(&patterns, pattern);
    return address_parse(&address, place) && rules_list_host(&patterns, &address);
}

TEST(a_rule_covers_its_host_and_no_lookalike)
{
    assert_true(lists("example.org", "EXAMPLE.org.:443"));
    assert_true(lists("example.org:443", "example.org:443"));
    assert_true(lists("*.example.org", "a.b.example.org:80"));
    assert_true(lists("[::1]:80", "[0:0::1]:80"));
    assert_false(lists("example.org:443", "example.org:80"));
    assert_false(lists("example.org", "a.example.org:80"));
    assert_false(lists("*.example.org", "example.org:80"));
    assert_false(lists("*.example.org", "badexample.org:80"));
    assert_false(lists("example.org", "example.org.invalid:80"));
    assert_false(lists("example.org", "example.org@other.invalid:80"));
}

TEST(local_addresses_are_refused_unless_listed_themselves)
{
    static const char *const local[] = {"127.0.0.1",
                                        "127.9.9.9",
                                        "0.0.0.0",
                                        "169.254.169.254",
                                        "::1",
                                        "::",
                                        "::ffff:127.0.0.1",
                                        "fe80::1",
                                        "64:ff9b::7f00:1",
                                        "fd00:ec2::254",
                                        "224.0.0.1",
                                        "168.63.129.16",
                                        "2002:7f00:1::",
                                        "64:ff9b::a9fe:101",
                                        "64:ff9b::e000:1",
                                        "not an address"};
    static const char *const others[] = {"192.0.2.1", "10.0.0.1", "2001:db8::1", "128.0.0.1",
                                         "169.255.0.1"};
    AUTO(strings) patterns = {0};
    strings_add_each(&patterns, "localhost", "*.example.org", NULL);
    for (size_t i = 0; i < COUNT_OF(local); i++)
        assert_false(rules_allow_ip(&patterns, local[i], 80));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_true(rules_allow_ip(&patterns, others[i], 80));
    strings_add(&patterns, "169.254.1.1:80");
    assert_true(rules_allow_ip(&patterns, "169.254.1.1", 80));
    assert_false(rules_allow_ip(&patterns, "169.254.1.1", 81));
    assert_false(rules_allow_ip(&patterns, "169.254.1.2", 80));
}

static const char *passed_on(const char *head)
{
    AUTO(proxy_request) request = {0};
    AUTO(buffer) out = {0};
    if (!proxy_request_parse(&request, head, strlen(head), NULL))
        return "refused";
    proxy_request_write(&request, NULL, &out);
    return keep(buffer_take(&out));
}

TEST(a_request_is_passed_on_only_in_the_form_that_was_checked)
{
    assert_string_equal(
        passed_on("GET HTTP://Example.org?x HTTP/1.1\r\nHost: other\r\nProxy-Authorization: "
                  "x\r\nAccept: y\r\n\r\n"),
        "GET /?x HTTP/1.1\r\nConnection: close\r\nAccept: y\r\nHost: example.org\r\n\r\n");
    static const char *const bad[] = {
        "GET / HTTP/1.1",
        "GET https://a/ HTTP/1.1",
        "GET http://a@b/ HTTP/1.1",
        "GET http://a\\b/ HTTP/1.1",
        "CONNECT a HTTP/1.1",
        "CONNECT a:0 HTTP/1.1",
        "CONNECT a:99999 HTTP/1.1",
        "GET http://a/ HTTP/1.1\r\nX: y\nHost: b",
        "GET http://a/ HTTP/1.1\r\nHost : b",
        "POST http://a/ HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2",
        ""};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_string_equal(passed_on(fmt("%s\r\n\r\n", bad[i])), "refused");
}

static const char *way_to(const char *place, const char *proxy, const char *exempt)
{
    AUTO(strings) environment = {0};
    AUTO(address) address = {0};
    AUTO(upstream) upstream = {0};
    variables_set(&environment, "HTTPS_PROXY", proxy);
    variables_set(&environment, "no_proxy", exempt);
    assert_true(address_parse(&address, place));
    if (!upstream_find(&upstream, &environment, &address, true, NULL))
        return "refused";
    return upstream.address.host ? keep(address_text(&upstream.address)) : "direct";
}

TEST(the_users_proxy_is_used_as_other_programs_use_it)
{
    assert_string_equal(way_to("a.example.org:443", "proxy:3128", "other"), "proxy:3128");
    assert_string_equal(way_to("a.example.org:443", "http://u:p@proxy/", "x, .example.org"),
                        "direct");
    assert_string_equal(way_to("10.1.2.3:443", "proxy:1", "10.0.0.0/8"), "direct");
    assert_string_equal(way_to("11.1.2.3:443", "proxy:1", "10.0.0.0/8"), "proxy:1");
    assert_string_equal(way_to("example.org:443", "socks5://proxy:1", ""), "refused");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_rule_covers_its_host_and_no_lookalike),
        CASE(local_addresses_are_refused_unless_listed_themselves),
        CASE(a_request_is_passed_on_only_in_the_form_that_was_checked),
        CASE(the_users_proxy_is_used_as_other_programs_use_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
