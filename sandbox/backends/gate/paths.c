#include "sandbox/backends/gate/paths.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/words.h"

enum {
    MAX_LINKS = 40,
    MAX_PATH_LENGTH = 4096,
    COMPARISONS_PER_EFFORT = 16,
};

struct search {
    struct gate_scan *scan;
    bool follows_last;
    struct strings *reals;
};

static bool spend_on_list(struct gate_scan *scan, size_t count)
{
    return gate_spend(scan, 1 + count / COMPARISONS_PER_EFFORT);
}

static bool is_disturbed(struct gate_scan *scan, const char *path)
{
    if (!spend_on_list(scan, scan->disturbed.count))
        return true;
    for (size_t i = 0; i < scan->disturbed.count; i++) {
        if (path_within(path, scan->disturbed.items[i]))
            return true;
    }
    return false;
}

/* These links would lead to dgc's own descriptors and directory, not the command's. */
static bool depends_on_process(const char *path)
{
    return path_within(path, "/proc") || path_within(path, "/dev/fd") ||
           word_listed(path, "/dev/stdin /dev/stdout /dev/stderr");
}

/* Adds the places whose content may have been copied or moved to `path`, and `path` itself. */
static void add_origins(struct gate_scan *scan, const char *path, struct strings *origins)
{
    strings_add(origins, path);
    for (size_t i = scan->link_count; i-- > 0;) {
        const struct gate_link *link = &scan->links[i];
        for (size_t j = link->is_copy ? origins->count : 0; j-- > 0;) {
            const char *below = path_below(origins->items[j], link->path);
            if (below && spend_on_list(scan, origins->count * scan->link_count))
                strings_push(origins, path_join(link->target, below));
        }
    }
}

/* Adds the text of each link that may be at `path`. Returns true if there may also be no link. */
static bool add_link_texts(struct gate_scan *scan, const char *path, struct strings *texts)
{
    AUTO(strings) origins = {0};
    bool is_link_now = false;
    add_origins(scan, path, &origins);
    for (size_t i = 0; i < origins.count && spend_on_list(scan, scan->link_count); i++) {
        AUTO_FREE char *text = file_link_target(AT_FDCWD, origins.items[i]);
        if (text)
            strings_add_once(texts, text);
        is_link_now = is_link_now || (text && i == 0);
        for (size_t j = 0; j < scan->link_count; j++) {
            if (!scan->links[j].is_copy && text_equal(scan->links[j].path, origins.items[i]))
                strings_add_once(texts, scan->links[j].target);
        }
    }
    return !is_link_now || is_disturbed(scan, path);
}

static void walk(const struct search *search, const char *start, const char *rest, int hops);

static void walk_link(const struct search *search, const char *directory, const char *text,
                      const char *rest, int hops)
{
    AUTO_FREE char *joined = xformat("%s%s", text, rest);
    if (!*text || hops == MAX_LINKS)
        strings_add_once(search->reals, GATE_UNKNOWN);
    else
        walk(search, *text == '/' ? "/" : directory, joined, hops + 1);
}

static void walk(const struct search *search, const char *start, const char *rest, int hops)
{
    AUTO_FREE char *real = xstrdup(start);
    for (rest += strspn(rest, "/"); *rest; rest += strspn(rest, "/")) {
        AUTO_FREE char *name = xstrndup(rest, strcspn(rest, "/"));
        rest += strlen(name);
        if (!gate_spend(search->scan, 1))
            return;
        if (text_equal(name, ".."))
            replace_text(&real, path_parent(real));
        if (word_listed(name, ". .."))
            continue;
        AUTO_FREE char *next = path_join(real, name);
        AUTO(strings) texts = {0};
        bool follows = (*rest || search->follows_last) && !depends_on_process(next);
        bool may_be_plain = !follows || add_link_texts(search->scan, next, &texts);
        for (size_t i = 0; i < texts.count; i++)
            walk_link(search, real, texts.items[i], rest, hops);
        if (!may_be_plain)
            return;
        replace_text(&real, take_text(&next));
    }
    strings_push(search->reals, take_text(&real));
}

char *gate_absolute(const struct gate_call *call, const char *text)
{
    if (*text == '/')
        return xstrdup(text);
    return *call->directory ? path_join(call->directory, text) : xstrdup(GATE_UNKNOWN);
}

void gate_resolve(struct gate_scan *scan, const char *path, bool follows_last,
                  struct strings *reals)
{
    if (*path && strlen(path) <= MAX_PATH_LENGTH)
        walk(&(struct search){scan, follows_last, reals}, "/", path, 0);
    else
        strings_add(reals, GATE_UNKNOWN);
}

