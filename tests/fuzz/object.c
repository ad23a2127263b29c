/* What a command asks dgc to sign: whatever passes has the shape that git gives a commit or a tag.
 */
#include <regex.h>

#include "base/text.h"
#include "sandbox/git/object.h"
#include "tests/fuzz/support/fuzz.h"

#define NAME "([0-9a-f]{40}|[0-9a-f]{64})\n"
#define PERSON " [^<>\n]*<[^<>\n]*> [0-9]+ [-+][0-9]{4,}\n"
#define COMMIT                                                                                     \
    "tree " NAME "(parent " NAME ")*author" PERSON "committer" PERSON                              \
    "([-a-z0-9]+ [^\n]*\n( [^\n]*\n)*)*"
#define TAG "object " NAME "type (commit|tag|tree|blob)\ntag [^\n]+\ntagger" PERSON

static bool has_the_shape(const char *text)
{
    static regex_t shape;
    static bool is_compiled;
    REQUIRE(is_compiled ||
            regcomp(&shape, "^(" COMMIT "|" TAG ")\n", REG_EXTENDED | REG_NOSUB) == 0);
    is_compiled = true;
    return regexec(&shape, text, 0, NULL, 0) == 0;
}

void fuzz(struct input input)
{
    AUTO(buffer) text = {0};
    AUTO(git_object) object = {0};
    AUTO(error) error = {0};
    buffer_add(&text, input.bytes, input.length);
    if (!git_object_parse(&object, &text, &error)) {
        REQUIRE(error.message);
        return;
    }
    REQUIRE(strlen(text.data) == text.length && has_the_shape(text.data));
    REQUIRE(text_equal(object.kind, *text.data == 't' ? "commit" : "tag"));
    REQUIRE(text_after(strchr(text.data, ' ') + 1, object.target) && !strchr(object.title, '\n'));
    const char *signature = strstr(text.data, "\ngpgsig ");
    REQUIRE(!signature || signature > strstr(text.data, "\n\n"));
}
