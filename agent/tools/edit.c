/* The tools that write a file, or replace pieces of its text. */
#include <string.h>

#include "agent/tools/nearest.h"
#include "agent/tools/revision.h"
#include "agent/workspace/workspaces.h"
#include "base/text.h"
#include "worktree/readable.h"

/* Returns the length of the match at the start of `text`, or 0. Carriage returns are skipped, since
 * the model does not see them. */
static size_t match_length(const char *text, const char *wanted)
{
    size_t length = 0;
    for (; *wanted; wanted++, length++) {
        if (*wanted == '\n' && text[length] == '\r')
            length++;
        if (text[length] != *wanted)
            return 0;
    }
    return length;
}

static void replace_matches(struct revision *revision, const char *text, const char *old,
                            const char *new)
{
    bool crlf = mostly_crlf(text);
    while (*text && revision->after.length <= MAX_EDITED_FILE) {
        size_t length = match_length(text, old);
        if (length) {
            /* Where line ends are mixed, the new text gets those of the text that it replaces. */
            AUTO_FREE char *replaced = xstrndup(text, length);
            bool keeps_crlf = strchr(replaced, '\n') ? mostly_crlf(replaced) : crlf;
            add_with_line_ends(&revision->after, new, keeps_crlf && !strchr(old, '\r'));
        } else {
            buffer_add_char(&revision->after, *text);
        }
        text += length ? length : 1;
    }
}

static bool write_file(struct tool_use *use, struct error *error)
{
    struct workspace *workspace = workspace_of(use->context);
    AUTO(revision) revision = {0};
    AUTO(buffer) bytes = {0};
    if (use->place.exists &&
        !workspace->read(workspace, &use->place, MAX_EDITED_FILE, &bytes, error))
        return false;
    if (!encoding_decode(&bytes, &revision.encoding, &revision.before, NULL)) {
        revision.encoding = (struct encoding){CHARSET_UTF8, false};
        buffer_release(&revision.before);
        if (!readable_decode(use->place.path, &bytes, &revision.before))
            buffer_format(&revision.before, "[%zu bytes that are not text]\n", bytes.length);
    }
    add_with_line_ends(&revision.after, json_get_text(use->arguments, "content"),
                       mostly_crlf(buffer_text(&revision.before)));
    return revision_commit(use, &revision, error);
}

/* Matches that overlap are counted too. */
static size_t count_matches(const char *text, const char *old)
{
    size_t count = 0;
    for (const char *at = text; *at; at++)
        count += match_length(at, old) && !(*at == '\n' && at > text && at[-1] == '\r');
    return count;
}

static const struct parameter edit_parameters[] = {
    {"path", JSON_STRING, true, .description = "The file."},
    {"old_string", JSON_STRING, true, .description = "The text as it is now. It must occur once."},
    {"new_string", JSON_STRING, true, .description = "The text to put in its place."},
    {"replace_all", JSON_TRUE, false, .description = "Replace every occurrence."},
    {0},
};

/* Applies one edit to `after`, as the edits before have left it. */
static bool apply_edit(struct revision *revision, const char *path, const json_t *edit,
                       struct error *error)
{
    const char *old = json_get_text(edit, "old_string");
    AUTO_FREE char *text = buffer_take(&revision->after);
    if (!*old)
        return error_set(error, "old_string is empty; use write_file to make a file");
    size_t count = count_matches(text, old);
    replace_matches(revision, text, old, json_get_text(edit, "new_string"));
    AUTO_FREE char *advice = count ? NULL : nearest_describe(text, old);
    if (!count)
        return error_set(error, "old_string is not in %s; %s", path, advice);
    if (count > 1 && !json_is_true(json_object_get(edit, "replace_all")))
        return error_set(
            error, "old_string is in %s %zu times; add the lines around it, or set replace_all",
            path, count);
    return revision_check_size(revision, path, error);
}

static bool apply_edits(struct tool_use *use, const json_t *edits, struct error *error)
{
    AUTO(revision) revision = {0};
    if (!revision_read(use, NULL, &revision, error))
        return false;
    buffer_add_text(&revision.after, buffer_text(&revision.before));
    for (size_t i = 0; i < json_array_size(edits); i++) {
        if (!apply_edit(&revision, tool_shown_path(use, use->place.path), json_array_get(edits, i),
                        error))
            return json_array_size(edits) > 1 &&
                   error_wrap(error, "nothing was changed, because of edit %zu", i + 1);
    }
    if (text_equal(buffer_text(&revision.before), buffer_text(&revision.after)))
        return error_set(error,
                         "old_string and new_string are the same, so there is nothing to do");
    return revision_commit(use, &revision, error);
}

static bool edit_file(struct tool_use *use, struct error *error)
{
    AUTO_JSON json_t *edits = json_pack("[O]", use->arguments);
    return apply_edits(use, edits, error);
}

static bool multi_edit(struct tool_use *use, struct error *error)
{
    return apply_edits(use, json_object_get(use->arguments, "edits"), error);
}

const struct tool write_tool = {
    .name = "write_file",
    .rule_name = "Write",
    .action = ACTION_EDIT,
    .description = "Make a file, or replace all of its content. Missing directories are made.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, true, .description = "The file."},
            {"content", JSON_STRING, true, .description = "Its whole content."},
            {0},
        },
    .work = write_file,
};

const struct tool edit_tool = {
    .name = "edit_file",
    .rule_name = "Edit",
    .action = ACTION_EDIT,
    .description = "Replace an exact piece of text in a file.",
    .parameters = edit_parameters,
    .work = edit_file,
};

const struct tool multi_edit_tool = {
    .name = "multi_edit",
    .rule_name = "MultiEdit",
    .action = ACTION_EDIT,
    .description = "Make several edits to one file, in order. If one fails, none is made.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, true, .description = "The file."},
            {"edits", JSON_ARRAY, true, "Each works on the result of the one before.",
             edit_parameters + 1},
            {0},
        },
    .work = multi_edit,
};
