/* Makes notes on failures that come from hidden or read-only paths. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/guest.h"
#include "sandbox/report/denial/denial.h"
#include "sandbox/report/explain.h"

#define WORD_ENDS " \t\n;&|<>()'\"="

enum {
    MAX_DIRECTORIES = 8,
    MAX_NOTES = 3,
    MAX_LINES = 100,
    MAX_LINE = 2000,
};

enum complaint {
    COMPLAINT_NONE,
    COMPLAINT_MISSING,
    COMPLAINT_READ_ONLY,
    COMPLAINT_DENIED,
    COMPLAINT_NO_COMMAND,
    /* Git has found a mask in the place of a file that it tracks. */
    COMPLAINT_FILE_TYPE,
};

/* The phrases are in lower case, and the first one that a line holds decides. */
static const struct {
    const char *phrase;
    enum complaint complaint;
} phrases[] = {
    {"read-only file system", COMPLAINT_READ_ONLY},
    {"erofs", COMPLAINT_READ_ONLY},
    {"resource busy", COMPLAINT_READ_ONLY},
    {"ebusy", COMPLAINT_READ_ONLY},
    {"permission denied", COMPLAINT_DENIED},
    {"operation not permitted", COMPLAINT_DENIED},
    {"eacces", COMPLAINT_DENIED},
    {"unsupported file type", COMPLAINT_FILE_TYPE},
    {"can only add regular files", COMPLAINT_FILE_TYPE},
    {"command not found", COMPLAINT_NO_COMMAND},
    {"no such file", COMPLAINT_MISSING},
    {"enoent", COMPLAINT_MISSING},
    {"not found", COMPLAINT_MISSING},
    {"does not exist", COMPLAINT_MISSING},
    {"directory nonexistent", COMPLAINT_MISSING},
    {"not a directory", COMPLAINT_MISSING},
    {"cannot find", COMPLAINT_MISSING},
    {"cannot connect to", COMPLAINT_MISSING},
};

static enum complaint complaint_in(const char *text)
{
    AUTO_FREE char *lowered = text_lowered(text);
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (strstr(lowered, phrases[i].phrase))
            return phrases[i].complaint;
    }
    return COMPLAINT_NONE;
}

static void add_quoted(const char *line, struct strings *names)
{
    static const char *const quotes[][2] = {{"'", "'"}, {"\"", "\""}, {"‘", "’"}, {"`", "`"}};
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        for (const char *at = line, *end = NULL; (at = strstr(at, quotes[i][0]));
             at = end + strlen(quotes[i][1])) {
            /* An apostrophe opens nothing. */
            bool opens = at == line || strchr(" ([=", at[-1]);
            at += strlen(quotes[i][0]);
            end = opens ? strstr(at, quotes[i][1]) : NULL;
            if (end)
                strings_push(names, xstrndup(at, (size_t)(end - at)));
            else
                end = at - strlen(quotes[i][1]);
        }
    }
}

/* Messages run "PROGRAM: WHAT PATH: CAUSE", so the likeliest name is the last before the cause. */
static void list_names(const char *line, struct strings *names)
{
    AUTO(strings) fields = {0};
    AUTO(strings) words = {0};
    add_quoted(line, names);
    for (const char *at = line, *end = NULL; (end = strstr(at, ": ")); at = end + 2)
        strings_push(&fields, xstrndup(at, (size_t)(end - at)));
    bool has_quoted = names->count > 0;
    for (size_t i = fields.count; !has_quoted && i-- > (fields.count > 1 ? 1U : 0U);) {
        const char *last_word = strrchr(fields.items[i], ' ');
        if (complaint_in(fields.items[i]))
            continue;
        if (fields.items[i][0] == '/' || !last_word)
            strings_add(names, fields.items[i]);
        if (last_word)
            strings_add(names, last_word + 1);
        break;
    }
    const char *rest = strstr(line, ": ");
    strings_split(&words, rest ? rest : line, " \t:,;()'\"");
    for (size_t i = 0; i < words.count; i++) {
        if (text_ends_with(words.items[i], ".") && strchr(words.items[i], '/'))
            words.items[i][strlen(words.items[i]) - 1] = '\0';
        if (strchr(words.items[i], '/'))
            strings_add(names, words.items[i]);
    }
}

