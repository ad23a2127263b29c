#include "sandbox/protect/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/layout.h"

/* The older half is forgotten at this count, so that a long session does not grow. */
enum {
    MAX_PERIODS = 2048
};

static void free_memory(struct survey_memory *memory)
{
    strings_release(&memory->tracked);
    strings_release(&memory->untracked);
    strings_release(&memory->repositories);
    protected_git_release(&memory->git);
    strings_release(&memory->absent_hidden);
    strings_release(&memory->without_room);
    strings_release(&memory->without_copy);
    tracked_folders_release(&memory->tracked_folders);
    strings_release(&memory->enclosing_trees);
    strings_release(&memory->search_path);
    strings_release(&memory->git_programs);
    strings_release(&memory->named_environments);
    strings_release(&memory->named_parent_state);
    folders_free(memory->loose.folders);
    strings_release(&memory->loose.found);
    strings_release(&memory->loose.trees);
    strings_release(&memory->loose.named);
    free(memory->loose.periods);
    for (size_t i = 0; i < memory->memo_count; i++) {
        free(memory->memos[i].git_dir);
        free(memory->memos[i].head_stamp);
        free(memory->memos[i].head);
        free(memory->memos[i].index_stamp);
        git_links_release(&memory->memos[i].links);
    }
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

/* Returns false if the file is a link, or too fresh, so that its stamp could miss a change. */
static bool add_stamp(struct buffer *stamp, const char *path)
{
    struct stat status;
    struct timespec now;
    if (lstat(path, &status) != 0)
        return true;
    const struct timespec changed = os_changed(&status);
    buffer_format(stamp, "%llu %lld %lld %ld\n", (unsigned long long)status.st_ino,
                  (long long)status.st_size, (long long)changed.tv_sec, changed.tv_nsec);
    clock_gettime(CLOCK_REALTIME, &now);
    return !S_ISLNK(status.st_mode) && !stamp_is_since(&status, now);
}

static struct git_memo *find_memo(struct survey_memory *memory, const char *git_dir)
{
    for (size_t i = 0; i < memory->memo_count; i++) {
        if (text_equal(memory->memos[i].git_dir, git_dir))
            return &memory->memos[i];
    }
    memory->memos = array_grow(memory->memos, memory->memo_count, sizeof(*memory->memos));
    memory->memos[memory->memo_count].git_dir = xstrdup(git_dir);
    return &memory->memos[memory->memo_count++];
}

const struct git_memo *survey_memory_index(struct survey_memory *memory,
                                           const struct checkout *checkout)
{
    struct git_memo *memo = find_memo(memory, checkout->git_dir);
    AUTO_FREE char *index = path_join(checkout->git_dir, "index");
    AUTO(buffer) stamp = {0};
    buffer_format(&stamp, "%zu\n", checkout->hash_size);
    bool is_settled = add_stamp(&stamp, index);
    if (memo->links.shared)
        is_settled = add_stamp(&stamp, memo->links.shared) && is_settled;
    if (text_equal(memo->index_stamp, buffer_text(&stamp)))
        return memo;
    git_links_release(&memo->links);
    memo->state = git_index_find_links(checkout->git_dir, checkout->hash_size, &memo->links);
    replace_text(&memo->index_stamp, is_settled ? buffer_take(&stamp) : NULL);
    return memo;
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
        loose->period_count /= 2;
        memcpy(loose->periods, loose->periods + loose->period_count,
               loose->period_count * sizeof(*loose->periods));
    }
    loose->periods = array_grow(loose->periods, loose->period_count, sizeof(*loose->periods));
    loose->periods[loose->period_count++] = (struct period){.start = since};
}

void loose_note_idle(struct loose_memory *loose, struct timespec since)
{
    if (loose->period_count)
        loose->periods[loose->period_count - 1].end = since;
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
    struct stat status;
    if (!loose_holds(loose, path) || lstat(path, &status) != 0)
        return false;
    for (size_t i = 0; i < loose->period_count; i++) {
        if (stamp_is_within(&status, &loose->periods[i]))
            return false;
    }
    return true;
}

void checkout_release(struct checkout *checkout)
{
    free_pointer(&checkout->tree);
    free_pointer(&checkout->git_dir);
}

void protected_git_add(struct protected_git *git, const struct checkout *checkout)
{
    git->checkouts = array_grow(git->checkouts, git->count, sizeof(*checkout));
    git->checkouts[git->count++] =
        (struct checkout){xstrdup(checkout->tree), xstrdup(checkout->git_dir), checkout->hash_size,
                          checkout->is_direct};
}

const struct checkout *protected_git_find(const struct protected_git *git, const char *tree)
{
    for (size_t i = 0; i < git->count; i++) {
        if (text_equal(git->checkouts[i].tree, tree))
            return &git->checkouts[i];
    }
    return NULL;
}

void protected_git_release(struct protected_git *git)
{
    for (; git->count; git->count--)
        checkout_release(&git->checkouts[git->count - 1]);
    free_pointer(&git->checkouts);
    strings_release(&git->git_dirs);
    strings_release(&git->entered);
}
