/* Validated, typed settings, and the one table that says how each key is read. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "config/document.h"
#include "config/hooks.h"
#include "config/mcp.h"
#include "config/model.h"
#include "config/rules.h"
#include "sandbox/policy.h"

#define CONFIG_FILE "config.json"

enum {
    CONFIG_VERSION = 1
};

/* Text that is NULL is inherited, or the default. */
struct subagent_settings {
    char *model;
    char *base_url;
    char *api_key;
    enum api_mode api_mode;
    char *worktree_root;
    struct strings link_paths;
    /* The user gave an empty list, so not even dependency folders are shared. */
    bool shares_nothing;
    bool from_working_tree;
    double max_parallel;
    double max_depth;
};

/* The settings own all their members. Times are in seconds. */
struct settings {
    struct policy policy;

    char *base_url;
    char *model;
    /* This is true if the URL or the model was set, and false if both are only the defaults. */
    bool has_model;
    /* This is false while `context_size` is only the default. */
    bool has_context_size;
    /* The key is NULL when there is none. */
    char *api_key;
    enum api_mode api_mode;
    /* The mode was given together with a `base_url`. */
    bool api_mode_is_bound;
    /* Another `base_url` has replaced that one, and may not serve the API. */
    bool api_mode_is_carried;
    enum effort effort;
    bool prompt_cache;
    /* NULL lets dgc choose the key. */
    char *prompt_cache_key;
    double context_size;
    /* 0 leaves the limit to the server. */
    double max_tokens;
    /* NAN leaves these two to the server. */
    double temperature;
    double top_p;

    enum permission_mode mode;
    struct rules rules;
    /* The real paths of the project's settings files that hold a secret. No key sets this. */
    struct strings secret_files;
    /* NAME=value for commands and hooks, from the project's .claude/. No key sets this. */
    struct strings variables;
    struct hooks hooks;
    /* 0 is no limit, for these three. */
    double max_turns;
    double bash_timeout;
    double request_timeout;
    /* How long a kept boundary lasts with no job. */
    double keep_idle;
    double compact_threshold;
    bool checkpoints;
    /* The bell and the title call the user to a question, and to a turn that ends this many seconds
     * after their last key. */
    bool notify;
    double notify_after;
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
/* Returns settings with only the modes, the network and the limits of `settings`, to try keys on.
 */
struct settings settings_as_tight_as(const struct settings *settings);
/* Single values replace what is set, and lists add to it. Errors name the key. */
bool settings_apply(struct settings *settings, json_t *object, struct strings *warnings,
                    struct error *error);
/* Returns whether `settings_apply` would accept the object. */
bool settings_check(json_t *object, struct error *error);
/* Checks a whole file, whose format must be known. Errors name the file too. */
bool settings_check_file(const struct document *file, struct error *error);
/* Returns the list that `key` sets, borrowed. `key` must be one that holds a list. */
struct strings *settings_list(struct settings *settings, const char *key);
/* Returns whether `key` is one that dgc reads. */
bool settings_knows(const char *key);
void settings_release(struct settings *settings);

#endif
