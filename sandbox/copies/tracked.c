#include "sandbox/copies/tracked.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/worker.h"
#include "sandbox/copies/fetched.h"
#include "sandbox/copies/replaced_settings.h"
#include "sandbox/git/index.h"
#include "sandbox/git/tips.h"

enum {
    /* dgc watches nothing else meanwhile, and a command can make git hang. */
    TIME_LIMIT_MS = 3000,
    LISTED_NAMES = 32,
};

struct search {
    struct git_history history;
    struct git_versions *versions;
};

/* A file of the index that is to be written in a copy. Everything is borrowed. */
struct staged_file {
    const struct tracked_folder *folder;
    const struct plan *plan;
    const char *live;
    const char *name;
    const char *blob;
    enum entry_kind kind;
};

/* A question to git, which a worker asks. It owns `answer` and `failure`. */
struct inquiry {
    json_t *(*ask)(const void *subject, struct error *error);
    const void *subject;
    bool is_done;
    json_t *answer;
    char *failure;
};

struct tracked_folder *tracked_folders_find(const struct tracked_folders *folders, const char *path)
{
    for (size_t i = 0; i < folders->count; i++) {
        if (text_equal(folders->items[i].path, path))
            return &folders->items[i];
    }
    return NULL;
}

void tracked_folders_release(struct tracked_folders *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        free(folders->items[i].path);
        free(folders->items[i].tree);
        free(folders->items[i].git_dir);
        json_release(&folders->items[i].admitted);
    }
    free_pointer(&folders->items);
    folders->count = 0;
}

/* The caller frees the result. */
static char *path_in_tree(const struct tracked_folder *folder, const char *name)
{
    return path_join(path_below(folder->path, folder->tree), name);
}

bool tracked_is_indexed(const struct tracked_folder *folder, const char *name)
{
    AUTO_FREE char *path = path_in_tree(folder, name);
    return git_index_tracks(folder->git_dir, folder->hash_size, path);
}

/* The note lies in the launch's storage, so that it outlasts a plan. The caller frees its path. */
static char *locate_note(const struct tracked_folder *folder, const struct plan *plan)
{
    AUTO_FREE char *digest = sha256_hex(folder->git_dir, strlen(folder->git_dir));
    return xformat("%s/tips-%.32s", plan->storage, digest);
}

void tracked_note_tips(const struct tracked_folder *folder, const struct plan *plan)
{
    AUTO_FREE char *file = locate_note(folder, plan);
    AUTO(strings) tips = {0};
    if (file_mode(file))
        return;
    git_tips_read(folder->git_dir, plan->host->started, &tips);
    AUTO_FREE char *text = strings_join(&tips, "\n");
    file_create_lines(plan->storage, path_name(file), 0600, text, NULL);
}

static void list_known_tips(const struct tracked_folder *folder, const struct plan *plan,
                            struct strings *tips)
{
    AUTO_FREE char *file = locate_note(folder, plan);
    AUTO(buffer) note = {0};
    tracked_note_tips(folder, plan);
    fetched_list(plan->host, tips);
    file_read_real(file, 8 * MIB, &note, NULL);
    strings_split(tips, buffer_text(&note), "\n");
    for (size_t i = tips->count; i-- > 0;) {
        if (strlen(tips->items[i]) != 2 * folder->hash_size)
            strings_remove(tips, i);
    }
}

void tracked_add_version(const struct tracked_folder *folder, const char *name,
                         const struct folder_entry *entry, struct git_versions *versions)
{
    static const enum git_mode modes[] = {[ENTRY_ABSENT] = GIT_MODE_ABSENT,
                                          [ENTRY_FILE] = GIT_MODE_FILE,
                                          [ENTRY_PROGRAM] = GIT_MODE_PROGRAM,
                                          [ENTRY_LINK] = GIT_MODE_LINK};
    struct git_version version = {path_in_tree(folder, name), .entry.mode = modes[entry->kind]};
    if (entry->kind != ENTRY_ABSENT)
        version.entry.name = git_object_name(folder->hash_size, "blob", &entry->content);
    versions->items = array_grow(versions->items, versions->count, sizeof(version));
    versions->items[versions->count++] = version;
}

static json_t *search_in_worker(const void *subject, struct error *error)
{
    const struct search *search = subject;
    if (!git_history_search(&search->history, search->versions, error))
        return NULL;
    json_t *found = json_array();
    for (size_t i = 0; i < search->versions->count; i++)
        json_array_append_new(found, json_boolean(search->versions->items[i].is_found));
    return found;
}

