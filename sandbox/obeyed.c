#include "sandbox/obeyed.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct obeyed_name {
    /* A file's or a folder's name in lower case. A leading `*` stands for any start. */
    const char *name;
    const char *program;
};

static const struct obeyed_name obeyed_names[] = {
    /* Editors */
    {".vscode", "VS Code"},
    {"*.code-workspace", "VS Code"},
    {".idea", "a JetBrains IDE"},
    {".fleet", "a JetBrains IDE"},
    {".zed", "Zed"},
    {".helix", "Helix"},
    {".exrc", "Vim"},
    {".vimrc", "Vim"},
    {".lvimrc", "Vim"},
    {".nvimrc", "Neovim"},
    {".nvim.lua", "Neovim"},
    {".lazy.lua", "Neovim"},
    {".dir-locals.el", "Emacs"},
    {".dir-locals-2.el", "Emacs"},
    /* Environments */
    {".devcontainer", "Dev Containers"},
    {".devcontainer.json", "Dev Containers"},
    {".envrc", "direnv"},
    {".envrc.local", "direnv"},
    {".mise", "mise"},
    {".mise.toml", "mise"},
    {".mise.local.toml", "mise"},
    {"mise.toml", "mise"},
    {"mise.local.toml", "mise"},
    /* Agents */
    {".mcp.json", "an MCP client"},
    {".claude", "Claude Code"},
    {".codex", "Codex"},
    {".cursor", "Cursor"},
    {".gemini", "Gemini CLI"},
    {".qwen", "Qwen Code"},
    {".windsurf", "Windsurf"},
    {".continue", "Continue"},
    {".clinerules", "Cline"},
    {".roo", "Roo Code"},
    {".kilocode", "Kilo Code"},
    {".kiro", "Kiro"},
    {".amazonq", "Amazon Q"},
    {".opencode", "OpenCode"},
    {"opencode.json", "OpenCode"},
    {"opencode.jsonc", "OpenCode"},
    {".crush.json", "Crush"},
    {".aider.conf.yml", "Aider"},
    /* Debuggers and hook managers */
    {".gdbinit", "gdb"},
    {".lldbinit", "lldb"},
    {".pre-commit-config.yaml", "pre-commit"},
    {"lefthook.yml", "Lefthook"},
    {".lefthook.yml", "Lefthook"},
    {"lefthook-local.yml", "Lefthook"},
    {".lefthook-local.yml", "Lefthook"},
};

static const char *program_for(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(obeyed_names); i++) {
        const char *listed = obeyed_names[i].name;
        if (*listed == '*' ? text_ends_with(name, listed + 1) : strcmp(name, listed) == 0)
            return obeyed_names[i].program;
    }
    return NULL;
}

const char *obeyed_by(const char *path)
{
    AUTO_FREE char *lowered = text_lowered(path);
    const char *program = NULL;
    char *rest = lowered;
    while (rest && !program)
        program = program_for(strsep(&rest, "/"));
    return program;
}
