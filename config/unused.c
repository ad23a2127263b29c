#include "config/unused.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"

enum {
    MAX_NAMED = 4
};

/* One set-up often serves several agents through links, and then dgc does use it. */
static bool leads_to_used(const char *project, const char *path)
{
    static const char *const used[] = {"AGENTS.md",        "CLAUDE.md",     ".claude/CLAUDE.md",
                                       ".mcp.json",        ".claude/rules", ".claude/skills",
                                       ".claude/commands", ".agents/skills"};
    AUTO_FREE char *real = route_real_path(path);
    for (size_t i = 0; real && i < COUNT_OF(used); i++) {
        AUTO_FREE char *place = path_join(project, used[i]);
        AUTO_FREE char *target = route_real_path(place);
        if (text_equal(real, target))
            return true;
    }
    return false;
}

static void list_foreign(const char *project, struct strings *names)
{
    static const char *const foreign[] = {".claude/agents",
                                          ".claude/output-styles",
                                          ".claude/plugins",
                                          ".claude/workflows",
                                          ".claude-plugin",
                                          ".agents/plugins",
                                          ".codex/config.toml",
                                          ".codex/hooks.json",
                                          ".codex/rules",
                                          ".codex/agents",
                                          ".codex/prompts",
                                          ".codex/skills",
                                          ".codex-plugin",
                                          ".cursor-plugin",
                                          ".cursor/rules",
                                          ".cursor/commands",
                                          ".cursor/skills",
                                          ".cursor/agents",
                                          ".cursor/hooks.json",
                                          ".cursor/mcp.json",
                                          ".cursor/cli.json",
                                          ".cursorrules",
                                          ".cursorignore",
                                          "GEMINI.md",
                                          ".gemini/settings.json",
                                          ".gemini/commands",
                                          ".gemini/skills",
                                          ".geminiignore",
                                          ".github/copilot-instructions.md",
                                          ".github/instructions",
                                          ".github/prompts",
                                          ".github/agents",
                                          ".github/skills",
                                          ".github/hooks",
                                          ".vscode/mcp.json",
                                          ".windsurf",
                                          ".windsurfrules",
                                          ".clinerules",
                                          ".roo",
                                          ".kiro",
                                          ".opencode",
                                          "opencode.json",
                                          "opencode.jsonc",
                                          ".aider.conf.yml"};
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        AUTO_FREE char *path = path_join(project, foreign[i]);
        if (file_mode(path) && !leads_to_used(project, path))
            strings_format(names, "%s%s", foreign[i], file_is_directory(path) ? "/" : "");
    }
}

/* A plugin has its servers and hooks in its own folder, which may also be a skill's. */
static void list_plugin_parts(const char *project, struct strings *names)
{
    static const char *const places[] = {"plugins", ".claude/plugins", ".claude/skills",
                                         ".agents/plugins"};
    static const char *const parts[] = {".mcp.json", "hooks/hooks.json"};
    AUTO(strings) found = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *place = path_join(project, places[i]);
        AUTO(strings) plugins = {0};
        directory_list(AT_FDCWD, place, &plugins);
        for (size_t j = 0; j < plugins.count; j++) {
            for (size_t k = 0; k < COUNT_OF(parts); k++) {
                AUTO_FREE char *path = xformat("%s/%s/%s", place, plugins.items[j], parts[k]);
                if (file_mode(path) && !leads_to_used(project, path))
                    strings_add(&found, path_below(path, project));
            }
        }
    }
    if (found.count)
        strings_push(names, strings_summary(&found, MAX_NAMED));
}

/* Claude Code reads the folder that it starts in, and dgc the top of the project. */
static void list_nested(const struct host *host, struct strings *names)
{
    AUTO_FREE char *directory = xstrdup(host->directory);
    for (; !text_is_empty(path_below(directory, host->project));
         replace_text(&directory, path_parent(directory))) {
        AUTO_FREE char *path = path_join(directory, ".mcp.json");
        if (file_mode(path))
            strings_format(names, "%s (not at the top of the project)",
                           path_below(path, host->project));
    }
}

void unused_announce(const struct host *host, const struct strings *in_files,
                     struct strings *notices)
{
    AUTO(strings) files = {0};
    AUTO(strings) parts = {0};
    list_nested(host, &files);
    list_foreign(host->project, &files);
    list_plugin_parts(host->project, &files);
    if (files.count)
        strings_push(&parts, strings_join(&files, ", "));
    strings_extend(&parts, in_files);
    AUTO_FREE char *listed = strings_join(&parts, "; ");
    if (parts.count)
        strings_format(notices, "Not used: %s.", listed);
}
