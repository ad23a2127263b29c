#include "sandbox/hiding.h"

#include <string.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

#define CONTENTS "/**"

static const char *const template_ends[] = {".example", ".sample", ".template", NULL};

bool hiding_is_pattern(const char *entry)
{
    return strpbrk(entry, "*?") != NULL;
}

/* Adds what is left of `pattern` for each way in which its start can match the relative `way`. */
static void add_remainders(const char *pattern, const char *way, struct strings *patterns)
{
    if (!*way) {
        strings_add_once(patterns, pattern);
        return;
    }
    AUTO_FREE char *wanted = xstrndup(pattern, strcspn(pattern, "/"));
    AUTO_FREE char *name = xstrndup(way, strcspn(way, "/"));
    const char *rest = pattern + strlen(wanted) + (pattern[strlen(wanted)] == '/');
    const char *further = way + strlen(name) + (way[strlen(name)] == '/');
    if (text_equal(wanted, "**")) {
        strings_add_once(patterns, pattern);
        add_remainders(rest, further, patterns);
        add_remainders(rest, way, patterns);
    } else if (*rest && glob_match_text(wanted, name)) {
        add_remainders(rest, further, patterns);
    }
}

/* As in a .gitignore, a pattern without a slash before its end matches at any depth. */
static bool is_bare_name(const char *pattern)
{
    const char *slash = strchr(pattern, '/');
    return !slash || !slash[strspn(slash, "/")];
}

static void add_one(const struct host *host, const char *directory, const char *given,
                    struct strings *patterns)
{
    AUTO_FREE char *whole = is_bare_name(given) ? xformat("%s/**/%s", directory, given)
                                                : path_expand(given, directory, host->home);
    AUTO_FREE char *pattern = path_tidy(whole);
    /* A folder is hidden with all that it holds, so it stands for its contents. */
    if (text_ends_with(pattern, CONTENTS) && !text_equal(path_below(pattern, directory), "**"))
        pattern[strlen(pattern) - strlen(CONTENTS)] = '\0';
    /* The names on the way to these two places are no patterns, whatever characters they have. */
    const char *start = path_within(pattern, host->project) ? host->project
                        : path_within(pattern, directory)   ? directory
                                                            : "/";
    const char *way = path_below(host->project, start);
    if (way && *pattern)
        add_remainders(path_below(pattern, start), way, patterns);
    strings_remove_equal(patterns, "");
}

/* A pattern with too many choices in its braces hides everything, rather than nothing. */
static void add_relative(const struct host *host, const char *directory, const char *given,
                         struct strings *patterns)
{
    AUTO(strings) choices = {0};
    if (path_within(given, host->project) && !strchr(path_below(given, host->project), '{'))
        strings_add(&choices, given);
    else if (!glob_expand_braces(&choices, given, NULL))
        strings_add_once(patterns, "*");
    for (size_t i = 0; i < choices.count; i++)
        add_one(host, directory, choices.items[i], patterns);
}

void hiding_read(struct hiding *hiding, const struct host *host, const struct strings *entries)
{
    const struct host *owner = host->parent ? host->parent : host;
    for (size_t i = 0; entries && i < entries->count; i++) {
        const char *entry = entries->items[i];
        if (hiding_is_pattern(entry))
            add_relative(owner, owner->project, entry, &hiding->patterns);
        if (text_ends_with(entry, CONTENTS))
            add_relative(owner, owner->project, entry, &hiding->exhaustive);
    }
}

void hiding_add_pattern(const struct host *host, const char *directory, const char *pattern,
                        struct strings *entries)
{
    AUTO(strings) patterns = {0};
    add_relative(host, directory, pattern, &patterns);
    for (size_t i = 0; i < patterns.count; i++) {
        bool is_whole = text_ends_with(pattern, CONTENTS) || !hiding_is_pattern(patterns.items[i]);
        AUTO_FREE char *entry = xformat("./%s%s", patterns.items[i], is_whole ? CONTENTS : "");
        strings_add_once(entries, entry);
    }
}

bool hiding_reaches(const struct host *host, const char *entry, const char *place)
{
    AUTO(strings) choices = {0};
    AUTO(strings) remainders = {0};
    if (!hiding_is_pattern(entry) || path_within(place, host->project))
        return false;
    glob_expand_braces(&choices, entry, NULL);
    for (size_t i = 0; i < choices.count; i++) {
        AUTO_FREE char *whole = path_expand(choices.items[i], host->project, host->home);
        AUTO_FREE char *tidy = path_tidy(whole);
        AUTO_FREE char *pattern = xformat("%s" CONTENTS, tidy);
        if (!path_within(tidy, host->project))
            add_remainders(pattern + 1, place + 1, &remainders);
    }
    return remainders.count > 0;
}

/* A name of nothing but stars asks for all that a folder holds. */
static bool is_exhaustive(const struct hiding *hiding, const char *pattern)
{
    const char *name = path_name(pattern);
    return !name[strspn(name, "*")] || strings_contain(&hiding->exhaustive, pattern);
}

static bool spares_templates(const struct hiding *hiding, const char *pattern)
{
    for (const char *const *end = template_ends; *end; end++) {
        if (strstr(path_name(pattern), *end + 1))
            return false;
    }
    return text_ends_with(pattern, "*") && !is_exhaustive(hiding, pattern);
}

/* Hiding a template would stop git, which tracks it, and hiding these certificates would stop pip.
 */
static bool spares(const struct hiding *hiding, const char *pattern, const char *path)
{
    for (const char *const *end = template_ends; *end; end++) {
        if (text_ends_with(path, *end))
            return spares_templates(hiding, pattern);
    }
    return (glob_match_path("**/site-packages/**/cacert.pem", path) ||
            glob_match_path("**/site-packages/grpc/**/roots.pem", path)) &&
           text_equal(path_name(pattern), "*.pem") && !is_exhaustive(hiding, pattern);
}

bool hiding_matches(const struct hiding *hiding, const char *path)
{
    for (size_t i = 0; i < hiding->patterns.count; i++) {
        const char *pattern = hiding->patterns.items[i];
        /* The last names settle most paths, and comparing them allocates nothing. */
        if (glob_match_text(path_name(pattern), path_name(path)) &&
            glob_match_path(pattern, path) && !spares(hiding, pattern, path))
            return true;
    }
    return false;
}

bool hiding_covers(const struct hiding *hiding, const char *path)
{
    for (size_t length = 0; hiding->patterns.count && path[length];) {
        length += 1 + strcspn(path + length + 1, "/");
        AUTO_FREE char *start = xstrndup(path, length);
        if (text_equal(path_name(start), ".git"))
            return false;
        if (hiding_matches(hiding, start))
            return true;
    }
    return false;
}

static void write_patterns(const struct hiding *hiding, bool sparing, struct buffer *ignores)
{
    for (size_t i = 0; i < hiding->patterns.count; i++) {
        const char *pattern = hiding->patterns.items[i];
        if (!strchr(pattern, '\n') && spares_templates(hiding, pattern) == sparing)
            buffer_format(ignores, "/%s\n", pattern);
    }
}

void hiding_write_ignores(const struct hiding *hiding, struct buffer *ignores)
{
    size_t before = ignores->length;
    write_patterns(hiding, true, ignores);
    for (const char *const *end = template_ends; *end && ignores->length > before; end++)
        buffer_format(ignores, "!*%s\n", *end);
    write_patterns(hiding, false, ignores);
}

void hiding_release(struct hiding *hiding)
{
    strings_release(&hiding->exhaustive);
    strings_release(&hiding->patterns);
}
