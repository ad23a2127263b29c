#include "sandbox/backends/gate/directories.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/words.h"

enum {
    MAX_DIRECTORIES = 24
};

void directories_add(struct strings *set, const char *directory)
{
    if (!strings_contain(set, directory))
        strings_add_once(set, set->count < MAX_DIRECTORIES ? directory : GATE_UNKNOWN);
}

void directories_merge(struct strings *set, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        directories_add(set, more->items[i]);
}

void directories_merge_exits(struct strings *set, const struct gate_exits *exits)
{
    directories_merge(set, &exits->succeeded);
    directories_merge(set, &exits->failed);
}

void gate_exits_add(struct gate_exits *exits, const struct strings *directories)
{
    directories_merge(&exits->succeeded, directories);
    directories_merge(&exits->failed, directories);
}

void gate_exits_merge(struct gate_exits *exits, const struct gate_exits *more)
{
    directories_merge(&exits->succeeded, &more->succeeded);
    directories_merge(&exits->failed, &more->failed);
}

void gate_exits_release(struct gate_exits *exits)
{
    strings_release(&exits->succeeded);
    strings_release(&exits->failed);
}

static bool can_surely_enter(struct gate_scan *scan, const char *path)
{
    AUTO(strings) reals = {0};
    gate_resolve(scan, path, true, &reals);
    return reals.count == 1 && gate_is_sure_directory(scan, reals.items[0]) &&
           access(path, X_OK) == 0;
}

/*
 * Adds where `cd path` may lead, and returns true if it cannot fail. Bash first resolves `..` as
 * text, and asks the kernel only if that fails.
 */
static bool enter_path(struct gate_scan *scan, const char *path, bool is_physical,
                       struct strings *reached)
{
    AUTO_FREE char *logical = *path ? path_tidy(path) : xstrdup(GATE_UNKNOWN);
    bool is_sure = can_surely_enter(scan, path) && can_surely_enter(scan, logical);
    AUTO(strings) reals = {0};
    if (is_physical || scan->may_be_physical || (!is_sure && strstr(path, "..")))
        gate_resolve(scan, path, true, &reals);
    directories_merge(reached, &reals);
    if (!is_physical)
        directories_add(reached, logical);
    return is_sure;
}

static bool enter_word(const struct gate_call *call, const char *word, bool is_physical,
                       struct strings *reached)
{
    AUTO_FREE char *search_path = gate_variable(call->scan, "CDPATH");
    AUTO_FREE char *first_name = xstrndup(word, strcspn(word, "/"));
    bool is_searched = search_path && *first_name && !word_listed(first_name, ". ..");
    if (word_is_unseen(word) || is_searched) {
        directories_add(reached, GATE_UNKNOWN);
        return false;
    }
    AUTO(strings) texts = {0};
    bool is_sure = true;
    gate_match(call, word, &texts);
    for (size_t i = 0; i < texts.count; i++) {
        AUTO_FREE char *path = gate_absolute(call, texts.items[i]);
        is_sure = enter_path(call->scan, path, is_physical, reached) && is_sure;
    }
    return is_sure;
}

/* The scan keeps no history in order, so `cd -` and `popd` may lead to any earlier directory. */
static void go_back(const struct gate_call *call, struct strings *reached)
{
    AUTO_FREE char *previous = gate_variable(call->scan, "OLDPWD");
    directories_merge(reached, &call->scan->visited);
    if (previous && text_equal(call->program, "cd"))
        directories_add(reached, GATE_UNKNOWN);
}

void gate_change_directory(const struct gate_call *call, const struct strings *words,
                           struct gate_exits *exits)
{
    bool is_cd = text_equal(call->program, "cd");
    bool is_physical = false;
    bool is_plain = true;
    size_t first = 0;
    while (first < words->count && words->items[first][0] == '-' && words->items[first][1]) {
        const char *option = words->items[first++];
        if (text_equal(option, "--"))
            break;
        is_physical = strchr(option, 'P') && !strchr(option, 'L');
        is_plain = is_plain && is_cd && word_listed(option, "-L -P");
        call->scan->may_be_physical |= !is_plain && strchr(option, 'P');
    }
    AUTO_FREE char *home = is_cd ? gate_variable(call->scan, "HOME") : NULL;
    const char *target = first < words->count ? words->items[first] : home;
    bool is_sure = false;
    if (!target || text_equal(target, "-") || (!is_cd && *target == '+'))
        go_back(call, &exits->succeeded);
    else
        is_sure = enter_word(call, target, is_physical, &exits->succeeded);
    if (!is_plain)
        directories_add(&exits->succeeded, call->directory);
    if (!is_sure || !is_plain || words->count > first + 1)
        directories_add(&exits->failed, call->directory);
    directories_merge(&call->scan->visited, &exits->succeeded);
}
