/* Collects the controls of a project, one path at a time. */
#ifndef SANDBOX_PROTECT_SURVEY_H
#define SANDBOX_PROTECT_SURVEY_H

#include "base/table.h"
#include "sandbox/plan/plan.h"

struct survey {
    struct plan *plan;
    struct plan_rules found;
    /* The watched rules that were taken over from the last survey, because commands are running. */
    struct plan_rules carried;
    /* The git directories, folders and `.git` files that commands may get a private copy of, and
     * the paths that the user has restricted, for which no copy may stand. */
    struct strings repositories;
    struct strings folders;
    struct strings pointers;
    struct strings restricted;
    /* The real paths of the folders of hooks and settings that may lie in a working tree. */
    struct strings tree_folders;
    /* The mode of each real path that was examined, as most are asked for several times. */
    struct table located;
    /* The first failure is kept, since a path that cannot be examined might be left unprotected. */
    struct error error;
};

/* Returns where to record a failure, or NULL if the survey has one already. */
struct error *survey_first_error(struct survey *survey);
/* Returns what `file_mode` does, or did earlier in this survey. */
mode_t survey_mode(struct survey *survey, const char *path);
/* Adds the names in `directory`, if that lies in a control root. */
void survey_list(struct survey *survey, const char *directory, struct strings *names);
/* Does the same as `directory_list_folders` does, so that a new file there brings no survey. */
void survey_list_folders(struct survey *survey, const char *directory, struct strings *names);
/* Resolves the absolute `path` into the zeroed `route`, and returns true if it lies in a control
 * root or leads through one. */
bool survey_locate(struct survey *survey, const char *path, struct route *route);
/*
 * These two make what is there read-only, or watch the place if nothing is. They also watch each
 * link on the way.
 */
void survey_protect(struct survey *survey, const char *path, const char *reason);
void survey_protect_route(struct survey *survey, const struct route *route, const char *reason);
void survey_watch_links(struct survey *survey, const struct route *route, const char *reason);
/* Makes what is at `path` unreadable, if it exists, and watches each link on the way. */
void survey_mask(struct survey *survey, const char *path, const char *reason);
/* Adds a rule for a path below a control root. Of two rules for one path, the stronger stays. */
void survey_add(struct survey *survey, enum plan_access access, const char *path,
                const char *source, const char *reason);
void survey_release(struct survey *survey);

#endif
