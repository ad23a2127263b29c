/* A fetched page, after a line with its Content-Type: whatever it holds, the model gets UTF-8. */
#include <setjmp.h>

#include "agent/web/content.h"
#include "agent/web/html_tree.h"
#include "base/unicode.h"
#include "tests/fuzz/support/fuzz.h"

/* Some pages fail an assertion in gumbo. In dgc that ends only the page's worker, so here it is a
 * refusal, and the search goes on. */
static jmp_buf *refusal;

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function)
{
    (void)function;
    if (!refusal)
        fuzz_fail(condition, file, (int)line);
    longjmp(*refusal, 1);
}

bool __real_html_tree_parse(struct html_tree *tree, const struct buffer *html, struct error *error);

bool __wrap_html_tree_parse(struct html_tree *tree, const struct buffer *html, struct error *error)
{
    jmp_buf here;
    refusal = &here;
    if (setjmp(here)) {
        refusal = NULL;
        return error_set(error, "gumbo gave up");
    }
    bool is_parsed = __real_html_tree_parse(tree, html, error);
    refusal = NULL;
    return is_parsed;
}

void fuzz(struct input input)
{
    AUTO_FREE char *type = input_text(&input, '\n');
    AUTO(buffer) body = {0};
    AUTO(buffer) text = {0};
    AUTO(error) error = {0};
    buffer_add(&body, input.bytes, input.length);
    bool is_read = content_to_text(type, &body, "https://example.invalid/a/b?c", &text, &error);
    REQUIRE(is_read == !error.message);
    REQUIRE(!is_read || content_is_text(type));
    REQUIRE(strlen(buffer_text(&text)) == text.length);
    REQUIRE(utf8_valid_length(buffer_text(&text), text.length) == text.length);
}
