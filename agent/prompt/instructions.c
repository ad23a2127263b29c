#include "agent/prompt/instructions.h"

#include <string.h>

#include "agent/permissions/paths.h"
#include "agent/prompt/given_file.h"
#include "agent/prompt/imports.h"
#include "agent/prompt/skills.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"

enum {
    MAX_IMPORT_DEPTH = 4,
    MAX_FILES = 256,
    MAX_TOTAL_KIB = 512,
};

/* Returns true when the file is new, and there is room for it. */
static bool admit(struct instructions *instructions, const struct setup_file *file)
{
    if (strings_contain(&instructions->tried, file->real))
        return false;
    strings_add(&instructions->tried, file->real);
    if (instructions->names.count < MAX_FILES && instructions->size < MAX_TOTAL_KIB * KIB)
        return true;
    setup_file_notice(instructions->context, file,
                      "is not read: the instructions have reached their limit of %d files or %d "
                      "KiB; shorten those before it",
                      MAX_FILES, MAX_TOTAL_KIB);
    return false;
}

static bool is_copy(struct instructions *instructions, const struct setup_file *file)
{
    AUTO_FREE char *original = path_original(instructions->context->host, file->real);
    AUTO_FREE char *folder = path_parent(original);
    AUTO_FREE char *digest = sha256_hex(buffer_text(&file->text), file->text.length);
    AUTO_FREE char *copy = xformat("%s%s", digest, folder);
    if (strings_contain(&instructions->copies, copy))
        return true;
    strings_add(&instructions->copies, copy);
    return false;
}

/* Appends a file that was read, under `title`, and adds what it imports to `imported`. */
static void give(struct instructions *instructions, const struct setup_file *file,
                 const char *title, struct setup_files *imported, struct buffer *out)
{
    const struct context *context = instructions->context;
    const char *text = buffer_text(&file->text);
    if (!text[strspn(text, " \t\n")] || is_copy(instructions, file))
        return;
    size_t start = out->length;
    buffer_format(out, "\n%s, from %s:\n\n", title, file->path);
    bool is_whole = given_file_write(out, text);
    if (!is_whole)
        setup_file_notice(context, file, "is long, so the model gets only " GIVEN_FILE_KEPT);
    instructions->size += out->length - start;
    strings_add(&instructions->names, file->name);
    if (!instructions->sightings)
        instructions->sightings = json_array();
    json_array_append_new(instructions->sightings,
                          given_file_sighting(file->real, &file->bytes, is_whole));
    AUTO_FREE char *base = path_parent(file->real);
    imports_find(context, file, text, base, imported);
}

/* Imports are taken one depth at a time, so that a file counts at the least depth that it has. */
static void give_with_imports(struct instructions *instructions, const struct setup_file *file,
                              const char *title, struct buffer *out)
{
    const struct context *context = instructions->context;
    AUTO_FREE char *import_title = xformat("An import of %s", file->name);
    AUTO(setup_files) deeper = {0};
    give(instructions, file, title, &deeper, out);
    for (int depth = 1; deeper.count; depth++) {
        AUTO(setup_files) files = deeper;
        deeper = (struct setup_files){0};
        for (size_t i = 0; i < files.count; i++) {
            struct setup_file *import = &files.items[i];
            if (depth > MAX_IMPORT_DEPTH && !strings_contain(&instructions->tried, import->real))
                setup_file_notice(context, import, "is not read: imports nest only %d deep",
                                  MAX_IMPORT_DEPTH);
            else if (admit(instructions, import) &&
                     setup_file_read(context, import, GIVEN_FILE_LIMIT))
                give(instructions, import, import_title, &deeper, out);
            setup_file_release(import);
        }
    }
}

