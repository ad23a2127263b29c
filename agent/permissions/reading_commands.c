#include "agent/permissions/reading_commands.h"

#include <regex.h>
#include <string.h>

#include "agent/permissions/invocations.h"
#include "base/glob.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/text.h"

enum {
    MAX_WRAPPERS = 4
};

/* Each list of this file has patterns between spaces. */

/* No argument makes one of these write a file or start a program. */
static const char plain_readers[] =
    ": basename break cat cd cmp column comm continue cut df diff dirname du echo egrep exit "
    "expand false fgrep fold grep head hexdump id jq ls md5sum nl od paste pwd readlink "
    "realpath rev seq sha1sum sha256sum stat strings tac tail tr true type uname wc which "
    "whoami";

/* These only read, unless they get an argument that is listed. */
static const struct {
    const char *program;
    const char *acting;
} readers[] = {
    {"date", "--s* -s* [0-9]*"},
    {"fd", "--exec* -[xX]* -[!-]*[xX]*"},
    {"file", "--comp* -C* -[!-]*C*"},
    {"rg", "--pre --pre=* --hostname-bin*"},
    {"sort", "--o* --co* -o* -[!-]*o*"},
    {"tree", "-[oR]* -[!-]*[oR]*"},
    {"xxd", "-r*"},
    /* These take a variable's name, whose subscript bash would evaluate. */
    {"[", "-v"},
    {"printf", "-v*"},
    {"read", "*[[]* [A-Z]*"},
    {"test", "-v"},
};

/* A program may be given the first of these. The second choose programs even when set alone. */
static const char harmless_variables[] =
    "IFS=* LANG=* LC_*=* TZ=* COLUMNS=* NO_COLOR=* PAGER=cat GIT_PAGER=cat GIT_PAGER=";
static const char choosing_variables[] = "PATH[=+]* HOME[=+]* BASH* GIT_* LD_* XDG_* *[[]*";

static const char git_acting[] = "--output* --ext-diff --op* -O*";
static const char git_harmless_settings[] = "color.* core.quote[pP]ath=* core.pager=cat";
static const char git_listing[] =
    "--version check-attr check-ignore cherry count-objects describe for-each-ref ls-files ls-tree "
    "merge-base name-rev rev-list rev-parse shortlog show-branch show-ref version";
static const char git_showing[] = "annotate blame cat-file diff diff-files diff-index diff-tree "
                                  "grep range-diff show whatchanged";
/* With only these options, `git log` and `git status` print nothing of a file's content. */
static const char git_summarising[] =
    "[!-]* -- -[0-9]* -n -n[0-9]* -s -b -sb -z --all --author=* --branch --date=* --decorate* "
    "--first-parent --follow --format=* --graph --grep=* --max-count=* --name-only --name-status "
    "--no-merges --numstat --oneline --porcelain* --pretty* --reverse --short --since=* --stat "
    "--until=* --untracked-files*";

/* These subcommands can change something. They read when every argument is `listing`, or when one
 * is `selecting` and the other options are `listing`. With no `listing`, the first must select. */
static const struct git_form {
    const char *name;
    const char *listing;
    const char *selecting;
} git_forms[] = {
    {"branch",
     "-a -r -v -vv -av -avv --all --remotes --show-current --sort=* --format=* --no-color",
     "-l --list --contains* --no-contains* --merged* --no-merged* --points-at*"},
    {"config", "--global --local --show-origin", "--get* -l --list"},
    {"reflog", "-[0-9]* -n [0-9]* --all --date=* --oneline HEAD", "show"},
    {"remote", "-v", "get-url"},
    {"stash", NULL, "list show"},
    {"submodule", NULL, "status"},
    {"symbolic-ref", "-q --short HEAD", ""},
    {"tag", "-n -n[0-9]* --sort=* --format=*", "-l --list --contains* --merged* --points-at*"},
    {"worktree", NULL, "list"},
};

struct words {
    const struct shell_word *items;
    size_t count;
};

static struct words after(struct words words, size_t count)
{
    return (struct words){words.items + count, words.count - count};
}

