#include "base/ignore.h"

#include <string.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

void ignore_load_file(struct ignore *ignore, const char *path, ignore_reader *read,
                      const void *source)
{
    AUTO(buffer) content = {0};
    if (!read(source, path, MIB, &content))
        return;
    AUTO(strings) lines = {0};
    const char *after_mark = text_after(buffer_text(&content), "\xEF\xBB\xBF");
    strings_split(&lines, after_mark ? after_mark : buffer_text(&content), "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        size_t length = strlen(line);
        while (length && line[length - 1] == ' ' && (length < 2 || line[length - 2] != '\\'))
            length--;
        if (length && line[0] != '#')
            strings_push(&ignore->patterns, xstrndup(line, length));
    }
}

void ignore_load(struct ignore *ignore, enum ignore_files files, ignore_reader *read,
                 const void *source)
{
    AUTO_FREE char *path = path_join(ignore->directory, ".gitignore");
    ignore_load_file(ignore, path, read, source);
    if (files == IGNORE_AS_SEARCH) {
        replace_text(&path, path_join(ignore->directory, ".ignore"));
        ignore_load_file(ignore, path, read, source);
    }
}

static bool read_at(const void *directory, const char *path, size_t limit, struct buffer *out)
{
    return file_read_at(*(const int *)directory, path_name(path), limit, out, NULL);
}

void ignore_load_at(struct ignore *ignore, enum ignore_files files, int directory)
{
    ignore_load(ignore, files, read_at, &directory);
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
static bool cannot_match(const char *pattern, char last, bool is_directory)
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
            if (!cannot_match(pattern + negated, last, is_directory) &&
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
