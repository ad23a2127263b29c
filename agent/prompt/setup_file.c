#include "agent/prompt/setup_file.h"

#include <string.h>

#include "agent/permissions/permissions.h"
#include "base/directory.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"

enum {
    /* How many names one search for Markdown files looks at. */
    MAX_ENTRIES = 2000,
};

void setup_file_notice(const struct context *context, const struct setup_file *file,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *what = xvformat(format, arguments);
    va_end(arguments);
    context_notice_once(context, "%s %s%s", file->name, what, text_ends_with(what, ".") ? "" : ".");
}

static bool refuse(const struct context *context, const struct setup_file *file, const char *reason)
{
    setup_file_notice(context, file, "is not read: %s", reason);
    return false;
}

static char *name_for_people(const struct host *host, const char *path)
{
    const char *relative = path_below(path, host->project);
    if (!text_is_empty(relative))
        return xstrdup(relative);
    relative = path_below(path, host->home_as_given);
    relative = relative ? relative : path_below(path, host->home);
    return relative ? path_join("~", relative) : xstrdup(path);
}

static bool has_dangling_link(const struct route *route)
{
    struct stat status;
    for (size_t i = 0; i < route->links.count; i++) {
        if (!file_target_status(route->links.items[i], &status))
            return true;
    }
    return false;
}

/* No command reaches dgc's own directory, even where that lies in a root. */
static bool is_users_alone(const struct plan *plan, const struct route *route)
{
    const struct host *owner = plan->host->parent ? plan->host->parent : plan->host;
    if (plan_route_is_steerable(plan, route))
        return false;
    if (path_within(route->real, owner->state) && !path_within(route->real, plan->host->project))
        return true;
    if (path_within(route->real, plan->host->project) || path_within(route->real, owner->project) ||
        grant_of(plan, route->real) == GRANT_WRITE)
        return false;
    return roots_cover(&plan->roots, route->real) ? !roots_have_changed(&plan->roots, route->real)
                                                  : !plan_commands_can_write(plan, route->real);
}

/* Git's directory came with no clone, and its config may hold a token. */
static bool is_in_git_directory(const struct host *host, const char *real)
{
    const char *relative = path_below(real, host->project);
    AUTO_FREE char *names = xformat("/%s/", relative ? relative : "");
    AUTO_FREE char *lowered = text_lowered(names);
    return strstr(lowered, "/.git/") != NULL;
}

static bool check_place(const struct plan *plan, struct setup_file *file, const struct route *route,
                        struct error *error)
{
    bool was_personal = file->origin == SETUP_PERSONAL;
    if (was_personal && is_users_alone(plan, route))
        return true;
    file->origin = SETUP_PROJECT;
    if (is_in_git_directory(plan->host, file->real))
        return error_set(error, "it leads into git's own directory");
    if (path_within(file->real, plan->host->project) || zone_of(plan, file->real) == ZONE_SHARED)
        return true;
    if (was_personal)
        return error_set(error,
                         "a sandboxed command could have changed it, or a link on the way to %s; "
                         "check it, and then see /sandbox forget",
                         file->real);
    if (text_equal(file->path, file->real))
        return error_set(error, "it is outside the project");
    return error_set(error, "it is a link to %s, outside the project", file->real);
}

/* What sandbox_hide lists is never sent unasked, even while the sandbox is off. */
static const char *find_concealment(const struct context *context, const char *real)
{
    struct settings settings = context->config->settings;
    settings.policy.mode = SANDBOX_ON;
    return permissions_concealment(&settings, context->host, real);
}

/* A skill's disallowed-tools restrict the model, and do not take its instructions away. */
static void list_lasting_denials(const struct config *config, struct strings *denials)
{
    const struct strings *all = &config->settings.rules.lists[VERDICT_DENY];
    for (size_t i = 0; i < all->count; i++) {
        if (!strings_contain(&config->turn_rules.lists[VERDICT_DENY], all->items[i]))
            strings_add(denials, all->items[i]);
    }
}

/* The place has been judged, so it is given as the project's, and only rules and hiding decide. */
static bool check_rules(const struct context *context, const struct plan *plan,
                        const struct setup_file *file, bool is_import, struct error *error)
{
    bool is_inside = path_within(file->real, context->host->project);
    const char *concealment = find_concealment(context, file->real);
    if (concealment)
        return error_set(error, "%s", concealment);
    bool is_hidden = is_inside && zone_of(plan, file->real) == ZONE_HIDDEN;
    const struct place place = {
        .named = file->path,
        .path = file->real,
        .zone = is_hidden ? ZONE_HIDDEN : ZONE_PROJECT,
    };
    const struct permission_request request = {"Read", ACTION_READ, .place = &place};
    AUTO(decision) decision = {0};
    AUTO(strings) denials = {0};
    struct settings settings = context->config->settings;
    list_lasting_denials(context->config, &denials);
    if (!is_import)
        settings.rules.lists[VERDICT_DENY] = denials;
    permissions_decide(&settings, context->host, &request, &decision);
    bool is_indirect = is_import || (is_inside && !text_equal(file->path, file->real));
    if (decision.verdict == VERDICT_DENY || (decision.verdict == VERDICT_ASK && is_indirect))
        return error_set(error, "%s", decision.reason);
    return true;
}

