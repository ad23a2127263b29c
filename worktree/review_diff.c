#include "worktree/review_diff.h"

#include <string.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/hidden_files.h"
#include "worktree/diff.h"
#include "worktree/readable.h"
#include "worktree/review_git.h"
#include "worktree/scan.h"
#include "worktree/version.h"

#define SECTION "diff --git "
#define GITLINK "160000"

struct review {
    struct git git;
    const struct host *host;
    const struct strings *hidden;
    json_t *files;
    /* The paths in `files`, as the keys of an object. */
    json_t *names;
    bool adds_only_new_names;
};

static void review_release(struct review *review)
{
    git_release(&review->git);
    json_release(&review->files);
    json_release(&review->names);
}

static void add_file(const struct review *review, const char *path, const char *key,
                     const char *text)
{
    if (review->adds_only_new_names && json_object_get(review->names, path))
        return;
    json_object_set_new_nocheck(review->names, path, json_true());
    json_array_append_new(review->files,
                          json_pack("{so so}", "file", json_text(path), key, json_text(text)));
}

static char *ask(struct review *review, const char *const *arguments, struct error *error)
{
    return git_ask(&review->git, review->host->project, arguments, error);
}

static bool add_revisions(struct review *review, struct review_target target,
                          struct strings *arguments, struct error *error)
{
    AUTO_FREE char *empty_tree =
        ask(review, GIT_ARGS("hash-object", "-t", "tree", "/dev/null"), error);
    AUTO_FREE char *commit = empty_tree && target.reference
                                 ? review_git_find_commit(&review->git, target.reference, error)
                                 : NULL;
    if (!empty_tree || (target.reference && !commit))
        return false;
    AUTO_FREE char *start = NULL;
    if (target.scope == REVIEW_BRANCH) {
        start = review_git_find_fork(&review->git, commit);
        if (!start)
            return error_set(error,
                             "%s and HEAD have no commit in common; a shallow clone may lack it",
                             target.reference);
    } else {
        AUTO_FREE char *name =
            target.scope == REVIEW_COMMIT ? xformat("%s^", commit) : xstrdup("HEAD");
        start = review_git_find_commit(&review->git, name, NULL);
    }
    if (target.scope == REVIEW_STAGED)
        strings_add(arguments, "--cached");
    strings_add_each(arguments, start ? start : empty_tree,
                     target.scope == REVIEW_COMMIT ? commit : NULL, NULL);
    return true;
}

/* Git fails on a file that the sandbox masks, so it is not asked whether that changed. */
static void leave_out_hidden(const struct review *review, struct strings *arguments)
{
    const struct host *host = review->host;
    strings_add_each(arguments, "--", ".", NULL);
    for (size_t i = 0; i < review->hidden->count; i++) {
        AUTO_FREE char *expanded = path_expand(review->hidden->items[i], host->project, host->home);
        AUTO_FREE char *path = path_tidy(expanded);
        const char *relative = path_below(path, host->project);
        if (text_is_empty(relative))
            continue;
        strings_format(arguments, ":(exclude,literal)%s", relative);
        if (file_mode(path))
            add_file(review, relative, "skipped",
                     "/sandbox hide covers it, whether it changed or not");
    }
}

/* Every line of a hunk has a prefix, so no content can pass for the start of a section. */
static const char *next_section(const char *at, const char *end)
{
    const char *found =
        at < end ? memmem(at, (size_t)(end - at), "\n" SECTION, strlen(SECTION) + 1) : NULL;
    return found ? found + 1 : end;
}

/* Appends what the section's hunks hold of one side: the lines marked `sign`, and the context. */
static void add_side(const char *at, const char *end, char sign, struct buffer *side)
{
    bool in_hunks = false;
    while (at < end) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        const char *next = newline ? newline + 1 : end;
        in_hunks = *at == '@' || (in_hunks && *at != *SECTION);
        if (in_hunks && (*at == sign || *at == ' '))
            buffer_add(side, at + 1, (size_t)(next - at - 1));
        at = next;
    }
}

/* Text that replaces binary data is shown alone, as if the file were new. */
static void add_patch(const struct review *review, const char *path, const char *at,
                      const char *end)
{
    AUTO(buffer) before = {0};
    AUTO(buffer) after = {0};
    AUTO(buffer) patch = {0};
    AUTO(buffer) text = {0};
    add_side(at, end, '-', &before);
    add_side(at, end, '+', &after);
    bool was_text = readable_is_text(path, &before);
    bool is_shown = readable_is_text(path, &after) && (was_text || after.length);
    if (is_shown && was_text) {
        buffer_add(&patch, at, (size_t)(end - at));
    } else if (is_shown) {
        buffer_add_text(&patch, "this replaces data that was not text\n");
        is_shown = diff_texts(&(struct buffer){0}, &after, &patch, NULL);
    }
    readable_add_marked(&text, &patch);
    add_file(review, path, is_shown ? "diff" : "skipped", is_shown ? text.data : "it is not text");
}

/* `record` is as ":MODE MODE HASH HASH STATUS". Returns where the next file's sections begin. */
static const char *add_sections(const struct review *review, const char *record, const char *path,
                                const char *at, const char *end)
{
    char status = strrchr(record, ' ')[1];
    const char *after = status == 'U' ? at : next_section(at, end);
    /* A file that became a link is shown as removed, and then as added. */
    if (status == 'T')
        after = next_section(after, end);
    if (status == 'U')
        add_file(review, path, "skipped", "it has a conflict that is not resolved");
    else if (text_after(record, ":" GITLINK) ||
             text_after(record + strlen(":" GITLINK " "), GITLINK))
        add_file(review, path, "skipped", "it is a submodule; review it from inside");
    else if (scan_is_hidden(review->host, review->hidden, path))
        add_file(review, path, "skipped", "/sandbox hide covers it");
    else
        add_patch(review, path, at, after);
    return after;
}

