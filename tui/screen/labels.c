#include "tui/screen/labels.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "tui/safe_text.h"
#include "tui/screen/styled.h"

enum {
    MAX_LABEL = 14,
    /* A command with its arguments may be a longer label. */
    MAX_COMMAND = 40,
};

/* Returns the length of the label that starts the line, or 0. Two spaces end a label. */
static int label_length(const char *line)
{
    if (!isupper((unsigned char)*line) && *line != '/')
        return 0;
    int limit = *line == '/' ? MAX_COMMAND : MAX_LABEL;
    for (int i = 1; i <= limit && line[i] && line[i] != '\n'; i++) {
        if (line[i] == ' ' && line[i + 1] == ' ')
            return i;
    }
    return 0;
}

char *labels_style(const char *text)
{
    AUTO_FREE char *safe = safe_text(text);
    struct buffer out = {0};
    bool opens_block = true;
    for (const char *line = safe; *line;) {
        int length = (int)strcspn(line, "\n");
        const char *next = line + length + (line[length] == '\n');
        int label = label_length(line);
        if (label)
            buffer_format(&out, SGR_ACCENT "%.*s" SGR_RESET, label, line);
        else if (opens_block && length && label_length(next))
            buffer_add_text(&out, SGR_BOLD);
        buffer_format(&out, "%.*s\n", length - label, line + label);
        opens_block = !length;
        line = next;
    }
    return buffer_take(&out);
}
