#include "sandbox/protect/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/edit.h"

/* The older half becomes one period at this count, so that a long session does not grow. */
enum {
    MAX_PERIODS = 2048
};

static void free_memo(void *data)
{
    struct git_memo *memo = data;
    free(memo->git_dir);
    free(memo->head_stamp);
    free(memo->head);
    free(memo->index_stamp);
    git_links_release(&memo->links);
    read_set_release(&memo->index_reads);
    strings_release(&memo->unlisted);
    free(memo);
}

static void free_memory(struct survey_memory *memory)
{
    read_set_release(&memory->survey);
    read_set_release(&memory->steps);
    read_set_release(&memory->indexes);
    strings_release(&memory->config_files);
    free(memory->config_stamps);
    strings_release(&memory->tracked);
    strings_release(&memory->untracked);
    strings_release(&memory->repositories);
    protected_git_release(&memory->git);
    strings_release(&memory->absent_hidden);
    hidden_files_release(&memory->matched);
    strings_release(&memory->without_room);
    activity_release(&memory->activity);
    strings_release(&memory->tolerated);
    plan_rules_release(&memory->displaced);
    strings_release(&memory->without_copy);
    tracked_folders_release(&memory->tracked_folders);
    strings_release(&memory->enclosing_trees);
    strings_release(&memory->search_path);
    strings_release(&memory->git_programs);
    strings_release(&memory->named_environments);
    strings_release(&memory->named_parent_state);
    folders_free(memory->loose.folders);
    strings_release(&memory->loose.found);
    strings_release(&memory->loose.missed);
    table_release(&memory->loose.indexed);
    read_set_release(&memory->loose.reads);
    strings_release(&memory->loose.trees);
    strings_release(&memory->loose.named);
    free(memory->loose.periods);
    table_clear(&memory->memos_by_git_dir, free_memo);
    free(memory->memos);
    free(memory);
}

struct survey_memory *survey_memory_of(struct plan *plan)
{
    if (!plan->memory) {
        plan->memory = xcalloc(1, sizeof(*plan->memory));
        plan->free_memory = free_memory;
    }
    return plan->memory;
}

bool survey_step_begin(struct plan *plan, const char *name)
{
    struct survey_memory *memory = survey_memory_of(plan);
    return watcher_begin(memory->watcher, read_set_part(&memory->steps, name));
}

void survey_step_end(struct plan *plan, bool has_succeeded)
{
    if (!has_succeeded)
        watcher_repeat(plan->memory->watcher);
    watcher_end(plan->memory->watcher);
}

void survey_step_expire(struct plan *plan, const char *name)
{
    read_set_release(read_set_part(&survey_memory_of(plan)->steps, name));
}

void survey_memory_expire_nested(struct survey_memory *memory)
{
    read_set_expire(&memory->survey);
    read_set_expire(read_set_part(&memory->steps, STEP_NESTED));
}

void survey_memory_renew_matches(struct plan *plan)
{
    struct survey_memory *memory = survey_memory_of(plan);
    if (!hidden_files_renew(&memory->matched, plan->host, &plan->policy.hide, memory->watcher))
        return;
    memory->has_new_matches = true;
    read_set_expire(&memory->survey);
}

/* Returns false if the file is a link, or too fresh, so that its stamp could miss a change. */
static bool add_stamp(struct buffer *stamp, const char *path)
{
    struct stat status;
    struct timespec now;
    if (!file_status(AT_FDCWD, path, &status))
        return true;
    stamp_describe(stamp, &status);
    clock_gettime(CLOCK_REALTIME, &now);
    return !S_ISLNK(status.st_mode) && !stamp_is_since(&status, now);
}

static struct git_memo *find_memo(struct survey_memory *memory, const char *git_dir)
{
    struct git_memo *memo = table_get(&memory->memos_by_git_dir, git_dir);
    if (memo)
        return memo;
    memo = xcalloc(1, sizeof(*memo));
    memo->git_dir = xstrdup(git_dir);
    memo->index_reads.whole = &memory->indexes;
    memory->memos = array_grow(memory->memos, memory->memo_count, sizeof(struct git_memo *));
    memory->memos[memory->memo_count++] = memo;
    table_add(&memory->memos_by_git_dir, git_dir, memo);
    return memo;
}

static bool lists_anew(struct git_memo *memo)
{
    size_t before = memo->unlisted.count;
    for (size_t i = before; i-- > 0;) {
        if (git_links_track(&memo->links, memo->unlisted.items[i]))
            strings_remove(&memo->unlisted, i);
    }
    return memo->unlisted.count < before;
}

