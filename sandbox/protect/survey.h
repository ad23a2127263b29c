/* Collects the controls of a project, one path at a time. */
#ifndef SANDBOX_PROTECT_SURVEY_H
#define SANDBOX_PROTECT_SURVEY_H

#include "sandbox/plan/plan.h"

struct survey {
    struct plan *plan;
    struct plan_rules found;
    /* The first failure. A path that cannot be examined might be left unprotected. */
    struct error error;
};

/* True when the absolute `path` lies in the project or leads through it. */
bool survey_locate(struct survey *survey, const char *path, struct route *route);
/* Makes what is there read-only; watches the place if nothing is, and each link on the way. */
void survey_protect(struct survey *survey, const char *path, const char *reason);
void survey_protect_route(struct survey *survey, const struct route *route, const char *reason);
void survey_watch_links(struct survey *survey, const struct route *route, const char *reason);
void survey_mask(struct survey *survey, const char *path, const char *reason);
/* The stronger rule wins where two meet. */
void survey_add(struct survey *survey, enum plan_access access, const char *path,
                const char *source, const char *reason);
void survey_release(struct survey *survey);

#endif