/* Adds the names in the real `directory`, and those that earlier commands may have put there. */
static void add_names(struct gate_scan *scan, const char *directory, struct strings *names)
{
    AUTO(strings) origins = {0};
    add_origins(scan, directory, &origins);
    for (size_t i = 0; i < origins.count && spend_on_list(scan, names->count + scan->link_count);
         i++) {
        directory_list(AT_FDCWD, origins.items[i], names);
        for (size_t j = 0; j < scan->link_count; j++) {
            const char *below = path_below(scan->links[j].path, origins.items[i]);
            if (!text_is_empty(below))
                strings_push(names, xstrndup(below, strcspn(below, "/")));
        }
    }
}

static void match_below(const struct gate_call *call, const char *prefix, const char *rest,
                        struct strings *texts);

static void match_name(const struct gate_call *call, const char *prefix, const char *pattern,
                       const char *rest, struct strings *texts)
{
    AUTO_FREE char *directory = gate_absolute(call, prefix);
    AUTO(strings) reals = {0};
    AUTO(strings) names = {0};
    gate_resolve(call->scan, directory, true, &reals);
    for (size_t i = 0; i < reals.count; i++) {
        if (*reals.items[i])
            add_names(call->scan, reals.items[i], &names);
    }
    /* Before bash 5.2, a pattern that starts with a dot can match the parent. */
    if (*rest)
        strings_add(&names, "..");
    for (size_t i = 0; i < names.count && gate_spend_on_text(call->scan, pattern); i++) {
        AUTO_FREE char *longer = xformat("%s%s", prefix, names.items[i]);
        if (fnmatch(pattern, names.items[i], FNM_PERIOD) == 0 && gate_descend(call->scan)) {
            match_below(call, longer, rest, texts);
            gate_ascend(call->scan);
        }
    }
}

static void match_below(const struct gate_call *call, const char *prefix, const char *rest,
                        struct strings *texts)
{
    AUTO_FREE char *whole = word_text(rest);
    strings_format(texts, "%s%s", prefix, whole);
    for (const char *at = rest; *at; at += strspn(at, "/")) {
        AUTO_FREE char *name = xstrndup(at, strcspn(at, "/"));
        if (word_has_wildcard(name)) {
            AUTO_FREE char *fixed = xstrndup(rest, (size_t)(at - rest));
            AUTO_FREE char *fixed_text = word_text(fixed);
            AUTO_FREE char *longer = xformat("%s%s", prefix, fixed_text);
            match_name(call, longer, name, at + strlen(name), texts);
            return;
        }
        at += strlen(name);
    }
}

void gate_match(const struct gate_call *call, const char *word, struct strings *texts)
{
    if (strlen(word) > MAX_PATH_LENGTH)
        strings_push(texts, word_text(word));
    else
        match_below(call, "", word, texts);
}

void gate_locate(const struct gate_call *call, const char *word, bool follows_last,
                 struct strings *reals)
{
    AUTO(strings) texts = {0};
    if (word_is_unseen(word))
        strings_add(reals, GATE_UNKNOWN);
    else
        gate_match(call, word, &texts);
    for (size_t i = 0; i < texts.count; i++) {
        AUTO_FREE char *path = gate_absolute(call, texts.items[i]);
        gate_resolve(call->scan, path, follows_last, reals);
    }
}

char *gate_locate_directory(const struct gate_call *call, const char *word)
{
    AUTO(strings) reals = {0};
    gate_locate(call, word, true, &reals);
    return xstrdup(reals.count == 1 ? reals.items[0] : GATE_UNKNOWN);
}

static void note(struct gate_scan *scan, const char *path, const char *target, bool is_copy)
{
    if (!*path || !spend_on_list(scan, scan->link_count))
        return;
    for (size_t i = 0; i < scan->link_count; i++) {
        const struct gate_link *link = &scan->links[i];
        if (link->is_copy == is_copy && text_equal(link->path, path) &&
            text_equal(link->target, target))
            return;
    }
    scan->links = array_grow(scan->links, scan->link_count, sizeof(*scan->links));
    scan->links[scan->link_count++] = (struct gate_link){xstrdup(path), xstrdup(target), is_copy};
}

void gate_note_link(struct gate_scan *scan, const char *path, const char *text)
{
    note(scan, path, text, false);
}

void gate_note_copy(struct gate_scan *scan, const char *path, const char *source)
{
    /* Plain files bring no links, and there may be thousands. */
    bool may_hold_links = *source && !S_ISREG(file_mode(source));
    for (size_t i = 0; *source && !may_hold_links && i < scan->link_count; i++)
        may_hold_links = path_within(scan->links[i].path, source);
    if (spend_on_list(scan, scan->link_count) && may_hold_links)
        note(scan, path, source, true);
}

void gate_note_disturbed(struct gate_scan *scan, const char *path)
{
    mode_t mode = file_mode(path);
    if ((S_ISDIR(mode) || S_ISLNK(mode)) && !is_disturbed(scan, path))
        strings_add(&scan->disturbed, path);
}

bool gate_is_sure_directory(struct gate_scan *scan, const char *path)
{
    return S_ISDIR(file_mode(path)) && !is_disturbed(scan, path);
}
