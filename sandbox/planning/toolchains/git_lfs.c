#include "sandbox/planning/toolchains/git_lfs.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell_words.h"
#include "base/variables.h"
#include "sandbox/planning/toolchains/places.h"

/*
 * LFS stores each file that it reads, even for a diff, and its status refreshes the index. So it
 * gets a temporary store that borrows from the real one, and a copy of the index. Its other
 * commands, such as push, keep the real ones.
 */
#define WRAPPER                                                                                    \
    "#!/bin/sh\n"                                                                                  \
    "lfs=%s store=%s\n"                                                                            \
    "case $1 in filter-process | clean | smudge | status) ;; *) exec \"$lfs\" \"$@\" ;; esac\n"    \
    "common=$(git rev-parse --git-common-dir 2>/dev/null) &&\n"                                    \
    "    common=$(CDPATH= cd \"$common\" && pwd -P)\n"                                             \
    "case $common/ in %s) ;; *) exec \"$lfs\" \"$@\" ;; esac\n"                                    \
    "n=${GIT_CONFIG_COUNT:-0}\n"                                                                   \
    "export GIT_CONFIG_COUNT=$((n + 1)) \"GIT_CONFIG_KEY_$n=lfs.storage\" "                        \
    "\"GIT_CONFIG_VALUE_$n=$store\"\n"                                                             \
    "export GIT_ALTERNATE_OBJECT_DIRECTORIES=\"$common/objects\"\n"                                \
    "[ \"$1\" = status ] || exec \"$lfs\" \"$@\"\n"                                                \
    "copy=$(mktemp \"$store-index.XXXXXX\") || exit\n"                                             \
    "trap 'rm -f \"$copy\"' EXIT\n"                                                                \
    "cp -p \"$(git rev-parse --git-path index)\" \"$copy\" && GIT_INDEX_FILE=$copy \"$lfs\" "      \
    "\"$@\"\n"

/* Submodules have stores of their own, which are not looked for. */
static bool may_use_lfs(const struct git_layout *layout)
{
    if (layout->kind != GIT_OWN && layout->kind != GIT_LINKED)
        return false;
    AUTO_FREE char *store = path_join(layout->common_dir, "lfs");
    AUTO_FREE char *modules = path_join(layout->pointer.real, "modules");
    return file_mode(store) || file_mode(modules);
}

static bool may_be_written(const struct plan *plan, const char *directory)
{
    const struct plan_rule *over = plan_rules_over(&plan->paths, directory);
    bool writable = over && over->access == PLAN_WRITE;
    for (size_t i = 0; !writable && i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        writable = rule->access == PLAN_WRITE && path_within(rule->path, directory);
    }
    return writable;
}

/*
 * Adds a shell's pattern for each place in which no repository can be written. Anywhere else a
 * commit could name a file that only the temporary store holds.
 */
static void list_read_only(const struct plan *plan, const struct git_layout *layout,
                           struct strings *patterns)
{
    AUTO(strings) places = {0};
    strings_add(&places, plan->host->project);
    if (layout->kind == GIT_LINKED) {
        strings_add(&places, layout->common_dir);
        strings_push(&places, path_join(layout->pointer.real, "modules"));
    }
    for (size_t i = 0; i < places.count; i++) {
        AUTO_FREE char *quoted = shell_quote(places.items[i]);
        if (!may_be_written(plan, places.items[i]))
            strings_format(patterns, "%s/*", quoted);
    }
}

/* Returns the git-lfs on the user's PATH, or NULL. The caller frees it. */
static char *find_program(const struct plan *plan)
{
    AUTO(strings) directories = {0};
    place_list_path(plan, false, &directories);
    for (size_t i = 0; i < directories.count; i++) {
        AUTO_FREE char *program = path_join(directories.items[i], "git-lfs");
        if (access(program, X_OK) == 0)
            return take_text(&program);
    }
    return NULL;
}

static void supply_wrapper(struct plan *plan, const char *program, const struct strings *patterns)
{
    AUTO_FREE char *store = path_join(variables_get(&plan->environment, "TMPDIR"), "dgc-lfs");
    AUTO_FREE char *quoted_store = shell_quote(store);
    AUTO_FREE char *quoted_program = shell_quote(program);
    AUTO_FREE char *choices = strings_join(patterns, " | ");
    AUTO_FREE char *script = xformat(WRAPPER, quoted_program, quoted_store, choices);
    plan_supply_program(plan, "lfs", "git-lfs", script, "git-lfs for a read-only repository");
}

void git_lfs_add(struct plan *plan, const struct git_layout *layout)
{
    AUTO(strings) patterns = {0};
    /* A guest has its own programs. */
    if (plan->layout != LAYOUT_GUEST && may_use_lfs(layout))
        list_read_only(plan, layout, &patterns);
    AUTO_FREE char *program = patterns.count ? find_program(plan) : NULL;
    if (program)
        supply_wrapper(plan, program, &patterns);
}
