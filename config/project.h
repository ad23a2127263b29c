/* A project's settings: what tightens applies at once, and the rest waits for the user's trust. */
#ifndef CONFIG_PROJECT_H
#define CONFIG_PROJECT_H

#include "base/watcher.h"
#include "config/claude_settings.h"
#include "config/expansion.h"
#include "config/settings.h"

enum project_file {
    PROJECT_CONFIG,
    PROJECT_PERMISSIONS,
    PROJECT_CLAUDE_SHARED,
    PROJECT_CLAUDE_LOCAL,
    PROJECT_CLAUDE_SERVERS,
    PROJECT_FILE_COUNT,
};

/* This owns all its members, and must not move. */
struct project_settings {
    /* The project, or NULL if its files were not read. */
    char *root;
    struct document files[PROJECT_FILE_COUNT];
    /* The folders of skills and commands that it had then, relative to it. */
    struct strings prompt_folders;
    /* The part that applied at once, in the form of a config file. */
    json_t *tightening;
    /* The same for each .claude/ from the working directory up to below the root, by its path. */
    json_t *nested;
    /* The part that needs trust, in the form of claude_settings.h. Empty when there is none. */
    json_t *loosening;
    /* The digests of the whole set-up and of its scripts. NULL until taken, and on `refusal`. */
    char *digest;
    char *scripts_digest;
    struct error refusal;
    /* What dgc skips in Claude Code's files, and whether one of them does not parse. */
    struct strings unused;
    bool is_damaged;
    bool trusted;
    /* The allow rules that only trust has added, and the mode without it and with it. */
    struct strings granted_rules;
    enum permission_mode own_mode;
    enum permission_mode granted_mode;
    /* What `project_settings_follow` last read. */
    struct watcher watcher;
    struct read_set reads;
};

/* Reads `folder` as a .dgc/, and applies to `settings` what tightens. `project` starts zeroed. */
bool project_settings_read(struct project_settings *project, const char *folder,
                           struct settings *settings, struct strings *warnings,
                           struct error *error);
/* Then adds the rest of the set-up at `root`, which .dgc/ outranks, in the same way. */
bool project_settings_read_others(struct project_settings *project, const char *root,
                                  const struct host *host, struct settings *settings,
                                  struct strings *warnings, struct error *error);
/* Returns whether that found skills, commands or a file of Claude Code. */
bool project_settings_have_others(const struct project_settings *project);
/* Sets the digests or `refusal`, once. Fails if a file of settings changed since it was read. */
bool project_settings_take_digest(struct project_settings *project, struct error *error);
/* Returns whether setting `key` to `value` would leave `current` at least as tight. */
bool project_settings_only_tighten(const struct settings *current, const char *key, json_t *value);
/* Returns whether some settings are ignored until the user trusts the project. */
bool project_settings_need_trust(const struct project_settings *project);
/* Fails when any file that trust covers has changed since the digest was taken. */
bool project_settings_check_all(const struct project_settings *project, struct error *error);
/* Does the same for a caller that asks again and again, and reads only after a change. */
bool project_settings_follow(struct project_settings *project, struct error *error);
/*
 * Returns whether the user trusts the set-up, skills and commands included, as it is on disk at
 * this moment. The error says why not, and what to do. It reads every file, so ask after reading
 * the one in question, and only when the answer matters.
 */
bool project_settings_trusted_now(const struct project_settings *project, struct error *error);
/*
 * Fails when the scripts of hooks and servers have changed. Other edits do not count here, since
 * the settings in force are those that the user read, and a command could otherwise stop a guard.
 */
bool project_settings_check(const struct project_settings *project, struct error *error);
/* Adds to `variables` all that a server of .mcp.json can name, which is none of the model's keys.
 */
void project_settings_list_variables(const struct project_settings *project,
                                     const struct host *host, struct strings *variables);
/* Marks the project as trusted, and applies the settings that loosen. */
bool project_settings_accept(struct project_settings *project, const struct host *host,
                             struct settings *settings, struct strings *warnings,
                             struct error *error);
/* Applies settings that the user trusts, and marks their hooks and servers as the project's. */
bool project_settings_apply(struct project_settings *project, json_t *loosening,
                            struct settings *settings, struct strings *warnings,
                            struct error *error);
void project_settings_release(struct project_settings *project);

#endif
