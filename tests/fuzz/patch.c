/* Patches: one that applies adds and removes just its own lines. The input is a patch, ^, a file.
 */
#include "agent/tools/patch.h"
#include "base/lines.h"
#include "base/text.h"
#include "tests/fuzz/support/fuzz.h"

static size_t count_lines(const char *text)
{
    AUTO(strings) lines = {0};
    lines_split(&lines, text);
    return lines.count;
}

static void check_applied(const struct patch *patch, const char *before, const char *after)
{
    size_t expected = count_lines(before);
    bool changes = false;
    bool may_lack_newline = false;
    const char *rest = after;
    for (const struct hunk *hunk = patch->hunks; hunk != patch->hunks + patch->count; hunk++) {
        may_lack_newline = may_lack_newline || hunk->new_lacks_newline;
        for (char *const *line = strings_vector(&hunk->lines); *line; line++) {
            REQUIRE(**line && strchr(" +-", **line));
            changes = changes || **line != ' ';
            expected = expected + (**line == '+') - (**line == '-');
            if (**line == '+')
                rest = strstr(rest, *line + 1);
            REQUIRE(rest);
        }
    }
    /* An empty last line without its newline is no line. */
    size_t count = count_lines(after);
    REQUIRE(count == expected || (may_lack_newline && count < expected));
    REQUIRE(changes || may_lack_newline || text_equal(before, after));
}

static void add_marked(struct buffer *out, char mark, const char *text)
{
    AUTO(strings) lines = {0};
    lines_split(&lines, text);
    for (size_t i = 0; i < lines.count; i++)
        buffer_format(out, "%c%s", mark, lines.items[i]);
    buffer_end_line(out);
}

/* Any text can be put in the place of any other. */
static void check_replacement(const char *before, const char *wanted)
{
    AUTO(buffer) text = {0};
    AUTO(buffer) after = {0};
    AUTO(patch) patch = {0};
    buffer_format(&text, "--- a/f\n+++ b/f\n@@ -%d,%zu +1,%zu @@\n", *before != '\0',
                  count_lines(before), count_lines(wanted));
    add_marked(&text, '-', before);
    add_marked(&text, '+', wanted);
    if (*wanted && !text_ends_with(wanted, "\n"))
        buffer_add_text(&text, "\\ No newline at end of file\n");
    REQUIRE(patch_parse(&patch, text.data, NULL) &&
            patch_apply(&patch, before, "\n", &after, NULL));
    REQUIRE(strchr(wanted, '\r') || strchr(before, '\r') ||
            text_equal(buffer_text(&after), wanted));
}

void fuzz(struct input input)
{
    AUTO_FREE char *text = input_text(&input, '^');
    AUTO_FREE char *before = input_text(&input, '\0');
    AUTO(patch) patch = {0};
    AUTO(buffer) after = {0};
    AUTO(error) error = {0};
    if (!patch_parse(&patch, text, &error) ||
        !patch_apply(&patch, before, strchr(before, '\r') ? "\r\n" : "\n", &after, &error))
        REQUIRE(error.message);
    else if (patch.count)
        check_applied(&patch, before, buffer_text(&after));
    check_replacement(before, text);
}