static json_t *ask_in_worker(void *data, struct error *error)
{
    const struct inquiry *inquiry = data;
    return inquiry->ask(inquiry->subject, error);
}

static void on_answer(void *data, json_t *answer, const char *failure)
{
    struct inquiry *inquiry = data;
    inquiry->is_done = true;
    inquiry->failure = xstrdup(failure);
    inquiry->answer = failure ? NULL : json_incref(answer);
}

/*
 * Returns the answer, which the caller owns, or NULL. A command's result waits for it, so the
 * worker gets a loop of its own.
 */
static json_t *await_answer(struct inquiry inquiry, struct error *error)
{
    struct loop *loop = loop_new();
    struct worker worker = {0};
    int64_t deadline = clock_ms() + TIME_LIMIT_MS;
    worker_start(&worker, loop, ask_in_worker, on_answer, &inquiry);
    for (int64_t left = TIME_LIMIT_MS; !inquiry.is_done && left > 0; left = deadline - clock_ms())
        loop_step_within(loop, left);
    worker_release(&worker);
    loop_free(loop);
    AUTO_FREE char *failure = inquiry.failure;
    if (!inquiry.is_done)
        error_set(error, "git gave no answer within %d seconds", TIME_LIMIT_MS / 1000);
    else if (failure)
        error_set(error, "%s", failure);
    return inquiry.answer;
}

bool tracked_find_versions(const struct tracked_folder *folder, const struct plan *plan,
                           struct git_versions *versions, struct error *error)
{
    AUTO(strings) tips = {0};
    if (!versions->count || !plan->host->git)
        return true;
    list_known_tips(folder, plan, &tips);
    struct search search = {{plan->host, &plan->policy, folder->tree, folder->hash_size, &tips,
                             path_below(folder->path, folder->tree)},
                            .versions = versions};
    if (!tips.count)
        return true;
    AUTO_JSON json_t *found =
        await_answer((struct inquiry){search_in_worker, .subject = &search}, error);
    for (size_t i = 0; i < versions->count; i++)
        versions->items[i].is_found = json_is_true(json_array_get(found, i));
    return found != NULL;
}

static json_t *write_staged_in_worker(const void *subject, struct error *error)
{
    const struct staged_file *file = subject;
    const struct host *host = file->plan->host;
    const char *const arguments[] = {"--no-replace-objects", "cat-file", "blob", file->blob, NULL};
    const struct buffer input = {0};
    const struct git_call call = {host, &file->plan->policy, file->folder->tree, arguments, &input};
    AUTO(folder_entry) entry = {.kind = file->kind};
    return host->git->run(&call, &entry.content, error) &&
                   folder_write(file->live, file->name, &entry, error)
               ? json_object()
               : NULL;
}

bool tracked_write_staged(const struct tracked_folder *folder, const struct plan *plan,
                          const char *live, const char *name)
{
    AUTO_FREE char *path = path_in_tree(folder, name);
    mode_t mode = 0;
    AUTO_FREE char *blob = git_index_find_file(folder->git_dir, folder->hash_size, path, &mode);
    const struct staged_file file = {folder, plan, live,
                                     name,   blob, mode & S_IXUSR ? ENTRY_PROGRAM : ENTRY_FILE};
    AUTO(folder_entry) entry = {0};
    if (!blob || !plan->host->git || !folder_read(live, name, &entry, NULL))
        return false;
    AUTO_FREE char *present = git_object_name(folder->hash_size, "blob", &entry.content);
    if (entry.kind == file.kind && text_equal(present, blob))
        return true;
    AUTO_JSON json_t *answer =
        await_answer((struct inquiry){write_staged_in_worker, .subject = &file}, NULL);
    return answer != NULL;
}

void tracked_announce(const struct tracked_folder *folder, const struct host *host,
                      const struct strings *names, struct strings *notices)
{
    if (!names->count)
        return;
    AUTO_FREE char *summary = strings_summary(names, LISTED_NAMES);
    const char *effect = replaced_settings_concern(host, folder->path)
                             ? "What loosens a setting waits for your trust at the next launch."
                             : "Your own git now runs the hooks as they are there.";
    strings_format(notices, "In %s, a checkout changed %s, also outside the sandbox. %s",
                   folder->path, summary, effect);
}