static bool is_listed(const char *word, const char *list)
{
    AUTO(strings) patterns = {0};
    strings_split(&patterns, list, " ");
    return glob_match_any(&patterns, word);
}

static size_t count_listed(struct words words, const char *list)
{
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++)
        count += is_listed(words.items[i].text, list);
    return count;
}

static enum command_reach higher(enum command_reach left, enum command_reach right)
{
    return left > right ? left : right;
}

/* A variable or a list in braces could become any word. Git's own HEAD@{1} is neither. */
static bool is_unknown(const struct shell_word *word)
{
    return word->expands && is_listed(word->text, "*$?* *`* *{*,*}* *{*..*}*");
}

static bool has_unknown_word(struct words words)
{
    for (size_t i = 0; i < words.count; i++) {
        if (is_unknown(&words.items[i]))
            return true;
    }
    return false;
}

static struct words skip_git_options(struct words words)
{
    while (words.count > 1) {
        const char *option = words.items[0].text;
        if (is_listed(option, "-P --no-pager --no-optional-locks"))
            words = after(words, 1);
        else if (text_equal(option, "-C") ||
                 (text_equal(option, "-c") &&
                  is_listed(words.items[1].text, git_harmless_settings)))
            words = after(words, 2);
        else
            break;
    }
    return words;
}

static bool has_reading_form(const struct git_form *form, struct words arguments)
{
    if (!form->listing)
        return arguments.count && is_listed(arguments.items[0].text, form->selecting);
    bool selects = count_listed(arguments, form->selecting) > 0;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i].text;
        if (!is_listed(word, form->listing) && !is_listed(word, form->selecting) &&
            !(selects && *word != '-'))
            return false;
    }
    return true;
}

static enum command_reach classify_git(struct words words)
{
    words = skip_git_options(words);
    if (!words.count)
        return MAY_DO_MORE;
    const char *name = words.items[0].text;
    const struct words arguments = after(words, 1);
    if (count_listed(arguments, git_acting))
        return MAY_DO_MORE;
    if (is_listed(name, "log status"))
        return count_listed(arguments, git_summarising) == arguments.count ? READS_FILES
                                                                           : READS_HISTORY;
    if (is_listed(name, git_showing))
        return READS_HISTORY;
    for (size_t i = 0; i < COUNT_OF(git_forms); i++) {
        if (text_equal(name, git_forms[i].name) && has_reading_form(&git_forms[i], arguments))
            return text_equal(name, "stash") ? READS_HISTORY : READS_FILES;
    }
    return is_listed(name, git_listing) ? READS_FILES : MAY_DO_MORE;
}