/* Returns true when the file is there, may be used, and is not empty. */
static bool add_file(struct instructions *instructions, const char *folder, const char *name,
                     enum setup_origin origin, const char *title, struct buffer *out)
{
    AUTO_FREE char *path = path_join(folder, name);
    AUTO(setup_file) file = {0};
    if (!setup_file_find(instructions->context, path, origin, &file))
        return false;
    if (!admit(instructions, &file))
        return true;
    if (!setup_file_read(instructions->context, &file, GIVEN_FILE_LIMIT))
        return false;
    give_with_imports(instructions, &file, title, out);
    return strspn(buffer_text(&file.text), " \t\n") < file.text.length;
}

static void add_rules(struct instructions *instructions, const char *folder, const char *title,
                      struct buffer *out)
{
    const struct context *context = instructions->context;
    AUTO_FREE char *path = path_join(folder, ".claude/rules");
    AUTO(setup_file) rules = {0};
    AUTO(setup_files) files = {0};
    if (setup_file_find(context, path, SETUP_PROJECT, &rules))
        setup_file_find_markdown(context, &rules, &files);
    for (size_t i = 0; i < files.count; i++) {
        AUTO(path_rule) rule = {.file = files.items[i], .base = xstrdup(folder)};
        files.items[i] = (struct setup_file){0};
        if (!path_rule_read(context, &rule))
            continue;
        if (rule.patterns.count) {
            instructions->rules =
                array_grow(instructions->rules, instructions->rule_count, sizeof(rule));
            instructions->rules[instructions->rule_count++] = rule;
            rule = (struct path_rule){0};
        } else if (admit(instructions, &rule.file)) {
            give_with_imports(instructions, &rule.file, title, out);
        }
    }
}

/* Git usually ignores this file, so a sub-agent's worktree lacks it, and the parent reads it. */
static void add_local_file(struct instructions *instructions, const char *folder, const char *title,
                           struct buffer *out)
{
    const struct context *own = instructions->context;
    AUTO_FREE char *original = path_original(own->host, folder);
    instructions->context = own->parent ? own->parent : own;
    add_file(instructions, original, "CLAUDE.local.md", SETUP_PROJECT, title, out);
    instructions->context = own;
}

/* CLAUDE.md may have brought the overridden file after all, as a link or an import. */
static void name_overridden(const struct instructions *instructions, const char *folder)
{
    AUTO_FREE char *path = path_join(folder, "AGENTS.md");
    AUTO(setup_file) file = {0};
    if (setup_file_find(instructions->context, path, SETUP_PROJECT, &file) &&
        !strings_contain(&instructions->tried, file.real))
        setup_file_notice(instructions->context, &file,
                          "is not read: AGENTS.override.md takes its place");
}

static void add_folder(struct instructions *instructions, const char *folder, struct buffer *out)
{
    static const char *const shared[] = {"CLAUDE.md", ".claude/CLAUDE.md", "DGC.md"};
    if (strings_contain(&instructions->folders, folder))
        return;
    strings_add(&instructions->folders, folder);
    const char *relative = path_below(folder, instructions->context->host->project);
    AUTO_FREE char *title = text_is_empty(relative)
                                ? xstrdup("The project's instructions")
                                : xformat("The project's instructions for %s/", relative);
    bool is_overridden =
        add_file(instructions, folder, "AGENTS.override.md", SETUP_PROJECT, title, out);
    if (!is_overridden)
        add_file(instructions, folder, "AGENTS.md", SETUP_PROJECT, title, out);
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        add_file(instructions, folder, shared[i], SETUP_PROJECT, title, out);
    add_rules(instructions, folder, title, out);
    add_local_file(instructions, folder, title, out);
    if (is_overridden)
        name_overridden(instructions, folder);
    if (!text_is_empty(relative))
        skills_name_nested(instructions->context, relative);
}

/* Adds each folder from the project's root down to `last`. */
static void add_folders(struct instructions *instructions, const char *last, struct buffer *out)
{
    const char *project = instructions->context->host->project;
    const char *relative = path_below(last, project);
    AUTO(strings) names = {0};
    AUTO_FREE char *folder = xstrdup(project);
    strings_split(&names, relative ? relative : "", "/");
    add_folder(instructions, folder, out);
    for (size_t i = 0; i < names.count; i++) {
        replace_text(&folder, path_join(folder, names.items[i]));
        add_folder(instructions, folder, out);
    }
}