/* Returns the host's real path for what a command calls `name`, or NULL. The caller frees it. */
static char *locate(const struct plan *plan, const char *directory, const char *name)
{
    /* Git names its own files from the top of the tree. */
    AUTO_FREE char *path = path_expand(
        name, text_after(name, ".git/") ? plan->host->project : directory, plan->host->home);
    const char *in_home = path_below(path, variables_get(&plan->environment, "HOME"));
    AUTO(route) route = {0};
    if (plan->layout == LAYOUT_IN_PLACE && in_home && !file_mode(path))
        replace_text(&path, path_join(plan->host->home, in_home));
    replace_text(&path, guest_host_path(&plan->policy, plan->host, path));
    return *name && route_find(&route, path, NULL) && !guest_owns(plan, route.real)
               ? take_text(&route.real)
               : NULL;
}

static bool is_hidden(const struct plan *plan, const char *path)
{
    enum visibility visibility = explain_visibility(plan, path);
    AUTO_FREE char *stored = visibility == VISIBILITY_PRIVATE ? plan_stored_path(plan, path) : NULL;
    if (visibility == VISIBILITY_ABSENT)
        return file_mode(path) != 0;
    if (stored)
        return file_mode(path) && !file_mode(stored);
    return visibility == VISIBILITY_PRIVATE && S_ISCHR(file_mode(path));
}

static bool host_could_write(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    return access(file_mode(path) ? path : parent, W_OK) == 0;
}

/* A missing file says nothing of the sandbox, unless the line shows that it was to be made. */
static char *judge_new_file(const struct plan *plan, const char *path, struct grant *cure)
{
    AUTO_FREE char *folder = path_parent(path);
    bool is_unseen = explain_visibility(plan, path) == VISIBILITY_ABSENT || is_hidden(plan, folder);
    return !file_mode(path) && is_unseen && host_could_write(path)
               ? explain_denial(plan, path, true, cure)
               : NULL;
}

/* A shell passes on a wildcard that matched nothing. Returns the folder in which it looked, or else
 * the name as it is. The caller frees the result. */
static char *drop_wildcard(const char *name)
{
    AUTO_FREE char *lead = xstrndup(name, strcspn(name, "*"));
    const char *slash = strrchr(lead, '/');
    return name[strlen(lead)] && slash ? xstrndup(lead, (size_t)(slash - lead)) : xstrdup(name);
}

/*
 * Returns a note on `path`, or NULL. With mounts, each obstacle gives an error of its own; without
 * them, every obstacle gives a permission error.
 */
static char *judge(const struct plan *plan, const char *path, enum complaint complaint,
                   bool creates, struct grant *cure)
{
    enum visibility visibility = explain_visibility(plan, path);
    bool mounted = plan->layout == LAYOUT_MOUNTED || plan->layout == LAYOUT_GUEST;
    bool failed_to_write = complaint == (mounted ? COMPLAINT_READ_ONLY : COMPLAINT_DENIED);
    bool could_be_unseen = complaint == COMPLAINT_MISSING || failed_to_write;
    if (visibility == VISIBILITY_MASKED && complaint == COMPLAINT_FILE_TYPE)
        return xformat("%s is hidden, so git, which tracks it, cannot diff, add or "
                       "stash it. Show it with /sandbox unhide, or have git pass over it with "
                       "`git update-index --skip-worktree`.",
                       path);
    if (visibility == VISIBILITY_MASKED && complaint != COMPLAINT_MISSING)
        return explain_denial(plan, path, false, cure);
    if (visibility == VISIBILITY_READ_ONLY || visibility == VISIBILITY_COPIED)
        return failed_to_write && host_could_write(path) ? explain_denial(plan, path, true, cure)
                                                         : NULL;
    if (could_be_unseen && is_hidden(plan, path) &&
        (access(path, R_OK) == 0 || access(path, W_OK) == 0))
        return explain_denial(plan, path, creates || complaint == COMPLAINT_READ_ONLY, cure);
    return failed_to_write ? judge_new_file(plan, path, cure) : NULL;
}

