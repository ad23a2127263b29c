#include "agent/permissions/invocations.h"

#include <string.h>

#include "base/buffer.h"
#include "base/letter_case.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_SHELL_DEPTH = 4,
    /* How far into a wrapper's arguments a command is guessed at. */
    MAX_WRAPPER_WORDS = 32,
};

struct search {
    invocation_test *test;
    const void *data;
    bool found;
    const char *obstacle;
};

/* Where the search stands: how many scripts deep, and whether it came there by a guess. */
struct position {
    struct search *search;
    int depth;
    bool is_guess;
};

static const struct wrapper {
    const char *name;
    /* The letters of the options whose value is the next word. */
    const char *valued;
    /* The number of operands before the command. */
    size_t operands;
} wrappers[] = {
    {"builtin", "", 0},         {"busybox", "", 0}, {"chrt", "", 1},          {"command", "", 0},
    {"doas", "Cu", 0},          {"env", "Cu", 0},   {"exec", "a", 0},         {"flock", "Ew", 1},
    {"ionice", "cn", 0},        {"nice", "n", 0},   {"nohup", "", 0},         {"setsid", "", 0},
    {"stdbuf", "eio", 0},       {"taskset", "", 1}, {"time", "fo", 0},        {"timeout", "ks", 1},
    {"sudo", "CDRTUghprtu", 0}, {"watch", "n", 0},  {"xargs", "EILPadns", 0},
};

static void search_line(struct position position, const struct shell_line *line);

static void obstruct(struct position position, const char *obstacle)
{
    if (!position.is_guess && !position.search->obstacle)
        position.search->obstacle = obstacle;
}

static void offer(struct position position, struct shell_command command)
{
    struct search *search = position.search;
    const struct invocation invocation = {command, position.is_guess};
    search->found = search->found || (search->test && search->test(&invocation, search->data));
}

static void search_script(struct position position, const char *script)
{
    AUTO(shell_line) line = {0};
    if (position.depth++ == MAX_SHELL_DEPTH) {
        obstruct(position, "shells that nest too deep");
        return;
    }
    shell_lex(script, &line);
    search_line(position, &line);
}

static void search_evaluated(struct position position, const struct shell_command *command)
{
    AUTO(buffer) script = {0};
    for (size_t i = 1; i < command->word_count; i++)
        buffer_format(&script, "%s ", command->words[i].text);
    search_script(position, buffer_text(&script));
}

/* Returns true when a redirection gives the shell its input. Text that is fed in is searched. */
static bool search_input(struct position position, const struct shell_command *command)
{
    bool has_input = false;
    for (size_t i = 0; i < command->redirection_count; i++) {
        const struct shell_redirection *redirection = &command->redirections[i];
        if (redirection->kind == SHELL_FEEDS_TEXT)
            search_script(position, redirection->target.text);
        has_input = has_input || redirection->kind == SHELL_FEEDS_TEXT ||
                    (redirection->kind == SHELL_READS_FILE && *redirection->target.text);
    }
    return has_input;
}

/* A shell runs its first operand after -c, or else the file of that name, or else its input. */
static void search_shell(struct position position, const struct shell_command *command)
{
    static const char *const pipes[] = {"-", "/dev/stdin", NULL};
    bool takes_text = text_equal(command->words[0].text, "trap");
    bool takes_input = false;
    bool has_script = false;
    for (size_t i = 1; i < command->word_count; i++) {
        const char *word = command->words[i].text;
        const char *before = command->words[i - 1].text;
        bool is_value = *before == '-' && text_ends_with(before, "o");
        if (!has_script && (*word == '-' || is_value || text_in(word, pipes))) {
            bool is_letters = *word == '-' && word[1] != '-';
            takes_text = takes_text || (is_letters && strchr(word, 'c'));
            takes_input = takes_input || (is_letters && strchr(word, 's')) || text_in(word, pipes);
            has_script = text_equal(word, "--version") || text_equal(word, "--help");
            continue;
        }
        struct position inside = position;
        inside.is_guess = position.is_guess || has_script || !takes_text;
        search_script(inside, word);
        has_script = true;
    }
    bool reads_input = !takes_text && (takes_input || !has_script);
    position.is_guess = position.is_guess || !reads_input;
    if (!search_input(position, command))
        obstruct(position, "a shell that runs another command's output");
}

/* Returns the index of git's subcommand, which follows git's own options. */
static size_t find_git_subcommand(struct position position, const struct shell_command *command)
{
    static const char *const valued[] = {
        "-C",          "-c",           "--git-dir",     "--work-tree",
        "--namespace", "--config-env", "--attr-source", "--super-prefix",
        NULL};
    size_t at = 1;
    for (; at < command->word_count && *command->words[at].text == '-'; at++) {
        at += text_in(command->words[at].text, valued) && at + 1 < command->word_count;
        AUTO_FREE char *setting = text_lowered(command->words[at].text);
        if (text_after(setting, "alias.") || text_after(setting, "--config-env=alias."))
            obstruct(position, "an alias for git");
    }
    return at;
}

