#include "sandbox/protect/environments.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "sandbox/protect/memory.h"

#define MAX_SCRIPT (64 * KIB)

struct check {
    const struct host *host;
    struct survey_memory *memory;
    struct timespec since;
    struct strings *notices;
    struct strings examined;
};

/* An installation adds or replaces an entry here, so what lies deeper is not examined. */
static bool has_new_entry(const char *directory, struct timespec since)
{
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, directory, &names);
    strings_add(&names, ".");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        struct stat status;
        if (file_status(AT_FDCWD, path, &status) && stamp_is_since(&status, since))
            return true;
    }
    return false;
}

static bool has_new_package(const char *prefix, struct timespec since)
{
    AUTO_FREE char *lib = path_join(prefix, "lib");
    AUTO(strings) versions = {0};
    directory_list(AT_FDCWD, lib, &versions);
    for (size_t i = 0; i < versions.count; i++) {
        AUTO_FREE char *packages = xformat("%s/%s/site-packages", lib, versions.items[i]);
        if (has_new_entry(packages, since))
            return true;
    }
    return has_new_entry(prefix, since);
}

/* Returns the virtual environment or `node_modules` whose programs are in `folder`, or NULL. The
 * caller frees it. */
static char *find_environment(const char *folder)
{
    AUTO_FREE char *prefix = path_parent(folder);
    AUTO_FREE char *settings = path_join(prefix, "pyvenv.cfg");
    bool is_environment = text_ends_with(folder, "/node_modules/.bin") ||
                          (text_ends_with(folder, "/bin") && file_mode(settings));
    return is_environment ? take_text(&prefix) : NULL;
}

/* A folder on PATH counts by itself, and any other only as part of an environment. */
static void check_folder(struct check *check, const char *name, bool is_on_path,
                         const char *program)
{
    const struct host *host = check->host;
    AUTO_FREE char *path = path_expand(name, host->project, host->home);
    AUTO_FREE char *folder = route_real_path(path);
    if (!folder || !path_within(folder, host->project))
        return;
    AUTO_FREE char *environment = find_environment(folder);
    const char *place = environment ? environment : folder;
    struct strings *named = &check->memory->named_environments;
    if ((!environment && !is_on_path) || strings_contain(named, place) ||
        strings_contain(&check->examined, place))
        return;
    strings_add(&check->examined, place);
    if (!has_new_entry(folder, check->since) &&
        !(environment && has_new_package(environment, check->since)))
        return;
    strings_add(named, place);
    strings_format(
        check->notices,
        "%s changed while a command ran. Your git runs %s outside the sandbox, which can "
        "load code from there. Check it before you use git here.",
        place, program);
}

/* A script finds its tools on PATH, and may name an environment itself, as pre-commit's does. */
static void check_script(struct check *check, const char *program)
{
    AUTO(buffer) text = {0};
    AUTO(strings) words = {0};
    if (!file_read(program, MAX_SCRIPT, &text, NULL) || strlen(buffer_text(&text)) != text.length)
        return;
    const struct strings *search_path = &check->memory->search_path;
    for (size_t i = 0; i < search_path->count; i++)
        check_folder(check, search_path->items[i], true, program);
    strings_split(&words, buffer_text(&text), " \t\n\"'=:;!()");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        AUTO_FREE char *parent = path_parent(word);
        if (text_ends_with(word, "bin") || text_ends_with(parent, "bin"))
            check_folder(check, text_ends_with(parent, "bin") ? parent : word, false, program);
    }
}

void environments_check(struct plan *plan, struct timespec since, struct strings *notices)
{
    struct check check = {plan->host, survey_memory_of(plan), since, .notices = notices};
    const struct strings *programs = &check.memory->git_programs;
    for (size_t i = 0; i < programs->count && !plan->host->parent; i++) {
        AUTO_FREE char *folder = path_parent(programs->items[i]);
        check_folder(&check, folder, false, programs->items[i]);
        check_script(&check, programs->items[i]);
    }
    strings_release(&check.examined);
}
