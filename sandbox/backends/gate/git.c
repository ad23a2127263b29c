/*
 * Which subcommands of git write, and where. One that is not known to only read is taken to write.
 */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/expansion.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

#define LISTS "-l --list --contains --no-contains --merged --no-merged --points-at"

static void write_variable(const struct gate_call *call, const char *name)
{
    AUTO_FREE char *value = gate_variable(call->scan, name);
    if (value)
        gate_write(call, value, WRITE_THROUGH);
}

static void write_repository(const struct gate_call *call, const struct gate_arguments *arguments)
{
    (void)arguments;
    gate_write(call, ".", WRITE_THROUGH);
    write_variable(call, "GIT_DIR");
    write_variable(call, "GIT_WORK_TREE");
    write_variable(call, "GIT_INDEX_FILE");
}

static void write_own_config(const struct gate_call *call)
{
    AUTO_FREE char *top = gate_locate_directory(call, ".");
    for (; *top && !text_equal(top, "/"); replace_text(&top, path_parent(top))) {
        AUTO_FREE char *git = path_join(top, ".git");
        AUTO_FREE char *config = path_join(git, "config");
        AUTO_FREE char *word = word_from_text(config);
        if (file_is_directory(git))
            gate_write(call, word, WRITE_THROUGH);
        if (file_mode(git))
            return;
    }
}

/* Without a name, `git branch` and `git tag` list. */
static void judge_names(const struct gate_call *call, const struct gate_arguments *arguments)
{
    bool tracks = gate_option(arguments, "-u --set-upstream-to --unset-upstream");
    if (arguments->operands.count || tracks)
        write_repository(call, arguments);
    if (tracks && text_ends_with(call->program, "branch"))
        write_own_config(call);
}

static void judge_actions(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *action = gate_operand(arguments, 0);
    if (action && !word_listed(action, "list show status summary get-url log ls-files env version"))
        write_repository(call, arguments);
}

static void judge_remote(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *action = gate_operand(arguments, 0);
    judge_actions(call, arguments);
    if (action && word_listed(action, "add rename remove rm set-url set-branches"))
        write_own_config(call);
}

static void judge_reflog(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *action = gate_operand(arguments, 0);
    if (action && (word_is_unseen(action) || word_listed(action, "expire delete drop write")))
        write_repository(call, arguments);
}

static void judge_symbolic_ref(const struct gate_call *call, const struct gate_arguments *arguments)
{
    if (arguments->operands.count > 1 || gate_option(arguments, "-d --delete"))
        write_repository(call, arguments);
}

static void judge_stash(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *action = gate_operand(arguments, 0);
    if (!action || !word_listed(action, "list show"))
        write_repository(call, arguments);
}

static void judge_submodule(const struct gate_call *call, const struct gate_arguments *arguments)
{
    judge_actions(call, arguments);
    if (text_equal(gate_operand(arguments, 0), "foreach"))
        gate_runs_unseen(call, "a command in each submodule");
}

static void judge_worktree(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *action = gate_operand(arguments, 0);
    const struct strings paths = gate_targets(arguments);
    judge_actions(call, arguments);
    if (text_equal(action, "add"))
        gate_writes_first(call, arguments);
    else if (action && word_listed(action, "move remove"))
        gate_write_each(call, &paths, WRITE_THROUGH | WRITE_TREE | WRITE_DISTURBS);
}

static void judge_bundle(const struct gate_call *call, const struct gate_arguments *arguments)
{
    if (text_equal(gate_operand(arguments, 0), "create"))
        gate_writes_first(call, arguments);
}

/* Judges `init` and `clone`, which make a repository in the directory named, or else here. */
static void judge_new(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *directory = gate_operand(arguments, arguments->program->skip);
    gate_write(call, directory ? directory : ".", WRITE_THROUGH);
    write_variable(call, "GIT_DIR");
}

static void judge_paths(const struct gate_call *call, const struct gate_arguments *arguments)
{
    write_repository(call, arguments);
    gate_write_each(call, &arguments->operands, WRITE_REMOVE | WRITE_LIKELY);
}

static bool changes_config(const struct gate_arguments *arguments)
{
    const char *first = gate_operand(arguments, 0);
    if (gate_option(arguments, "-e --edit --unset --unset-all --remove-section") ||
        text_equal(first, "edit"))
        return true;
    return arguments->operands.count > 1 && !word_listed(first, "get list");
}

