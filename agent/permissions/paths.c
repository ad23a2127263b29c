#include "agent/permissions/paths.h"

#include <string.h>

#include "base/glob.h"
#include "base/letter_case.h"
#include "base/path.h"
#include "base/text.h"

static bool matches_as_spelled(const char *base, const char *pattern, const char *path, bool loose)
{
    const char *relative = path_below(path, base);
    AUTO_FREE char *contents = xformat("%s/**", pattern);
    pattern += strspn(pattern, "/");
    return relative && (glob_match_path(pattern, relative) || glob_match_path(contents, relative) ||
                        (loose && glob_match_text(pattern, relative)));
}

/* Where the volume ignores case, so does a restriction, even for a file that is yet to be made. */
static bool matches_below(const char *base, const char *pattern, const char *path, bool loose)
{
    if (matches_as_spelled(base, pattern, path, loose))
        return true;
    AUTO_FREE char *lowered_base = text_lowered(base);
    AUTO_FREE char *lowered_pattern = text_lowered(pattern);
    AUTO_FREE char *lowered_path = text_lowered(path);
    return loose && matches_as_spelled(lowered_base, lowered_pattern, lowered_path, loose) &&
           letter_case_is_ignored(path);
}

static bool matches(const struct host *host, const char *pattern, const char *path, bool loose)
{
    if (text_after(pattern, "//"))
        return matches_below("/", pattern, path, loose);
    if (text_after(pattern, "~/") || text_equal(pattern, "~"))
        return matches_below(host->home, pattern + 1, path, loose) ||
               matches_below(host->home_as_given, pattern + 1, path, loose);
    if (text_after(pattern, "./"))
        return matches_below(host->project, pattern + 1, path, loose) ||
               matches_below(host->directory, pattern + 1, path, loose);
    /* DGC reads /x from the root, and Claude Code from the project. */
    if (pattern[0] == '/')
        return matches_below("/", pattern, path, loose) ||
               matches_below(host->project, pattern, path, loose);
    const char *slash = strchr(pattern, '/');
    bool any_depth = !slash || !slash[1] || text_after(pattern, "**/");
    AUTO_FREE char *full = xformat("%s%s", any_depth ? "**/" : "", pattern);
    /* A restriction by name holds everywhere; a grant stays in the project. */
    return matches_below(loose && any_depth ? "/" : host->project, full, path, loose);
}

char *path_original(const struct host *host, const char *path)
{
    const char *relative = host->parent ? path_below(path, host->project) : NULL;
    return relative ? path_join(host->parent->project, relative) : xstrdup(path);
}

bool path_pattern_matches(const struct host *host, const char *pattern, const char *path,
                          bool loose)
{
    /* Rules are written for the project, and a worktree stands for that. */
    if (host->parent) {
        AUTO_FREE char *original = path_original(host, path);
        return path_pattern_matches(host->parent, pattern, original, loose);
    }
    AUTO(strings) patterns = {0};
    /* A pattern that cannot be read restricts everything, and grants nothing. */
    if (!glob_expand_braces(&patterns, pattern, NULL))
        return loose;
    for (size_t i = 0; i < patterns.count; i++) {
        if (matches(host, patterns.items[i], path, loose))
            return true;
        /* A restriction may have been written for a project that this one lies in. */
        for (size_t j = 0; loose && j < host->enclosing.count; j++) {
            struct host outer = *host;
            outer.project = host->enclosing.items[j];
            if (matches(&outer, patterns.items[i], path, loose))
                return true;
        }
    }
    return false;
}
