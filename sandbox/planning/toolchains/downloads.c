#include "sandbox/planning/toolchains/downloads.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/planning/secret_files.h"
#include "sandbox/planning/toolchains/certificates.h"
#include "sandbox/planning/toolchains/places.h"

static const char reason[] = "a toolchain's download cache";

/* Settings say which cache is shown, so a file that commands could have written is not read. */
static void read_settings(const struct plan *plan, const struct strings *concealed,
                          const struct toolchain_settings *settings, struct cleaned *cleaned)
{
    const struct host *host = plan->host;
    AUTO_FREE char *path =
        place_find(settings->place, &host->environment, NULL, host->home_as_given);
    AUTO(route) route = {0};
    AUTO(buffer) text = {0};
    if (place_find_showable(plan, concealed, path, &route) &&
        !plan_commands_can_write(plan, route.real) && file_read_real(route.real, MIB, &text, NULL))
        cleaned_build(cleaned, buffer_text(&text), settings->format, settings->keys);
}

/* The copy goes where the tool will look, given the variables that commands have. */
static void add_copy(struct plan *plan, const char *place, const char *text)
{
    AUTO_FREE char *path = place_find(place, &plan->environment, NULL, plan_home(plan));
    AUTO_FREE char *directory = path_parent(path);
    AUTO_FREE char *real = route_real_path(directory);
    /* A link on the way is there for commands only if the plan repeats it. */
    const struct plan_rule *over = plan_rules_over(&plan->paths, path);
    if (real && over && over->access == PLAN_LINK)
        replace_text(&path, path_join(real, path_name(path)));
    AUTO_FREE char *stored = plan_stored_path(plan, path);
    if (stored)
        plan_add_file(plan, stored, text, 0600);
    else if (plan->layout == LAYOUT_MOUNTED && !plan_rules_over(&plan->paths, path))
        plan_supply_file(plan, path, text, "a toolchain's settings, without their secrets");
}

/* Covers tokens and omitted names with a layer of the overlay. Returns whether there was one. */
static bool cover_omitted(struct plan *plan, const struct toolchain_cache *cache, const char *path)
{
    AUTO(strings) patterns = {0};
    AUTO(strings) names = {0};
    patterns_expand(&patterns, cache->omitted);
    if (patterns.count && !directory_list(AT_FDCWD, path, &names))
        return true;
    AUTO(strings) omitted = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (glob_match_any(&patterns, names.items[i]))
            strings_push(&omitted, path_join(path, names.items[i]));
    }
    AUTO(strings) tokens = {0};
    patterns_expand(&tokens, toolchain_cache_tokens);
    patterns_expand(&tokens, cache->tokens);
    secret_files_find_tokens(path, &tokens, &omitted);
    AUTO_FREE char *covers = xformat(LAYER_COVERS, plan->supplies, path);
    bool has_omitted = false;
    for (size_t i = 0; i < omitted.count; i++) {
        /* A link may lead out of the cache, and then shows nothing. */
        const char *in_cache = path_below(omitted.items[i], path);
        AUTO_FREE char *cover = in_cache ? path_join(covers, in_cache) : NULL;
        if (cover && plan->layout == LAYOUT_MOUNTED)
            plan_add_file(plan, cover, "", S_IFCHR);
        has_omitted = has_omitted || cover;
    }
    return has_omitted;
}

/* The search has shown some of the programs in the cache, whose overlay now shows them all. */
static void drop_shown_below(struct plan *plan, const char *path)
{
    for (size_t i = plan->paths.count; i-- > 0;) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (rule->access == PLAN_READ && path_within(rule->path, path))
            plan_rules_remove(&plan->paths, i);
    }
}

/* Adds one directory of a cache. Returns false if this layout cannot give it to commands. */
static bool add_part(struct plan *plan, const struct toolchain_cache *cache,
                     const struct route *route)
{
    const struct plan_rule *over = plan_rules_over(&plan->paths, route->real);
    if (over && over->access == PLAN_WRITE) {
        plan_add_links(plan, route, reason);
        return true;
    }
    bool is_whole = !cover_omitted(plan, cache, route->real);
    /* A tool that can download fails when it cannot store what it got. */
    bool may_be_read_only =
        is_whole && (cache->holds_programs || (!cache->needs_writing && !plan_is_online(plan)));
    if (plan->layout == LAYOUT_MOUNTED) {
        if (may_be_read_only && cache->holds_programs)
            drop_shown_below(plan, route->real);
        struct plan_rule *rule = plan_add_route(plan, PLAN_CACHE, route, reason);
        rule->source = may_be_read_only ? xstrdup(route->real) : NULL;
    } else if (may_be_read_only) {
        plan_add_route(plan, PLAN_READ, route, reason);
    } else {
        return false;
    }
    return true;
}

