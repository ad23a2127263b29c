/*
 * Only listed programs get a prefix. An unknown one may be an interpreter, a shell or a wrapper,
 * whose prefix would allow everything, or may destroy what its arguments name.
 */
#include "agent/permissions/prefix.h"

#include <string.h>

#include "agent/permissions/commands.h"
#include "base/buffer.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/shell_words.h"
#include "base/text.h"

/* A longer line gets one exact rule, as nobody would read more. */
enum {
    MAX_PATTERNS = 5
};

/* Each of these does one job, whatever its arguments. */
static const char *const plain_programs[] = {
    "black", "cat",     "cd",       "clang-format", "clang-tidy", "ctest",   "cut",    "date",
    "df",    "diff",    "du",       "echo",         "eslint",     "file",    "flake8", "gofmt",
    "grep",  "head",    "isort",    "jest",         "jq",         "ls",      "mkdir",  "mocha",
    "mypy",  "phpunit", "prettier", "pwd",          "pylint",     "pyright", "pytest", "rg",
    "rspec", "rubocop", "ruff",     "rustfmt",      "shellcheck", "stat",    "tail",   "touch",
    "tr",    "tree",    "tsc",      "vitest",       "wc",         "which",   NULL};

static const char *const git_subcommands[] = {"add",      "blame", "commit",   "describe",
                                              "diff",     "log",   "ls-files", "rev-parse",
                                              "shortlog", "show",  "status",   NULL};

static const char *const build_tools[] = {
    "bazel", "bundle", "cargo", "composer", "dotnet", "go",    "gradle", "gradlew", "just",
    "make",  "meson",  "mix",   "mvn",      "mvnw",   "ninja", "npm",    "pip",     "pip3",
    "pnpm",  "poetry", "swift", "uv",       "yarn",   "zig",   NULL};

static const char *const build_subcommands[] = {
    "all",  "bench",  "build",     "check",  "ci",   "clippy", "compile", "doc",
    "fmt",  "format", "install",   "lint",   "list", "lock",   "package", "show",
    "sync", "test",   "typecheck", "verify", "vet",  NULL};

/* Returns the word at `index` if no shell or pattern gives any of it a meaning, and else "". */
static const char *plain_word(const struct shell_command *command, size_t index)
{
    const char *word = index < command->word_count ? command->words[index].source : "";
    return *word == '-' || word[strspn(word, SHELL_NAME_CHARACTERS "-./:")] ? "" : word;
}

/* Returns how many of the command's words make a sensible prefix, or 0. */
static size_t prefix_length(const struct shell_command *command)
{
    const char *program = path_name(plain_word(command, 0));
    const char *second = plain_word(command, 1);
    const char *third = plain_word(command, 2);
    if (text_in(program, plain_programs))
        return 1;
    if (text_equal(program, "git"))
        return text_in(second, git_subcommands) ? 2 : 0;
    if (!text_in(program, build_tools))
        return 0;
    if (text_in(second, build_subcommands))
        return 2;
    /* npm runs only the scripts that the project names, while the others run any program. */
    if (text_equal(program, "npm") && text_equal(second, "run"))
        return *third ? 3 : 0;
    bool runs = text_equal(second, "run") || text_equal(second, "exec");
    return runs && (text_in(third, plain_programs) || text_in(third, build_subcommands)) ? 3 : 0;
}

static bool covers(const struct strings *patterns, const char *text)
{
    AUTO(shell_line) line = {0};
    shell_lex(text, &line);
    return commands_all_match(patterns, text, &line);
}

/* The caller frees the result. */
static char *suggest_one(const struct shell_command *command)
{
    AUTO(buffer) prefix = {0};
    AUTO(strings) trial = {0};
    size_t length = prefix_length(command);
    for (size_t i = 0; i < length; i++)
        buffer_format(&prefix, "%s ", command->words[i].source);
    strings_format(&trial, "%s*", buffer_text(&prefix));
    return length && covers(&trial, command->source) ? xstrdup(trial.items[0])
                                                     : glob_escape(command->source);
}

void prefix_suggest(const char *text, const struct shell_line *line, const struct strings *allowed,
                    struct strings *offered)
{
    AUTO(strings) all = {0};
    AUTO(strings) added = {0};
    strings_extend(&all, allowed);
    for (size_t i = 0; !line->doubt && i < line->count && added.count <= MAX_PATTERNS; i++) {
        if (covers(&all, line->commands[i].source))
            continue;
        AUTO_FREE char *pattern = suggest_one(&line->commands[i]);
        strings_add(&all, pattern);
        strings_add_once(&added, pattern);
    }
    if (added.count && added.count <= MAX_PATTERNS && commands_all_match(&all, text, line))
        strings_extend(offered, &added);
    else
        prefix_suggest_exact(text, offered);
}

void prefix_suggest_exact(const char *text, struct strings *offered)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    if (*trimmed)
        strings_push(offered, glob_escape(trimmed));
}
