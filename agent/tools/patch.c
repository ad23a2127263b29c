#include "agent/tools/patch.h"

#include <stdlib.h>
#include <string.h>

#include "agent/tools/nearest.h"
#include "base/lines.h"
#include "base/text.h"

static size_t content_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    return length - (length && line[length - 1] == '\r');
}

static size_t read_count(char **at)
{
    return **at == ',' ? strtoul(*at + 1, at, 10) : 1;
}

static struct hunk *add_hunk(struct patch *patch, const char *header)
{
    const char *number = text_after(header, "@@ -");
    patch->hunks = array_grow(patch->hunks, patch->count, sizeof(*patch->hunks));
    struct hunk *hunk = &patch->hunks[patch->count++];
    char *at = NULL;
    hunk->has_line = number && *number >= '0' && *number <= '9';
    if (!hunk->has_line) {
        hunk->anchor = text_trimmed(header + strspn(header, "@"));
        return hunk;
    }
    hunk->line = strtoul(number, &at, 10);
    hunk->old_count = read_count(&at);
    if (strtoul(at, &at, 10))
        hunk->new_count = read_count(&at);
    return hunk;
}

static bool take_file(struct patch *patch, const char *name, bool creates, bool removes,
                      struct error *error)
{
    if (patch->name || patch->count)
        return error_set(error, "the patch is for several files; make one call for each");
    patch->name = xstrndup(name, strcspn(name, "\t"));
    patch->creates = creates;
    patch->removes = removes;
    return true;
}

static bool take_directive(struct patch *patch, const char *line, struct error *error)
{
    const char *name = strstr(line, " File: ");
    patch->is_directive = patch->is_directive || name;
    if (name)
        return take_file(patch, name + strlen(" File: "), text_after(line, "*** Add"),
                         text_after(line, "*** Delete"), error);
    return !text_after(line, "*** Move") ||
           error_set(error, "a patch cannot move a file; use bash");
}

static bool take_line(struct patch *patch, const char *line, struct error *error)
{
    struct hunk *hunk = patch->count ? &patch->hunks[patch->count - 1] : NULL;
    if (text_after(line, "*** "))
        return take_directive(patch, line, error);
    if (text_after(line, "rename ") || text_after(line, "new mode ") ||
        text_after(line, "GIT binary"))
        return error_set(error, "a patch changes only text; use bash for names and modes");
    if (text_after(line, "@@")) {
        add_hunk(patch, line);
    } else if (*line == '\\' && hunk && hunk->lines.count) {
        char last = *hunk->lines.items[hunk->lines.count - 1];
        hunk->new_lacks_newline = hunk->new_lacks_newline || last != '-';
    } else if (strchr(" +-", *line) && (hunk || (patch->name && *line))) {
        /* Models, like editors, drop the space of an empty line. */
        strings_add(&(hunk ? hunk : add_hunk(patch, ""))->lines, *line ? line : " ");
    } else if (hunk) {
        return text_after(line, "diff ")
                   ? take_file(patch, "", false, false, error)
                   : error_set(error, "a line of a hunk starts with no space, - or +: %.80s", line);
    }
    return true;
}

/* Within a hunk, "---" and "+++" may be a removed and an added line, so there they start a file
 * only before "@@". */
static bool starts_file(const struct patch *patch, char *const *lines)
{
    return text_after(lines[0], "--- ") && lines[1] && text_after(lines[1], "+++ ") &&
           (!patch->count || (lines[2] && text_after(lines[2], "@@")));
}

/* Models miscount, but not on both sides of a last hunk that also lacks its closing context. */
static bool is_cut_short(const struct hunk *hunk)
{
    size_t old_count = 0;
    size_t new_count = 0;
    for (size_t i = 0; i < hunk->lines.count; i++) {
        old_count += *hunk->lines.items[i] != '+';
        new_count += *hunk->lines.items[i] != '-';
    }
    return old_count < hunk->old_count && new_count < hunk->new_count &&
           (!old_count || *hunk->lines.items[hunk->lines.count - 1] != ' ');
}

/* Leaves out a closing fence, and the empty lines at the end of each hunk. */
static void split_patch(struct strings *lines, const char *text)
{
    lines_split(lines, text);
    for (size_t i = lines->count; i-- > 0;) {
        char *line = lines->items[i];
        const char *next = i + 1 < lines->count ? lines->items[i + 1] : NULL;
        line[content_length(line)] = '\0';
        if (next ? !*line && (text_after(next, "@@") || text_after(next, "*** "))
                 : !*line || text_equal(line, "```"))
            strings_remove(lines, i);
    }
}

bool patch_parse(struct patch *patch, const char *text, struct error *error)
{
    AUTO(strings) lines = {0};
    split_patch(&lines, text);
    for (char *const *line = strings_vector(&lines); *line; line++) {
        if (!starts_file(patch, line)) {
            if (!take_line(patch, *line, error))
                return false;
            continue;
        }
        bool removes = text_after(line[1], "+++ /dev/null");
        if (!take_file(patch, line[removes ? 0 : 1] + strlen("+++ "),
                       text_after(line[0], "--- /dev/null"), removes, error))
            return false;
        line++;
    }
    if (patch->count && is_cut_short(&patch->hunks[patch->count - 1]))
        return error_set(
            error,
            "the last hunk has fewer lines than its header says, so the patch seems cut short");
    return patch->count || patch->removes || patch->creates ||
           error_set(error, "the patch has no hunk; each starts with a line @@");
}