/* The output is the raw records, each field ending in NUL, then one more NUL and the patch. */
static bool split_diff(const struct review *review, const struct buffer *output,
                       struct error *error)
{
    const char *start = buffer_text(output);
    const char *end = start + output->length;
    const char *records_end = memmem(start, output->length, "\0\0", 2);
    AUTO(strings) fields = {0};
    strings_split_at_nul(&fields, start, records_end ? (size_t)(records_end + 1 - start) : 0);
    const char *at = records_end ? records_end + 2 : start;
    if (!text_after(at, SECTION))
        at = next_section(at, end);
    size_t next = 0;
    while (next + 1 < fields.count && strlen(fields.items[next]) > 2 * strlen(":" GITLINK) &&
           strchr(fields.items[next], ' ')) {
        const char *record = fields.items[next];
        next += strchr("RC", strrchr(record, ' ')[1]) && next + 2 < fields.count ? 3 : 2;
        at = add_sections(review, record, fields.items[next - 1], at, end);
    }
    return (next == fields.count && at == end) ||
           error_set(error, "cannot tell the files in git's diff apart");
}

/* This passes --text, since the code under review must not hide itself by its own attributes. */
static bool add_tracked(struct review *review, struct review_target target, struct error *error)
{
    AUTO(strings) arguments = {0};
    AUTO(buffer) output = {0};
    strings_add_each(&arguments, "-c", "diff.suppressBlankEmpty=false", "-c",
                     "diff.autoRefreshIndex=true", "diff", "--raw", "-z", "--patch", "--unified=10",
                     "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames",
                     "--submodule=short", "--ignore-submodules=none", NULL);
    if (!add_revisions(review, target, &arguments, error))
        return false;
    leave_out_hidden(review, &arguments);
    return git_run(&review->git, review->host->project, (const char *const *)arguments.items,
                   &output, error) &&
           split_diff(review, &output, error);
}

static void add_new_file(const struct review *review, int root, const char *path)
{
    AUTO(version) version = {0};
    AUTO(error) error = {0};
    AUTO(buffer) text = {0};
    AUTO(buffer) diff = {0};
    if (text_ends_with(path, "/")) {
        add_file(review, path, "skipped", "it is a repository of its own; review it from inside");
    } else if (!version_read(&version, root, path, &error)) {
        add_file(review, path, "skipped", error.message);
    } else if (!readable_decode(path, &version.bytes, &text)) {
        add_file(review, path, "skipped", "it is not text");
    } else {
        buffer_add_text(&diff, S_ISLNK(version.mode) ? "new symbolic link\n" : "new file\n");
        bool made = diff_texts(&(struct buffer){0}, &text, &diff, &error);
        add_file(review, path, made ? "diff" : "skipped", made ? diff.data : error.message);
    }
}

static bool add_untracked(struct review *review, struct error *error)
{
    AUTO(strings) paths = {0};
    AUTO_CLOSE int root = directory_open_real(review->host->project);
    if (!git_list(&review->git, review->host->project,
                  GIT_ARGS("ls-files", "-z", "--others", "--exclude-standard"), &paths, error))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        if (!scan_is_hidden(review->host, review->hidden, paths.items[i]))
            add_new_file(review, root, paths.items[i]);
    }
    return true;
}

static bool add_stamped(struct review *review, struct error *error)
{
    AUTO(strings) paths = {0};
    if (!git_list(&review->git, review->host->project,
                  GIT_ARGS("ls-files", "-z", "--cached", "--", ":(attr:ident)"), &paths, error))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *file = path_join(review->host->project, paths.items[i]);
        if (file_mode(file))
            add_file(review, paths.items[i], "skipped",
                     "its ident attribute hides what stands between $Id and $");
    }
    return true;
}

/* Adds what git's diff of a working tree passes over without a word. */
static bool add_blind_spots(struct review *review, struct error *error)
{
    AUTO(manifest) tree = {0};
    if (!add_stamped(review, error) ||
        !scan_tree(&(struct scan){review->host, review->host->project, .hidden = review->hidden},
                   &tree, error))
        return false;
    for (size_t i = 0; i < tree.count; i++) {
        if (S_ISDIR(tree.entries[i].mode))
            add_file(review, tree.entries[i].path, "skipped",
                     "it is a directory that cannot be read");
    }
    /* A staged change whose file was put back is still what the next commit will hold. */
    review->adds_only_new_names = true;
    git_set_variable(&review->git, "GIT_INDEX_FILE", NULL);
    return add_tracked(review, (struct review_target){REVIEW_STAGED, NULL}, error);
}

json_t *review_diff(const struct host *host, const struct policy *policy,
                    struct review_target target, struct error *error)
{
    AUTO(strings) hidden = {0};
    hidden_files_expand(host, &policy->hide, &hidden);
    AUTO(review) review = {
        .host = host, .hidden = &hidden, .files = json_array(), .names = json_object()};
    AUTO_FREE char *git_dir = path_join(host->project, ".git");
    bool in_working_tree = target.scope == REVIEW_UNCOMMITTED || target.scope == REVIEW_BRANCH;
    git_open(&review.git, host, policy, NULL);
    review_git_see_true_history(&review.git);
    if (!file_mode(git_dir))
        error_set(error, "a review needs a git repository, and %s has none", host->project);
    else if ((!in_working_tree || review_git_distrust_index(&review.git, error)) &&
             add_tracked(&review, target, error) &&
             (!in_working_tree ||
              (add_untracked(&review, error) && add_blind_spots(&review, error))))
        return json_incref(review.files);
    return NULL;
}