/* Offers `command` with `name` for its program, and its arguments from the index `first` on. */
static void offer_as(struct position position, struct shell_command command, const char *name,
                     size_t first)
{
    size_t count = command.word_count - first;
    AUTO_FREE struct shell_word *words = xcalloc(count + 1, sizeof(*words));
    AUTO_FREE char *text = xstrdup(name);
    words[0] = (struct shell_word){text, false, text};
    memcpy(words + 1, command.words + first, count * sizeof(*words));
    command.words = words;
    command.word_count = count + 1;
    offer(position, command);
}

/* Rules know a program by its name, so its folder may be computed, as in "$HOME/bin/tool". */
static bool is_computed(const struct shell_word *program)
{
    const char *slash = strrchr(program->text, '/');
    return program->expands && !text_equal(program->text, "[") &&
           strpbrk(slash ? slash : program->text, "$`*?[]{})") != NULL;
}

/* Where the system's volume ignores case, `RM` starts rm. The caller frees the result. */
static char *program_name(const struct shell_word *program)
{
    const char *name = path_name(program->text);
    AUTO_FREE char *lowered = text_lowered(name);
    bool is_folded = !text_equal(lowered, name) && letter_case_is_ignored("/usr/bin");
    return is_folded ? take_text(&lowered) : xstrdup(name);
}

/* The words of `command` start with the program. */
static void search_program(struct position position, const struct shell_command *command)
{
    static const char *const shells[] = {"sh",   "bash",   "dash", "zsh", "ksh",
                                         "trap", "source", ".",    NULL};
    const struct shell_word *program = &command->words[0];
    AUTO_FREE char *name = program_name(program);
    offer(position, *command);
    if (is_computed(program))
        obstruct(position, "a program name that is computed");
    if (strchr(program->text, '/'))
        offer_as(position, *command, path_name(program->text), 1);
    if (!text_equal(name, path_name(program->text)))
        offer_as(position, *command, name, 1);
    if (text_equal(name, "git"))
        offer_as(position, *command, name, find_git_subcommand(position, command));
    else if (text_equal(name, "eval"))
        search_evaluated(position, command);
    else if (text_in(name, shells))
        search_shell(position, command);
}

static const struct wrapper *find_wrapper(const struct shell_word *program)
{
    AUTO_FREE char *name = program_name(program);
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        if (text_equal(wrappers[i].name, name))
            return &wrappers[i];
    }
    return NULL;
}

size_t invocations_find_wrapped(const struct shell_word *words, size_t count)
{
    const struct wrapper *wrapper = find_wrapper(&words[0]);
    size_t operands = 0;
    for (size_t at = 1; wrapper && at < count; at++) {
        const char *word = words[at].text;
        if (text_equal(wrapper->name, "command") && text_equal_folded(word, "-v"))
            break;
        if (*word == '-')
            at += strlen(word) == 2 && strchr(wrapper->valued, word[1]);
        else if (!shell_is_assignment(word) && operands++ == wrapper->operands)
            return at;
    }
    return count;
}

static void search_command(struct position position, const struct shell_command *command)
{
    static const char *const find_actions[] = {"-exec", "-execdir", "-ok", "-okdir", NULL};
    size_t first = command->assignment_count;
    size_t next = first;
    bool wraps = false;
    bool finds = false;
    offer(position, *command);
    for (size_t i = first; i < command->word_count && !position.search->found; i++) {
        bool is_program = i == next || (finds && text_in(command->words[i - 1].text, find_actions));
        if (!is_program && !(wraps && i < first + MAX_WRAPPER_WORDS))
            continue;
        struct position here = position;
        here.is_guess = position.is_guess || !is_program;
        search_program(here,
                       &(struct shell_command){NULL, command->words + i, command->word_count - i,
                                               .redirections = command->redirections,
                                               .redirection_count = command->redirection_count});
        if (!is_program)
            continue;
        next = i + invocations_find_wrapped(command->words + i, command->word_count - i);
        AUTO_FREE char *name = program_name(&command->words[i]);
        finds = finds || text_equal(name, "find");
        wraps = wraps || finds || find_wrapper(&command->words[i]);
        if (next > first + MAX_WRAPPER_WORDS && next < command->word_count && i > first) {
            obstruct(position, "wrappers that nest too deep");
            return;
        }
    }
}

static void search_line(struct position position, const struct shell_line *line)
{
    obstruct(position, line->incomplete);
    for (size_t i = 0; i < line->count && !position.search->found; i++) {
        const struct shell_command command = shell_simple_command(&line->commands[i]);
        if (command.word_count || command.redirection_count)
            search_command(position, &command);
    }
}

bool invocations_any(const struct shell_line *line, invocation_test *test, const void *data)
{
    struct search search = {.test = test, .data = data};
    search_line((struct position){.search = &search}, line);
    return search.found;
}

const char *invocations_obstacle(const struct shell_line *line)
{
    struct search search = {0};
    search_line((struct position){.search = &search}, line);
    return search.obstacle;
}
