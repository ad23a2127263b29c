/* What the surveys of one plan remember from one to the next. */
#ifndef SANDBOX_PROTECT_MEMORY_H
#define SANDBOX_PROTECT_MEMORY_H

#include "base/stamp.h"
#include "base/watcher.h"
#include "sandbox/copies/tracked.h"
#include "sandbox/git/index.h"
#include "sandbox/hidden_files.h"
#include "sandbox/plan/plan.h"
#include "sandbox/protect/activity.h"
#include "sandbox/protect/folders.h"
#include "sandbox/protect/protected_git.h"

/* This step and the survey look for nested repositories. */
#define STEP_NESTED "nested"

/* What was read in one git directory. Each part holds while its file's stamp does. */
struct git_memo {
    char *git_dir;
    char *head_stamp;
    char *head;
    char *index_stamp;
    enum git_index_state state;
    struct git_links links;
    size_t hash_size;
    struct read_set index_reads;
    /* The paths of which a survey was told that the index lacks them. */
    struct strings unlisted;
};

/* A loose repository lies where git would come upon it, but no gitlink leads there yet. */
struct loose_memory {
    struct folder *folders;
    /* The working trees that the last search of the folders found, and the places that it missed.
     */
    struct strings found;
    struct strings missed;
    /* The memo of each tree whose index that search went by. */
    struct table indexed;
    struct read_set reads;
    int64_t searched_ms;
    /* Those of them that were loose at the last inspection. */
    struct strings trees;
    /* The places of which the user needs no further notice. */
    struct strings named;
    /* When commands ran. */
    struct period *periods;
    size_t period_count;
};

struct survey_memory {
    /* The plan's owner may lend a watcher, without which every survey and step is always due. */
    struct watcher *watcher;
    struct read_set survey;
    /* Its parts are the steps that go by the survey's result. Each survey forgets them. */
    struct read_set steps;
    /* The indexes and the folders change with most commands, but seldom in a way that matters. So
     * they are read apart, and expire the survey only then. */
    struct read_set indexes;
    /* When the last survey began, whether commands ran then, and how many there have been. */
    struct timespec surveyed_at;
    bool surveyed_busy;
    size_t surveys;
    /* The config files of git that it read, and their stamps, or NULL if one changed meanwhile. */
    struct strings config_files;
    char *config_stamps;

    /* The first verdict on whether git tracks a path stands, so that `git add` cannot lift a
     * protection. */
    struct strings tracked;
    struct strings untracked;
    /* The survey comes right after the end of commands. */
    bool follows_commands;
    /* Every repository that was ever found. */
    struct strings repositories;
    /* The result of the last survey that was made while no command ran. */
    struct protected_git git;
    /* The paths of sandbox_hide that did not exist at the last survey. */
    struct strings absent_hidden;
    /* What its patterns match. */
    struct hidden_files matched;
    /* The git directories that lacked the mount points for private copies at the last survey, and
     * the places whose copy has failed. Both stay read-only. */
    struct strings without_room;
    struct strings without_copy;
    /* Since the last survey, something in a new repository has gone into a private copy. */
    bool has_unmounted_copy;
    /* Since the last survey, `matched` has changed. */
    bool has_new_matches;
    struct tracked_folders tracked_folders;

    /* The first survey finds the working trees above the project, and the directories of PATH up
     * to the last one in the project. */
    bool knows_surroundings;
    struct strings enclosing_trees;
    struct strings search_path;

    /* The hooks and other programs that the user's git runs, as any survey found them. */
    struct strings git_programs;
    /* The environments of those whose change the user has heard of. */
    struct strings named_environments;
    /* The same for the entries of a linked worktree's parent. */
    struct strings named_parent_state;

    struct loose_memory loose;
    struct activity activity;
    /* The files that a command may have written, and that stay in place without being trusted. */
    struct strings tolerated;
    /* The watched rules that a wider control has replaced while commands ran. They hold until those
     * end, since that control does not undo what a command has already put there. */
    struct plan_rules displaced;

    struct table memos_by_git_dir;
    struct git_memo **memos;
    size_t memo_count;
};

/* Returns the plan's memory, which the plan owns, and which starts empty. */
struct survey_memory *survey_memory_of(struct plan *plan);

/*
 * Returns false if nothing has changed that the step called `name` read when it last ran. Otherwise
 * the caller runs the step, and then calls the second function. A step that has failed is due
 * again.
 */
bool survey_step_begin(struct plan *plan, const char *name);
void survey_step_end(struct plan *plan, bool has_succeeded);
/* Makes the step due, and each part of it. It must not be under way. */
void survey_step_expire(struct plan *plan, const char *name);
/* Expires what goes by the gitlinks and the loose repositories. */
void survey_memory_expire_nested(struct survey_memory *memory);

/* Looks again for what the patterns of sandbox_hide match, and expires the survey if that differs.
 */
void survey_memory_renew_matches(struct plan *plan);

/* Returns the index's links, which the memory owns. It reads the index only if it changed. */
struct git_memo *survey_memory_index(struct survey_memory *memory, const char *git_dir,
                                     size_t hash_size);
/* Reads each index again that has changed. */
void survey_memory_renew_indexes(struct survey_memory *memory);
/* Returns false if the index is sure to lack the relative `path`. The survey expires with that. */
bool survey_memory_may_list(struct survey_memory *memory, const char *git_dir, size_t hash_size,
                            const char *path);
/* Returns what `git_read_head` would, borrowed until the next call. */
const char *survey_memory_head(struct survey_memory *memory, const char *git_dir);

/* These two record when commands begin to run, and when the last of them has ended. */
void loose_note_busy(struct loose_memory *loose, struct timespec since);
void loose_note_idle(struct loose_memory *loose, struct timespec since);
/* Takes out of the present period a time in which every process slept. */
void loose_note_sleep(struct loose_memory *loose, struct period sleep);
/* Returns true if the entry at `path` last changed while no command of this plan ran. */
bool loose_changed_while_idle(const struct loose_memory *loose, const char *path);
/* Returns whether the real `path` lies in a loose repository. */
bool loose_holds(const struct loose_memory *loose, const char *path);
/* Returns true if it does, and did not get its present content while commands ran. */
bool loose_is_users(const struct loose_memory *loose, const char *path);

#endif
