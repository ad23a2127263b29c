#include "agent/prompt/skills.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/table.h"
#include "base/text.h"
#include "sandbox/skill_folders.h"

enum {
    /* How many entries of one folder of skills are looked at. */
    MAX_ENTRIES = 500,
    MAX_NAMED = 12,
};

/* These are in the order of their precedence. */
static const char *const skill_places[] = {".dgc/skills", ".agents/skills", ".claude/skills", NULL};
static const char *const command_places[] = {".dgc/commands", ".claude/commands", NULL};

struct search {
    struct skills *skills;
    const struct context *context;
    /* The real files and places that were met, since links between the places are common. */
    struct table seen;
};

static void search_release(struct search *search)
{
    table_release(&search->seen);
}

static const struct skill *find_exact(const struct skills *skills, const char *name)
{
    for (size_t i = 0; i < skills->count; i++) {
        if (text_equal_folded(skills->items[i].name, name))
            return &skills->items[i];
    }
    return NULL;
}

/* Takes what `skill` holds, if it can be used. */
static void add(struct search *search, struct skill *skill)
{
    struct skills *skills = search->skills;
    if (!table_add_once(&search->seen, skill->file.real) || !skill_read(skill, search->context))
        return;
    const struct skill *first = find_exact(skills, skill->name);
    if (first) {
        /* People keep a copy for each agent, and nothing of a mere copy is lost. */
        if (!text_equal(first->file.text.data, skill->file.text.data))
            setup_file_notice(search->context, &skill->file, "is not used: %s has the name %s",
                              first->file.name, skill->name);
        return;
    }
    AUTO_FREE char *lowered = text_lowered(skill->name);
    if (skill->is_for_user && strings_contain(&skills->reserved, lowered))
        setup_file_notice(search->context, &skill->file,
                          "has the name of dgc's own /%s, so run it with /skills %s", lowered,
                          skill->name);
    skills->items = array_grow(skills->items, skills->count, sizeof(*skill));
    skills->items[skills->count++] = *skill;
    *skill = (struct skill){0};
}

static void add_skill(struct search *search, const struct setup_file *place, const char *name,
                      bool is_projects)
{
    const struct context *context = search->context;
    AUTO(setup_file) folder = {0};
    AUTO(skill) skill = {.is_projects = is_projects, .default_name = xstrdup(name)};
    if (*name == '.' || text_equal_folded(name, "README.md") ||
        !setup_file_find_in(context, place, name, &folder))
        return;
    AUTO_FREE char *file = path_join(folder.real, SKILL_FILE);
    if (!file_mode(file))
        setup_file_notice(context, &folder, "is not used: a skill is a folder with a " SKILL_FILE);
    else if (setup_file_find_in(context, &folder, SKILL_FILE, &skill.file))
        add(search, &skill);
}

static bool open_place(struct search *search, const char *path, enum setup_origin origin,
                       struct setup_file *place)
{
    return setup_file_find(search->context, path, origin, place) &&
           table_add_once(&search->seen, place->real);
}

static void add_skills(struct search *search, const char *path, enum setup_origin origin)
{
    AUTO(setup_file) place = {0};
    AUTO(strings) names = {0};
    if (!open_place(search, path, origin, &place) ||
        !setup_file_list(search->context, &place, &names))
        return;
    if (names.count > MAX_ENTRIES)
        setup_file_notice(search->context, &place,
                          "is large, so only its first %d entries are read", MAX_ENTRIES);
    for (size_t i = 0; i < names.count && i < MAX_ENTRIES; i++)
        add_skill(search, &place, names.items[i], origin == SETUP_PROJECT);
}

/* The file web/deploy.md is the command web:deploy. The caller frees the result. */
static char *command_name(const char *relative)
{
    char *name = xstrndup(relative, strlen(relative) - strlen(".md"));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = ':';
    return name;
}