static char *part_of(const char *directory, const char *part)
{
    return text_equal(part, ".") ? xstrdup(directory) : path_join(directory, part);
}

static void set_variable(struct plan *plan, const struct toolchain_cache *cache, const char *place)
{
    AUTO_FREE char *variable = place_variable(cache->place);
    variables_set(&plan->environment, variable, place);
}

/* A tool with no variable of its own follows a general one, which commands do not get. */
static bool looks_elsewhere(const struct plan *plan, const struct toolchain_cache *cache,
                            const char *place)
{
    AUTO_FREE char *variable = place_variable(cache->place);
    AUTO_FREE char *inside =
        place_find(cache->place, &plan->environment, NULL, plan->host->home_as_given);
    return cache->place[0] == '$' && strchr(variable, '/') && !text_equal(inside, place);
}

static void add_cache(struct plan *plan, const struct strings *concealed,
                      const struct toolchain_cache *cache, const struct strings *settings)
{
    const struct host *host = plan->host;
    AUTO_FREE char *place =
        place_find(cache->place, &host->environment, settings, host->home_as_given);
    AUTO_FREE char *usual = place_usual(cache->place, plan_home(plan));
    /* Without mounts this is a link itself, and so can hold none. */
    AUTO_FREE char *kept_cache = path_join(plan_home(plan), ".cache");
    AUTO(strings) parts = {0};
    strings_split(&parts, cache->parts, " ");
    for (size_t i = 0; i < parts.count; i++) {
        AUTO_FREE char *path = part_of(place, parts.items[i]);
        AUTO_FREE char *link = part_of(usual, parts.items[i]);
        AUTO(route) route = {0};
        if (!place_find_showable(plan, concealed, path, &route) || !S_ISDIR(route.mode) ||
            !add_part(plan, cache, &route))
            continue;
        /* Without mounts, the variable would lead the tool to settings that it may not read. */
        if (plan->layout == LAYOUT_MOUNTED && !looks_elsewhere(plan, cache, place))
            place_set_variable(plan, cache->place, place);
        else if (path_within(link, kept_cache))
            set_variable(plan, cache, place);
        else
            plan_rules_set(&plan->paths, PLAN_LINK, link, route.real, reason);
    }
}

/* Names the host's cache where commands have it, and otherwise the usual place in their home. */
static void name_cache(struct plan *plan, const struct toolchain_cache *cache,
                       struct cleaned *cleaned)
{
    const struct host *host = plan->host;
    AUTO_FREE char *place =
        place_find(cache->place, &host->environment, &cleaned->values, host->home_as_given);
    AUTO_FREE char *real = route_real_path(place);
    const struct plan_rule *rule = real ? plan_rules_over(&plan->paths, real) : NULL;
    if (!rule || (rule->access != PLAN_CACHE && rule->access != PLAN_WRITE))
        replace_text(&place, place_usual(cache->place, plan_home(plan)));
    if (!strchr(place, '\n'))
        buffer_format(&cleaned->text, "%s=%s\n", cache->key, place);
    set_variable(plan, cache, place);
}

void downloads_add(struct plan *plan, const struct strings *concealed,
                   const struct toolchain *toolchain)
{
    const struct toolchain_settings *settings = &toolchain->settings;
    AUTO(cleaned) cleaned = {0};
    if (settings->place)
        read_settings(plan, concealed, settings, &cleaned);
    if (toolchain->cache.place)
        add_cache(plan, concealed, &toolchain->cache, &cleaned.values);
    if (toolchain->cache.key)
        name_cache(plan, &toolchain->cache, &cleaned);
    if (cleaned.text.length)
        add_copy(plan, settings->place, buffer_text(&cleaned.text));
    const char *certificates =
        settings->certificates ? variables_get(&cleaned.values, settings->certificates) : NULL;
    if (certificates && plan_may_go_online(plan)) {
        AUTO_FREE char *path = plan_expand(plan, certificates);
        certificates_show_file(plan, concealed, path);
    }
}
