/* A restriction is a config file's object with one key, and in a list one item. */
#include "config/restrictions.h"

#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "config/hidden_sets.h"
#include "config/store.h"
#include "sandbox/hiding.h"

#define RESTRICTIONS_FILE "restrictions.json"

enum {
    RESTRICTIONS_VERSION = 1
};

static const char *const path_keys[] = {"sandbox_hide", "sandbox_protect", NULL};

/* Returns a new list of the restrictions in `tightening`, which may be NULL. */
static json_t *split(json_t *tightening)
{
    static const char *const single_keys[] = {"sandbox",
                                              "sandbox_read_only",
                                              "sandbox_network",
                                              "sandbox_limits",
                                              "sandbox_cache",
                                              "mode",
                                              NULL};
    json_t *list = json_array();
    AUTO(settings) read = {0};
    AUTO(strings) warnings = {0};
    /* The settings' own reader knows each way to write a list. */
    if (!tightening || !settings_apply(&read, tightening, &warnings, NULL))
        return list;
    for (const char *const *key = single_keys; *key; key++) {
        if (json_object_get(tightening, *key))
            json_array_append_new(list, json_pack("{sO}", *key, json_object_get(tightening, *key)));
    }
    for (const char *const *key = path_keys; *key; key++) {
        const struct strings *paths = settings_list(&read, *key);
        for (size_t i = 0; i < paths->count; i++)
            json_array_append_new(list, json_pack("{s[o]}", *key, json_text(paths->items[i])));
    }
    for (enum verdict verdict = VERDICT_ASK; verdict <= VERDICT_DENY; verdict++) {
        const struct strings *rules = &read.rules.lists[verdict];
        for (size_t i = 0; i < rules->count; i++)
            json_array_append_new(list, json_pack("{s{s[o]}}", "permissions", verdict_name(verdict),
                                                  json_text(rules->items[i])));
    }
    return list;
}

static bool read_store(struct document *store, const struct host *host, struct error *error)
{
    return document_read(store, host->state_as_given, RESTRICTIONS_FILE, error) &&
           document_check_version(store, "version", RESTRICTIONS_VERSION, error);
}

/* Returns the list for `project`, borrowed from the store, or NULL. */
static json_t *remembered(const struct document *store, const char *project)
{
    AUTO_JSON json_t *key = json_text(project);
    return json_object_get(json_object_get(store->root, "projects"), json_string_value(key));
}

struct update {
    const char *project;
    json_t *present;
    bool replaces;
};

static bool update_store(struct document *store, const void *data, struct error *error)
{
    const struct update *update = data;
    if (!document_check_version(store, "version", RESTRICTIONS_VERSION, error))
        return false;
    json_object_set_new(store->root, "version", json_integer(RESTRICTIONS_VERSION));
    AUTO_JSON json_t *key = json_text(update->project);
    json_t *list = json_ensure(json_ensure(store->root, "projects", JSON_OBJECT),
                               json_string_value(key), JSON_ARRAY);
    if (update->replaces)
        json_array_clear(list);
    for (size_t i = 0; i < json_array_size(update->present); i++) {
        if (!json_list_has(list, json_array_get(update->present, i)))
            json_array_append(list, json_array_get(update->present, i));
    }
    return true;
}

static bool save(const struct host *host, const char *project, json_t *present, bool replaces,
                 struct error *error)
{
    AUTO(strings) notices = {0};
    return store_update(host->state_as_given, RESTRICTIONS_FILE, update_store,
                        &(struct update){project, present, replaces}, &notices, error);
}

static size_t count_items(const struct settings *settings)
{
    return settings->rules.lists[VERDICT_ASK].count + settings->rules.lists[VERDICT_DENY].count +
           settings->policy.hide.count + settings->policy.protect.count;
}

/* Applies a restriction unless the settings are tighter by now. Returns whether that changed them.
 */
static bool apply(json_t *restriction, struct settings *settings)
{
    void *member = json_object_iter(restriction);
    const char *key = json_object_iter_key(member);
    if (!key || !(text_equal(key, "permissions") ||
                  project_settings_only_tighten(settings, key, json_object_iter_value(member))))
        return false;
    AUTO(policy) before = {0};
    AUTO(strings) warnings = {0};
    policy_copy(&before, &settings->policy);
    size_t items = count_items(settings);
    enum permission_mode mode = settings->mode;
    settings_apply(settings, restriction, &warnings, NULL);
    return !policy_equal(&before, &settings->policy) || items != count_items(settings) ||
           mode != settings->mode;
}

/* Returns the borrowed list of a former project that has become a part of this one, or NULL. */
static json_t *left_by(const struct document *store, const struct host *host, const char *directory)
{
    return path_within(directory, host->project) ? remembered(store, directory) : NULL;
}

/* These are applied with the inherited ones. */
static void describe_former(const struct document *store, const struct host *host,
                            struct strings *removed)
{
    for (size_t i = 0; i < host->enclosing.count; i++) {
        const char *directory = host->enclosing.items[i];
        const json_t *past = left_by(store, host, directory);
        for (size_t j = 0; j < json_array_size(past); j++) {
            AUTO_FREE char *text = json_dumps(json_array_get(past, j), 0);
            strings_format(removed, "%s (from %s)", text, directory);
        }
    }
}

