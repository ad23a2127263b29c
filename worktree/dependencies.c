#include "worktree/dependencies.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "worktree/scan.h"

/* These folders hold packages or programs, and so are copied entry by entry. */
static const char *const opened[] = {
    ".bin", "@*", "bin", "lib", "lib64", "lib*/py*", "lib*/py*/site-packages", NULL};
/* Tools write in these as they run, so a worktree has its own. */
static const char *const left_out[] = {".cache",     ".lock",       ".tmp", ".vite",
                                       ".vite-temp", "__pycache__", NULL};

struct copy {
    const struct host *host;
    const struct strings *hidden;
    const char *tree;
    /* The dependency folder, relative to the project. */
    const char *top;
};

static bool holds(const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    return S_ISREG(file_mode(path));
}

bool dependencies_are_in(const struct host *host, const char *path)
{
    static const char *const names[] = {"node_modules", ".venv", NULL};
    AUTO_FREE char *folder = path_join(host->project, path);
    AUTO_CLOSE int directory = directory_open_real(folder);
    return directory >= 0 && (text_in(path_name(path), names) || holds(folder, "pyvenv.cfg"));
}

bool dependencies_find(struct git *git, const struct host *host, const struct origin *origin,
                       struct strings *paths, struct error *error)
{
    for (size_t i = 0; i < origin->count; i++) {
        AUTO_FREE char *source = path_join(host->project, origin->repositories[i].path);
        AUTO(strings) ignored = {0};
        if (!git_list(git, source,
                      GIT_ARGS("ls-files", "-z", "--others", "--ignored", "--exclude-standard",
                               "--directory"),
                      &ignored, error))
            return false;
        for (size_t j = 0; j < ignored.count; j++) {
            if (!text_ends_with(ignored.items[j], "/"))
                continue;
            AUTO_FREE char *name = xstrndup(ignored.items[j], strlen(ignored.items[j]) - 1);
            AUTO_FREE char *path = path_join(origin->repositories[i].path, name);
            if (path_is_plain(path) && !strchr(path, '\n') && dependencies_are_in(host, path))
                strings_add_once(paths, path);
        }
    }
    return true;
}

static bool continues_name(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("._-", character));
}

/* Appends `text` with the worktree in the project's place. Returns whether it named the project. */
static bool redirect(const struct copy *copy, const char *text, struct buffer *out)
{
    const char *project = copy->host->project;
    bool is_named = false;
    for (const char *found; (found = strstr(text, project)); text = found + strlen(project)) {
        bool is_whole = !continues_name(found[strlen(project)]) &&
                        (found == text || !continues_name(found[-1]));
        buffer_add(out, text, (size_t)(found - text));
        buffer_add_text(out, is_whole ? copy->tree : project);
        is_named = is_named || is_whole;
    }
    buffer_add_text(out, text);
    return is_named;
}

static bool make_link(const char *target, const char *place, struct error *error)
{
    return symlink(target, place) == 0 || error_system(error, "cannot make the link %s", place);
}

static bool copy_link(const struct copy *copy, const char *source, const char *place,
                      struct error *error)
{
    AUTO_FREE char *text = file_link_target(AT_FDCWD, source);
    if (!text)
        return error_system(error, "cannot read the link %s", source);
    AUTO_FREE char *directory = path_parent(source);
    AUTO_FREE char *whole = *text == '/' ? xstrdup(text) : path_join(directory, text);
    AUTO_FREE char *target = path_tidy(whole);
    const char *in_project = path_below(target, copy->host->project);
    if (in_project)
        replace_text(&target, path_join(copy->tree, in_project));
    return make_link(target, place, error);
}

/* Only text that names the project is copied. Every other file stays the project's, read-only. */
static bool copy_file(const struct copy *copy, const char *source, mode_t mode, const char *place,
                      struct error *error)
{
    AUTO(buffer) text = {0};
    AUTO(buffer) changed = {0};
    if (file_read_real(source, MIB, &text, NULL) && strlen(buffer_text(&text)) == text.length &&
        redirect(copy, buffer_text(&text), &changed) &&
        !scan_is_hidden(copy->host, copy->hidden, path_below(source, copy->host->project)))
        return file_create_real(place, mode & ACCESSPERMS, &changed, error);
    return make_link(source, place, error);
}

static bool is_opened(const struct copy *copy, const char *path)
{
    /* uv takes a package for missing if its record is a link. */
    bool matches = text_ends_with(path, ".dist-info");
    for (const char *const *pattern = opened; !matches && *pattern; pattern++)
        matches = glob_match_path(*pattern, path_below(path, copy->top));
    return matches && !scan_is_hidden(copy->host, copy->hidden, path);
}

static bool copy_folder(const struct copy *copy, const char *path, struct error *error);

static bool copy_entry(const struct copy *copy, const char *path, struct error *error)
{
    AUTO_FREE char *source = path_join(copy->host->project, path);
    AUTO_FREE char *place = path_join(copy->tree, path);
    mode_t mode = file_mode(source);
    if (S_ISLNK(mode))
        return copy_link(copy, source, place, error);
    if (S_ISREG(mode))
        return copy_file(copy, source, mode, place, error);
    if (S_ISDIR(mode) && is_opened(copy, path))
        return copy_folder(copy, path, error);
    return make_link(source, place, error);
}

static bool copy_folder(const struct copy *copy, const char *path, struct error *error)
{
    AUTO_FREE char *source = path_join(copy->host->project, path);
    AUTO_FREE char *place = path_join(copy->tree, path);
    AUTO_CLOSE int directory = directory_open_real(source);
    AUTO(strings) names = {0};
    if (mkdir(place, ACCESSPERMS) != 0)
        return error_system(error, "cannot make %s", place);
    /* What cannot be listed is of no use to the project's own commands either. */
    directory_list(directory, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *entry = path_join(path, names.items[i]);
        if (!text_in(names.items[i], left_out) && !copy_entry(copy, entry, error))
            return false;
    }
    return true;
}

bool dependencies_copy(const struct host *host, const struct strings *hidden, const char *tree,
                       const char *path, struct error *error)
{
    return copy_folder(&(struct copy){host, hidden, tree, path}, path, error);
}
