#include "agent/permissions/hard_links.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/permissions/paths.h"
#include "base/directory.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"

struct hard_link {
    dev_t device;
    ino_t inode;
    char *path;
};

static bool has_several_names(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_nlink > 1;
}

static void search(struct hard_links *links, const char *path)
{
    struct stat status;
    AUTO(strings) names = {0};
    if (lstat(path, &status) != 0)
        return;
    if (has_several_names(&status)) {
        links->items = array_grow(links->items, links->count, sizeof(*links->items));
        links->items[links->count++] =
            (struct hard_link){status.st_dev, status.st_ino, xstrdup(path)};
    }
    if (S_ISDIR(status.st_mode))
        directory_list(AT_FDCWD, path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *entry = path_join(path, names.items[i]);
        search(links, entry);
    }
}

/* Adds where a pattern leads before its first wildcard. All of the home would take too long. */
static void add_place(const struct host *host, const char *pattern, struct strings *places)
{
    size_t length = strcspn(pattern, "*?[{");
    while (pattern[length] && length && pattern[length] != '/')
        length--;
    AUTO_FREE char *lead = xstrndup(pattern, length);
    AUTO_FREE char *path = path_expand(lead, host->project, host->home);
    AUTO_FREE char *real = route_real_path(path);
    if (real && !path_within(real, host->project) && !path_within(host->home, real))
        strings_add_once(places, real);
}

/* Lists where the restricted files can be, which is nowhere if nothing is restricted. */
static void list_places(const struct settings *settings, const struct host *host,
                        struct strings *places)
{
    AUTO(strings) patterns = {0};
    strings_extend(&patterns, &settings->policy.hide);
    strings_extend(&patterns, &settings->secret_files);
    for (enum verdict verdict = VERDICT_ASK; verdict <= VERDICT_DENY; verdict++) {
        const struct strings *rules = &settings->rules.lists[verdict];
        for (size_t i = 0; i < rules->count; i++) {
            AUTO(rule) rule = {0};
            if (rule_parse(&rule, rules->items[i], NULL) && rule.pattern &&
                (rules_name_tool(rule.tool, "Read") || rules_name_tool(rule.tool, "Grep")))
                strings_add(&patterns, rule.pattern);
        }
    }
    if (patterns.count)
        strings_add(places, host->project);
    for (size_t i = 0; i < patterns.count; i++)
        add_place(host, patterns.items[i], places);
}

static void add_other_names(const struct hard_links *links, const char *path,
                            const struct stat *status, struct strings *names)
{
    for (size_t i = 0; i < links->count; i++) {
        const struct hard_link *link = &links->items[i];
        if (link->inode == status->st_ino && link->device == status->st_dev &&
            !text_equal(link->path, path))
            strings_add(names, link->path);
    }
}

void hard_links_find(struct hard_links *links, const struct settings *settings,
                     const struct host *host, const char *path, struct strings *names)
{
    /* A sub-agent's file may be a copy of the one in the project, which has the links. */
    if (host->parent) {
        AUTO_FREE char *original = path_original(host, path);
        hard_links_find(links, settings, host->parent, original, names);
        return;
    }
    struct stat status;
    if ((links->is_filled && !links->count) || lstat(path, &status) != 0 ||
        !has_several_names(&status))
        return;
    AUTO(strings) places = {0};
    if (!links->is_filled)
        list_places(settings, host, &places);
    for (size_t i = 0; i < places.count; i++)
        search(links, places.items[i]);
    links->is_filled = true;
    add_other_names(links, path, &status, names);
}

void hard_links_in_project(const struct host *host, const char *path, struct strings *names)
{
    AUTO(hard_links) links = {0};
    struct stat status;
    if (lstat(path, &status) != 0 || !has_several_names(&status))
        return;
    search(&links, host->project);
    add_other_names(&links, path, &status, names);
}

void hard_links_release(struct hard_links *links)
{
    for (size_t i = 0; i < links->count; i++)
        free(links->items[i].path);
    free_pointer(&links->items);
    *links = (struct hard_links){0};
}
