/* Programs that edit files in place, or have a small language that can write. */
#include <string.h>

#include "base/text.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

#define SED_SCRIPTS "-e --expression"
#define SED_IN_PLACE "-i -I --in-place"

/* Returns what follows the next `delimiter` that has no backslash before it. */
static const char *skip_past(const char *at, char delimiter)
{
    for (; *at && *at != delimiter; at++) {
        if (at[0] == '\\' && at[1])
            at++;
    }
    return *at ? at + 1 : at;
}

/*
 * Returns what follows the command, address or separator at `at`. Of the flags of `s`, it stops at
 * `w` and `e`, which are then read as commands.
 */
static const char *skip_sed_piece(const char *at)
{
    char letter = *at++;
    if (letter == '/')
        return skip_past(at, letter);
    if (letter == '\\' && *at)
        return skip_past(at + 1, *at);
    if (strchr("sy", letter) && *at) {
        const char *flags = skip_past(skip_past(at + 1, *at), *at);
        return flags + strspn(flags, "gpiImM0123456789");
    }
    if (strchr("aicrR#", letter))
        return skip_past(at, '\n');
    return strchr(":btT", letter) ? at + strcspn(at, ";\n") : at;
}

static void judge_sed_script(const struct gate_call *call, const char *word)
{
    AUTO_FREE char *script = word_text(word);
    /* The names of variables would be read as commands. */
    if (word_is_unseen(word))
        return;
    for (const char *at = script; *at; at = skip_sed_piece(at)) {
        if (*at == 'e') {
            gate_runs_unseen(call, "a command from its script");
        } else if (*at == 'w' || *at == 'W') {
            at += 1 + strspn(at + 1, " \t");
            AUTO_FREE char *name = xstrndup(at, strcspn(at, "\n"));
            AUTO_FREE char *file = word_from_text(name);
            gate_write(call, file, WRITE_FILE);
            at += strlen(name);
            if (!*at)
                return;
        }
    }
}

static void judge_sed(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *suffix = gate_option(arguments, SED_IN_PLACE);
    /* BSD's sed takes the suffix as a word of its own, which is mostly empty. */
    size_t next = suffix && text_equal(gate_operand(arguments, 0), "");
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (word_listed(arguments->options.items[i], SED_SCRIPTS))
            judge_sed_script(call, arguments->values.items[i]);
    }
    const char *script = gate_operand(arguments, next);
    if (script && !gate_option(arguments, SED_SCRIPTS " -f --file")) {
        judge_sed_script(call, script);
        /* A variable that stands alone may hold the files too. */
        if (arguments->operands.count > next + 1 || !word_is_unseen(script))
            next++;
    }
    if (!suffix)
        return;
    const struct strings files = words_from(&arguments->operands, next);
    gate_write_each(call, &files, gate_how(arguments));
    if (strchr(suffix, '/'))
        gate_write(call, suffix, WRITE_NAME);
}

/* A `>` or `|` in a print statement redirects, unless it is in a string or in parentheses. */
static bool awk_may_write(const char *code)
{
    bool in_print = false;
    int depth = 0;
    for (const char *at = code; *at;) {
        char character = *at++;
        if (character == '"' && in_print) {
            at = skip_past(at, '"');
        } else if (character == 'p' && text_after(at, "rint")) {
            in_print = true;
            depth = 0;
        } else if (strchr(";}", character)) {
            in_print = false;
        } else if (strchr("()", character)) {
            depth += character == '(' ? 1 : -1;
        } else if (in_print && depth <= 0 && strchr(">|", character)) {
            return true;
        }
    }
    return strstr(code, "system(") || strstr(code, "system (") ||
           (strstr(code, "getline") && strchr(code, '|'));
}

static void judge_awk(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *code = gate_option(arguments, "-e --source");
    const struct strings files = gate_targets(arguments);
    if (!gate_option(arguments, arguments->program->instead))
        code = gate_operand(arguments, 0);
    if (code && awk_may_write(code))
        gate_runs_unseen(call, "inline code");
    if (text_equal(gate_option(arguments, "-i --include"), "inplace"))
        gate_write_each(call, &files, WRITE_NAME);
}

static void judge_patch(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *file = gate_operand(arguments, 0);
    gate_write(call, file ? file : ".", WRITE_THROUGH);
}

static void judge_editor(const struct gate_call *call, const struct gate_arguments *arguments)
{
    gate_runs_unseen(call, "editing commands");
    gate_writes_targets(call, arguments);
}

const struct gate_program gate_editors[] = {
    {"sed gsed", judge_sed, .how = WRITE_REMOVE,
     .values = SED_SCRIPTS " -f -l --file --line-length", .attached = SED_IN_PLACE,
     .flips_links = "--follow-symlinks", .abbreviates = true},
    {"awk gawk mawk nawk", judge_awk, .skip = 1, .instead = "-f -e --file --source",
     .values = "-f -e -F -v -i --file --source --include", .stops_early = true},
    {"patch", judge_patch, .directories = "-d --directory",
     .outputs = "-o -r --output --reject-file",
     .values = "-B -D -F -g -i -p -V -Y -z --input --strip", .unless = "-o --output --dry-run",
     .abbreviates = true},
    {"ed ex vi vim nvim", judge_editor, .how = WRITE_FILE, .values = "-c -p -S -u --cmd"},
    {"dos2unix unix2dos", gate_writes_targets, .how = WRITE_NAME, .unless = "-i --info"},
    {"clang-format", gate_writes_targets, .how = WRITE_THROUGH, .when = "-i",
     .has_long_singles = true},
    {"gofmt shfmt prettier", gate_writes_targets, .how = WRITE_THROUGH, .when = "-w --write"},
    {0},
};
