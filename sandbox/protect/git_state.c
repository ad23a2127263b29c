#include "sandbox/protect/git_state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define STEP_MEND "mend"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

static const char spoiled[] = "was removed or spoiled, so that git would pass over its repository";

/* A link through /proc may lead git elsewhere than dgc. */
static bool is_sound_link(const char *path)
{
    AUTO(route) route = {0};
    return route_find(&route, path, NULL) && S_ISDIR(route.mode) &&
           !route_touches(&route, "/proc") && !route_touches(&route, "/dev") &&
           access(path, X_OK) == 0;
}

static void mend_directory(struct inspection *inspection, const char *git_dir, const char *name)
{
    AUTO_FREE char *path = path_join(git_dir, name);
    mode_t mode = file_mode(path);
    if (S_ISDIR(mode) ? (mode & S_IXUSR) != 0 : S_ISLNK(mode) && is_sound_link(path))
        return;
    /* No command can remove the repository itself for good, so that is the user's doing. */
    AUTO_CLOSE int parent = inspection_unlock(git_dir);
    if (parent < 0 && errno == ENOENT)
        return;
    mode = file_mode(path);
    if (mode && !S_ISDIR(mode))
        inspection_set_aside(inspection, path, "is no directory");
    bool made = !S_ISDIR(mode) && mkdirat(parent, name, 0777) == 0;
    AUTO_CLOSE int directory = inspection_unlock(path);
    inspection->findings++;
    strings_format(inspection->notices, "%s %s. %s", path, spoiled,
                   directory < 0 ? "Look at the project before you run git in it."
                   : made        ? "An empty directory took its place."
                                 : "It was unlocked.");
}

static void mend(struct noted_checkout *noted, struct inspection *inspection, const char *git_dir)
{
    mend_directory(inspection, git_dir, "objects");
    mend_directory(inspection, git_dir, "refs");
    const char *head = survey_memory_head(inspection->plan->memory, git_dir);
    if (head) {
        replace_text(&noted->head, xstrdup(head));
        return;
    }
    if (!file_mode(git_dir))
        return;
    AUTO_FREE char *path = path_join(git_dir, "HEAD");
    AUTO(buffer) before = {0};
    buffer_add_text(&before, noted->head);
    inspection_replace(inspection, path, spoiled, &before);
}

void git_state_mend(struct git_state *state, struct inspection *inspection)
{
    struct plan *plan = inspection->plan;
    if (!survey_step_begin(plan, STEP_MEND))
        return;
    for (size_t i = 0; i < state->count; i++) {
        const struct checkout *checkout = &inspection->trusted->checkouts[i];
        size_t before = inspection->findings;
        if (!state->checkouts[i].head || !watcher_begin_part(plan->memory->watcher, checkout->tree))
            continue;
        mend(&state->checkouts[i], inspection, checkout->git_dir);
        survey_step_end(plan, inspection->findings == before);
    }
    survey_step_end(plan, true);
}

/* A line that starts with no letter is a comment, or one that git refuses. */
static bool is_harmless_step(const char *line)
{
    static const char *const steps[] = {
        "pick",  "p",     "reword",     "r",    "edit",   "e",     "squash", "s",     "fixup",
        "f",     "break", "b",          "drop", "d",      "label", "l",      "reset", "t",
        "merge", "m",     "update-ref", "u",    "revert", "noop",  "",       NULL};
    line += strspn(line, " \t\r");
    AUTO_FREE char *step = xstrndup(line, strspn(line, LOWER_CASE "-"));
    return text_in(step, steps);
}

/* Git runs any other strategy as a program. */
static bool is_harmless_strategy(const char *name)
{
    static const char *const built_in[] = {"ort",  "recursive", "resolve", "octopus",
                                           "ours", "subtree",   NULL};
    return text_in(name, built_in);
}

/* The options are a config file, of which git writes one setting to a line. */
static bool is_harmless_option(const char *line)
{
    line += strspn(line, " \t");
    AUTO_FREE char *name = xstrndup(line, strspn(line, LOWER_CASE "-"));
    const char *value = text_after(line + strlen(name), " = ");
    if (!value || !*name)
        return text_equal(line, "[options]");
    return text_equal(name, "strategy") ? is_harmless_strategy(value) : !strchr(value, '\\');
}

static const struct {
    const char *name;
    bool (*is_harmless)(const char *line);
} step_files[] = {
    {"rebase-merge/git-rebase-todo", is_harmless_step},
    {"rebase-merge/strategy", is_harmless_strategy},
    {"sequencer/opts", is_harmless_option},
};

