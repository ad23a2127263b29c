#include "sandbox/unconfined/runtimes.h"

#include <string.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct runtime runtimes[] = {
    {RUNTIME_WRAPPER, .names = LIST("env", "exec", "command", "nice", "nohup", "timeout", "time",
                                    "stdbuf", "setsid", "xargs", "sudo", "busybox")},
    {RUNTIME_SHELL, .names = LIST("sh", "bash", "dash", "zsh", "ksh", "source", ".")},
    {RUNTIME_PYTHON, LIST("python", "pypy"), .suffixes = LIST(".py", ".pyc", ".so", ".pth")},
    {RUNTIME_INTERPRETER, LIST("node", "nodejs", "tsx", "ts-node"),
     LIST(".js", ".mjs", ".cjs", ".ts", ".mts", ".json", ".node", ".wasm"),
     LIST("node_modules", "package.json")},
    {RUNTIME_INTERPRETER, LIST("ruby"), .suffixes = LIST(".rb", ".so")},
    {RUNTIME_INTERPRETER, LIST("perl"), .suffixes = LIST(".pl", ".pm", ".so")},
    {RUNTIME_INTERPRETER, LIST("php"), .suffixes = LIST(".php", ".phar")},
    {RUNTIME_INTERPRETER, LIST("lua", "luajit"), .suffixes = LIST(".lua", ".so")},
    {RUNTIME_INTERPRETER, LIST("tclsh", "wish", "expect"), .suffixes = LIST(".tcl")},
    {RUNTIME_INTERPRETER, LIST("Rscript"), .suffixes = LIST(".R")},
    {RUNTIME_INTERPRETER, LIST("fish"), .suffixes = LIST(".fish")},
    {RUNTIME_INTERPRETER, LIST("pwsh"), .suffixes = LIST(".ps1")},
    {RUNTIME_FILTER, .names = LIST("awk", "gawk", "mawk", "nawk", "sed", "gsed")},
    {RUNTIME_PACKAGE, LIST("npx", "pnpx", "bunx"),
     .inputs = LIST(".npmrc", "bunfig.toml", "package.json", "node_modules/.bin")},
    {RUNTIME_PROJECT, LIST("npm", "pnpm", "yarn", "bun", "deno"),
     .inputs = LIST(".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml", "deno.json",
                    "package.json", "node_modules/.bin")},
    {RUNTIME_PROJECT, LIST("uv", "poetry", "pipenv", "pdm", "hatch"),
     .inputs = LIST("pyproject.toml", "uv.toml", "Pipfile", ".python-version", ".venv")},
    {RUNTIME_PROJECT, LIST("make", "gmake", "just"),
     .inputs = LIST("GNUmakefile", "makefile", "Makefile", "justfile")},
    {RUNTIME_PROJECT, LIST("cargo"), .inputs = LIST(".cargo", "build.rs", "rust-toolchain.toml")},
    {RUNTIME_PROJECT, .names = LIST("go", "java", "mvn", "gradle", "dotnet", "bundle", "mix")},
};

const struct runtime *runtime_find(const char *program)
{
    const char *name = path_name(program);
    AUTO_FREE char *unversioned = xstrndup(name, strcspn(name, "0123456789"));
    const char *version = name + strlen(unversioned);
    if (version[strspn(version, "0123456789.t")])
        return NULL;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        if (text_in(unversioned, runtimes[i].names))
            return &runtimes[i];
    }
    return NULL;
}

void runtime_list_startup_files(const char *shell, unsigned modes, struct strings *files)
{
    static const struct {
        const char *shells;
        enum shell_mode mode;
        const char *files;
    } table[] = {
        {"sh bash dash ksh", SHELL_LOGIN, "/etc/profile ~/.profile"},
        {"bash", SHELL_LOGIN, "~/.bash_profile ~/.bash_login"},
        {"bash", SHELL_INTERACTIVE, "/etc/bash.bashrc ~/.bashrc"},
        {"ksh", SHELL_INTERACTIVE, "~/.kshrc"},
        {"zsh", SHELL_ALWAYS, "~/.zshenv $ZDOTDIR/.zshenv"},
        {"zsh", SHELL_LOGIN, "~/.zprofile ~/.zlogin $ZDOTDIR/.zprofile $ZDOTDIR/.zlogin"},
        {"zsh", SHELL_INTERACTIVE, "~/.zshrc $ZDOTDIR/.zshrc"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        AUTO(strings) shells = {0};
        strings_split(&shells, table[i].shells, " ");
        if ((modes & table[i].mode) && strings_contain(&shells, shell))
            strings_split(files, table[i].files, " ");
    }
}
