/* The tools that look through a tree: glob by name, grep by content. */
#include <string.h>

#include "agent/jobs/background.h"
#include "agent/tool_api/tool.h"
#include "agent/tools/matches.h"
#include "agent/workspace/workspaces.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/shards.h"
#include "base/text.h"

enum {
    MAX_RESULTS = 1000,
    MAX_PARTS = 8,
    MAX_CONTEXT = 50,
};

struct search {
    struct tool_use *use;
    /* A file must match one of these patterns, if there are any. */
    struct strings names;
    struct line_pattern *pattern;
    struct match_format format;
    struct hard_links links;
    /* The share of the files that this process looks at. */
    size_t part;
    size_t part_count;
    /* Each result is a pair: the file, and the text to show. */
    json_t *results;
    json_int_t withheld;
    json_int_t unread;
    json_int_t too_deep;
};

static void search_release(struct search *search)
{
    strings_release(&search->names);
    line_pattern_free(search->pattern);
    json_release(&search->results);
    hard_links_release(&search->links);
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

static bool is_restricted(const struct search *search, const char *name)
{
    const struct tool_use *use = search->use;
    const struct config *config = use->context->config;
    AUTO_FREE char *path = xstrdup(name);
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

/* A search must not show what read_file would deny or ask about. */
static bool is_withheld(struct search *search, const struct found_file *file)
{
    const struct context *context = search->use->context;
    const struct settings *settings = &context->config->settings;
    AUTO(strings) others = {0};
    if (search->pattern)
        hard_links_find(&search->links, settings, context->host, file->path, &others);
    for (size_t i = 0; i < others.count; i++) {
        if (is_restricted(search, others.items[i]) ||
            permissions_concealment(settings, context->host, others.items[i]))
            return true;
    }
    return is_restricted(search, file->path) ||
           permissions_guards_secret(settings, context->host, file->path);
}

/* Files are shared out by their paths, since the tree may change between the parts' walks. */
static bool is_in_share(const struct search *search, const char *path)
{
    size_t sum = 0;
    for (; *path; path++)
        sum += (unsigned char)*path;
    return sum % search->part_count == search->part;
}

static bool is_ascii_text(const struct buffer *bytes)
{
    unsigned char seen = 0;
    for (size_t i = 0; i < bytes->length; i++)
        seen |= (unsigned char)bytes->data[i];
    return seen < 0x80 && strlen(buffer_text(bytes)) == bytes->length;
}

static bool search_content(const struct search *search, const struct found_file *file,
                           const char *path, struct strings *lines)
{
    AUTO(buffer) bytes = {0};
    AUTO(buffer) decoded = {0};
    if (!file->read(file, 16 * MIB, &bytes))
        return false;
    const struct buffer *text = is_ascii_text(&bytes) ? &bytes : &decoded;
    return (text == &decoded && !encoding_show(&bytes, &decoded, NULL, NULL)) ||
           matches_list(search->pattern, &search->format, path, buffer_text(text), lines);
}

static bool visit(void *data, const struct found_file *file)
{
    struct search *search = data;
    const char *path = tool_shown_path(search->use, file->path);
    AUTO(strings) lines = {0};
    if (!is_in_share(search, file->relative) || !(file->is_too_deep || name_matches(search, file)))
        return true;
    if (file->is_too_deep)
        search->too_deep++;
    else if (is_withheld(search, file))
        search->withheld++;
    else if (search->pattern)
        search->unread += !search_content(search, file, path, &lines);
    else
        strings_add(&lines, path);
    for (size_t i = 0; i < lines.count; i++)
        json_array_append_new(search->results, json_pack("[oo]", json_text(file->relative),
                                                         json_text(lines.items[i])));
    return json_array_size(search->results) <= MAX_RESULTS;
}

static json_t *search_part(void *data, size_t part, size_t count, struct error *error)
{
    struct search *search = data;
    struct workspace *workspace = workspace_of(search->use->context);
    search->part = part;
    search->part_count = count;
    if (!workspace->walk(workspace, &search->use->place, visit, search, error))
        return NULL;
    return json_pack("{sO sI sI sI}", "results", search->results, "withheld", search->withheld,
                     "unread", search->unread, "too_deep", search->too_deep);
}

static const char *first_of(const json_t *results, size_t member)
{
    return json_string_value(json_array_get(json_array_get(results, 0), member));
}

/* Returns the list whose first result comes first in the tree, or NULL when all are empty. */
static json_t *next_results(const json_t *parts)
{
    json_t *next = NULL;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        json_t *results = json_object_get(json_array_get(parts, i), "results");
        if (json_array_size(results) &&
            (!next || path_compare(first_of(results, 0), first_of(next, 0)) < 0))
            next = results;
    }
    return next;
}

static size_t total_of(const json_t *parts, const char *key)
{
    size_t total = 0;
    for (size_t i = 0; i < json_array_size(parts); i++)
        total += (size_t)json_get_integer(json_array_get(parts, i), key);
    return total;
}

static void write_result(const json_t *parts, struct tool_result *result)
{
    struct buffer *out = &result->text;
    size_t count = 0;
    json_t *next = NULL;
    for (; (next = next_results(parts)) && count < MAX_RESULTS && out->length <= MAX_TOOL_OUTPUT;
         count++) {
        buffer_format(out, "%s\n", first_of(next, 1));
        json_array_remove(next, 0);
    }
    if (!count)
        buffer_add_text(
            out,
            "[No match. What an ignore file lists is searched only when the path names it.]\n");
    if (next)
        buffer_add_text(out, "[There are more; narrow the search.]\n");
    if (total_of(parts, "withheld"))
        buffer_format(out, "[%zu files were left out by permission rules.]\n",
                      total_of(parts, "withheld"));
    if (total_of(parts, "unread"))
        buffer_format(out,
                      "[%zu files were not searched: links, unreadable, over 16 MiB, or too hard "
                      "for the pattern.]\n",
                      total_of(parts, "unread"));
    if (total_of(parts, "too_deep"))
        buffer_format(
            out, "[%zu directories lie too deep, and were not searched. Give a deeper path.]\n",
            total_of(parts, "too_deep"));
    result->summary = xformat("%zu%s found", count, next ? " or more" : "");
}

static bool run(struct search *search, const char *names, struct error *error)
{
    struct tool_use *use = search->use;
    bool is_worth_sharing =
        search->pattern && use->place.is_directory && !workspace_of(use->context)->is_remote;
    if (!text_is_empty(names) && !glob_expand_braces(&search->names, names, error))
        return false;
    search->results = json_array();
    AUTO_JSON json_t *parts =
        shards_run(search_part, search, is_worth_sharing ? MAX_PARTS : 1, error);
    if (parts)
        write_result(parts, &use->result);
    return parts != NULL;
}

static bool glob_files(struct tool_use *use, struct error *error)
{
    AUTO(search) search = {.use = use};
    return run(&search, json_get_text(use->arguments, "pattern"), error);
}

static bool grep_files(struct tool_use *use, struct error *error)
{
    struct match_format format = {.context = (size_t)tool_number(use, "context", 0),
                                  .limit = MAX_RESULTS + 1};
    if (!match_output_parse(json_get_text(use->arguments, "output_mode"), &format.output, error))
        return false;
    if (format.context > MAX_CONTEXT) {
        format.context = MAX_CONTEXT;
        buffer_format(&use->result.text, "[The context is cut to %d lines.]\n", MAX_CONTEXT);
    }
    AUTO(search) search = {
        use, .pattern = line_pattern_new(json_get_text(use->arguments, "pattern"), error),
        .format = format};
    return search.pattern && run(&search, json_get_text(use->arguments, "glob"), error);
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
            {"context", JSON_REAL, false, .description = "Lines to show around each match."},
            {"output_mode", JSON_STRING, false,
             .description = "content (the default), files_with_matches or count."},
            {0},
        },
    .work = grep_files,
};