/* Returns false if a file is there but cannot be read as lines of text. */
static bool read_lines(const char *path, struct strings *lines)
{
    AUTO(buffer) content = {0};
    if (!file_read_at(AT_FDCWD, path, 64 * MIB, &content, NULL))
        return file_is_missing(errno);
    strings_split(lines, buffer_text(&content), "\n");
    return strlen(buffer_text(&content)) == content.length;
}

static void note_steps(struct strings *steps, const char *git_dir)
{
    for (size_t i = 0; i < COUNT_OF(step_files); i++) {
        AUTO_FREE char *path = path_join(git_dir, step_files[i].name);
        AUTO(strings) lines = {0};
        read_lines(path, &lines);
        for (size_t j = 0; j < lines.count; j++) {
            if (!step_files[i].is_harmless(lines.items[j]))
                strings_format(steps, "%s\n%s", path, lines.items[j]);
        }
    }
}

static void note(struct noted_checkout *noted, const struct inspection *inspection,
                 const struct checkout *checkout)
{
    bool is_writable = inspection_covers(inspection, checkout->git_dir);
    const char *head = is_writable && checkout->is_direct
                           ? survey_memory_head(inspection->plan->memory, checkout->git_dir)
                           : NULL;
    if (head && !noted->head)
        survey_step_expire(inspection->plan, STEP_MEND);
    replace_text(&noted->head, xstrdup(head));
    strings_release(&noted->steps);
    if (is_writable)
        note_steps(&noted->steps, checkout->git_dir);
}

/* Only a survey changes the checkouts, and after one every part of this step is due. */
void git_state_note(struct git_state *state, const struct inspection *inspection)
{
    struct plan *plan = inspection->plan;
    if (!survey_step_begin(plan, "note"))
        return;
    if (state->count != inspection->trusted->count) {
        git_state_release(state);
        state->count = inspection->trusted->count;
        state->checkouts = xcalloc(state->count + 1, sizeof(*state->checkouts));
    }
    for (size_t i = 0; i < state->count; i++) {
        const struct checkout *checkout = &inspection->trusted->checkouts[i];
        if (!watcher_begin_part(plan->memory->watcher, checkout->tree))
            continue;
        note(&state->checkouts[i], inspection, checkout);
        survey_step_end(plan, true);
    }
    survey_step_end(plan, true);
}

static bool was_noted(const struct git_state *state, const char *step)
{
    for (size_t i = 0; i < state->count; i++) {
        if (strings_contain(&state->checkouts[i].steps, step))
            return true;
    }
    return false;
}

static void disarm_steps(const struct git_state *state, struct inspection *inspection,
                         const char *path, bool (*is_harmless)(const char *line))
{
    AUTO(strings) lines = {0};
    AUTO(buffer) kept = {0};
    bool is_armed = !read_lines(path, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_FREE char *step = xformat("%s\n%s", path, lines.items[i]);
        if (is_harmless(lines.items[i]) || was_noted(state, step))
            buffer_format(&kept, "%s\n", lines.items[i]);
        else
            is_armed = true;
    }
    if (is_armed)
        inspection_replace(inspection, path, "would have git run a program when it continues",
                           is_harmless == is_harmless_strategy ? NULL : &kept);
}

void git_state_disarm(const struct git_state *state, struct inspection *inspection,
                      const char *git_dir)
{
    AUTO_FREE char *folder = NULL;
    mode_t mode = 0;
    for (size_t i = 0; inspection_covers(inspection, git_dir) && i < COUNT_OF(step_files); i++) {
        AUTO_FREE char *path = path_join(git_dir, step_files[i].name);
        if (!folder || !path_within(path, folder)) {
            replace_text(&folder, path_parent(path));
            mode = file_mode(folder);
            if (S_ISLNK(mode))
                inspection_set_aside(inspection, folder, "is a link, which git never makes there");
        }
        /* The user may have begun it while every job slept. */
        const struct loose_memory *loose = &inspection->plan->memory->loose;
        if (S_ISDIR(mode) &&
            !(loose_changed_while_idle(loose, folder) && loose_changed_while_idle(loose, path)))
            disarm_steps(state, inspection, path, step_files[i].is_harmless);
    }
}

void git_state_release(struct git_state *state)
{
    for (; state->count; state->count--) {
        free(state->checkouts[state->count - 1].head);
        strings_release(&state->checkouts[state->count - 1].steps);
    }
    free_pointer(&state->checkouts);
}
