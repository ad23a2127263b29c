/* What the model reads of a page, and how its URL is understood. */
#include "agent/web/content.h"
#include "agent/http/url.h"
#include "agent/permissions/urls.h"
#include "agent/web/html_tree.h"
#include "config/rules.h"
#include "tests/support/scene.h"

static const char *text_of(const char *type, const char *body)
{
    AUTO(buffer) bytes = {0};
    AUTO(buffer) text = {0};
    AUTO(error) error = {0};
    buffer_add_text(&bytes, body);
    if (!content_to_text(type, &bytes, "https://a.test/docs/page", &text, &error))
        return fmt("failed: %s", error.message);
    return fmt("%s", buffer_text(&text));
}

static const char *repeated(const char *part, int count)
{
    struct buffer text = {0};
    for (int i = 0; i < count; i++)
        buffer_add_text(&text, part);
    return keep(buffer_take(&text));
}

TEST(html_becomes_markdown)
{
    static const char *const cases[][2] = {
        {"<title>T</title><style>p{}</style><h2>A\n b</h2><p>caf&eacute; &check;<script>x</script>",
         "Title: T\n\n## A b\n\ncafé ✓"},
        {"a<!-- b --><template>c</template><svg><text>d</text></svg><br>e", "a\ne"},
        {"<ul><li><p>a<ol start=9><li>b<li>c<br>d</ol><li></li><li>e</ul>f",
         "- a\n  9. b\n  10. c\n      d\n- e\n\nf"},
        {"<a href='../x y'> one </a><a href=#top>two</a> <a href=javascript:f()>3</a><a "
         "href=/></a>",
         "[one](https://a.test/x%20y) two 3"},
        {"<base href=//b.test/c/><a href=d><img alt=Logo></a>",
         "[[image: Logo]](https://b.test/c/d)"},
        {"<pre><code class='language-c'>a &lt; <b>b</b>\n\n  ```\n</code></pre>",
         "````c\na < b\n\n  ```\n````"},
        {"<blockquote>a <b>b</b> <em></em><code>c</code><br>d</blockquote>", "> a **b** `c`\n> d"},
        {"<table><tr><th>a<th>b<tr><td><p>c|d<p>e<td><tr><td colspan=2>f</table>",
         "| a | b |\n|---|---|\n| c\\|d e |  |\n| f | |"},
        {"<table><tr><td><ul><li>a<li>b</table>", "| - a - b |\n|---|"},
        {"<table><tr><td><h1>a</h1><td>b</table>", "# a\n\nb"},
        {"\xEF\xBB\xBF<p>a\r\nb\xFF", "a b\xEF\xBF\xBD"},
        {"a&#xEEEEEEEEEE;b", "a\xEF\xBF\xBD"
                             "b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_of("text/html", cases[i][0]), cases[i][1]);
}

TEST(the_type_and_charset_are_heeded)
{
    assert_string_equal(text_of("Text/HTML; Charset=\"ISO-8859-1\"", "<p>caf\xE9"), "café");
    assert_string_equal(text_of("text/html", "<meta charset=shift_jis><p>\x93\xFA"), "日");
    assert_string_equal(text_of("text/html;charset=utf-8", "<meta charset=latin1>é"), "é");
    assert_string_equal(text_of("text/html", "<meta name=a><link charset=latin1>é"), "é");
    assert_string_equal(text_of("text/html", "<meta name=a><meta charset=latin1>\xE9"), "é");
    assert_string_equal(text_of("application/ld+json", "{\"a\":  \"<b>\"}"), "{\"a\":  \"<b>\"}");
    assert_string_equal(text_of(NULL, "<b>\n\n"), "<b>\n\n");
    assert_has(text_of("text/plain; charset=klingon", "a"), "cannot convert klingon");
    assert_has(text_of("application/pdf", "%PDF"), "failed: its type is application/pdf");
}

TEST(deep_markup_keeps_its_text)
{
    assert_string_equal(text_of("text/html", fmt("%sa<script>b", repeated("<span>", 20000))), "a");
}

TEST(parsing_stops_at_its_limits)
{
    AUTO(buffer) html = {0};
    buffer_add_text(&html, repeated("<div>", 1000));
    AUTO(html_tree) roomy = {.max_ms = 60000, .max_bytes = 64 * MIB};
    AUTO(html_tree) small = {.max_ms = 60000, .max_bytes = 16 * KIB};
    AUTO(html_tree) late = {.max_ms = -1, .max_bytes = 64 * MIB};
    assert_true(html_tree_parse(&roomy, &html, NULL));
    assert_false(html_tree_parse(&small, &html, NULL));
    assert_false(html_tree_parse(&late, &html, NULL));
}

TEST(markup_that_stalls_the_parser_is_refused_before_the_time_limit)
{
    AUTO(buffer) html = {0};
    buffer_add_text(&html, repeated("<div>", 100000));
    AUTO(html_tree) tree = {.max_ms = INT64_MAX, .max_bytes = SIZE_MAX};
    AUTO(error) error = {0};
    assert_false(html_tree_parse(&tree, &html, &error));
    assert_has(error.message, "too deeply nested");
}

static const char *parsed(const char *base, const char *text)
{
    AUTO(url) url = {0};
    AUTO(error) error = {0};
    if (!url_parse(&url, base, text, &error))
        return fmt("%s", error.message);
    return fmt("%s %s", keep(address_text(&url.address)), url.text);
}

TEST(a_url_has_one_form)
{
    static const char *const cases[][2] = {
        {" HTTP://A.Test./a b?c#d", "a.test:80 http://a.test/a%20b?c"},
        {"a.test", "a.test:443 https://a.test/"},
        {"http://a.test#@b.test/", "a.test:80 http://a.test/"},
        {"http://0x7f.1:81", "127.0.0.1:81 http://127.0.0.1:81/"},
        {"http://2130706433", "127.0.0.1:80 http://127.0.0.1/"},
        {"http://[::ffff:7f00:1]", "127.0.0.1:80 http://127.0.0.1/"},
        {"https://[0:0::1]:443", "[::1]:443 https://[::1]/"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(parsed(NULL, cases[i][0]), cases[i][1]);
    assert_string_equal(parsed("https://a.test/b/c", "../d"), "a.test:443 https://a.test/d");
    assert_string_equal(parsed("https://a.test/", "//b.test:8"), "b.test:8 https://b.test:8/");
    assert_has(parsed("https://a.test/", "file:///etc/passwd"), "not file");
    assert_has(parsed(NULL, "http://a.test:80@b.test/"), "user name or password");
    assert_has(parsed(NULL, "http://[fe80::1%25eth0]/"), "not valid");
    assert_has(parsed(NULL, "http://a.test/\r\nHost: b"), "not a URL");
    assert_has(parsed(NULL, fmt("http://a.test/%s", repeated("a", 9000))), "8 KiB");
}

TEST(rules_match_the_parsed_host)
{
    AUTO(strings) allowed = {0};
    strings_add_each(&allowed, "domain:A.test", "domain:*.b.test", "https://*.c.test/*", NULL);
    assert_true(urls_any_domain_matches(&allowed, "http://a.TEST.:81/"));
    assert_true(urls_any_domain_matches(&allowed, "https://x.y.b.test"));
    assert_false(urls_any_domain_matches(&allowed, "https://a.test.d.test/a.test"));
    assert_false(urls_any_domain_matches(&allowed, "https://d.test/.c.test/"));
    assert_true(urls_may_match("https://c.test/in/*", "HTTPS://C.test/x/../in/a"));
    assert_true(urls_may_match("*/private", "https://c.test/%70rivate"));
    assert_true(urls_may_match("https://c.test/private", "https://c.test/private?x"));
    assert_false(urls_may_match("*/private", "https://c.test/privateer?x"));
    assert_true(urls_may_match("c.test", "https://c.test/a"));
    assert_true(urls_may_match("domain:127.0.0.1", "http://[::ffff:127.0.0.1]/"));
    assert_false(urls_may_match("domain:c.test", "https://cc.test/"));
}

TEST(a_rule_that_cannot_match_is_named)
{
    AUTO(rules) rules = {0};
    AUTO(strings) warnings = {0};
    AUTO_JSON json_t *permissions =
        json_loads(js("{'allow': ['WebFetch(domain:*.a.test)', 'WebFetch(b.test)'], 'deny': "
                      "['WebFetch(c.test)', 'WebFetch(domain:https://d.test)']}"),
                   0, NULL);
    assert_true(rules_read(&rules, permissions, &warnings, NULL));
    assert_int_equal(warnings.count, 2);
    assert_has(warnings.items[0], "WebFetch(b.test) allows nothing");
    assert_has(warnings.items[1], "d.test) stops nothing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(html_becomes_markdown),
        CASE(the_type_and_charset_are_heeded),
        CASE(deep_markup_keeps_its_text),
        CASE(parsing_stops_at_its_limits),
        CASE(markup_that_stalls_the_parser_is_refused_before_the_time_limit),
        CASE(a_url_has_one_form),
        CASE(rules_match_the_parsed_host),
        CASE(a_rule_that_cannot_match_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
