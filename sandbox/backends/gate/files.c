/* Programs that make, change or remove the files that they are given. */
#include <string.h>

#include "base/file.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

/* `mkdir -p a/../b` makes `a` on the way. */
static void judge_mkdir(const struct gate_call *call, const struct gate_arguments *arguments)
{
    gate_writes_targets(call, arguments);
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *word = arguments->operands.items[i];
        for (const char *at = word;
             (at = strstr(at, "/..")) && gate_spend_on_text(call->scan, word); at++) {
            AUTO_FREE char *passed = xstrndup(word, (size_t)(at - word));
            AUTO_FREE char *real = gate_locate_directory(call, passed);
            if (!file_mode(real))
                gate_write(call, passed, WRITE_NAME);
        }
    }
}

static void judge_dd(const struct gate_call *call, const struct gate_arguments *arguments)
{
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *word = arguments->operands.items[i];
        if (text_after(word, "of="))
            gate_write(call, text_after(word, "of="), WRITE_FILE);
        else if (word_is_unseen(word) && !shell_is_assignment(word))
            gate_write(call, word, WRITE_FILE);
    }
}

static void judge_mktemp(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *template = gate_operand(arguments, 0);
    const char *directory = gate_option(arguments, "-p --tmpdir");
    AUTO_FREE char *usual = gate_variable(call->scan, "TMPDIR");
    if (!text_is_empty(directory))
        gate_write(call, directory, WRITE_THROUGH);
    else if (template && !directory && !gate_option(arguments, "-t"))
        gate_write(call, template, WRITE_NAME);
    else if (usual)
        gate_write(call, usual, WRITE_THROUGH | WRITE_LIKELY);
}

static void judge_split(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *prefix = gate_operand(arguments, 1);
    if (gate_option(arguments, "--filter"))
        gate_runs_unseen(call, "a filter");
    gate_write(call, prefix ? prefix : ".", WRITE_NAME);
}

const struct gate_program gate_files[] = {
    {"rm", gate_writes_targets, .how = WRITE_REMOVE, .recursive = "-r -R --recursive",
     .abbreviates = true},
    {"rmdir unlink", gate_writes_targets, .how = WRITE_REMOVE},
    {"shred", gate_writes_targets, .how = WRITE_THROUGH,
     .values = "-n -s --iterations --size --random-source"},
    {"mkdir", judge_mkdir, .how = WRITE_NAME, .values = "-m --mode", .abbreviates = true},
    {"mkfifo", gate_writes_targets, .how = WRITE_NAME, .values = "-m --mode"},
    {"mknod", gate_writes_first, .how = WRITE_NAME, .values = "-m --mode"},
    {"mktemp", judge_mktemp, .values = "-p --suffix", .unless = "-u --dry-run"},
    {"touch", gate_writes_targets, .how = WRITE_FILE,
     .values = "-d -r -t --date --reference --time", .flips_links = "-h --no-dereference",
     .abbreviates = true},
    {"truncate", gate_writes_targets, .how = WRITE_FILE, .values = "-s -r --size --reference",
     .abbreviates = true},
    {"fallocate", gate_writes_targets, .how = WRITE_FILE, .values = "-l -o --length --offset"},
    {"tee sponge", gate_writes_targets, .how = WRITE_FILE},
    {"dd", .judge = judge_dd},
    /* A mode such as -x looks like an option. */
    {"chmod", gate_writes_targets, .how = WRITE_THROUGH | WRITE_DISTURBS, .skip = 1,
     .values = "--reference", .instead = "--reference -r -w -x -X -s -t -u -g -o",
     .recursive = "-R --recursive", .abbreviates = true},
    {"chown chgrp", gate_writes_targets, .how = WRITE_THROUGH, .skip = 1,
     .values = "--reference --from", .instead = "--reference", .recursive = "-R --recursive",
     .flips_links = "-h --no-dereference", .abbreviates = true},
    {"chattr", gate_writes_targets, .how = WRITE_THROUGH, .values = "-v -p", .recursive = "-R"},
    {"setfacl", gate_writes_targets, .how = WRITE_THROUGH, .recursive = "-R --recursive",
     .values = "-m -M -x -X --modify --remove --set"},
    {"setfattr", gate_writes_targets, .how = WRITE_THROUGH, .values = "-n -v -x"},
    {"sort", .outputs = "-o --output -T --temporary-directory",
     .values = "-k -t -S --key --field-separator --buffer-size", .abbreviates = true},
    {"shuf", .outputs = "-o --output", .values = "-i -n"},
    {"iconv", .outputs = "-o --output", .values = "-f -t"},
    {"uniq", gate_writes_first, .how = WRITE_FILE, .skip = 1,
     .values = "-f -s -w --skip-fields --skip-chars --check-chars"},
    {"xxd", gate_writes_first, .how = WRITE_FILE, .skip = 1, .values = "-c -g -l -n -o -s"},
    {"split", judge_split,
     .values = "-a -b -C -l -n -t --bytes --lines --number --suffix-length --filter"},
    {"csplit", gate_writes_here, .outputs = "-f --prefix", .unless = "-f --prefix"},
    {"openssl", .outputs = "-out -keyout", .has_long_singles = true},
    {0},
};