static bool find(const struct context *context, const char *path, enum setup_origin origin,
                 bool is_import, struct setup_file *file)
{
    AUTO(route) route = {0};
    AUTO(error) error = {0};
    file->path = path_tidy(path);
    file->name = name_for_people(context->host, file->path);
    file->origin = origin;
    if (!route_find(&route, path, &error))
        return refuse(context, file, error.message);
    if (!route.mode)
        return has_dangling_link(&route) &&
               refuse(context, file, "it is a link to a file that does not exist");
    file->real = xstrdup(route.real);
    file->is_folder = S_ISDIR(route.mode);
    const struct plan *plan = sandbox_plan(context->sandbox, &error);
    return (plan && check_place(plan, file, &route, &error) &&
            check_rules(context, plan, file, is_import, &error)) ||
           refuse(context, file, error.message);
}

bool setup_file_find(const struct context *context, const char *path, enum setup_origin origin,
                     struct setup_file *file)
{
    return find(context, path, origin, false, file);
}

bool setup_file_find_in(const struct context *context, const struct setup_file *folder,
                        const char *name, struct setup_file *file)
{
    AUTO_FREE char *path = path_join(folder->path, name);
    return find(context, path, folder->origin, false, file);
}

bool setup_file_find_import(const struct context *context, const char *path,
                            enum setup_origin origin, struct setup_file *file)
{
    return find(context, path, origin, true, file);
}

static void add_with_newlines(struct buffer *out, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\r");
        buffer_add(out, text, length);
        text += length;
        if (*text && *++text != '\n')
            buffer_add_char(out, '\n');
    }
}

bool setup_file_read(const struct context *context, struct setup_file *file, size_t limit)
{
    AUTO(buffer) shown = {0};
    AUTO(error) error = {0};
    bool has_escapes = false;
    if (!file_read_real(file->real, limit, &file->bytes, &error) ||
        !encoding_show(&file->bytes, &shown, &has_escapes, &error))
        return refuse(context, file, error.message);
    if (has_escapes)
        setup_file_notice(context, file,
                          "is not UTF-8, so the model gets its other bytes as \\xNN; save it as "
                          "UTF-8");
    add_with_newlines(&file->text, buffer_text(&shown));
    return true;
}

bool setup_file_list(const struct context *context, const struct setup_file *folder,
                     struct strings *names)
{
    AUTO(error) error = {0};
    if (!folder->is_folder)
        return refuse(context, folder, "it is not a folder");
    AUTO_CLOSE int directory = directory_open_real(folder->real);
    if (directory >= 0 && directory_list(directory, ".", names))
        return true;
    error_system(&error, "cannot list it");
    return refuse(context, folder, error.message);
}

struct search {
    const struct context *context;
    struct setup_files *files;
    /* The real folders that were entered, since links may lead in a circle. */
    struct strings entered;
    size_t entries;
};

static void search_folder(struct search *search, const struct setup_file *folder)
{
    AUTO(strings) names = {0};
    if (strings_contain(&search->entered, folder->real) ||
        !setup_file_list(search->context, folder, &names))
        return;
    strings_add(&search->entered, folder->real);
    for (size_t i = 0; i < names.count && ++search->entries <= MAX_ENTRIES; i++) {
        AUTO(setup_file) entry = {0};
        if (names.items[i][0] == '.' ||
            !setup_file_find_in(search->context, folder, names.items[i], &entry))
            continue;
        AUTO_FREE char *name = text_lowered(names.items[i]);
        if (entry.is_folder)
            search_folder(search, &entry);
        else if (text_ends_with(name, ".md"))
            setup_files_push(search->files, &entry);
        else
            refuse(search->context, &entry, "its name does not end in .md");
    }
}

void setup_file_find_markdown(const struct context *context, const struct setup_file *folder,
                              struct setup_files *files)
{
    struct search search = {.context = context, .files = files};
    search_folder(&search, folder);
    if (search.entries > MAX_ENTRIES)
        setup_file_notice(context, folder, "is large, so only its first %d entries are read",
                          MAX_ENTRIES);
    strings_release(&search.entered);
}

void setup_file_release(struct setup_file *file)
{
    free_pointer(&file->path);
    free_pointer(&file->real);
    free_pointer(&file->name);
    buffer_release(&file->bytes);
    buffer_release(&file->text);
}

void setup_files_push(struct setup_files *files, struct setup_file *file)
{
    files->items = array_grow(files->items, files->count, sizeof(*files->items));
    files->items[files->count++] = *file;
    *file = (struct setup_file){0};
}

void setup_files_release(struct setup_files *files)
{
    for (; files->count; files->count--)
        setup_file_release(&files->items[files->count - 1]);
    free_pointer(&files->items);
}
