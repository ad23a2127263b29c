/* Validated, typed settings, and the one table that says how each key is read. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "config/document.h"
#include "config/hooks.h"
#include "config/mcp.h"
#include "config/rules.h"
#include "sandbox/policy.h"

/* Text that is NULL is inherited, or the default. */
struct subagent_settings {
    char *model;
    char *base_url;
    char *api_key;
    char *worktree_root;
    struct strings link_paths;
    bool from_working_tree;
    double max_parallel;
    double max_depth;
};

/* Owns everything. Times are seconds. */
struct settings {
    struct policy policy;

    char *base_url;
    char *model;
    /* One of those two was set; otherwise they are only the defaults. */
    bool has_model;
    /* NULL when there is none. */
    char *api_key;
    double context_size;
    /* 0 leaves it to the server. */
    double max_tokens;
    /* NAN leaves them to the server. */
    double temperature;
    double top_p;

    enum permission_mode mode;
    struct rules rules;
    struct hooks hooks;
    /* 0 is no limit, for these three. */
    double max_turns;
    double bash_timeout;
    double request_timeout;
    double compact_threshold;
    bool checkpoints;
    struct subagent_settings subagent;

    bool code_action;
    struct mcp_settings *mcp_servers;
    struct strings disabled_mcp_servers;
    /* The vendor's CLI that takes the turns, and what it is told. Each may be NULL. */
    char *engine;
    char *engine_model;
    char *engine_effort;
};

void settings_set_defaults(struct settings *settings);
/* Single values replace what is set, and lists add to it. Errors name the key. */
bool settings_apply(struct settings *settings, json_t *object, struct strings *warnings,
                    struct error *error);
/* Whether the object would apply. */
bool settings_check(json_t *object, struct error *error);
/* The same for a whole file, whose format must be known. Errors name the file too. */
bool settings_check_file(const struct document *file, struct error *error);
/* Borrowed. `key` must be one that holds a list. */
struct strings *settings_list(struct settings *settings, const char *key);
/* True when `key` is one that dgc reads. */
bool settings_knows(const char *key);
void settings_release(struct settings *settings);

#endif
