/* The tool that applies a patch. */
#include "agent/tools/newlines.h"
#include "agent/tools/patch.h"
#include "agent/tools/revision.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"

/* A patch may name the file with or without git's a/ or b/, and from any directory above it. */
static bool names_file(const char *name, const char *path)
{
    bool has_prefix = text_after(name, "a/") || text_after(name, "b/");
    AUTO_FREE char *joined = path_join("/", name + (has_prefix ? 2 : 0));
    AUTO_FREE char *ending = path_tidy(joined);
    return text_ends_with(path, ending) ||
           (*name == '/' && text_equal(path_name(name), path_name(path)));
}

static bool check_target(const struct tool_use *use, const struct patch *patch, struct error *error)
{
    const char *path = tool_shown_path(use, use->place.named);
    /* Git quotes and escapes an unusual name. */
    if (patch->name && *patch->name != '"' && !names_file(patch->name, use->place.named))
        return error_set(error, "the patch is for %s, but path is %s", patch->name, path);
    if (patch->removes && !text_equal(use->place.named, use->place.path))
        return error_set(error, "%s leads through a link; name the real file, or use bash", path);
    return !patch->creates || !use->place.exists ||
           error_set(error, "the patch makes %s, which exists", path);
}

static bool read_target(const struct tool_use *use, struct revision *revision, struct error *error)
{
    const char *path = tool_shown_path(use, use->place.path);
    const char *expected = json_get_text(use->arguments, "expected_sha256");
    if (!revision_read(use, revision, error))
        return false;
    AUTO_FREE char *digest =
        text_is_empty(expected) ? NULL
                                : sha256_hex(buffer_text(&revision->bytes), revision->bytes.length);
    if (digest && !text_equal_folded(digest, expected))
        return error_set(error, "%s does not have the expected SHA-256; read it again", path);
    return revision_decode(use, revision, error);
}

static bool check_lines(const struct tool_use *use, const struct patch *patch,
                        const struct revision *revision, struct error *error)
{
    for (size_t i = 0; i < patch->count; i++) {
        AUTO_FREE char *text = strings_join(&patch->hunks[i].lines, "");
        if (!revision_check_text(revision, tool_shown_path(use, use->place.path), text, error))
            return false;
    }
    return true;
}

/* A digest says what the file holds. Otherwise a unified diff says it, by its lines. */
static bool check_removal(const struct tool_use *use, const struct patch *patch,
                          const struct revision *revision, struct error *error)
{
    bool has_digest = !text_is_empty(json_get_text(use->arguments, "expected_sha256"));
    if (!has_digest && !revision_check_seen(use, revision, error))
        return false;
    bool lists_lines = patch->count || (!patch->is_directive && !has_digest);
    return !lists_lines || !revision->after.length ||
           error_set(error, "the patch removes the file, but not all of its lines; read it again");
}

static bool work(struct tool_use *use, struct error *error)
{
    AUTO(patch) patch = {0};
    AUTO(revision) revision = REVISION_INIT;
    if (!patch_parse(&patch, json_get_text(use->arguments, "patch"), error) ||
        !check_target(use, &patch, error) ||
        (!patch.creates && !read_target(use, &revision, error)) ||
        !check_lines(use, &patch, &revision, error))
        return false;
    const char *before = buffer_text(&revision.before);
    revision.is_whole = patch.creates;
    revision.removes = patch.removes;
    if (!patch_apply(&patch, before, newlines_usual(before), &revision.after, error) ||
        (patch.removes && !check_removal(use, &patch, &revision, error)))
        return false;
    if (patch.removes)
        buffer_release(&revision.after);
    if (!patch.creates && !patch.removes && text_equal(before, buffer_text(&revision.after)))
        return error_set(error, "the patch changes nothing");
    return revision_commit(use, &revision, error);
}

const struct tool apply_patch_tool = {
    .name = "apply_patch",
    .rule_name = "ApplyPatch",
    .action = ACTION_EDIT,
    .description =
        "Change, make or remove one file by a unified diff. If one hunk fails, none is applied.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, true, .description = "The file."},
            {"patch", JSON_STRING, true, .description = "The diff, with lines of context."},
            {"expected_sha256", JSON_STRING, false,
             .description = "Apply it only to a file with this digest."},
            {0},
        },
    .work = work,
};
