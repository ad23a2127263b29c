#include "agent/permissions/builtins.h"

#include <string.h>

#include "agent/permissions/spelling.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/plan/sensitive.h"

/* These are all of bash's builtins. Any other name is a program, which bash only starts. */
static const char *const builtins[] = {
    ".",      ":",       "[",       "alias",   "bg",       "bind",      "break",    "builtin",
    "caller", "cd",      "command", "compgen", "complete", "compopt",   "continue", "declare",
    "dirs",   "disown",  "echo",    "enable",  "eval",     "exec",      "exit",     "export",
    "false",  "fc",      "fg",      "getopts", "hash",     "help",      "history",  "jobs",
    "kill",   "let",     "local",   "logout",  "mapfile",  "popd",      "printf",   "pushd",
    "pwd",    "read",    "return",  "set",     "readonly", "readarray", "shift",    "shopt",
    "source", "suspend", "test",    "times",   "trap",     "true",      "type",     "typeset",
    "ulimit", "umask",   "unalias", "unset",   "wait",     NULL};

/* These take arguments as text, or else running them is just what their name says. */
static const char *const plain_builtins[] = {
    ".",    ":",    "cd",    "dirs", "echo",   "eval", "exec", "exit",   "false", "help",
    "kill", "popd", "pushd", "pwd",  "source", "true", "type", "ulimit", "umask", NULL};

/* The option -v and the conversion %n assign to a variable. Both are in the first argument. */
static bool prints_only(const struct shell_word *format)
{
    if (!spelling_is_literal(format) || format->text[0] == '-')
        return false;
    for (const char *at = format->text; (at = strchr(at, '%'));) {
        at += 1 + strspn(at + 1, "#'-+ 0123456789.*hjlLtz");
        if (!*at || !strchr("%diouxXeEfFgGaAcsbqQ(", *at++))
            return false;
    }
    return true;
}

/* Bash gives a meaning to these variables, and evaluates the values of some. */
static bool is_variable_of_bash(const char *name)
{
    static const char *const families[] = {"BASH", "COMP_", "HIST", "LC_", "OPT"};
    static const char *const names[] = {"PATH",      "CDPATH",  "EXECIGNORE", "GLOBIGNORE",
                                        "HOME",      "IFS",     "LANG",       "LINENO",
                                        "MAILCHECK", "PS4",     "SHELLOPTS",  "POSIXLY_CORRECT",
                                        "RANDOM",    "SECONDS", "SRANDOM",    NULL};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (text_after(name, families[i]))
            return true;
    }
    return text_in(name, names);
}

static bool is_plain_argument(const char *builtin, const struct shell_word *word)
{
    if (!spelling_is_literal(word))
        return false;
    /* The operator -v evaluates the subscript of the variable that it tests. */
    if (text_equal(builtin, "test") || text_equal(builtin, "["))
        return !text_equal(word->text, "-v");
    AUTO_FREE char *name = variable_name(word->text);
    return text_equal(builtin, "export") && !name[strspn(name, SHELL_NAME_CHARACTERS)] &&
           !is_variable_of_bash(name) && !sensitive_variable(name) &&
           !text_after(word->text + strlen(name), "=(");
}

bool builtins_act_plainly(const struct shell_word *words, size_t count)
{
    static const char *const prefixes[] = {"time", "command", "builtin", NULL};
    for (; count > 1 && text_in(words->text, prefixes); count--)
        words++;
    if (count < 2 || !text_in(words->text, builtins) || text_in(words->text, plain_builtins))
        return true;
    if (text_equal(words->text, "printf"))
        return prints_only(&words[1]);
    for (size_t i = 1; i < count; i++) {
        if (!is_plain_argument(words->text, &words[i]))
            return false;
    }
    return true;
}
