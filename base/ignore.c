#include "base/ignore.h"

#include <string.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

void ignore_add(struct ignore *ignore, const char *file_content)
{
    AUTO(strings) lines = {0};
    const char *after_mark = text_after(file_content, "\xEF\xBB\xBF");
    strings_split(&lines, after_mark ? after_mark : file_content, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        size_t length = strlen(line);
        while (length && line[length - 1] == ' ' && (length < 2 || line[length - 2] != '\\'))
            length--;
        if (length && line[0] != '#')
            strings_push(&ignore->patterns, xstrndup(line, length));
    }
}

static bool pattern_matches(const char *pattern, const char *relative, bool is_directory)
{
    const char *slash = strchr(pattern, '/');
    if (!slash)
        return glob_match_text(pattern, path_name(relative));
    if (text_ends_with(pattern, "/") && !is_directory)
        return false;
    /* A slash anywhere but at the end ties the pattern to the file's own directory. */
    return glob_match_path(pattern, slash[1] ? relative : path_name(relative));
}

/* Most patterns end in a plain character, which rules out most paths at once. */
static bool ends_otherwise(const char *pattern, char last, bool is_directory)
{
    size_t length = strlen(pattern);
    if (length > 1 && pattern[length - 1] == '/' && !is_directory)
        return true;
    while (length && pattern[length - 1] == '/')
        length--;
    return length && pattern[length - 1] != last && !strchr("*?]", pattern[length - 1]);
}

bool ignore_matches(const struct ignore *ignore, const char *path, bool is_directory)
{
    char last = path[strlen(path) - 1];
    for (; ignore; ignore = ignore->outer) {
        const char *relative = path_below(path, ignore->directory);
        for (size_t i = ignore->patterns.count; i-- > 0;) {
            const char *pattern = ignore->patterns.items[i];
            bool negated = pattern[0] == '!';
            if (!ends_otherwise(pattern + negated, last, is_directory) &&
                pattern_matches(pattern + negated, relative, is_directory))
                return !negated;
        }
    }
    return false;
}

void ignore_release(struct ignore *ignore)
{
    strings_release(&ignore->patterns);
}