static void judge_config(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *file = gate_option(arguments, "-f --file");
    AUTO(strings) global = {0};
    if (!changes_config(arguments))
        return;
    if (file) {
        gate_write(call, file, WRITE_THROUGH);
    } else if (gate_option(arguments, "--system")) {
        gate_write(call, "/etc/gitconfig", WRITE_THROUGH);
    } else if (gate_option(arguments, "--global")) {
        gate_expand(call->scan, "~/.gitconfig", &global);
        gate_write_each(call, &global, WRITE_THROUGH);
    } else {
        write_repository(call, arguments);
        write_own_config(call);
    }
}

static const struct gate_program subcommands[] = {
    {"status grep blame annotate shortlog describe help version var rev-parse rev-list ls-files "
     "ls-tree ls-remote cat-file show-ref show-branch for-each-ref merge-base name-rev cherry "
     "check-ignore check-attr check-ref-format count-objects fsck verify-commit verify-tag "
     "verify-pack",
     .judge = NULL},
    {"log show diff diff-tree diff-files diff-index range-diff whatchanged", .outputs = "--output"},
    {"archive", .outputs = "-o --output"},
    {"format-patch", gate_writes_here, .outputs = "-o --output-directory --output",
     .unless = "-o --output-directory --output --stdout"},
    {"bundle", judge_bundle, .how = WRITE_FILE, .skip = 1},
    {"init", judge_new, .outputs = "--separate-git-dir",
     .values = "-b --initial-branch --template --object-format"},
    {"clone", judge_new, .skip = 1, .outputs = "--separate-git-dir",
     .values = "-b -c -j -o -u --branch --config --depth --filter --jobs --origin --reference "
               "--template --shallow-since --upload-pack"},
    {"config", judge_config, .values = "-f --file --type --default",
     .unless = "-l --list --get --get-all --get-regexp --get-urlmatch"},
    {"branch tag", judge_names, .values = "--format --sort", .unless = LISTS},
    {"notes lfs", .judge = judge_actions},
    {"remote", .judge = judge_remote},
    {"reflog", .judge = judge_reflog},
    {"symbolic-ref", .judge = judge_symbolic_ref},
    {"stash", .judge = judge_stash},
    {"submodule", .judge = judge_submodule},
    {"worktree", judge_worktree, .how = WRITE_THROUGH, .skip = 1, .values = "-b -B --reason"},
    {"mv rm clean", judge_paths, .values = "-e", .unless = "-n --dry-run"},
    {"apply", write_repository, .outputs = "--directory", .unless = "--check"},
    {"checkout-index", write_repository, .outputs = "--prefix"},
    {"hash-object", write_repository, .when = "-w"},
    {0},
};

static void assign_option(const struct gate_call *call, const char *name, const char *value)
{
    AUTO_FREE char *assignment = value ? xformat("%s=%s", name, value) : NULL;
    if (assignment)
        gate_assign(call->scan, assignment);
}

static void judge_git(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *name = gate_operand(arguments, 0);
    if (!name)
        return;
    for (size_t i = 0; i < arguments->values.count; i++) {
        if (text_after(arguments->values.items[i], "alias."))
            gate_runs_unseen(call, "an alias");
    }
    if (word_is_unseen(name))
        gate_runs_unseen(call, "a subcommand that is put together first");
    struct gate_scan *scan = call->scan;
    AUTO(strings) before = {0};
    strings_extend(&before, &scan->assigned);
    assign_option(call, "GIT_DIR", gate_option(arguments, "--git-dir"));
    assign_option(call, "GIT_WORK_TREE", gate_option(arguments, "--work-tree"));
    AUTO_FREE char *shown = word_excerpt(name);
    AUTO_FREE char *program = xformat("git %s", shown);
    const struct gate_call named = {scan, call->directory, program, NULL};
    const struct strings rest = words_from(&arguments->operands, 1);
    if (!gate_judge_by_table(&named, subcommands, name, &rest))
        write_repository(&named, arguments);
    gate_restore(scan, &before);
}

const struct gate_program gate_git[] = {
    {"git", judge_git, .directories = "-C",
     .values = "-c --git-dir --work-tree --namespace --config-env", .stops_early = true},
    {0},
};
