#include "sandbox/protect/folders.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/ignore.h"
#include "base/os.h"
#include "base/path.h"
#include "base/shell_words.h"
#include "base/stamp.h"
#include "base/text.h"

enum {
    /* Git works with relative paths, so it can enter a folder whose full path is too long. */
    MAX_PATH_LENGTH = PATH_MAX - 512,
    MAX_FOLDERS = 200000,
};

/* An ignore file, whose patterns hold for as long as it has this stamp. */
struct rules {
    char *file;
    struct stamp stamp;
    struct ignore ignore;
};

struct folder {
    char *path;
    struct stamp stamp;
    /* It is a part of the read set of the folder above. */
    struct read_set reads;
    /* The count of links is 0 for what is no folder. */
    nlink_t links;
    dev_t device;
    /* The last search counted this many folders here and below, and told the visitor of none. */
    size_t size;
    bool is_quiet;
    bool has_git;
    bool is_unlisted;
    /* The verdict of the ignore files above, which holds until one of them changes. */
    bool is_judged;
    bool is_ignored;
    struct rules gitignore;
    /* Only the project has this one. */
    struct rules exclude;
    /* The entries that may be folders, sorted by path. */
    struct folder **children;
    size_t count;
};

struct walk {
    const struct folder_visitor *visitor;
    const struct folder *top;
    /* Paths from this descriptor of the project are shorter, and so quicker to look up. */
    int project;
    struct timespec now;
    size_t visited;
    /* How often the visitor was called. */
    size_t calls;
};

/* What a folder takes over from the one above. */
struct above {
    const struct ignore *ignore;
    bool has_new_rules;
    bool is_ignored;
    const struct folder *folder;
};

static void rules_release(struct rules *rules)
{
    free(rules->file);
    ignore_release(&rules->ignore);
    *rules = (struct rules){0};
}

static struct folder *folder_new(char *path, struct read_set *whole)
{
    struct folder *folder = xcalloc(1, sizeof(*folder));
    folder->path = path;
    folder->reads.whole = whole;
    return folder;
}

void folders_free(struct folder *top)
{
    if (!top)
        return;
    for (size_t i = 0; i < top->count; i++)
        folders_free(top->children[i]);
    free(top->children);
    free(top->path);
    read_set_release(&top->reads);
    rules_release(&top->gitignore);
    rules_release(&top->exclude);
    free(top);
}

/* A file that git might read differently counts as one that takes back every rule above it. */
static bool read_rules(const void *source, const char *path, size_t limit, struct buffer *out)
{
    (void)source;
    bool is_plain =
        file_read_real(path, limit, out, NULL) && strlen(buffer_text(out)) == out->length;
    for (const char *at = buffer_text(out); is_plain && (at = strchr(at, '\r')); at++)
        is_plain = at[1] == '\n';
    if (!is_plain) {
        buffer_resize(out, 0);
        buffer_add_text(out, "!*");
    }
    return true;
}

/* Git matches bytes, and has its own ways with escapes, odd sets and stars within a name. */
static bool is_plain_pattern(const char *pattern)
{
    if (strpbrk(pattern, "\\?") || strstr(pattern, "//"))
        return false;
    for (const char *at = pattern; (at = strchr(at, '[')); at++) {
        size_t length = strspn(at + 1, SHELL_NAME_CHARACTERS);
        if (!length || at[length + 1] != ']')
            return false;
    }
    for (const char *at = pattern; (at = strstr(at, "**")); at++) {
        if ((at != pattern && at[-1] != '/') || (at[2] && at[2] != '/'))
            return false;
    }
    return true;
}

/* A pattern that git might match differently must not hide a folder from the search. */
static void drop_unusual_patterns(struct strings *patterns)
{
    for (size_t i = patterns->count; i-- > 0;) {
        bool is_negated = *patterns->items[i] == '!';
        if (is_plain_pattern(patterns->items[i] + is_negated))
            continue;
        if (is_negated)
            replace_text(&patterns->items[i], xstrdup("!*"));
        else
            strings_remove(patterns, i);
    }
}

