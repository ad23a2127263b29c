/* Programs that run a command on names that they find or read: find and xargs. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

#define QUOTED_BRACES "\\{\\}"
#define XARGS_INPUT "$(what xargs reads)"
#define FIND_FILTERS                                                                               \
    "-name -iname -path -ipath -wholename -regex -iregex -lname -newer -mtime -mmin -size -perm "  \
    "-user -group"

struct search {
    const struct gate_call *call;
    struct strings starts;
    /* The words after the starting points. The list is a view, and is not released. */
    struct strings expression;
    bool follows_links;
    bool is_filtered;
};

static void search_release(struct search *search)
{
    strings_release(&search->starts);
}

static void read_search(const struct strings *words, struct search *search)
{
    size_t at = 0;
    for (; at < words->count && word_listed(words->items[at], "-H -L -P -E -O1 -O2 -O3 --"); at++)
        search->follows_links |= word_listed(words->items[at], "-H -L");
    for (; at < words->count && words->items[at][0] != '-' && !word_listed(words->items[at], "( !");
         at++)
        strings_add(&search->starts, words->items[at]);
    search->expression = words_from(words, at);
    for (; at < words->count; at++) {
        search->follows_links |= word_listed(words->items[at], "-follow -files0-from");
        search->is_filtered |= word_listed(words->items[at], FIND_FILTERS " -empty");
    }
    if (!search->starts.count)
        strings_add(&search->starts, ".");
    if (search->follows_links)
        strings_add(&search->starts, "$(what find reaches through links)");
}

/* Each `{}` becomes a name below the start, which stands for all that is found there. */
static void judge_exec(const struct search *search, const char *start, const struct strings *words,
                       bool changes_directory)
{
    struct gate_call call = *search->call;
    AUTO_FREE char *directory = changes_directory ? gate_locate_directory(&call, start) : NULL;
    AUTO_FREE char *found = path_join(changes_directory ? "." : start, "...");
    AUTO(strings) command = {0};
    for (size_t i = 0; i < words->count && gate_spend_on_text(call.scan, words->items[i]); i++) {
        AUTO_FREE char *word = text_replaced(words->items[i], QUOTED_BRACES, "{}");
        for (const char *at = word; (at = strstr(at, "{}")); at++) {
            if (!gate_spend_on_text(call.scan, found))
                return;
        }
        /* The start itself is found too, and its parent is not below it. */
        strings_push(&command, text_replaced(word, "{}", strstr(word, "{}/..") ? start : found));
    }
    call.directory = directory ? directory : call.directory;
    gate_judge_program(&call, &command);
}

static void note_disturbed(const struct gate_call *call, const char *start)
{
    AUTO(strings) reals = {0};
    gate_locate(call, start, true, &reals);
    for (size_t i = 0; i < reals.count; i++)
        gate_note_disturbed(call->scan, reals.items[i]);
}

/* Judges the -exec or similar action at `at`, and returns how many words its command has. */
static size_t judge_action(const struct search *search, size_t at)
{
    struct strings command = words_from(&search->expression, at + 1);
    size_t length = 0;
    while (length < command.count && !text_equal(command.items[length], ";") &&
           !(length && text_equal(command.items[length], "+") &&
             word_listed(command.items[length - 1], "{} " QUOTED_BRACES)))
        length++;
    command.count = length;
    for (size_t i = 0; i < search->starts.count && gate_spend(search->call->scan, 1); i++) {
        judge_exec(search, search->starts.items[i], &command,
                   text_ends_with(search->expression.items[at], "dir"));
        note_disturbed(search->call, search->starts.items[i]);
    }
    return length;
}

static void judge_find(const struct gate_call *call, const struct gate_arguments *arguments)
{
    AUTO(search) search = {.call = call};
    read_search(arguments->words, &search);
    unsigned removal = WRITE_REMOVE | (search.is_filtered ? 0 : WRITE_TREE) |
                       (search.follows_links ? WRITE_THROUGH : 0);
    for (size_t i = 0; i < search.expression.count; i++) {
        const char *word = search.expression.items[i];
        if (text_equal(word, "-delete") && gate_spend(call->scan, search.starts.count))
            gate_write_each(call, &search.starts, removal);
        else if (word_listed(word, "-exec -execdir -ok -okdir"))
            i += judge_action(&search, i);
        else if (word_listed(word, "-fprint -fprint0 -fprintf -fls") &&
                 i + 1 < search.expression.count)
            gate_write(call, search.expression.items[++i], WRITE_FILE);
        else if (word_listed(word, FIND_FILTERS " -printf"))
            i++;
    }
}

static void judge_xargs(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *marker = gate_option(arguments, "-I -J -i --replace");
    AUTO_FREE char *plain = word_text(text_is_empty(marker) ? "{}" : marker);
    AUTO(strings) command = {0};
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *word = arguments->operands.items[i];
        AUTO_FREE char *text = word_text(word);
        if (marker && strstr(text, plain))
            strings_format(&command, "%s" XARGS_INPUT, text_equal(text, plain) ? "" : word);
        else
            strings_add(&command, word);
    }
    if (!marker && command.count)
        strings_add(&command, XARGS_INPUT);
    /* The input of xargs is the list of names, so the command does not get it. */
    gate_judge_program(&(struct gate_call){call->scan, call->directory, call->program, NULL},
                       &command);
}

static void judge_parallel(const struct gate_call *call, const struct gate_arguments *arguments)
{
    (void)arguments;
    gate_runs_unseen(call, "commands that it puts together");
}

const struct gate_program gate_find[] = {
    {"find gfind", .judge = judge_find},
    {"xargs", judge_xargs, .attached = "-e -i -l --replace",
     .values =
         "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars",
     .stops_early = true, .abbreviates = true},
    {"parallel", .judge = judge_parallel},
    {0},
};
