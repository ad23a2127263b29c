#include "agent/permissions/reading_commands.h"

#include <string.h>

#include "base/glob.h"
#include "base/memory.h"
#include "base/shell_lexer.h"
#include "base/strings.h"
#include "base/text.h"

/* Each list of this file has patterns between spaces. */

/* No argument makes one of these write a file or start a program. */
static const char plain_readers[] =
    "basename cat cd cmp column comm cut df diff dirname du echo egrep expand false fgrep fold "
    "grep "
    "head hexdump id jq ls md5sum nl od paste pwd readlink realpath rev seq sha1sum sha256sum stat "
    "strings tac tail tr true type uname wc which whoami";

/* These only read, unless they get an argument that is listed. */
static const struct {
    const char *program;
    const char *acting;
} readers[] = {
    {"fd", "--exec* -[xX]* -[!-]*[xX]*"},          {"file", "--comp* -C* -[!-]*C*"},
    {"find", "-exec* -ok* -delete -fprint* -fls"}, {"rg", "--pre --pre=* --hostname-bin*"},
    {"sort", "--o* --co* -o* -[!-]*o*"},           {"tree", "-[oR]* -[!-]*[oR]*"},
};

static const char git_acting[] = "--output* --ext-diff --op* -O*";
static const char git_listing[] = "check-ignore describe ls-files ls-tree merge-base name-rev "
                                  "rev-list rev-parse shortlog show-ref for-each-ref";
static const char git_showing[] = "blame cat-file diff diff-tree grep range-diff show";
/* With only these options, `git log` and `git status` print nothing of a file's content. */
static const char git_summarising[] =
    "[!-]* -- -[0-9]* -n -n[0-9]* -s -b -sb -z --all --author=* --branch --date=* --decorate* "
    "--first-parent --follow --format=* --graph --grep=* --max-count=* --name-only --name-status "
    "--no-merges --numstat --oneline --porcelain* --pretty* --reverse --short --since=* --stat "
    "--until=* --untracked-files*";

/* These subcommands change something when they get any argument but those listed. */
static const struct {
    const char *name;
    const char *listing;
} git_lists[] = {
    {"branch", "-a -r -v -vv -av -avv --all --remotes --list --show-current"},
    {"remote", "-v"},
    {"tag", "-l --list -n"},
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
    for (size_t i = 0; i < patterns.count; i++) {
        if (glob_match_text(patterns.items[i], word))
            return true;
    }
    return false;
}

static size_t count_listed(struct words words, const char *list)
{
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++)
        count += is_listed(words.items[i].text, list);
    return count;
}

/* A variable or a list in braces could become any option. Git's own HEAD@{1} is neither. */
static bool has_unknown_word(struct words words)
{
    for (size_t i = 0; i < words.count; i++) {
        if (words.items[i].expands && is_listed(words.items[i].text, "*$* *{*,*}* *{*..*}*"))
            return true;
    }
    return false;
}

static enum command_reach classify_git(struct words words)
{
    while (words.count && is_listed(words.items[0].text, "-C -P --no-pager --no-optional-locks"))
        words = after(words, text_equal(words.items[0].text, "-C") && words.count > 1 ? 2 : 1);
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
    for (size_t i = 0; i < COUNT_OF(git_lists); i++) {
        if (text_equal(name, git_lists[i].name) &&
            count_listed(arguments, git_lists[i].listing) == arguments.count)
            return READS_FILES;
    }
    return is_listed(name, git_listing) ? READS_FILES : MAY_DO_MORE;
}

/* sed's language can write and execute, so only `sed -n 10,20p FILE...` counts. */
static bool prints_lines(struct words arguments)
{
    if (arguments.count < 2 || !text_equal(arguments.items[0].text, "-n"))
        return false;
    const char *script = arguments.items[1].text;
    return !script[strspn(script, "0123456789,$p;+ ")] && !count_listed(after(arguments, 2), "-*");
}

static enum command_reach classify_words(struct words words)
{
    const char *program = words.items[0].text;
    const struct words arguments = after(words, 1);
    if (is_listed(program, plain_readers))
        return READS_FILES;
    if (has_unknown_word(words))
        return MAY_DO_MORE;
    if (text_equal(program, "git"))
        return classify_git(arguments);
    /* The second file that uniq gets is its output. */
    bool reads = (text_equal(program, "sed") && prints_lines(arguments)) ||
                 (text_equal(program, "uniq") && count_listed(arguments, "- [!-]*") < 2);
    for (size_t i = 0; !reads && i < COUNT_OF(readers); i++)
        reads =
            text_equal(program, readers[i].program) && !count_listed(arguments, readers[i].acting);
    return reads ? READS_FILES : MAY_DO_MORE;
}

static enum command_reach classify_command(const struct shell_command *command)
{
    if (!command->word_count || command->assignment_count)
        return MAY_DO_MORE;
    for (size_t i = 0; i < command->redirection_count; i++) {
        const struct shell_redirection *redirection = &command->redirections[i];
        if (redirection->kind == SHELL_WRITES_FILE &&
            !text_equal(redirection->target.text, "/dev/null"))
            return MAY_DO_MORE;
    }
    return classify_words((struct words){command->words, command->word_count});
}

enum command_reach reading_commands_classify(const char *script)
{
    AUTO(shell_line) line = {0};
    shell_lex(script, &line);
    enum command_reach reach = line.doubt || !line.count ? MAY_DO_MORE : READS_FILES;
    for (size_t i = 0; i < line.count; i++) {
        enum command_reach own = classify_command(&line.commands[i]);
        reach = own > reach ? own : reach;
    }
    return reach;
}