/* Returns true if the patterns have changed. */
static bool refresh_rules(const struct walk *walk, struct rules *rules, const char *directory)
{
    struct stat status = {0};
    bool exists = rules->file && file_status(AT_FDCWD, rules->file, &status);
    rules->ignore.directory = directory;
    if (exists ? stamp_renew(&rules->stamp, &status, walk->now) : !rules->ignore.patterns.count)
        return false;
    AUTO(strings) before = rules->ignore.patterns;
    rules->ignore.patterns = (struct strings){0};
    if (exists)
        ignore_load_file(&rules->ignore, rules->file, read_rules, NULL);
    else
        rules->stamp = (struct stamp){0};
    drop_unusual_patterns(&rules->ignore.patterns);
    return !strings_equal(&before, &rules->ignore.patterns);
}

/* The children that are still there keep what is known of them. */
static void replace_children(struct folder *folder, const struct strings *names)
{
    struct folder **children = names->count ? xcalloc(names->count, sizeof(struct folder *)) : NULL;
    size_t count = 0;
    size_t old = 0;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        while (old < folder->count && strcmp(path_name(folder->children[old]->path), name) < 0)
            folders_free(folder->children[old++]);
        if (old < folder->count && text_equal(path_name(folder->children[old]->path), name))
            children[count++] = folder->children[old++];
        else if (!text_equal(name, ".git"))
            children[count++] = folder_new(path_join(folder->path, name), &folder->reads);
    }
    while (old < folder->count)
        folders_free(folder->children[old++]);
    free(folder->children);
    folder->children = children;
    folder->count = count;
}

/*
 * A folder with two links has no folder in it, so it need not be listed. Not every file system
 * counts like that, but one that gave the folder above more links does.
 */
static bool is_leaf(const struct folder *folder, const struct folder *above)
{
    return above && folder->links == 2 && above->links > 2 && folder->device == above->device;
}

static const char *from_project(const struct walk *walk, const char *path)
{
    const char *relative = path_below(path, walk->top->path);
    return *relative ? relative : ".";
}

static bool examine(const struct walk *walk, const char *path, struct stat *status)
{
    return fstatat(walk->project, from_project(walk, path), status, AT_SYMLINK_NOFOLLOW) == 0;
}

static void read_folder(const struct walk *walk, struct folder *folder, bool is_leaf)
{
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    AUTO_FREE char *dot_git = path_join(folder->path, ".git");
    struct stat status;
    folder->has_git = examine(walk, dot_git, &status);
    /* Git can pass through a folder that it cannot list. */
    folder->is_unlisted = !is_leaf &&
                          !directory_list_kinds(AT_FDCWD, folder->path, &names, &others) &&
                          access(folder->path, X_OK) == 0;
    replace_children(folder, &others);
    AUTO_FREE char *file = folder->count ? path_join(folder->path, ".gitignore") : NULL;
    replace_text(&folder->gitignore.file, file && file_mode(file) ? take_text(&file) : NULL);
}

/* The verdicts inside a folder that is passed over would miss a change of the rules. */
static void forget_inside(struct folder *folder)
{
    replace_children(folder, &(struct strings){0});
    folder->stamp = (struct stamp){0};
    folder->links = 0;
}

static void visit(struct walk *walk, struct folder *folder, const struct above *above);

static void visit_children(struct walk *walk, struct folder *folder, struct above *here)
{
    const struct folder_visitor *visitor = walk->visitor;
    bool is_all_ignored = here->is_ignored;
    for (size_t i = 0; i < folder->count && walk->visited <= MAX_FOLDERS; i++) {
        struct folder *child = folder->children[i];
        if (here->has_new_rules || !child->is_judged)
            child->is_ignored = ignore_matches(here->ignore, child->path, true);
        child->is_judged = true;
        here->is_ignored = is_all_ignored || child->is_ignored;
        walk->calls += here->is_ignored;
        if (!here->is_ignored || visitor->is_tracked(visitor->data, child->path)) {
            visit(walk, child, here);
        } else {
            forget_inside(child);
            read_set_release(&child->reads);
        }
    }
}

