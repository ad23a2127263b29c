/* The tools that write a file, or replace pieces of its text. */
#include <limits.h>
#include <string.h>

#include "agent/tools/nearest.h"
#include "agent/tools/newlines.h"
#include "agent/tools/revision.h"
#include "base/lines.h"
#include "base/text.h"
#include "base/unicode.h"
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

/* In Shift-JIS, GBK, Big5 and the like, a character's later bytes can be ASCII from "0" upwards. */
static bool may_continue_character(const char *text, const char *at)
{
    return at > text && (unsigned char)at[-1] >= 0x80 && *at >= '0';
}

static bool replace_matches(struct revision *revision, const char *text, const char *old,
                            const char *new, struct error *error)
{
    const char *usual = newlines_usual(text);
    for (const char *at = text; *at && revision->after.length <= MAX_EDITED_FILE;) {
        size_t length = match_length(at, old);
        if (!length) {
            buffer_add_char(&revision->after, *at++);
            continue;
        }
        if (revision->is_legacy && may_continue_character(text, at))
            return error_set(error,
                             "the file is not UTF-8, and the match in line %zu could start inside "
                             "a longer character; start old_string elsewhere",
                             lines_count(text, (size_t)(at - text)) + 1);
        AUTO_FREE char *replaced = xstrndup(at, length);
        /* A model that quotes carriage returns also writes those that it wants. */
        if (strchr(old, '\r'))
            buffer_add_text(&revision->after, new);
        else if (!newlines_add(&revision->after, new, replaced, usual, error))
            return false;
        at += length;
    }
    return true;
}

/* A model that copies what it read would turn each byte that is not UTF-8 into four letters. */
static bool check_no_escape(const struct buffer *before, const char *path, const char *content,
                            struct error *error)
{
    bool is_checked[UCHAR_MAX + 1] = {false};
    for (size_t at = 0; at < before->length; at++) {
        at += utf8_valid_length(before->data + at, before->length - at);
        if (at == before->length || is_checked[(unsigned char)before->data[at]])
            continue;
        is_checked[(unsigned char)before->data[at]] = true;
        AUTO(buffer) escape = {0};
        utf8_add_escaped(&escape, before->data + at, 1);
        if (strstr(content, escape.data))
            return error_set(error,
                             "%s is not UTF-8, and %s stands for a byte of it that write_file "
                             "cannot write; use edit_file, which keeps such bytes",
                             path, escape.data);
    }
    return true;
}

static bool write_file(struct tool_use *use, struct error *error)
{
    const char *content = json_get_text(use->arguments, "content");
    const char *path = tool_shown_path(use, use->place.path);
    AUTO(revision) revision = REVISION_INIT;
    revision.is_whole = true;
    if (use->place.exists && !revision_read(use, &revision, error))
        return false;
    bool is_text = revision_decode(use, &revision, NULL);
    const char *before = buffer_text(&revision.before);
    if (!newlines_add(&revision.after, content, before, "\n", error))
        return false;
    bool drops_nothing =
        !use->place.exists || (is_text && text_equal(before, buffer_text(&revision.after)));
    if ((!drops_nothing && !revision_check_seen(use, &revision, error)) ||
        !revision_check_text(&revision, path, content, error) ||
        !check_no_escape(&revision.before, path, content, error))
        return false;
    if (!is_text && !readable_decode(use->place.path, &revision.bytes, &revision.before))
        buffer_format(&revision.before, "[%zu bytes that are not text]\n", revision.bytes.length);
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
static bool apply_edit(const struct tool_use *use, struct revision *revision, const json_t *edit,
                       struct error *error)
{
    const char *path = tool_shown_path(use, use->place.path);
    const char *old = json_get_text(edit, "old_string");
    const char *new = json_get_text(edit, "new_string");
    AUTO_FREE char *text = buffer_take(&revision->after);
    if (!*old)
        return error_set(error, "old_string is empty; use write_file to make a file");
    if (!revision_check_text(revision, path, old, error) ||
        !revision_check_text(revision, path, new, error))
        return false;
    size_t count = count_matches(text, old);
    AUTO_FREE char *advice = count ? NULL : nearest_describe(text, old);
    if (!count)
        return error_set(error, "old_string is not in %s; %s", path, advice);
    if (count > 1 && !json_is_true(json_object_get(edit, "replace_all")))
        return error_set(
            error, "old_string is in %s %zu times; add the lines around it, or set replace_all",
            path, count);
    /* The model quotes one occurrence, and the others may be in text that it has not seen. */
    if (count > 1 && !revision_check_seen(use, revision, error))
        return false;
    return replace_matches(revision, text, old, new, error) &&
           revision_check_size(revision, path, error);
}

static bool apply_edits(struct tool_use *use, const json_t *edits, struct error *error)
{
    AUTO(revision) revision = REVISION_INIT;
    if (!revision_read(use, &revision, error) || !revision_decode(use, &revision, error))
        return false;
    buffer_add_text(&revision.after, buffer_text(&revision.before));
    for (size_t i = 0; i < json_array_size(edits); i++) {
        if (!apply_edit(use, &revision, json_array_get(edits, i), error))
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
