/* The tools that change a file. Both keep its mode, its encoding and its line ends. */
#include <string.h>

#include "agent/tools/tool.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/sha256.h"
#include "base/text.h"
#include "worktree/diff.h"

#define MAX_FILE (64 * MIB)

struct revision {
    struct encoding encoding;
    struct buffer before;
    struct buffer after;
};

static void revision_release(struct revision *revision)
{
    buffer_release(&revision->before);
    buffer_release(&revision->after);
}

static bool mostly_crlf(const char *text)
{
    long balance = 0;
    for (const char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n'))
        balance += at > text && at[-1] == '\r' ? 1 : -1;
    return balance > 0;
}

static void add_with_line_ends(struct buffer *out, const char *text, bool crlf)
{
    for (const char *at = text; *at; at++) {
        if (crlf && *at == '\n' && (at == text || at[-1] != '\r'))
            buffer_add_char(out, '\r');
        buffer_add_char(out, *at);
    }
}

/* The length of the match at the start of `text`, or 0. The model does not see carriage returns. */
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

/* Returns how many it replaced. */
static size_t replace_matches(struct revision *revision, const char *old, const char *new)
{
    const char *text = buffer_text(&revision->before);
    bool crlf = mostly_crlf(text);
    size_t count = 0;
    while (*text) {
        size_t length = match_length(text, old);
        if (length) {
            /* Where ends are mixed, the text that is replaced knows best. */
            AUTO_FREE char *replaced = xstrndup(text, length);
            bool keeps_crlf = strchr(replaced, '\n') ? mostly_crlf(replaced) : crlf;
            add_with_line_ends(&revision->after, new, keeps_crlf && !strchr(old, '\r'));
            count++;
        } else {
            buffer_add_char(&revision->after, *text);
        }
        text += length ? length : 1;
    }
    return count;
}

static bool commit(struct tool_use *use, const struct revision *revision, struct error *error)
{
    struct workspace *workspace = use->context->workspace;
    const char *path = tool_shown_path(use, use->place.path);
    AUTO(buffer) bytes = {0};
    if (use->preview || use->approved_basis)
        use->result.basis = use->place.exists
                                ? sha256_hex(revision->before.data, revision->before.length)
                                : xstrdup("none");
    if (use->approved_basis && !text_equal(use->approved_basis, use->result.basis))
        return error_set(
            error, "%s changed while the user was being asked, so it was left alone; read it again",
            path);
    if (!encoding_encode(&revision->after, revision->encoding, &bytes, error))
        return error_wrap(error, "%s", path);
    if (!diff_texts(&revision->before, &revision->after, &use->result.diff, error))
        return false;
    use->result.summary = xstrdup(use->place.exists ? "changed" : "created");
    buffer_format(&use->result.text, "%s %s.", use->place.exists ? "Changed" : "Created", path);
    return use->preview || workspace->write(workspace, &use->place, &bytes, error);
}

static bool write_file(struct tool_use *use, struct error *error)
{
    struct workspace *workspace = use->context->workspace;
    AUTO(revision) revision = {0};
    AUTO(buffer) bytes = {0};
    if (use->place.exists && !workspace->read(workspace, &use->place, MAX_FILE, &bytes, error))
        return false;
    if (!encoding_decode(&bytes, &revision.encoding, &revision.before, NULL)) {
        revision.encoding = (struct encoding){CHARSET_UTF8, false};
        buffer_release(&revision.before);
        buffer_format(&revision.before, "[%zu bytes that are not text]\n", bytes.length);
    }
    add_with_line_ends(&revision.after, json_get_text(use->arguments, "content"),
                       mostly_crlf(buffer_text(&revision.before)));
    return commit(use, &revision, error);
}

static bool edit_file(struct tool_use *use, struct error *error)
{
    struct workspace *workspace = use->context->workspace;
    const char *path = tool_shown_path(use, use->place.path);
    const char *old = json_get_text(use->arguments, "old_string");
    AUTO(revision) revision = {0};
    AUTO(buffer) bytes = {0};
    if (!*old)
        return error_set(error, "old_string is empty; use write_file to make a file");
    if (!workspace->read(workspace, &use->place, MAX_FILE, &bytes, error))
        return false;
    if (!encoding_decode(&bytes, &revision.encoding, &revision.before, error))
        return error_wrap(error, "%s", path);
    size_t count = replace_matches(&revision, old, json_get_text(use->arguments, "new_string"));
    if (!count)
        return error_set(error, "old_string is not in %s; read the file and copy the text exactly",
                         path);
    if (text_equal(buffer_text(&revision.before), buffer_text(&revision.after)))
        return error_set(error,
                         "old_string and new_string are the same, so there is nothing to do");
    if (count > 1 && !json_is_true(json_object_get(use->arguments, "replace_all")))
        return error_set(
            error, "old_string is in %s %zu times; add the lines around it, or set replace_all",
            path, count);
    return commit(use, &revision, error);
}

const struct tool write_tool = {
    .name = "write_file",
    .rule_name = "Write",
    .action = ACTION_EDIT,
    .description = "Make a file, or replace all of its content. Missing directories are made.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, true, "The file."},
            {"content", JSON_STRING, true, "Its whole content."},
            {0},
        },
    .work = write_file,
};

const struct tool edit_tool = {
    .name = "edit_file",
    .rule_name = "Edit",
    .action = ACTION_EDIT,
    .description = "Replace an exact piece of text in a file.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, true, "The file."},
            {"old_string", JSON_STRING, true, "The text as it is now. It must occur once."},
            {"new_string", JSON_STRING, true, "The text to put in its place."},
            {"replace_all", JSON_TRUE, false, "Replace every occurrence."},
            {0},
        },
    .work = edit_file,
};