/* `place` is the key in the store: the project, or a .claude/ in one of its folders. */
static void keep_place(const struct host *host, const struct document *store, const char *place,
                       json_t *tightening, struct settings *settings, struct strings *removed)
{
    AUTO_JSON json_t *present = split(tightening);
    const json_t *past = remembered(store, place);
    for (size_t i = 0; i < json_array_size(past); i++) {
        json_t *restriction = json_array_get(past, i);
        if (!json_list_has(present, restriction) && apply(restriction, settings))
            strings_push(removed, json_dumps(restriction, 0));
    }
    for (size_t i = 0; i < json_array_size(present); i++) {
        if (json_list_has(past, json_array_get(present, i)))
            continue;
        /* Where dgc's state cannot be written, it runs without remembering anything. */
        save(host, place, present, false, NULL);
        break;
    }
}

bool restrictions_keep(const struct host *host, const struct project_settings *project,
                       struct settings *settings, struct strings *removed, struct error *error)
{
    AUTO(document) store = {0};
    if (!read_store(&store, host, error))
        return false;
    keep_place(host, &store, host->project, project->tightening, settings, removed);
    const char *place = NULL;
    json_t *tightening = NULL;
    json_object_foreach (project->nested, place, tightening)
        keep_place(host, &store, place, tightening, settings, removed);
    describe_former(&store, host, removed);
    return true;
}

static bool confirm_place(const struct host *host, const struct document *store, const char *place,
                          json_t *tightening, struct error *error)
{
    AUTO_JSON json_t *present = split(tightening);
    const json_t *past = remembered(store, place);
    bool is_same = past ? json_equal(past, present) : !json_array_size(present);
    return is_same || save(host, place, present, true, error);
}

bool restrictions_confirm(const struct host *host, const struct project_settings *project,
                          struct error *error)
{
    AUTO(document) store = {0};
    if (!read_store(&store, host, error))
        return false;
    for (size_t i = 0; i < host->enclosing.count; i++) {
        const char *directory = host->enclosing.items[i];
        if (json_array_size(left_by(&store, host, directory)) &&
            !save(host, directory, NULL, true, error))
            return false;
    }
    const char *place = NULL;
    json_t *tightening = NULL;
    json_object_foreach (project->nested, place, tightening) {
        if (!confirm_place(host, &store, place, tightening, error))
            return false;
    }
    return confirm_place(host, &store, host->project, project->tightening, error);
}

/*
 * Adds to `paths` those of `given` that lie inside the project when they start at `directory`. One
 * around the project does not count, since no command could have made a marker there.
 */
static void inherit_paths(const struct host *host, const char *directory,
                          const struct strings *given, struct strings *paths)
{
    for (size_t i = 0; i < given->count; i++) {
        AUTO_FREE char *path = path_expand(given->items[i], directory, host->home_as_given);
        AUTO_FREE char *real = route_locate(path);
        if (!text_is_empty(path_below(real, host->project)))
            strings_add_once(paths, path);
    }
}

static void inherit_patterns(const struct host *host, const char *directory,
                             const struct strings *given, struct strings *hide)
{
    for (size_t i = 0; i < given->count; i++) {
        const char *entry = given->items[i];
        if (hiding_is_pattern(entry) || hidden_sets_is_pattern(host, directory, entry))
            hiding_add_pattern(host, directory, entry, hide);
    }
}

bool restrictions_remember(const struct host *host, const char *folder,
                           const struct settings *settings, struct error *error)
{
    AUTO(project_settings) former = {0};
    AUTO(settings) theirs = settings_as_tight_as(settings);
    AUTO(strings) warnings = {0};
    /* A file with a fault in it would have stopped a launch, and so never restricted one. */
    project_settings_read(&former, folder, &theirs, &warnings, NULL);
    AUTO_JSON json_t *list = split(former.tightening);
    return !json_array_size(list) || save(host, host->project, list, false, error);
}

/* `own` has the paths that the user's settings restrict in every project. */
static bool inherit_from(const struct host *host, const struct document *store,
                         const char *directory, struct settings *own, struct settings *settings,
                         struct error *error)
{
    AUTO(project_settings) outer = {0};
    AUTO(settings) theirs = settings_as_tight_as(settings);
    AUTO(strings) warnings = {0};
    AUTO_FREE char *folder = path_join(directory, ".dgc");
    if (!text_equal(folder, host->state) &&
        !project_settings_read(&outer, folder, &theirs, &warnings, error))
        return error_wrap(error, "this project lies in %s, and keeps its restrictions", directory);
    /* What a broken file there had at an earlier launch is remembered. */
    if (outer.tightening)
        project_settings_read_others(&outer, directory, host, &theirs, &warnings, NULL);
    AUTO_JSON json_t *all = split(outer.tightening);
    json_array_extend(all, remembered(store, directory));
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *restriction = json_array_get(all, i);
        apply(restriction, text_in(json_object_iter_key(json_object_iter(restriction)), path_keys)
                               ? &theirs
                               : settings);
    }
    for (const char *const *key = path_keys; *key; key++) {
        inherit_paths(host, directory, settings_list(&theirs, *key), settings_list(settings, *key));
        inherit_paths(host, directory, settings_list(own, *key), settings_list(settings, *key));
    }
    inherit_patterns(host, directory, &theirs.policy.hide, &settings->policy.hide);
    inherit_patterns(host, directory, &own->policy.hide, &settings->policy.hide);
    return true;
}

bool restrictions_inherit(const struct host *host, struct settings *settings, struct error *error)
{
    AUTO(document) store = {0};
    AUTO(settings) own = {0};
    if (host->enclosing.count && !read_store(&store, host, error))
        return false;
    policy_copy(&own.policy, &settings->policy);
    for (size_t i = 0; i < host->enclosing.count; i++) {
        if (!inherit_from(host, &store, host->enclosing.items[i], &own, settings, error))
            return false;
    }
    return true;
}