/* sed's language can write and execute, so a script may only select, print, drop and replace. */
static bool is_printing_script(const char *script)
{
    static const char form[] = "^([0-9,$~+!;{} pdqgI=]"
                               "|(s/([^/\\]|\\\\.)*)?/([^/\\]|\\\\.)*/"
                               "|s\\|[^|\\]*\\|[^|\\]*\\||s#[^#\\]*#[^#\\]*#)*$";
    regex_t compiled;
    if (regcomp(&compiled, form, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&compiled, script, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

static bool sed_reads(struct words arguments)
{
    bool has_script = false;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i].text;
        if (*word == '-' && !is_listed(word, "-[nErse] -[nEr][nEre] --quiet --"))
            return false;
        bool is_script = !has_script || is_listed(arguments.items[i - 1].text, "-e -?e");
        if (*word != '-' && is_script && !is_printing_script(word))
            return false;
        has_script = has_script || *word != '-';
    }
    return has_script;
}

/* awk writes or starts something only by the words and operators that are looked for here. */
static bool awk_reads(struct words arguments)
{
    while (arguments.count > 1 && is_listed(arguments.items[0].text, "-[Fv]*"))
        arguments = after(arguments, arguments.items[0].text[2] ? 1 : 2);
    return arguments.count && !is_unknown(&arguments.items[0]) && !count_listed(arguments, "-?*") &&
           !is_listed(arguments.items[0].text, "*system* *getline* *@* *print*[|>]*");
}

static enum command_reach classify_words(struct words words, int depth);

static enum command_reach classify_find(struct words arguments, int depth)
{
    enum command_reach reach = READS_FILES;
    for (size_t i = 0; i < arguments.count && reach != MAY_DO_MORE; i++) {
        if (is_listed(arguments.items[i].text, "-ok* -delete -fprint* -fls"))
            return MAY_DO_MORE;
        if (!is_listed(arguments.items[i].text, "-exec -execdir"))
            continue;
        struct words action = {arguments.items + i + 1, 0};
        while (++i < arguments.count && !is_listed(arguments.items[i].text, "; +"))
            action.count++;
        reach = higher(reach, classify_words(action, depth + 1));
    }
    return reach;
}

static enum command_reach classify_wrapper(const char *program, struct words words, int depth)
{
    if (text_equal(program, "command"))
        return words.count > 1 && text_equal(words.items[1].text, "-v") ? READS_FILES : MAY_DO_MORE;
    const struct words wrapped = after(words, invocations_find_wrapped(words.items, words.count));
    enum command_reach reach = classify_words(wrapped, depth + 1);
    /* xargs adds arguments that cannot be known. */
    bool adds = text_equal(program, "xargs") && reach == READS_FILES &&
                !is_listed(wrapped.items[0].text, plain_readers);
    return higher(reach, adds ? READS_HISTORY : READS_FILES);
}

static enum command_reach classify_program(const char *program, struct words words, int depth)
{
    const struct words arguments = after(words, 1);
    if (text_equal(program, "git"))
        return classify_git(arguments);
    if (text_equal(program, "find"))
        return classify_find(arguments, depth);
    if (is_listed(program, "command nice timeout xargs"))
        return classify_wrapper(program, words, depth);
    /* The second file that uniq gets is its output. */
    bool reads = (text_equal(program, "sed") && sed_reads(arguments)) ||
                 (text_equal(program, "awk") && awk_reads(arguments)) ||
                 (text_equal(program, "uniq") && count_listed(arguments, "- [!-]*") < 2);
    for (size_t i = 0; !reads && i < COUNT_OF(readers); i++)
        reads =
            text_equal(program, readers[i].program) && !count_listed(arguments, readers[i].acting);
    return reads ? READS_FILES : MAY_DO_MORE;
}

static enum command_reach classify_words(struct words words, int depth)
{
    if (!words.count || depth > MAX_WRAPPERS)
        return MAY_DO_MORE;
    const char *program = words.items[0].text;
    if (is_listed(program, "/bin/* /usr/bin/*") && !strstr(program, ".."))
        program = path_name(program);
    if (is_listed(program, plain_readers))
        return READS_FILES;
    /* An unknown word could be any option, so such a command gets the most cautious boundary. */
    return higher(classify_program(program, words, depth),
                  has_unknown_word(words) ? READS_HISTORY : READS_FILES);
}

static enum command_reach classify_command(const struct shell_command *command)
{
    for (size_t i = 0; i < command->redirection_count; i++) {
        const struct shell_redirection *redirection = &command->redirections[i];
        if (redirection->kind == SHELL_WRITES_FILE &&
            !is_listed(redirection->target.text, "/dev/null /dev/stdout /dev/stderr"))
            return MAY_DO_MORE;
    }
    const struct words variables = {command->words, command->assignment_count};
    const struct words words = {command->words, command->word_count};
    if (words.count == variables.count)
        return count_listed(variables, choosing_variables) ? MAY_DO_MORE : READS_FILES;
    if (count_listed(variables, harmless_variables) != variables.count)
        return MAY_DO_MORE;
    return classify_words(after(words, variables.count), 0);
}

enum command_reach reading_commands_classify(const char *script)
{
    AUTO(shell_line) line = {0};
    shell_lex(script, &line);
    if (line.incomplete || !line.count)
        return MAY_DO_MORE;
    /* Compound commands and expansions can evaluate text that is known only when they run. */
    enum command_reach reach = line.doubt ? READS_HISTORY : READS_FILES;
    for (size_t i = 0; i < line.count; i++) {
        const struct shell_command command = shell_simple_command(&line.commands[i]);
        reach = higher(reach, classify_command(&command));
    }
    return reach;
}
