/* The tools that look through a tree: glob by name, grep by content. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "agent/background.h"
#include "agent/tools/tool.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    MAX_RESULTS = 1000,
    MAX_LINE = 400,
};

struct search {
    struct tool_use *use;
    /* A file must match one of them, if there are any. */
    struct strings names;
    pcre2_code *expression;
    pcre2_match_data *match;
    size_t results;
    bool cut_short;
    size_t withheld;
    size_t unread;
};

static void search_release(struct search *search)
{
    strings_release(&search->names);
    pcre2_match_data_free(search->match);
    pcre2_code_free(search->expression);
}

static bool name_matches(const struct search *search, const struct found_file *file)
{
    for (size_t i = 0; i < search->names.count; i++) {
        const char *pattern = search->names.items[i];
        const char *from_here = text_after(pattern, "./");
        const char *path = strchr(pattern, '/') ? file->relative : path_name(file->path);
        if (glob_match_path(from_here ? from_here : pattern, pattern[0] == '/' ? file->path : path))
            return true;
    }
    return !search->names.count;
}

/* A search must not show what read_file would deny or ask about. */
static bool is_withheld(const struct search *search, const struct found_file *file)
{
    const struct tool_use *use = search->use;
    const struct config *config = use->context->config;
    AUTO_FREE char *path = xstrdup(file->path);
    const struct place place = {.named = path, .path = path};
    const struct permission_request request = {use->tool->rule_name, ACTION_READ, .place = &place};
    const struct permission_request approved = {use->tool->rule_name, ACTION_READ,
                                                .place = &use->place};
    for (enum verdict verdict = VERDICT_ASK; verdict <= VERDICT_DENY; verdict++) {
        const struct strings *rules = &config->settings.rules.lists[verdict];
        for (size_t i = 0; i < rules->count; i++) {
            if (permissions_rule_applies(use->context->host, rules->items[i], &request) &&
                !permissions_rule_applies(use->context->host, rules->items[i], &approved))
                return true;
        }
    }
    return false;
}

static bool has_room(struct search *search)
{
    search->cut_short =
        search->results == MAX_RESULTS || search->use->result.text.length > MAX_TOOL_OUTPUT;
    search->results += !search->cut_short;
    return !search->cut_short;
}

static void search_lines(struct search *search, const char *path, const char *text)
{
    for (size_t number = 1; *text && !search->cut_short; number++) {
        size_t length = strcspn(text, "\n");
        size_t content = length - (length && text[length - 1] == '\r');
        int found =
            pcre2_match(search->expression, (PCRE2_SPTR)text, content, 0, 0, search->match, NULL);
        if (found >= 0 && has_room(search)) {
            size_t shown = content > MAX_LINE ? utf8_prefix(text, MAX_LINE) : content;
            buffer_format(&search->use->result.text, "%s:%zu:%.*s%s\n", path, number, (int)shown,
                          text, shown < content ? " [...]" : "");
        } else if (found < PCRE2_ERROR_NOMATCH) {
            search->unread++;
            return;
        }
        text += length + (text[length] ? 1 : 0);
    }
}

static void search_content(struct search *search, const struct found_file *file, const char *path)
{
    AUTO(buffer) bytes = {0};
    AUTO(buffer) text = {0};
    struct encoding encoding;
    if (!file->read(file, 16 * MIB, &bytes))
        search->unread++;
    else if (encoding_decode(&bytes, &encoding, &text, NULL))
        search_lines(search, path, buffer_text(&text));
}

static bool visit(void *data, const struct found_file *file)
{
    struct search *search = data;
    const char *path = tool_shown_path(search->use, file->path);
    if (!name_matches(search, file))
        return true;
    if (is_withheld(search, file))
        search->withheld++;
    else if (search->expression)
        search_content(search, file, path);
    else if (has_room(search))
        buffer_format(&search->use->result.text, "%s\n", path);
    return !search->cut_short;
}

static bool run(struct search *search, const char *names, struct error *error)
{
    struct tool_use *use = search->use;
    struct workspace *workspace = use->context->workspace;
    struct buffer *out = &use->result.text;
    if ((!text_is_empty(names) && !glob_expand_braces(&search->names, names, error)) ||
        !workspace->walk(workspace, &use->place, visit, search, error))
        return false;
    if (!search->results)
        buffer_add_text(
            out,
            "[No match. What an ignore file lists is searched only when the path names it.]\n");
    if (search->cut_short)
        buffer_add_text(out, "[There are more; narrow the search.]\n");
    if (search->withheld)
        buffer_format(out, "[%zu files were left out by permission rules.]\n", search->withheld);
    if (search->unread)
        buffer_format(out,
                      "[%zu files were not searched: links, unreadable, over 16 MiB, or too hard "
                      "for the pattern.]\n",
                      search->unread);
    use->result.summary =
        xformat("%zu%s found", search->results, search->cut_short ? " or more" : "");
    return true;
}

static bool glob_files(struct tool_use *use, struct error *error)
{
    AUTO(search) search = {.use = use};
    return run(&search, json_get_text(use->arguments, "pattern"), error);
}

static bool grep_files(struct tool_use *use, struct error *error)
{
    AUTO(search) search = {.use = use};
    int code = 0;
    PCRE2_SIZE offset = 0;
    search.expression = pcre2_compile(
        (PCRE2_SPTR)json_get_text(use->arguments, "pattern"), PCRE2_ZERO_TERMINATED,
        PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C, &code, &offset, NULL);
    if (!search.expression) {
        AUTO_FREE PCRE2_UCHAR *cause = xcalloc(KIB, 1);
        pcre2_get_error_message(code, cause, KIB);
        return error_set(error, "the pattern is not a regular expression: %s, at byte %zu",
                         (const char *)cause, offset);
    }
    /* Where there is no compiler, the interpreter gives the same answers. */
    pcre2_jit_compile(search.expression, PCRE2_JIT_COMPLETE);
    search.match = pcre2_match_data_create(1, NULL);
    return run(&search, json_get_text(use->arguments, "glob"), error);
}

const struct tool glob_tool = {
    .name = "glob",
    .rule_name = "Glob",
    .action = ACTION_READ,
    .description = "List the files whose path matches a pattern.",
    .parameters =
        (const struct parameter[]){
            {"pattern", JSON_STRING, true,
             .description = "Such as *.c, at any depth, or src/**/*.{c,h}."},
            {"path", JSON_STRING, false,
             .description = "The directory to search; the working one unless given."},
            {0},
        },
    .work = glob_files,
};

const struct tool grep_tool = {
    .name = "grep",
    .rule_name = "Grep",
    .action = ACTION_READ,
    .description = "Find the lines that match a regular expression. Returns path:line:text.",
    .parameters =
        (const struct parameter[]){
            {"pattern", JSON_STRING, true,
             .description = "A Perl-compatible expression; (?i) ignores case."},
            {"path", JSON_STRING, false,
             .description = "The file or directory to search; the working one unless given."},
            {"glob", JSON_STRING, false, .description = "Only files that match this, such as *.c."},
            {0},
        },
    .work = grep_files,
};