static size_t trimmed_length(const char *line)
{
    size_t length = strlen(line);
    while (length && strchr(" \t\r\n", line[length - 1]))
        length--;
    return length;
}

/* Blanks at the end of a line do not count. */
static bool fits_at(const struct hunk *hunk, const struct strings *file, size_t at)
{
    for (size_t i = 0; i < hunk->lines.count; i++) {
        const char *line = hunk->lines.items[i];
        if (*line == '+')
            continue;
        size_t length = trimmed_length(line + 1);
        if (at >= file->count || length != trimmed_length(file->items[at]) ||
            strncmp(line + 1, file->items[at++], length) != 0)
            return false;
    }
    return true;
}

/* Returns the lines that the hunk expects in the file. The caller frees them. */
static char *old_text(const struct hunk *hunk)
{
    struct buffer text = {0};
    for (size_t i = 0; i < hunk->lines.count; i++) {
        if (*hunk->lines.items[i] != '+')
            buffer_format(&text, "%s\n", hunk->lines.items[i] + 1);
    }
    return buffer_take(&text);
}

static bool find_anchor(const struct hunk *hunk, const struct strings *file, size_t *at)
{
    for (size_t line = *at; !text_is_empty(hunk->anchor) && line < file->count; line++) {
        AUTO_FREE char *trimmed = text_trimmed(file->items[line]);
        if (text_after(trimmed, hunk->anchor)) {
            *at = line;
            return true;
        }
    }
    return false;
}

struct position {
    size_t line;
    /* How far the hunk before lay from where it said, modulo the type's range. */
    size_t offset;
};

/* Moves `at` on to the one place where the hunk fits. If it fits in several, it must name one. */
static bool locate(const struct hunk *hunk, const struct strings *file, const char *before,
                   struct position *at, struct error *error)
{
    AUTO_FREE char *old = old_text(hunk);
    size_t named = hunk->line - (*old != '\0');
    size_t expected = named + at->offset;
    if (hunk->has_line && expected >= at->line && expected <= file->count &&
        fits_at(hunk, file, expected)) {
        at->line = expected;
        return true;
    }
    bool is_anchored = find_anchor(hunk, file, &at->line);
    size_t places = 0;
    for (size_t line = at->line + (is_anchored && !*old); line <= file->count; line++) {
        if (fits_at(hunk, file, line) && !places++)
            at->line = line;
    }
    if (hunk->has_line)
        at->offset = at->line - named;
    AUTO_FREE char *advice = places ? NULL : nearest_describe(before, old);
    if (!places)
        return error_set(error, "its lines are not in the file, or not in that order; %s", advice);
    return places == 1 || is_anchored ||
           error_set(error, "it fits in %zu places; give it more context", places);
}

static void add_line(struct buffer *after, const char *line, const char *line_end)
{
    if (after->length && after->data[after->length - 1] != '\n')
        buffer_add_text(after, line_end);
    buffer_add_text(after, line);
}

static const char *end_of(const char *line, const char *otherwise)
{
    return text_ends_with(line, "\n") ? line + content_length(line) : otherwise;
}

static void apply_hunk(const struct hunk *hunk, const struct strings *file, size_t *at,
                       const char *line_end, struct buffer *after)
{
    /* The first of the removed lines that no new one has replaced yet. */
    size_t removed = *at;
    const char *last_end = "";
    for (size_t i = 0; i < hunk->lines.count; i++) {
        const char *line = hunk->lines.items[i];
        if (*line != '-')
            add_line(after, *line == ' ' ? file->items[*at] : line + 1, line_end);
        if (*line == '+') {
            last_end = removed < *at ? end_of(file->items[removed++], line_end) : line_end;
            buffer_add_text(after, last_end);
        } else if (*line == ' ') {
            last_end = end_of(file->items[*at], "");
            removed = *at + 1;
        }
        *at += *line != '+';
    }
    if (hunk->new_lacks_newline && *at == file->count)
        buffer_resize(after, after->length - strlen(last_end));
}

bool patch_apply(const struct patch *patch, const char *before, const char *line_end,
                 struct buffer *after, struct error *error)
{
    AUTO(strings) file = {0};
    size_t copied = 0;
    struct position at = {0};
    lines_split(&file, before);
    for (size_t i = 0; i < patch->count; i++) {
        at.line = copied;
        if (!patch->hunks[i].lines.count)
            continue;
        if (!locate(&patch->hunks[i], &file, before, &at, error))
            return error_wrap(error, "nothing was changed, because of hunk %zu", i + 1);
        while (copied < at.line)
            add_line(after, file.items[copied++], line_end);
        apply_hunk(&patch->hunks[i], &file, &copied, line_end, after);
    }
    while (copied < file.count)
        add_line(after, file.items[copied++], line_end);
    return true;
}

void patch_release(struct patch *patch)
{
    for (size_t i = 0; i < patch->count; i++) {
        strings_release(&patch->hunks[i].lines);
        free(patch->hunks[i].anchor);
    }
    free_pointer(&patch->hunks);
    free_pointer(&patch->name);
    patch->count = 0;
}
