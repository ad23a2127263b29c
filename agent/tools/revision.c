#include "agent/tools/revision.h"

#include <signal.h>
#include <string.h>

#include "agent/context/seen_files.h"
#include "agent/tools/twins.h"
#include "agent/workspace/workspaces.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/unicode.h"
#include "worktree/changes.h"
#include "worktree/diff.h"

void revision_release(struct revision *revision)
{
    fd_close(&revision->lock);
    buffer_release(&revision->bytes);
    buffer_release(&revision->before);
    buffer_release(&revision->after);
}

bool revision_read(const struct tool_use *use, struct revision *revision, struct error *error)
{
    struct workspace *workspace = workspace_of(use->context);
    return (use->preview || workspace->lock(workspace, &use->place, &revision->lock, error)) &&
           workspace->read(workspace, &use->place, MAX_EDITED_FILE, &revision->bytes, error);
}

bool revision_decode(const struct tool_use *use, struct revision *revision, struct error *error)
{
    struct encoding encoding = encoding_of(&revision->bytes);
    struct buffer *text = &revision->before;
    if (!encoding_decode(encoding, &revision->bytes, text, error)) {
        buffer_release(text);
        return error_wrap(error, "%s", tool_shown_path(use, use->place.path));
    }
    revision->encoding = encoding;
    revision->is_legacy =
        !encoding.mark && utf8_valid_length(buffer_text(text), text->length) < text->length;
    return true;
}

bool revision_check_seen(const struct tool_use *use, const struct revision *revision,
                         struct error *error)
{
    return !seen_files_is_stale(use->context->seen_files, use->place.path, &revision->bytes) ||
           error_set(error,
                     "%s has changed since you last saw it, so it was left alone; read it again, "
                     "from its first line to its last, and keep what is new",
                     tool_shown_path(use, use->place.path));
}

bool revision_check_text(const struct revision *revision, const char *path, const char *text,
                         struct error *error)
{
    for (; revision->is_legacy && *text; text++) {
        if ((unsigned char)*text >= 0x80)
            return error_set(error,
                             "%s is not UTF-8 and does not name its encoding, so only ASCII can be "
                             "matched or written in it; for other text, use iconv in bash",
                             path);
    }
    return true;
}

bool revision_check_size(const struct revision *revision, const char *path, struct error *error)
{
    return revision->after.length <= MAX_EDITED_FILE ||
           error_set(error, "%s would grow over the limit of 64 MiB", path);
}

static bool check_approval(struct tool_use *use, const struct revision *revision,
                           struct error *error)
{
    if (use->preview || use->approved_basis)
        use->result.basis = use->place.exists
                                ? sha256_hex(buffer_text(&revision->bytes), revision->bytes.length)
                                : xstrdup("none");
    return !use->approved_basis || text_equal(use->approved_basis, use->result.basis) ||
           error_set(
               error,
               "%s changed while the user was being asked, so it was left alone; read it again",
               tool_shown_path(use, use->place.path));
}

static bool write_diff(struct tool_use *use, const struct revision *revision,
                       const struct strings *twins, struct error *error)
{
    struct buffer *diff = &use->result.diff;
    AUTO(buffer) hunks = {0};
    if (!diff_texts(&revision->before, &revision->after, &hunks, error))
        return false;
    for (size_t i = 0; i < twins->count; i++) {
        buffer_add_text(diff, "\\ Also changes its hard link ");
        changes_add_name(diff, tool_shown_path(use, twins->items[i]));
        buffer_add_char(diff, '\n');
    }
    utf8_add_escaped(diff, buffer_text(&hunks), hunks.length);
    return true;
}

/* The user and the model are both told of what could not be kept. */
static void write_result(struct tool_use *use, const struct file_update *update)
{
    const char *verb = update->expected ? "Changed" : "Created";
    if (!update->content)
        verb = "Removed";
    AUTO(buffer) more = {0};
    if (update->names_left)
        buffer_format(&more,
                      "; the old content stays in %zu of its hard links, which are outside the "
                      "project or not open to this edit",
                      update->names_left);
    if (update->lost_owner)
        buffer_add_text(&more, "; its owner or group could not be kept");
    AUTO_FREE char *lowered = text_lowered(verb);
    use->result.summary = xformat("%s%s", lowered, buffer_text(&more));
    buffer_format(&use->result.text, "%s %s", verb, tool_shown_path(use, use->place.path));
    for (size_t i = 0; i < update->twins->count; i++)
        buffer_format(&use->result.text, ", and its hard link %s",
                      tool_shown_path(use, update->twins->items[i]));
    buffer_format(&use->result.text, "%s.", buffer_text(&more));
}

bool revision_commit(struct tool_use *use, const struct revision *revision, struct error *error)
{
    struct workspace *workspace = workspace_of(use->context);
    const char *path = tool_shown_path(use, use->place.path);
    AUTO(buffer) bytes = {0};
    AUTO(strings) twins = {0};
    use->result.removes_file = revision->removes;
    if (!check_approval(use, revision, error) || !revision_check_size(revision, path, error))
        return false;
    if (!encoding_encode(revision->encoding, &revision->after, &bytes, error))
        return error_wrap(error, "%s", path);
    if (!revision->removes)
        twins_find(use, &twins);
    if (!write_diff(use, revision, &twins, error))
        return false;
    if (use->preview)
        return true;
    /* The worker can no longer be stopped: what is left is short, and the model must learn whether
     * the file was written. */
    signal(SIGTERM, SIG_IGN);
    struct file_update update = {use->place.exists ? &revision->bytes : NULL,
                                 revision->removes ? NULL : &bytes, .twins = &twins};
    if (!workspace->update(workspace, &use->place, &update, error))
        return false;
    write_result(use, &update);
    if (!revision->removes)
        use->result.sighting =
            sighting_of_edit(use->place.path, revision->is_whole ? NULL : &revision->bytes, &bytes);
    return true;
}
