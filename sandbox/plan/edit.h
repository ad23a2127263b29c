/* The functions that make, change and free a plan. `plan_check` judges what they have made. */
#ifndef SANDBOX_PLAN_EDIT_H
#define SANDBOX_PLAN_EDIT_H

#include "sandbox/plan/plan.h"

/* Copies the text, and replaces an earlier rule for the same path. */
void plan_rules_set(struct plan_rules *rules, enum plan_access access, const char *path,
                    const char *source, const char *reason);
void plan_rules_remove(struct plan_rules *rules, size_t index);
void plan_rules_release(struct plan_rules *rules);

/* Adds a rule for the route's end, and repeats the links that lead to it. Returns the rule, which
 * is borrowed until the next one is set. */
struct plan_rule *plan_add_route(struct plan *plan, enum plan_access access,
                                 const struct route *route, const char *reason);
/* Repeats the route's links, for a place that commands see already. */
void plan_add_links(struct plan *plan, const struct route *route, const char *reason);
/* Adds a file for dgc to write at the host's `path`. Copies the text. */
void plan_add_file(struct plan *plan, const char *path, const char *text, mode_t mode);
/* Puts a read-only file with `text` in the place of the real `path`. Needs LAYOUT_MOUNTED. */
void plan_supply_file(struct plan *plan, const char *path, const char *text, const char *reason);
/* Adds a directory for files that dgc writes. Returns the rule, borrowed until the next is set. */
const struct plan_rule *plan_supply_directory(struct plan *plan, const char *name,
                                              const char *reason);
/* Puts `script` first on the commands' PATH as `name`, in such a directory. */
void plan_supply_program(struct plan *plan, const char *directory, const char *name,
                         const char *script, const char *reason);

/* These two return true when a path rule is below `directory`, which is not the root, and when one
 * is at or below it. */
bool plan_has_rule_below(const struct plan *plan, const char *directory);
bool plan_has_rule_within(const struct plan *plan, const char *directory);
/* Returns the real path of the home as commands have it, borrowed until HOME is set again. */
const char *plan_home(const struct plan *plan);
/* Returns true when commands can reach some host with no question, directly or through dgc. */
bool plan_is_online(const struct plan *plan);
/* Returns true when connections go to dgc, which passes on those allowed and names the others. */
bool plan_has_proxy(const struct plan *plan);
/* Returns true when commands can reach some host, if need be after a question. */
bool plan_may_go_online(const struct plan *plan);

void plan_release(struct plan *plan);

#endif
