#include "sandbox/planning/toolchains/downloads.h"

#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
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

/* Adds one directory of a cache. Returns false if this layout cannot give it to commands. */
static bool add_part(struct plan *plan, const struct toolchain_cache *cache,
                     const struct route *route)
{
    const struct plan_rule *over = plan_rules_over(&plan->paths, route->real);
    /* A tool that can download fails when it cannot store what it got. */
    bool may_be_read_only = !cache->needs_writing && !plan_is_online(plan);
    if (over && over->access == PLAN_WRITE) {
        plan_add_links(plan, route, reason);
    } else if (plan->layout == LAYOUT_MOUNTED) {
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

static void add_cache(struct plan *plan, const struct strings *concealed,
                      const struct toolchain_cache *cache, const struct strings *settings)
{
    const struct host *host = plan->host;
    AUTO_FREE char *place =
        place_find(cache->place, &host->environment, settings, host->home_as_given);
    AUTO_FREE char *usual = place_usual(cache->place, plan_home(plan));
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
        if (plan->layout == LAYOUT_MOUNTED)
            place_set_variable(plan, cache->place, place);
        else
            plan_rules_set(&plan->paths, PLAN_LINK, link, route.real, reason);
    }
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
    if (cleaned.text.length)
        add_copy(plan, settings->place, buffer_text(&cleaned.text));
    const char *certificates =
        settings->certificates ? variables_get(&cleaned.values, settings->certificates) : NULL;
    if (certificates && plan_may_go_online(plan)) {
        AUTO_FREE char *path = plan_expand(plan, certificates);
        certificates_show_file(plan, concealed, path);
    }
}
