#include "sandbox/protect/obeyed_watch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "sandbox/obeyed.h"
#include "sandbox/obeyed_files.h"
#include "sandbox/protect/memory.h"

#define MAX_DIGESTED MIB

enum {
    POLL_MS = 250,
    /* A notice counts the rest, but each program gets a notice of its own. */
    MAX_NAMED = 20,
};

struct watched_folder {
    /* The path is relative to the project. */
    char *path;
    /* The obeyed paths in it, which hold for as long as it has this stamp. */
    struct strings obeyed;
    char *stamp;
    bool is_unreadable;
};

struct sighting {
    char *path;
    char *stamp;
    /* A digest of the content, where the stamp alone could miss the next change. Else NULL. */
    char *digest;
};

/* Returns text that changes when the file does. No command can set the time in it. The caller frees
 * the result. */
static char *stamp_of(const char *real, const struct stat *status)
{
    struct buffer stamp = {0};
    stamp_describe(&stamp, status);
    buffer_format(&stamp, "%o %s", (unsigned)status->st_mode, real);
    return buffer_take(&stamp);
}

/* Returns true if the file changed so lately that another change could get the same time. */
static bool is_racy(const struct stat *status)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return stamp_is_since(status, now);
}

/* The caller frees the result, which is NULL for what cannot be read. */
static char *digest_of(const char *real)
{
    AUTO(buffer) content = {0};
    return file_read_at(AT_FDCWD, real, MAX_DIGESTED, &content, NULL)
               ? sha256_hex(content.data, content.length)
               : NULL;
}

static void choose_folders(struct obeyed_watch *watch)
{
    const struct host *host = watch->plan->host;
    const char *below = path_below(host->directory, host->project);
    AUTO(strings) names = {0};
    strings_split(&names, below ? below : "", "/");
    watch->folders = xcalloc(names.count + 1, sizeof(*watch->folders));
    watch->folders[watch->folder_count++].path = xstrdup("");
    /* An obeyed folder is watched whole already. */
    for (size_t i = 0; i < names.count && !obeyed_by(names.items[i]); i++)
        watch->folders[watch->folder_count++].path =
            path_join(watch->folders[i].path, names.items[i]);
}

/* Lists the folder again only if it has changed, so that most looks cost one `stat`. */
static void refresh_folder(struct obeyed_watch *watch, struct watched_folder *folder)
{
    AUTO_FREE char *location = path_join(watch->plan->host->project, folder->path);
    /* The dot leads through a link that a command has put in the folder's place. */
    AUTO_FREE char *inside = path_join(location, ".");
    struct stat status = {0};
    file_target_status(location, &status);
    AUTO_FREE char *stamp = stamp_of(location, &status);
    if (text_equal(stamp, folder->stamp))
        return;
    replace_text(&folder->stamp, is_racy(&status) ? NULL : take_text(&stamp));
    AUTO(strings) names = {0};
    bool was_unreadable = folder->is_unreadable;
    folder->is_unreadable = S_ISDIR(status.st_mode) && !directory_list(AT_FDCWD, inside, &names);
    if (folder->is_unreadable && !was_unreadable && watch->running)
        strings_format(watch->notices,
                       "%s can no longer be listed, so dgc cannot tell whether a command left a "
                       "file there that another program obeys.",
                       location);
    if (folder->is_unreadable)
        return;
    strings_release(&folder->obeyed);
    for (size_t i = 0; i < names.count; i++) {
        if (obeyed_by(names.items[i]))
            strings_push(&folder->obeyed, path_join(folder->path, names.items[i]));
    }
}

static int compare_sightings(const void *left, const void *right)
{
    return strcmp(((const struct sighting *)left)->path, ((const struct sighting *)right)->path);
}

static struct sighting *find_sighting(struct sighting *sightings, size_t count, char *path)
{
    const struct sighting key = {.path = path};
    return count ? bsearch(&key, sightings, count, sizeof(key), compare_sightings) : NULL;
}

static void release_sightings(struct obeyed_watch *watch)
{
    for (size_t i = 0; i < watch->sighting_count; i++) {
        free(watch->sightings[i].path);
        free(watch->sightings[i].stamp);
        free(watch->sightings[i].digest);
    }
    free(watch->sightings);
}

/* Takes a new sighting of the file, and returns whether it differs from `last`, which may be NULL.
 */
