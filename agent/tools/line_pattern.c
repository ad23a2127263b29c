#include "agent/tools/line_pattern.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct line_pattern {
    pcre2_code *line;
    /* This matches every text that has a matching line, and so rules most texts out at once. It may
     * be NULL. */
    pcre2_code *whole;
    pcre2_match_data *match;
};

static pcre2_code *compile(const char *expression, uint32_t options, struct error *error)
{
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *compiled =
        pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED,
                      options | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                      &code, &offset, NULL);
    AUTO_FREE PCRE2_UCHAR *cause = xcalloc(KIB, 1);
    pcre2_get_error_message(code, cause, KIB);
    /* Where PCRE2 has no JIT compiler, its interpreter gives the same answers. */
    if (compiled)
        pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
    else
        error_set(error, "the pattern is not a regular expression: %s, at byte %zu",
                  (const char *)cause, offset);
    return compiled;
}

/* With these constructs, a pattern could match a line and yet fail on the whole text. */
static bool sees_beyond_line(const char *expression)
{
    static const char *const marks[] = {"(*",  "\\A", "\\Z", "\\z", "\\G", "\\R",
                                        "\\X", "++",  "*+",  "?+",  "}+",  NULL};
    if (text_holds_any(expression, marks))
        return true;
    for (const char *at = expression; (at = strstr(at, "(?")); at++) {
        if (at[2] != ':' && strncmp(at + 2, "i)", 2) != 0)
            return true;
    }
    return false;
}

struct line_pattern *line_pattern_new(const char *expression, struct error *error)
{
    pcre2_code *line = compile(expression, 0, error);
    if (!line)
        return NULL;
    struct line_pattern *pattern = xcalloc(1, sizeof(*pattern));
    *pattern = (struct line_pattern){
        line, sees_beyond_line(expression) ? NULL : compile(expression, PCRE2_MULTILINE, NULL),
        pcre2_match_data_create(1, NULL)};
    return pattern;
}

bool line_pattern_find(const struct line_pattern *pattern, const char *text, line_visitor *visit,
                       void *data)
{
    if (pattern->whole && !strchr(text, '\r') &&
        pcre2_match(pattern->whole, (PCRE2_SPTR)text, strlen(text), 0, 0, pattern->match, NULL) ==
            PCRE2_ERROR_NOMATCH)
        return true;
    for (size_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        size_t content = length - (length && text[length - 1] == '\r');
        int result =
            pcre2_match(pattern->line, (PCRE2_SPTR)text, content, 0, 0, pattern->match, NULL);
        if (result < PCRE2_ERROR_NOMATCH)
            return false;
        if (result >= 0 && !visit(data, number, text, *pcre2_get_ovector_pointer(pattern->match)))
            break;
        text += length + (text[length] ? 1 : 0);
    }
    return true;
}

void line_pattern_free(struct line_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->line);
    pcre2_code_free(pattern->whole);
    free(pattern);
}