/* Brings what is known of the folder itself up to date. Returns true if its rules have changed. */
static bool refresh(const struct walk *walk, struct folder *folder, const struct folder *above)
{
    struct stat status;
    /* The listing covers `.git` too. */
    file_note_read(AT_FDCWD, folder->path, READ_CONTENT);
    if (!examine(walk, folder->path, &status) || !S_ISDIR(status.st_mode)) {
        forget_inside(folder);
        return false;
    }
    /* Some file systems count no links. */
    folder->links = status.st_nlink ? status.st_nlink : 1;
    folder->device = status.st_dev;
    bool had_git = folder->has_git;
    if (strlen(folder->path) <= MAX_PATH_LENGTH && !stamp_renew(&folder->stamp, &status, walk->now))
        read_folder(walk, folder, is_leaf(folder, above));
    return refresh_rules(walk, &folder->gitignore, folder->path) || had_git != folder->has_git;
}

static void report_missed(struct walk *walk, const char *folder, const char *reason)
{
    walk->calls++;
    walk->visitor->missed(walk->visitor->data, folder, reason);
}

static void enter(struct walk *walk, struct folder *folder, struct above *here)
{
    if (++walk->visited > MAX_FOLDERS) {
        report_missed(walk, walk->top->path, "has over 200,000 folders not ignored");
        return;
    }
    if (strlen(folder->path) > MAX_PATH_LENGTH) {
        report_missed(walk, walk->top->path, "has folders that nest too deeply");
        return;
    }
    if (folder->is_unlisted)
        report_missed(walk, folder->path, "cannot be listed");
    if (folder->has_git && folder != walk->top) {
        walk->calls++;
        walk->visitor->found(walk->visitor->data, folder->path);
        /* The rules above do not hold inside another repository. */
        here->ignore = NULL;
        here->is_ignored = false;
    }
    folder->gitignore.ignore.outer = here->ignore;
    if (folder->gitignore.ignore.patterns.count)
        here->ignore = &folder->gitignore.ignore;
    here->folder = folder;
    visit_children(walk, folder, here);
}

static void visit(struct walk *walk, struct folder *folder, const struct above *above)
{
    struct watcher *watcher = walk->visitor->watcher;
    struct above here = *above;
    if (watcher_begin(watcher, &folder->reads)) {
        here.has_new_rules = refresh(walk, folder, above->folder) || here.has_new_rules;
        watcher_end(watcher);
    } else if (folder->is_quiet && !here.has_new_rules &&
               walk->visited + folder->size <= MAX_FOLDERS) {
        walk->visited += folder->size;
        return;
    }
    const struct walk before = *walk;
    if (folder->links)
        enter(walk, folder, &here);
    folder->size = walk->visited - before.visited;
    folder->is_quiet = walk->calls == before.calls;
}

void folders_search(struct folder **top, const char *project, const struct folder_visitor *visitor)
{
    if (!*top) {
        *top = folder_new(xstrdup(project), visitor->reads);
        (*top)->exclude.file = path_join(project, ".git/info/exclude");
    }
    AUTO_CLOSE int handle = os_open_handle(AT_FDCWD, project, O_DIRECTORY);
    struct walk walk = {visitor, *top, .project = handle};
    clock_gettime(CLOCK_REALTIME, &walk.now);
    struct above above = {.ignore = &(*top)->exclude.ignore};
    above.has_new_rules = refresh_rules(&walk, &(*top)->exclude, (*top)->path);
    visit(&walk, *top, &above);
}