static char *judge_command(const struct plan *plan, const char *name, struct grant *cure)
{
    if (plan->layout == LAYOUT_GUEST)
        return xformat("%s is not in the guest's image. The host's programs are not there.", name);
    AUTO(strings) directories = {0};
    variables_split(&plan->host->environment, "PATH", NULL, &directories);
    for (size_t i = 0; i < directories.count; i++) {
        AUTO_FREE char *file = path_join(directories.items[i], name);
        AUTO_FREE char *real = locate(plan, plan->host->directory, file);
        if (real && access(real, X_OK) == 0)
            return is_hidden(plan, real) ? explain_denial(plan, real, false, cure) : NULL;
    }
    return NULL;
}

static char *judge_line(const struct plan *plan, const char *directory, const char *line,
                        const char *script, struct grant *cure)
{
    enum complaint complaint = complaint_in(line);
    bool creates = strstr(line, "creat") || strstr(line, "touch") ||
                   (strstr(line, ": line ") && strchr(script, '>'));
    AUTO(strings) names = {0};
    char *note = NULL;
    list_names(line, &names);
    /* Git names a tracked file from the top of the tree. */
    if (complaint == COMPLAINT_FILE_TYPE)
        directory = plan->host->project;
    /* A program that replaces a file complains of its own temporary one. */
    if (strstr(line, "resource busy"))
        strings_split(&names, script, WORD_ENDS);
    for (size_t i = 0; !note && i < names.count && i < MAX_LINES; i++) {
        AUTO_FREE char *name = complaint == COMPLAINT_MISSING ? drop_wildcard(names.items[i])
                                                              : xstrdup(names.items[i]);
        AUTO_FREE char *path = locate(plan, directory, name);
        if (complaint == COMPLAINT_NO_COMMAND)
            note = judge_command(plan, names.items[i], cure);
        else if (path)
            note = judge(plan, path, complaint, creates, cure);
        if (!note && path && complaint == COMPLAINT_MISSING && creates)
            note = judge_new_file(plan, path, cure);
    }
    return note;
}

/* Lists the directory where the script started, and where each `cd` in it leads. */
static void list_directories(const struct plan *plan, const struct job_report *report,
                             struct strings *directories)
{
    AUTO(shell_line) line = {0};
    shell_lex(report->script, &line);
    strings_add(directories, report->directory);
    for (size_t i = 0; i < line.count && directories->count < MAX_DIRECTORIES; i++) {
        const struct shell_command *command = &line.commands[i];
        if (command->word_count == 2 && text_equal(command->words[0].text, "cd"))
            strings_push(directories,
                         path_expand(command->words[1].text,
                                     directories->items[directories->count - 1], plan->host->home));
    }
}

void denial_find_paths(const struct plan *plan, const struct job_report *report,
                       struct strings *notes, struct grant *cure)
{
    AUTO(strings) lines = {0};
    AUTO(strings) directories = {0};
    size_t judged = 0;
    strings_split(&lines, report->output, "\n");
    list_directories(plan, report, &directories);
    for (size_t i = 0; i < lines.count && judged < MAX_LINES && notes->count < MAX_NOTES; i++) {
        AUTO_FREE char *note = NULL;
        if (strlen(lines.items[i]) > MAX_LINE || !complaint_in(lines.items[i]))
            continue;
        judged++;
        for (size_t place = directories.count; !note && place-- > 0;)
            note = judge_line(plan, directories.items[place], lines.items[i], report->script, cure);
        if (note)
            strings_add_once(notes, note);
    }
}

void denial_find_in_words(const struct plan *plan, const char *directory, char *const *argv,
                          struct strings *notes)
{
    AUTO(strings) words = {0};
    for (; *argv; argv++) {
        strings_add(&words, *argv);
        strings_split(&words, *argv, WORD_ENDS);
    }
    for (size_t i = 0; i < words.count && i < MAX_LINES && notes->count < MAX_NOTES; i++) {
        AUTO_FREE char *path = locate(plan, directory, words.items[i]);
        bool stops = path && !S_ISCHR(file_mode(path)) && !path_within(plan->host->project, path) &&
                     (is_hidden(plan, path) || explain_visibility(plan, path) == VISIBILITY_MASKED);
        AUTO_FREE char *note = stops ? explain_obstacle(plan, path, false) : NULL;
        if (note)
            strings_add_once(notes, note);
    }
}