/* A user who has a file of dgc's own has chosen what goes into it. */
static void add_personal(struct instructions *instructions, struct buffer *out)
{
    static const char *const own[] = {"AGENTS.md", "DGC.md"};
    static const char *const others[] = {".claude/CLAUDE.md", ".claude/rules", ".codex/AGENTS.md",
                                         ".codex/AGENTS.override.md"};
    const struct host *host = instructions->context->host;
    bool has_own = false;
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        AUTO_FREE char *path = path_join(host->state, own[i]);
        has_own = has_own || file_mode(path);
        add_file(instructions, host->state, own[i], SETUP_PERSONAL,
                 "The user's own instructions for every project", out);
    }
    for (size_t i = 0; !has_own && i < COUNT_OF(others); i++) {
        AUTO_FREE char *path = path_join(host->home, others[i]);
        if (file_mode(path) && !text_equal(host->home, host->project))
            context_notice_once(
                instructions->context,
                "~/%s is not read. To use it, put the line @~/%s%s in %s/AGENTS.md; an empty "
                "file there ends this notice.",
                others[i], others[i], file_is_directory(path) ? "/NAME.md" : "",
                host->state_as_given);
    }
}

/* Claude Code reads the folders above a project too. A personal file may have imported them. */
static void name_files_above(const struct instructions *instructions)
{
    static const char *const names[] = {"AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"};
    const struct host *host = instructions->context->host;
    AUTO_FREE char *folder = xstrdup(host->project);
    while (!host->parent && !text_equal(folder, "/")) {
        replace_text(&folder, path_parent(folder));
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            AUTO_FREE char *path = path_join(folder, names[i]);
            AUTO_FREE char *real = file_mode(path) ? route_real_path(path) : NULL;
            if (!real || strings_contain(&instructions->tried, real))
                continue;
            context_notice_once(instructions->context,
                                "%s is not read: it is above the project. To use it "
                                "everywhere, put the line @%s in %s/AGENTS.md.",
                                path, path, host->state_as_given);
        }
    }
}

void instructions_add_start(struct instructions *instructions, struct buffer *out)
{
    if (instructions->context->role == ROLE_REVIEW)
        return;
    add_personal(instructions, out);
    add_folders(instructions, instructions->context->host->directory, out);
    name_files_above(instructions);
    if (instructions->names.count > 1)
        buffer_add_text(out, "\nWhere these instructions differ, the project's outweigh the "
                             "user's own, and a deeper folder's outweigh those above it.\n");
}

void instructions_add_for(struct instructions *instructions, const char *path, struct buffer *out)
{
    const struct context *context = instructions->context;
    if (context->role == ROLE_REVIEW || !path_within(path, context->host->project))
        return;
    AUTO_FREE char *folder = path_parent(path);
    add_folders(instructions, folder, out);
    for (size_t i = 0; i < instructions->rule_count; i++) {
        const struct path_rule *rule = &instructions->rules[i];
        if (!path_rule_matches(rule, path) || !admit(instructions, &rule->file))
            continue;
        AUTO_FREE char *patterns = strings_join(&rule->written, ", ");
        AUTO_FREE char *title = xformat("The project's instructions for %s", patterns);
        give_with_imports(instructions, &rule->file, title, out);
    }
}

void instructions_release(struct instructions *instructions)
{
    strings_release(&instructions->names);
    json_release(&instructions->sightings);
    strings_release(&instructions->tried);
    strings_release(&instructions->folders);
    strings_release(&instructions->copies);
    for (; instructions->rule_count; instructions->rule_count--)
        path_rule_release(&instructions->rules[instructions->rule_count - 1]);
    free_pointer(&instructions->rules);
}
