/* The rules for dgc's own connections. Lookups are made up here, and nothing connects. */
#include "sandbox/outbound.h"
#include "sandbox/network/rules.h"
#include "tests/support/scene.h"

TEST(only_the_internets_addresses_are_public)
{
    AUTO(strings) inner = {0};
    AUTO(strings) outer = {0};
    strings_split(&inner,
                  "127.0.0.2 0.0.0.0 10.255.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 "
                  "169.254.169.254 168.63.129.16 224.0.0.1 255.255.255.255 ::1 :: fe80::1%eth0 "
                  "fd12::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:c0a8:101::1 nonsense",
                  " ");
    strings_split(&outer,
                  "192.0.2.1 172.15.255.255 172.32.0.0 100.128.0.0 2001:db8::1 64:ff9b::c000:201",
                  " ");
    for (size_t i = 0; i < inner.count; i++)
        assert_false(rules_is_public(inner.items[i]));
    for (size_t i = 0; i < outer.count; i++)
        assert_true(rules_is_public(outer.items[i]));
}

static const char *route_of(const struct outbound *outbound, const char *ips)
{
    AUTO(outbound_route) route = {0};
    AUTO_JSON json_t *found =
        json_loads(js("{'target': [%s], 'upstream': ['10.9.9.9']}", ips), 0, NULL);
    if (!outbound_find_route(outbound, found, &route, NULL))
        return "none";
    return fmt("to %s; not %s", keep(strings_join(&route.ips, " ")),
               keep(strings_join(&route.ungranted, " ")));
}

TEST(a_listed_name_does_not_grant_a_private_address)
{
    AUTO(host) host = {0};
    AUTO(policy) policy = {SANDBOX_ON, .network = true};
    AUTO(address) target = {xstrdup("a.test"), 80};
    const struct outbound outbound = {&host, &policy, .target = &target};
    strings_add_each(&policy.network_allow, "a.test", "10.0.0.2:80", "10.0.0.1:81", NULL);
    assert_string_equal(route_of(&outbound, "'10.0.0.1', '::1'"), "to ; not 10.0.0.1:80 [::1]:80");
    assert_string_equal(route_of(&outbound, "'10.0.0.1', '192.0.2.1'"), "to 192.0.2.1; not ");
    assert_string_equal(route_of(&outbound, "'10.0.0.2'"), "to 10.0.0.2; not ");
    assert_string_equal(route_of(&outbound, ""), "none");
    strings_add(&host.environment, "http_proxy=http://proxy.test:3128");
    assert_string_equal(route_of(&outbound, "'192.0.2.1'"), "to 10.9.9.9; not ");
    assert_string_equal(route_of(&outbound, "'192.0.2.1', '10.0.0.1'"), "to ; not 10.0.0.1:80");
}

TEST(an_open_network_opens_only_names_and_public_addresses)
{
    AUTO(policy) policy = {.mode = SANDBOX_ON};
    AUTO(address) name = {xstrdup("a.test"), 80};
    AUTO(address) inner = {xstrdup("192.168.0.1"), 80};
    const struct outbound to_name = {.policy = &policy, .target = &name};
    const struct outbound to_inner = {.policy = &policy, .target = &inner};
    assert_int_equal(outbound_judge(&to_name), OUTBOUND_NEEDS_GRANT);
    policy.mode = SANDBOX_OFF;
    assert_int_equal(outbound_judge(&to_name), OUTBOUND_OPEN);
    assert_int_equal(outbound_judge(&to_inner), OUTBOUND_NEEDS_GRANT);
    assert_true(outbound_may_ask(&to_inner, "192.168.0.1:80"));
    assert_false(outbound_may_ask(&to_name, "169.254.169.254:80"));
    assert_false(outbound_may_ask(&to_name, "[fe80::1%eth0]:80"));
    policy.mode = SANDBOX_READ_ONLY;
    assert_false(outbound_may_ask(&to_name, "a.test:80"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(only_the_internets_addresses_are_public),
        CASE(a_listed_name_does_not_grant_a_private_address),
        CASE(an_open_network_opens_only_names_and_public_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
