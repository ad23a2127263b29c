#include "sandbox/git/programs.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/git/keys.h"

#define SEPARATORS " \t\r\n;|&()`<>"

enum {
    MAX_NESTING = 4,
    /* Linux reads no more of a `#!` line, and macOS reads twice that. */
    INTERPRETER_LINE_LENGTH = 512,
};

/* The values of these keys are surely commands. Any other unlisted value is a guess. */
static const char *const command_keys[] = {
    "*cmd",
    "*command",
    "*.program",
    "*.helper",
    "*.driver",
    "*.textconv",
    "*.clean",
    "*.smudge",
    "*.process",
    "*.pager",
    "pager.*",
    "*.editor",
    "*.askpass",
    "core.fsmonitor",
    "core.gitproxy",
    "diff.external",
    "*.difffilter",
    "*.uploadpack",
    "*.receivepack",
    "*hook",
    "*tool.*.path",
    "browser.*.path",
    "man.*.path",
    "imap.tunnel",
    "lfs.customtransfer.*.path",
};

/* These run their first argument that is no option. */
static const char *const wrappers[] = {"env", "exec", "command", "nice", "nohup", "time",
                                       "if",  "then", "else",    "do",   "!",     NULL};

/* Reads one word without its quotes, and moves past it. The caller frees the result. */
static char *read_word(const char **at)
{
    struct buffer word = {0};
    char quote = 0;
    for (; **at && (quote || !strchr(SEPARATORS, **at)); ++*at) {
        char character = **at;
        if (character == '\\' && quote != '\'' && (*at)[1])
            buffer_add_char(&word, *++*at);
        else if (character == quote)
            quote = 0;
        else if (!quote && strchr("'\"", character))
            quote = character;
        else
            buffer_add_char(&word, character);
    }
    return buffer_take(&word);
}

static void add_name(struct strings *names, const char *word)
{
    static const char *const known[][2] = {
        {"$HOME/", "~"}, {"${HOME}/", "~"}, {"$PWD/", "."}, {"${PWD}/", "."}};
    AUTO_FREE char *name = xstrdup(word);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (text_after(word, known[i][0]))
            replace_text(&name, path_join(known[i][1], text_after(word, known[i][0])));
    }
    if (*name && !strchr(name, '$'))
        strings_add_once(names, name);
}

/* What the next word of a command is. */
enum position {
    AT_PROGRAM,
    AT_FIRST_OPERAND,
    AT_REST,
};

static enum position add_word(struct git_programs *programs, const char *word,
                              enum position position)
{
    if (position == AT_REST || *word == '-')
        return position;
    if (position == AT_FIRST_OPERAND) {
        add_name(&programs->operands, word);
        return AT_REST;
    }
    if (strchr(word, '=') || text_equal(word, "{"))
        return AT_PROGRAM;
    add_name(&programs->commands, word);
    /* The first operand of git, or of one of its extensions, is a subcommand. */
    if (text_equal(word, "git") || text_after(word, "git-"))
        return AT_REST;
    return text_in(path_name(word), wrappers) ? AT_PROGRAM : AT_FIRST_OPERAND;
}

/* Adds the program of each command in a shell line, and its first operand. */
static void add_line(struct git_programs *programs, const char *line, int depth)
{
    enum position position = AT_PROGRAM;
    bool is_script = false;
    for (const char *at = line; *at;) {
        if (strchr(SEPARATORS, *at)) {
            if (!strchr(" \t\r", *at))
                position = strchr("<>", *at) ? AT_REST : AT_PROGRAM;
            at++;
            continue;
        }
        AUTO_FREE char *word = read_word(&at);
        if (is_script && depth < MAX_NESTING)
            add_line(programs, word, depth + 1);
        is_script = position == AT_FIRST_OPERAND && text_equal(word, "-c");
        position = add_word(programs, word, position);
    }
}

static bool is_command_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(command_keys); i++) {
        if (glob_match_text(command_keys[i], key))
            return true;
    }
    return false;
}

void git_programs_add_setting(struct git_programs *programs, const struct git_setting *setting)
{
    const char *value = git_path_value(setting->value);
    if (!*value || text_to_switch(value, &(bool){false}))
        return;
    if (*value == '!' || is_command_key(setting->key)) {
        add_line(programs, value + (*value == '!'), 0);
        /* Some of these keys hold one path, blanks and all. */
        if (strchr(value, ' ') && strchr(value, '/'))
            add_name(&programs->operands, value);
        if (text_ends_with(setting->key, ".helper") && !strchr("!/", *value))
            strings_push(&programs->commands,
                         xformat("git-credential-%.*s", (int)strcspn(value, " "), value));
    } else if (strchr(value, '/') && git_key_classify(setting->key, value) == GIT_KEY_UNLISTED) {
        AUTO(git_programs) possible = {0};
        add_line(&possible, value, 0);
        strings_extend(&programs->guesses, &possible.commands);
    }
}

void git_programs_add_defaults(struct git_programs *programs, const struct host *host)
{
    static const char *const variables[] = {
        "GIT_PAGER", "PAGER",           "GIT_EDITOR",  "GIT_SEQUENCE_EDITOR", "VISUAL",
        "EDITOR",    "GIT_SSH_COMMAND", "GIT_ASKPASS", "GIT_EXTERNAL_DIFF",   "GIT_SSH"};
    strings_add_each(&programs->commands, "git", "less", "pager", "vi", "editor", "gpg", "ssh",
                     "ssh-keygen", NULL);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = variables_get_filled(&host->environment, variables[i]);
        if (value)
            add_line(programs, value, 0);
    }
}

void git_programs_add_interpreter(struct git_programs *programs, const char *path)
{
    file_note_read(AT_FDCWD, path, READ_TARGET | READ_CONTENT);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    AUTO_FREE char *start = xcalloc(INTERPRETER_LINE_LENGTH + 1, 1);
    if (fd < 0)
        file_note_failure();
    if (fd < 0 || read(fd, start, INTERPRETER_LINE_LENGTH) < 2 || !text_after(start, "#!"))
        return;
    start[strcspn(start, "\n")] = '\0';
    add_line(programs, start + 2, 0);
}

void git_programs_release(struct git_programs *programs)
{
    strings_release(&programs->commands);
    strings_release(&programs->operands);
    strings_release(&programs->guesses);
}
