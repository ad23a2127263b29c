/* The name server that commands see. */
#include "sandbox/network/names.h"

#include "sandbox/network/rules.h"
#include "tests/support/scene.h"

#define HEADER "id\1\0\0\1\0\0\0\0\0\0"
#define ASK(names, bytes) ask(names, bytes, sizeof(bytes) - 1)

/* Returns the address in the answer, its code if it has none, or "silence". */
static const char *ask(struct names *names, const char *query, size_t length)
{
    AUTO(buffer) out = {0};
    names_answer(names, "Mine", (const unsigned char *)query, length, &out);
    const unsigned char *bytes = (const unsigned char *)out.data;
    if (!out.length)
        return "silence";
    assert_memory_equal(bytes, query, 2);
    if (!bytes[7])
        return fmt("code %d", bytes[3] & 15);
    const unsigned char *ip = bytes + out.length - 4;
    return fmt("%d.%d.%d.%d", ip[0], ip[1], ip[2], ip[3]);
}

TEST(each_name_has_a_placeholder_that_leads_back_to_it)
{
    AUTO(names) names = {0};
    const char *first = ASK(&names, HEADER "\2Db\4test\0\0\1\0\1");
    const char *second = ASK(&names, HEADER "\1b\0\0\1\0\1");
    assert_string_equal(ASK(&names, HEADER "\2db\4TEST\0\0\1\0\1"), first);
    assert_string_equal(names_find(&names, first), "db.test");
    assert_string_equal(names_find(&names, second), "b");
    assert_null(names_find(&names, "198.18.0.3"));
    assert_string_equal(ASK(&names, HEADER "\2db\4test\0\0\34\0\1"), "code 0");
}

TEST(the_machines_own_names_lead_to_the_loopback)
{
    AUTO(names) names = {0};
    assert_string_equal(ASK(&names, HEADER "\4mine\0\0\1\0\1"), "127.0.0.1");
    assert_string_equal(ASK(&names, HEADER "\1x\11localhost\0\0\1\0\1"), "127.0.0.1");
}

TEST(what_is_no_name_gets_no_address)
{
    AUTO(names) names = {0};
    assert_string_equal(ASK(&names, HEADER "\1x\7invalid\0\0\1\0\1"), "code 3");
    assert_string_equal(ASK(&names, HEADER "\4x:80\0\0\1\0\1"), "code 3");
    assert_string_equal(ASK(&names, HEADER "\3x\0y\0\0\1\0\1"), "code 3");
    assert_string_equal(ASK(&names, HEADER "\3x\33y\0\0\1\0\1"), "code 3");
    assert_string_equal(ASK(&names, HEADER "\0011\0012\0013\0014\0\0\1\0\1"), "code 3");
    assert_string_equal(ASK(&names, HEADER "\300\14\0\1\0\1"), "code 1");
    assert_string_equal(ASK(&names, HEADER "\1x\0\0\1"), "code 1");
    assert_string_equal(ASK(&names, "id\201\0\0\1\0\0\0\0\0\0\1x\0\0\1\0\1"), "silence");
    assert_string_equal(ASK(&names, "id"), "silence");
    assert_int_equal(names.known.count, 0);
}

TEST(a_forgotten_names_placeholder_leads_nowhere)
{
    AUTO(names) names = {0};
    const char *oldest = ASK(&names, HEADER "\1a\0\0\1\0\1");
    const char *kept = ASK(&names, HEADER "\1b\0\0\1\0\1");
    while (names.known.count < NAMES_MAX_KNOWN)
        strings_add(&names.known, "filler");
    assert_string_equal(names_find(&names, ASK(&names, HEADER "\1c\0\0\1\0\1")), "c");
    assert_int_equal(names.known.count, NAMES_MAX_KNOWN);
    assert_null(names_find(&names, oldest));
    assert_string_equal(names_find(&names, kept), "b");
}

TEST(an_address_of_the_link_is_never_asked_about)
{
    AUTO(address) link = {xstrdup("fe80::1"), 80};
    AUTO(address) private = {xstrdup("10.0.0.1"), 80};
    assert_false(rules_may_ask(&link));
    assert_true(rules_may_ask(&private));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_name_has_a_placeholder_that_leads_back_to_it),
        CASE(the_machines_own_names_lead_to_the_loopback),
        CASE(what_is_no_name_gets_no_address),
        CASE(a_forgotten_names_placeholder_leads_nowhere),
        CASE(an_address_of_the_link_is_never_asked_about),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
