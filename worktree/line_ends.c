#include "worktree/line_ends.h"

#include <string.h>

enum ends {
    ENDS_OTHER,
    ENDS_LF,
    ENDS_CRLF,
};

static enum ends ends_of(const struct version *version)
{
    const char *text = buffer_text(&version->bytes);
    enum ends found = ENDS_OTHER;
    if (!S_ISREG(version->mode) || strlen(text) != version_length(version))
        return ENDS_OTHER;
    for (const char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n')) {
        enum ends here = at > text && at[-1] == '\r' ? ENDS_CRLF : ENDS_LF;
        if (found != ENDS_OTHER && here != found)
            return ENDS_OTHER;
        found = here;
    }
    return found;
}

static void convert(const struct version *version, enum ends ends, struct version *converted)
{
    converted->mode = version->mode;
    for (const char *at = buffer_text(&version->bytes); *at; at++) {
        if (*at == '\n')
            buffer_add_text(&converted->bytes, ends == ENDS_CRLF ? "\r\n" : "\n");
        else if (at[0] != '\r' || at[1] != '\n')
            buffer_add_char(&converted->bytes, *at);
    }
}

bool line_ends_follow(const struct version *model, const struct version *base,
                      const struct version *work, struct version converted[2])
{
    enum ends wanted = ends_of(model);
    enum ends had = ends_of(base);
    bool work_is_text =
        strlen(buffer_text(&work->bytes)) == version_length(work) && !S_ISLNK(work->mode);
    if (wanted == ENDS_OTHER || had == ENDS_OTHER || wanted == had || !work_is_text)
        return false;
    convert(base, wanted, &converted[0]);
    convert(work, wanted, &converted[1]);
    return true;
}
