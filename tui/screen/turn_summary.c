#include "tui/screen/turn_summary.h"

#include "base/buffer.h"
#include "tui/screen/styled.h"

static void add_count(struct buffer *line, size_t count, const char *noun)
{
    buffer_format(line, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

char *turn_summary(const struct turn_changes *changes)
{
    if (!changes->files && !changes->folders) {
        if (changes->checkpoints_were_off)
            return xstrdup(SGR_DIM "Checkpoints are off, so /diff and /undo miss whatever this "
                                   "turn changed.");
        return changes->is_partial ? xstrdup(SGR_DIM "A checkpoint failed, so /diff and /undo miss "
                                                     "whatever this turn changed.")
                                   : NULL;
    }
    AUTO(buffer) line = {0};
    buffer_add_text(&line, SGR_BOLD "Changed ");
    if (changes->files)
        add_count(&line, changes->files, "file");
    if (changes->folders) {
        buffer_add_text(&line, changes->files ? " and " : "");
        add_count(&line, changes->folders, "folder");
    }
    buffer_add_text(&line, SGR_RESET);
    if (changes->added || changes->removed)
        buffer_format(&line, " " SGR_GREEN "+%zu " SGR_RED "-%zu" SGR_RESET, changes->added,
                      changes->removed);
    if (changes->is_partial)
        buffer_add_text(&line, ", not all recorded");
    buffer_add_text(&line, SGR_DIM " · " SGR_RESET SGR_ACCENT "/diff" SGR_RESET SGR_DIM
                                   " to see · " SGR_RESET SGR_ACCENT "/undo" SGR_RESET SGR_DIM
                                   " to take back");
    return buffer_take(&line);
}
