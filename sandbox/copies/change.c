#include "sandbox/copies/change.h"

#include <string.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/route.h"
#include "base/sha256.h"
#include "base/text.h"
#include "sandbox/git/layout.h"
#include "sandbox/git/programs.h"

enum {
    SHORT_VALUE = 100,
    MAX_SHOWN_BYTES = 256 << 10,
};

static const char *shorten(const char *path, const struct host *host)
{
    const char *relative = path_below(path, host->project);
    return text_is_empty(relative) ? path : relative;
}

char *change_label(const struct private_change *change, const struct host *host)
{
    if (change->kind == CHANGE_FILE)
        return path_join(shorten(change->copy.place, host), change->name);
    return xstrdup(change->name);
}

/* The quotes of JSON keep a value on its line. The caller frees the result. */
static char *quote_values(const json_t *list)
{
    AUTO(strings) quoted = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        AUTO_JSON json_t *text = json_text(json_string_value(json_array_get(list, i)));
        strings_push(&quoted, json_to_line(text));
    }
    return strings_join(&quoted, ", ");
}

static void add_setting(const struct private_change *change, const struct host *host, size_t limit,
                        struct buffer *out)
{
    AUTO_FREE char *before = quote_values(change->before);
    AUTO_FREE char *after = quote_values(change->after);
    AUTO_FREE char *old = text_first_line(before, limit);
    AUTO_FREE char *value = text_first_line(after, limit);
    buffer_format(out, "%s/%s: %s", shorten(change->copy.place, host), change->file, change->name);
    buffer_format(out, *value ? " = %s" : " is removed%s", value);
    if (change->kind == CHANGE_REMOTE)
        buffer_add_text(out, " (a command's remote: your git has it, but no branch tracks it)");
    else if (*old)
        buffer_format(out, " (yours is %s)", old);
    buffer_add_char(out, '\n');
}

void change_add_line(const struct private_change *change, const struct host *host,
                     struct buffer *out)
{
    AUTO_FREE char *label = change_label(change, host);
    if (change->kind != CHANGE_FILE)
        add_setting(change, host, SHORT_VALUE, out);
    else if (change->entry.kind == ENTRY_ABSENT)
        buffer_format(out, "%s is removed\n", label);
    else
        buffer_format(out, "%s is %s\n", label, change->old.kind ? "changed" : "new");
}

/* Each line is marked, so that a file cannot pass its text off as dgc's. */
static void add_content(const struct folder_entry *entry, struct buffer *out)
{
    const struct buffer *content = &entry->content;
    if (entry->kind == ENTRY_ABSENT)
        return;
    if (content->length > MAX_SHOWN_BYTES) {
        AUTO_FREE char *digest = sha256_hex(content->data, content->length);
        buffer_format(out, "  NOT SHOWN: %zu bytes, with the SHA-256 %s\n", content->length,
                      digest);
        return;
    }
    if (entry->kind == ENTRY_LINK)
        buffer_add_text(out, "  It is a link to:\n");
    for (size_t i = 0; i < content->length; i++) {
        if (!i || content->data[i - 1] == '\n')
            buffer_add_text(out, "  | ");
        if (content->data[i])
            buffer_add_char(out, content->data[i]);
        else
            buffer_add_text(out, "^@");
    }
    buffer_end_line(out);
}

static void add_file(const char *folder, const char *name, const struct host *host,
                     struct buffer *out)
{
    AUTO_FREE char *path = path_join(folder, name);
    AUTO(folder_entry) entry = {0};
    AUTO(error) error = {0};
    buffer_format(out, "  It makes git use %s:\n", shorten(path, host));
    if (folder_read(folder, name, &entry, &error))
        add_content(&entry, out);
    else
        buffer_format(out, "  NOT SHOWN: %s\n", error.message);
}

static void add_target(const char *path, const struct host *host, struct buffer *out)
{
    AUTO_FREE char *parent = path_parent(path);
    if (!S_ISDIR(file_mode(path))) {
        add_file(parent, path_name(path), host, out);
        return;
    }
    AUTO(error) error = {0};
    AUTO_JSON json_t *listing = folder_scan(path, NULL, false, &error);
    if (!listing)
        buffer_format(out, "  NOT SHOWN: %s: %s\n", shorten(path, host), error.message);
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (listing, name, entry)
        add_file(path, name, host, out);
}

static void add_real(const char *name, const char *base, const struct host *host, bool as_folder,
                     struct strings *paths)
{
    AUTO_FREE char *path = path_expand(git_path_value(name), base, host->home);
    AUTO_FREE char *real = route_real_path(path);
    if (real && path_within(real, host->project) && file_is_directory(real) == as_folder)
        strings_add_once(paths, real);
}

static void find_named(const struct private_change *change, const char *value, const char *tree,
                       const struct host *host, struct strings *paths)
{
    AUTO_FREE char *copy = xstrdup(value);
    const struct git_setting setting = {change->name, .value = copy};
    AUTO(git_programs) programs = {0};
    if (text_equal(change->name, "core.hookspath"))
        add_real(value, tree, host, true, paths);
    else if (glob_match_text("include*.path", change->name))
        add_real(value, change->copy.place, host, false, paths);
    else
        git_programs_add_setting(&programs, &setting);
    strings_extend(&programs.commands, &programs.operands);
    strings_extend(&programs.commands, &programs.guesses);
    for (size_t i = 0; i < programs.commands.count; i++)
        add_real(programs.commands.items[i], tree, host, false, paths);
}

void change_find_targets(const struct private_change *change, const struct host *host,
                         struct strings *paths)
{
    const char *place = change->copy.place;
    if (change->kind == CHANGE_FILE) {
        AUTO_FREE char *file = path_join(place, change->name);
        AUTO_FREE char *folder = path_parent(file);
        if (change->entry.kind == ENTRY_LINK)
            add_real(buffer_text(&change->entry.content), folder, host, false, paths);
        return;
    }
    AUTO_FREE char *tree = git_configured_tree(place);
    if (!tree)
        tree = path_within(place, host->project) ? path_parent(place) : xstrdup(host->project);
    for (size_t i = 0; i < json_array_size(change->after); i++)
        find_named(change, json_string_value(json_array_get(change->after, i)), tree, host, paths);
}

void change_add_whole(const struct private_change *change, const struct host *host,
                      struct buffer *out)
{
    if (change->kind == CHANGE_FILE)
        change_add_line(change, host, out);
    else
        add_setting(change, host, SIZE_MAX, out);
    add_content(&change->entry, out);
    AUTO(strings) targets = {0};
    change_find_targets(change, host, &targets);
    for (size_t i = 0; i < targets.count; i++)
        add_target(targets.items[i], host, out);
}

void private_change_release(struct private_change *change)
{
    copy_release(&change->copy);
    free_pointer(&change->name);
    json_release(&change->before);
    json_release(&change->after);
    folder_entry_release(&change->old);
    folder_entry_release(&change->entry);
}