static void read_index(struct survey_memory *memory, struct git_memo *memo, bool is_first)
{
    AUTO_FREE char *index = path_join(memo->git_dir, "index");
    AUTO(buffer) stamp = {0};
    buffer_format(&stamp, "%zu\n", memo->hash_size);
    bool is_settled = add_stamp(&stamp, index);
    if (memo->links.shared)
        is_settled = add_stamp(&stamp, memo->links.shared) && is_settled;
    if (text_equal(memo->index_stamp, buffer_text(&stamp)))
        return;
    AUTO(git_links) before = memo->links;
    const enum git_index_state state_before = memo->state;
    memo->links = (struct git_links){0};
    memo->state = git_index_find_links(memo->git_dir, memo->hash_size, &memo->links);
    replace_text(&memo->index_stamp, is_settled ? buffer_take(&stamp) : NULL);
    if (is_first)
        return;
    read_set_expire(&memory->loose.reads);
    if (lists_anew(memo) || memo->state != state_before ||
        !strings_equal(&before.gitlinks, &memo->links.gitlinks) ||
        !strings_equal(&before.sparse, &memo->links.sparse))
        survey_memory_expire_nested(memory);
}

struct git_memo *survey_memory_index(struct survey_memory *memory, const char *git_dir,
                                     size_t hash_size)
{
    struct git_memo *memo = find_memo(memory, git_dir);
    bool is_first = !memo->hash_size;
    if (!is_first && memo->hash_size != hash_size)
        read_set_expire(&memo->index_reads);
    memo->hash_size = hash_size;
    if (watcher_begin(memory->watcher, &memo->index_reads)) {
        read_index(memory, memo, is_first);
        watcher_end(memory->watcher);
    }
    return memo;
}

void survey_memory_renew_indexes(struct survey_memory *memory)
{
    if (!watcher_begin(memory->watcher, &memory->indexes))
        return;
    for (size_t i = 0; i < memory->memo_count; i++) {
        const struct git_memo *memo = memory->memos[i];
        if (memo->hash_size && !memo->index_reads.is_current)
            survey_memory_index(memory, memo->git_dir, memo->hash_size);
    }
    watcher_end(memory->watcher);
}

bool survey_memory_may_list(struct survey_memory *memory, const char *git_dir, size_t hash_size,
                            const char *path)
{
    struct git_memo *memo = survey_memory_index(memory, git_dir, hash_size);
    if (memo->state != GIT_INDEX_READ || git_links_track(&memo->links, path))
        return true;
    strings_add_once(&memo->unlisted, path);
    return false;
}

const char *survey_memory_head(struct survey_memory *memory, const char *git_dir)
{
    struct git_memo *memo = find_memo(memory, git_dir);
    AUTO_FREE char *path = path_join(git_dir, "HEAD");
    AUTO(buffer) stamp = {0};
    bool is_settled = add_stamp(&stamp, path);
    if (!text_equal(memo->head_stamp, buffer_text(&stamp))) {
        replace_text(&memo->head, git_read_head(git_dir));
        replace_text(&memo->head_stamp, is_settled ? buffer_take(&stamp) : NULL);
    }
    return memo->head;
}

void loose_note_busy(struct loose_memory *loose, struct timespec since)
{
    if (loose->period_count == MAX_PERIODS) {
        const struct timespec first = loose->periods[0].start;
        loose->period_count /= 2;
        memcpy(loose->periods, loose->periods + loose->period_count,
               loose->period_count * sizeof(*loose->periods));
        loose->periods[0].start = first;
    }
    loose->periods = array_grow(loose->periods, loose->period_count, sizeof(*loose->periods));
    loose->periods[loose->period_count++] = (struct period){.start = since};
}

void loose_note_idle(struct loose_memory *loose, struct timespec since)
{
    if (loose->period_count)
        loose->periods[loose->period_count - 1].end = since;
}

void loose_note_sleep(struct loose_memory *loose, struct period sleep)
{
    loose_note_idle(loose, sleep.start);
    loose_note_busy(loose, sleep.end);
}

bool loose_holds(const struct loose_memory *loose, const char *path)
{
    for (size_t i = 0; i < loose->trees.count; i++) {
        if (path_within(path, loose->trees.items[i]))
            return true;
    }
    return false;
}

bool loose_is_users(const struct loose_memory *loose, const char *path)
{
    return loose_holds(loose, path) && loose_changed_while_idle(loose, path);
}

bool loose_changed_while_idle(const struct loose_memory *loose, const char *path)
{
    struct stat status;
    if (!file_status(AT_FDCWD, path, &status))
        return false;
    for (size_t i = 0; i < loose->period_count; i++) {
        if (stamp_is_within(&status, &loose->periods[i]))
            return false;
    }
    return true;
}
