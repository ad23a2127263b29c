/*
 * Claude Code's settings files and .mcp.json, put into the form of a config file. Each member that
 * dgc cannot use is named in `unused`, so that it costs nothing else in its file.
 */
#ifndef CONFIG_CLAUDE_SETTINGS_H
#define CONFIG_CLAUDE_SETTINGS_H

#include "config/document.h"
#include "sandbox/host.h"

/* The two keys of a translation that no config file has. Their values are as they were written. */
#define CLAUDE_VARIABLES "env"
#define CLAUDE_SERVERS "mcpServers"

/* What the files that were added so far say. It starts zeroed, and owns its members. */
struct claude_settings {
    /* It has no "mode", since every file's mode counts before trust. */
    json_t *translation;
    /* The name of each file's mode, by rising precedence. */
    struct strings modes;
    struct strings disabled_servers;
    bool disables_hooks;
    /* One item for each file, which lists what dgc does not use of it. */
    struct strings unused;
    /* A file did not parse, so some of its restrictions may be missing. */
    bool is_damaged;
};

/*
 * Reads the file `name` of the project into the zeroed `file`, and adds it. It outranks those
 * before it. Of a broken file, a notice names the fault, and only restrictions are added.
 */
void claude_settings_add(struct claude_settings *claude, struct document *file, const char *root,
                         const char *name, const struct host *host, struct strings *notices);
/* Does so for .mcp.json, after the files that may disable its servers. */
void claude_settings_add_servers(struct claude_settings *claude, struct document *file,
                                 const char *root, struct strings *notices);
/* Adds only the deny and ask rules of both files in `folder`, which is relative to `root`. */
void claude_settings_add_nested(struct claude_settings *claude, const char *root,
                                const char *folder, struct strings *notices);
/* Adds only the deny and ask rules of the user's own file. */
void claude_settings_add_personal(struct claude_settings *claude, const char *home,
                                  struct strings *notices);
void claude_settings_release(struct claude_settings *claude);

#endif