static bool sight(const struct obeyed_file *file, const struct sighting *last,
                  struct sighting *sighting)
{
    /* The entries of a listed folder speak for it, unless a link now leads to another. */
    *sighting = (struct sighting){
        xstrdup(file->path), .stamp = file->is_listed ? xstrdup(file->route.real)
                                                      : stamp_of(file->route.real, &file->status)};
    bool needs_digest = (last && last->digest) || is_racy(&file->status);
    AUTO_FREE char *digest =
        needs_digest && S_ISREG(file->status.st_mode) ? digest_of(file->route.real) : NULL;
    bool differs = last ? !text_equal(last->stamp, sighting->stamp) ||
                              (last->digest && !text_equal(last->digest, digest))
                        : !file->is_listed || file->route.links.count;
    if (is_racy(&file->status))
        sighting->digest = take_text(&digest);
    return differs;
}

/* Replaces the sightings, and adds to `changed` each path that is new, different or gone. */
static void look(struct obeyed_watch *watch, struct strings *changed)
{
    AUTO(obeyed_files) files = {0};
    if (!survey_step_begin(watch->plan, "obeyed"))
        return;
    for (size_t i = 0; i < watch->folder_count; i++) {
        struct watched_folder *folder = &watch->folders[i];
        refresh_folder(watch, folder);
        for (size_t j = 0; j < folder->obeyed.count; j++)
            obeyed_files_add(&files, watch->plan, folder->obeyed.items[j]);
    }
    struct sighting *sightings = xcalloc(files.count + 1, sizeof(*sightings));
    for (size_t i = 0; i < files.count; i++) {
        char *path = files.items[i].path;
        if (sight(&files.items[i], find_sighting(watch->sightings, watch->sighting_count, path),
                  &sightings[i]))
            strings_add(changed, path);
    }
    qsort(sightings, files.count, sizeof(*sightings), compare_sightings);
    for (size_t i = 0; i < watch->sighting_count; i++) {
        if (!find_sighting(sightings, files.count, watch->sightings[i].path))
            strings_add(changed, watch->sightings[i].path);
    }
    release_sightings(watch);
    watch->sightings = sightings;
    watch->sighting_count = files.count;
    survey_step_end(watch->plan, true);
}

/* A job that keeps rewriting a file would fill the screen, so each is named once for a command. */
static void name_files_of(struct obeyed_watch *watch, const char *program,
                          const struct strings *changed)
{
    AUTO(strings) paths = {0};
    for (size_t i = 0; i < changed->count; i++) {
        const char *path = changed->items[i];
        if (text_equal(obeyed_by(path), program) && !strings_contain(&watch->named, path))
            strings_add(&paths, path);
    }
    if (!paths.count)
        return;
    strings_extend(&watch->named, &paths);
    AUTO_FREE char *list = strings_summary(&paths, MAX_NAMED);
    strings_format(watch->notices,
                   "%s changed while a command ran. Check %s before you use %s here, which obeys "
                   "%s outside the sandbox.",
                   list, paths.count == 1 ? "it" : "them", program,
                   paths.count == 1 ? "it" : "them");
}

void obeyed_watch_check(struct obeyed_watch *watch)
{
    AUTO(strings) changed = {0};
    AUTO(strings) programs = {0};
    if (!watch->running)
        return;
    look(watch, &changed);
    for (size_t i = 0; i < changed.count; i++)
        strings_add_once(&programs, obeyed_by(changed.items[i]));
    for (size_t i = 0; i < programs.count; i++)
        name_files_of(watch, programs.items[i], &changed);
}

static void on_timer(void *data)
{
    struct obeyed_watch *watch = data;
    watch_timer(&watch->timer, watch->loop, POLL_MS, on_timer, watch);
    obeyed_watch_check(watch);
    if (watch->notices->count)
        watch->changed(watch->data);
}

void obeyed_watch_start(struct obeyed_watch *watch, struct plan *plan, struct strings *notices,
                        struct loop *loop, watch_callback *changed, void *data)
{
    strings_release(&watch->named);
    /* A sub-agent's files reach the project only through a merge, which asks about these. */
    if (watch->running || plan->policy.mode != SANDBOX_ON || plan->host->parent)
        return;
    watch->plan = plan;
    watch->notices = notices;
    watch->loop = loop;
    watch->changed = changed;
    watch->data = data;
    if (!watch->folders)
        choose_folders(watch);
    AUTO(strings) changed_by_user = {0};
    look(watch, &changed_by_user);
    watch->running = true;
    watch_timer(&watch->timer, loop, POLL_MS, on_timer, watch);
}

void obeyed_watch_stop(struct obeyed_watch *watch)
{
    watch->running = false;
    watch_stop(&watch->timer);
}

void obeyed_watch_release(struct obeyed_watch *watch)
{
    obeyed_watch_stop(watch);
    for (size_t i = 0; i < watch->folder_count; i++) {
        free(watch->folders[i].path);
        free(watch->folders[i].stamp);
        strings_release(&watch->folders[i].obeyed);
    }
    free(watch->folders);
    release_sightings(watch);
    strings_release(&watch->named);
    *watch = (struct obeyed_watch){0};
}
