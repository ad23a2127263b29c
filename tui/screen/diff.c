#include "tui/screen/diff.h"

#include <string.h>

#include "base/lines.h"
#include "tui/safe_text.h"
#include "tui/screen/styled.h"

static const char *diff_style(char first)
{
    if (first == '+' || first == '-')
        return first == '+' ? SGR_GREEN : SGR_RED;
    if (first == '=')
        return SGR_BOLD;
    return first == '@' || first == '\\' ? SGR_DIM : "";
}

char *diff_next_line(const char **diff)
{
    const char *start = *diff;
    size_t length = strcspn(start, "\n");
    AUTO_FREE char *line = xstrndup(start, length - (length && start[length - 1] == '\r'));
    AUTO_FREE char *safe = safe_text(line);
    *diff += length + (start[length] ? 1 : 0);
    return xformat("%s%s", diff_style(*line), safe);
}

size_t diff_render(const char *hunks, size_t limit, int width, const char *margin,
                   struct strings *rows)
{
    AUTO_FREE char *continued = xformat("%s ", margin);
    for (; *hunks && limit; limit--) {
        AUTO_FREE char *styled = diff_next_line(&hunks);
        styled_wrap(rows, styled, (struct wrapping){width, margin, continued, false});
    }
    return lines_count(hunks, strlen(hunks));
}