static void add_commands(struct search *search, const char *path, enum setup_origin origin)
{
    AUTO(setup_file) place = {0};
    AUTO(setup_files) files = {0};
    if (open_place(search, path, origin, &place))
        setup_file_find_markdown(search->context, &place, &files);
    for (size_t i = 0; i < files.count; i++) {
        AUTO(skill) skill = {files.items[i], .is_command = true,
                             .is_projects = origin == SETUP_PROJECT};
        files.items[i] = (struct setup_file){0};
        skill.default_name = command_name(path_below(skill.file.path, place.path));
        add(search, &skill);
    }
}

static void add_projects(struct search *search, const char *const *places,
                         void (*add_place)(struct search *, const char *, enum setup_origin))
{
    for (; *places; places++) {
        AUTO_FREE char *path = path_join(search->context->host->project, *places);
        add_place(search, path, SETUP_PROJECT);
    }
}

static void name_places(const struct context *context, const char *relative,
                        const char *const *places)
{
    for (; *places; places++) {
        AUTO_FREE char *name = path_join(relative, *places);
        AUTO_FREE char *path = path_join(context->host->project, name);
        if (file_mode(path))
            context_notice_once(
                context,
                "%s is not used: dgc reads skills and commands at the project's root only.", name);
    }
}

void skills_name_nested(const struct context *context, const char *relative)
{
    name_places(context, relative, skill_places);
    name_places(context, relative, command_places);
}

static void add_all(struct search *search)
{
    const struct host *host = search->context->host;
    AUTO(strings) places = {0};
    AUTO_FREE char *own = path_join(host->state_as_given, "commands");
    AUTO_FREE char *claudes = path_join(host->home_as_given, ".claude/commands");
    skill_folders_list_places(host, &places);
    add_projects(search, skill_places, add_skills);
    for (size_t i = 0; i < places.count; i++)
        add_skills(search, places.items[i], SETUP_PERSONAL);
    add_projects(search, command_places, add_commands);
    add_commands(search, own, SETUP_PERSONAL);
    add_commands(search, claudes, SETUP_PERSONAL);
}

/* One notice serves for all the files, and /skills tells them apart. */
static void name_unused_members(const struct skills *skills)
{
    AUTO(strings) members = {0};
    AUTO(strings) files = {0};
    for (size_t i = 0; i < skills->count; i++) {
        const struct skill *skill = &skills->items[i];
        for (size_t j = 0; j < skill->unused.count; j++)
            strings_add_once(&members, skill->unused.items[j]);
        if (skill->unused.count)
            strings_add(&files, skill->file.name);
    }
    AUTO_FREE char *what = strings_summary(&members, MAX_NAMED);
    AUTO_FREE char *where = strings_summary(&files, 1);
    if (files.count)
        context_notice_once(skills->context, "Not used: %s in %s%s.", what, where,
                            files.count > 1 ? " (see /skills)" : "");
}

static void forget(struct skills *skills)
{
    for (; skills->count; skills->count--)
        skill_release(&skills->items[skills->count - 1]);
    free_pointer(&skills->items);
}

void skills_update(struct skills *skills)
{
    if (skills->is_current)
        return;
    AUTO(search) search = {skills, skills->context, {0}};
    forget(skills);
    skills->is_current = true;
    /* A review takes no instructions from what it reviews. */
    if (skills->context->role != ROLE_REVIEW)
        add_all(&search);
    name_unused_members(skills);
}

const struct skill *skills_find(struct skills *skills, const char *name)
{
    skills_update(skills);
    const struct skill *found = find_exact(skills, name);
    if (found)
        return found;
    size_t count = 0;
    for (size_t i = 0; i < skills->count; i++) {
        const char *other = skills->items[i].default_name;
        const char *colon = strrchr(other, ':');
        if (text_equal_folded(colon ? colon + 1 : other, name)) {
            found = &skills->items[i];
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

const struct skill *skills_find_line(struct skills *skills, const char *line, char **arguments)
{
    size_t length = strcspn(line, " \t\r\n");
    if (*line != '/')
        return NULL;
    AUTO_FREE char *name = xstrndup(line + 1, length - 1);
    if (arguments)
        *arguments = text_trimmed(line + length);
    return skills_find(skills, name);
}

void skills_release(struct skills *skills)
{
    forget(skills);
    strings_release(&skills->reserved);
}
