#include "tui/screen/diff_listing.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "tui/screen/styled.h"

static char *with_counts(const char *text, size_t added, size_t removed)
{
    struct buffer line = {0};
    buffer_format(&line, "%s" SGR_RESET "%s", text, added || removed ? " " : "");
    if (added)
        buffer_format(&line, " " SGR_GREEN "+%zu" SGR_RESET, added);
    if (removed)
        buffer_format(&line, " " SGR_RED "-%zu" SGR_RESET, removed);
    return buffer_take(&line);
}

/* The list takes a line for the summary and one for each file. One file needs no list. */
static size_t list_length(const struct diff_listing *listing)
{
    return listing->files.count > 1 ? listing->files.count + 1 : 0;
}

struct diff_listing diff_listing_read(const char *text)
{
    struct diff_listing listing = {.diff = diff_read(text, NULL, SIZE_MAX)};
    const struct diff *diff = &listing.diff;
    struct diff_file total = {0};
    for (size_t i = 0; i < diff->file_count; i++) {
        const struct diff_file *file = &diff->files[i];
        strings_push(&listing.files,
                     with_counts(diff->lines[file->title].text, file->added, file->removed));
        total.added += file->added;
        total.removed += file->removed;
    }
    listing.starts = xcalloc(diff->file_count + 1, sizeof(*listing.starts));
    for (size_t i = 0; i < diff->file_count; i++)
        listing.starts[i] = list_length(&listing) + diff->files[i].title;
    AUTO_FREE char *files =
        xformat(SGR_BOLD "%zu file%s", diff->file_count, diff->file_count == 1 ? "" : "s");
    listing.summary = with_counts(files, total.added, total.removed);
    return listing;
}

size_t diff_listing_length(const struct diff_listing *listing)
{
    return list_length(listing) + listing->diff.count;
}

static int compare_starts(const void *left, const void *right)
{
    const size_t *first = left;
    const size_t *second = right;
    return (*first > *second) - (*first < *second);
}

struct markdown_line diff_listing_line(const struct diff_listing *listing, size_t index)
{
    if (index < list_length(listing))
        return (struct markdown_line){
            MARKDOWN_CODE, xstrdup(index ? listing->files.items[index - 1] : listing->summary),
            xstrdup(index ? "  " : ""), xstrdup("    ")};
    const size_t *start =
        bsearch(&index, listing->starts, listing->files.count, sizeof(index), compare_starts);
    if (!start)
        return diff_style_line(&listing->diff.lines[index - list_length(listing)], true);
    char *title = xformat("%s" SGR_BOLD SGR_UNDERLINE "%s", index ? "\n" : "",
                          listing->files.items[start - listing->starts]);
    return (struct markdown_line){MARKDOWN_CODE, title, xstrdup(""), xstrdup("")};
}

static void render_listed(const void *data, size_t index, int width, struct strings *rows)
{
    AUTO(markdown_line) line = diff_listing_line(data, index);
    diff_add_rows(&line, width, "", rows);
}

struct pages diff_listing_pages(const struct diff_listing *listing)
{
    return (struct pages){.title = "Changes",
                          .line_count = diff_listing_length(listing),
                          .render = render_listed,
                          .data = listing,
                          .sections = listing->starts,
                          .section_names = &listing->files,
                          .section_noun = "file"};
}

void diff_listing_release(struct diff_listing *listing)
{
    diff_release(&listing->diff);
    free_pointer(&listing->summary);
    strings_release(&listing->files);
    free(listing->starts);
    listing->starts = NULL;
}
