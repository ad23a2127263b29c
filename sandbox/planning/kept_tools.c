#include "sandbox/planning/kept_tools.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/plan/edit.h"
#include "sandbox/planning/kept_cache.h"

static const char reason[] = "what the project's tools installed (sandbox_cache)";
const char kept_tools_shims_reason[] = "a version manager's shims";

/* A tool's own folder is listed only in parts, so that its settings and start-up files stay out. */
const char *const kept_tool_folders[] = {
    /* These serve any tool. */
    ".local/share", ".local/state", ".local/bin", ".local/lib", ".local/libexec", ".local/include",
    /* Rust's and Go's. */
    ".cargo/registry", ".cargo/git", ".cargo/bin", ".rustup", "go/pkg", "go/bin",
    /* JavaScript's. */
    ".npm", ".yarn/berry", ".bun/install", ".bun/bin", ".deno", ".nvm/versions", ".pnpm-store",
    /* Python's. */
    ".local/pipx", ".pyenv/versions", ".conda/envs", ".conda/pkgs",
    /* Those of Java's virtual machine. */
    ".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".gradle/jdks",
    ".ivy2/cache", ".ivy2/local", ".sbt/boot",
    /* Those of Ruby, .NET, Dart, Elixir and Haskell. */
    ".gem/ruby", ".nuget/packages", ".dotnet/tools", ".pub-cache/hosted", ".pub-cache/git",
    ".hex/packages", ".mix/archives", ".cabal/packages", ".cabal/store", NULL};

char *kept_tools_entry_name(const char *path)
{
    return strchr(path, '%') || strlen(path) > NAME_MAX ? NULL : text_replaced(path, "/", "%");
}

char *kept_tools_entry_path(const char *name)
{
    return text_replaced(name, "%", "/");
}

/* An empty entry is not worth a mount. What commands put in its place is moved to it later. */
static bool holds_anything(const char *entry)
{
    AUTO(strings) names = {0};
    return S_ISDIR(file_mode(entry)) && (!directory_list(AT_FDCWD, entry, &names) || names.count);
}

/* A folder of the host's that the plan has in that place, such as a grant, stays. */
static void add_mounted(struct plan *plan, const char *usual, const char *entry, bool is_filled)
{
    const struct plan_rule *over = plan_rules_over(&plan->paths, usual);
    bool is_moved = over && over->access == PLAN_LINK;
    AUTO_FREE char *path = is_moved ? route_locate(usual) : xstrdup(usual);
    over = plan_rules_over(&plan->paths, path);
    bool is_free = over ? over->access == PLAN_PRIVATE && !text_equal(over->path, path) : is_moved;
    /* Behind the user's link, nothing would be moved to the entry later. */
    if (is_free && (is_moved || is_filled))
        plan_rules_set(&plan->paths, PLAN_PRIVATE, path, entry, reason);
}

/* Without mounts, whatever is shown of the user's own folder needs that place for its link. */
static void add_linked(struct plan *plan, const char *folder, const char *usual, const char *entry)
{
    AUTO_FREE char *hosts = path_join(plan->host->home, folder);
    const struct plan_rule *over = plan_rules_over(&plan->paths, usual);
    if (plan_has_rule_within(plan, usual) || plan_has_rule_within(plan, hosts) ||
        plan_shows(plan, hosts) || !over || over->access != PLAN_PRIVATE)
        return;
    plan_rules_set(&plan->paths, PLAN_PRIVATE, entry, entry, reason);
    plan_rules_set(&plan->paths, PLAN_LINK, usual, entry, reason);
}

static void add_folder(struct plan *plan, const char *folder, const char *entry, bool is_stored)
{
    AUTO_FREE char *usual = path_join(plan_home(plan), folder);
    const bool is_filled = is_stored && holds_anything(entry);
    if (plan->layout == LAYOUT_MOUNTED)
        add_mounted(plan, usual, entry, is_filled);
    else if (is_filled)
        add_linked(plan, folder, usual, entry);
    if (text_equal(folder, ".local/share"))
        kept_cache_add_named(plan, "XDG_DATA_HOME", entry);
    else if (text_equal(folder, ".local/state"))
        kept_cache_add_named(plan, "XDG_STATE_HOME", entry);
}

void kept_tools_add_folders(struct plan *plan)
{
    if (!plan->keeps_tools)
        return;
    AUTO_FREE char *store = host_project_state(plan->host, TOOLS_STORE);
    AUTO(strings) stored = {0};
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, store, &stored);
    /* The other entries were layers over caches that the host may no longer have. */
    if (plan->layout == LAYOUT_MOUNTED)
        strings_extend(&names, &stored);
    for (const char *const *folder = kept_tool_folders; *folder; folder++)
        strings_push(&names, kept_tools_entry_name(*folder));
    strings_sort_unique(&names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *folder = kept_tools_entry_path(names.items[i]);
        AUTO_FREE char *entry = path_join(store, names.items[i]);
        if (path_is_plain(folder))
            add_folder(plan, folder, entry, strings_contain(&stored, names.items[i]));
    }
}

void kept_tools_add_layers(struct plan *plan)
{
    if (!plan->keeps_tools)
        return;
    AUTO_FREE char *store = host_project_state(plan->host, TOOLS_STORE);
    for (size_t i = 0; i < plan->paths.count; i++) {
        struct plan_rule *rule = &plan->paths.items[i];
        /* A link that an earlier command left in the layer could lead a mount below it astray. */
        if (rule->access != PLAN_CACHE || rule->reason == kept_tools_shims_reason ||
            plan_has_rule_below(plan, rule->path))
            continue;
        const char *in_home = path_below(rule->path, plan_home(plan));
        AUTO_FREE char *name = kept_tools_entry_name(in_home ? in_home : rule->path);
        rule->kept = name ? path_join(store, name) : NULL;
    }
}
