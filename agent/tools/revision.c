#include "agent/tools/revision.h"

#include <signal.h>
#include <string.h>

#include "agent/workspace/workspaces.h"
#include "base/sha256.h"
#include "base/text.h"
#include "worktree/diff.h"

void revision_release(struct revision *revision)
{
    buffer_release(&revision->before);
    buffer_release(&revision->after);
}

bool mostly_crlf(const char *text)
{
    long balance = 0;
    for (const char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n'))
        balance += at > text && at[-1] == '\r' ? 1 : -1;
    return balance > 0;
}

void add_with_line_ends(struct buffer *out, const char *text, bool crlf)
{
    for (const char *at = text; *at; at++) {
        if (crlf && *at == '\n' && (at == text || at[-1] != '\r'))
            buffer_add_char(out, '\r');
        buffer_add_char(out, *at);
    }
}

bool revision_check_size(const struct revision *revision, const char *path, struct error *error)
{
    return revision->after.length <= MAX_EDITED_FILE ||
           error_set(error, "%s would grow over the limit of 64 MiB", path);
}

bool revision_commit(struct tool_use *use, const struct revision *revision, struct error *error)
{
    struct workspace *workspace = workspace_of(use->context);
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
    if (!revision_check_size(revision, path, error))
        return false;
    if (!encoding_encode(&revision->after, revision->encoding, &bytes, error))
        return error_wrap(error, "%s", path);
    if (!diff_texts(&revision->before, &revision->after, &use->result.diff, error))
        return false;
    const char *kept = use->place.exists ? "Changed" : "Created";
    use->result.summary = text_lowered(revision->removes ? "Removed" : kept);
    buffer_format(&use->result.text, "%s %s.", revision->removes ? "Removed" : kept, path);
    /* The worker can no longer be stopped: what is left is short, and the model must learn whether
     * the file was written. */
    if (!use->preview)
        signal(SIGTERM, SIG_IGN);
    if (revision->removes)
        return use->preview || workspace->remove(workspace, &use->place, error);
    return use->preview || workspace->write(workspace, &use->place, &bytes, error);
}

bool revision_read(const struct tool_use *use, const char *expected_sha256,
                   struct revision *revision, struct error *error)
{
    struct workspace *workspace = workspace_of(use->context);
    const char *path = tool_shown_path(use, use->place.path);
    AUTO(buffer) bytes = {0};
    if (!workspace->read(workspace, &use->place, MAX_EDITED_FILE, &bytes, error))
        return false;
    AUTO_FREE char *digest =
        text_is_empty(expected_sha256) ? NULL : sha256_hex(bytes.data, bytes.length);
    if (digest && !text_equal_folded(digest, expected_sha256))
        return error_set(error, "%s does not have the expected SHA-256; read it again", path);
    return encoding_decode(&bytes, &revision->encoding, &revision->before, error) ||
           error_wrap(error, "%s", path);
}
