/* Programs that pack, unpack or download. Most write into the working directory by default. */
#include <string.h>

#include "base/text.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

#define TAR_EXTRACTS "-x --extract --get"
#define TAR_PACKS "-c -r -u -A --create --append --update --concatenate --catenate --delete"
#define TAR_RUNS "-I -F --use-compress-program --to-command --info-script"

/* In `tar cfC a b`, the letters take their values from the following words in turn. */
static void judge_old_tar(const struct gate_call *call, const struct gate_arguments *arguments)
{
    AUTO(strings) words = {0};
    size_t next = 1;
    for (const char *letter = arguments->words->items[0]; *letter; letter++) {
        const char option[] = {'-', *letter, '\0'};
        strings_add(&words, option);
        if (word_listed(option, arguments->program->values) && next < arguments->words->count)
            strings_add(&words, arguments->words->items[next++]);
    }
    const struct strings rest = words_from(arguments->words, next);
    strings_extend(&words, &rest);
    gate_judge_by_table(call, gate_archives, "tar", &words);
}

/* tar's -C applies to the members, not the archive, and each -C starts from the one before. */
static void judge_tar_members(struct gate_call call, const struct gate_arguments *arguments)
{
    bool extracts =
        gate_option(arguments, TAR_EXTRACTS) && !gate_option(arguments, "-O --to-stdout");
    AUTO_FREE char *directory = NULL;
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (!word_listed(arguments->options.items[i], "-C --directory"))
            continue;
        if (extracts)
            gate_write(&call, arguments->values.items[i], WRITE_THROUGH);
        replace_text(&directory, gate_locate_directory(&call, arguments->values.items[i]));
        call.directory = directory;
    }
    const char *top = gate_option(arguments, "--one-top-level");
    if (extracts)
        gate_write(&call, text_is_empty(top) ? "." : top, WRITE_THROUGH);
    if (extracts && gate_option(arguments, "-P --absolute-names"))
        gate_report(call.scan, GATE_ASK, "tar -P would write wherever the archive says");
    if (gate_option(arguments, "--remove-files"))
        gate_write_each(&call, &arguments->operands, WRITE_REMOVE | WRITE_TREE);
}

static void judge_tar(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *first = arguments->words->count ? arguments->words->items[0] : "";
    if (*first && *first != '-') {
        if (word_is_unseen(first))
            gate_write(call, first, WRITE_FILE);
        else
            judge_old_tar(call, arguments);
        return;
    }
    const char *archive = gate_option(arguments, "-f --file");
    const char *snapshot = gate_option(arguments, "-g --listed-incremental");
    const char *helper = gate_option(arguments, TAR_RUNS);
    bool packs = gate_option(arguments, TAR_PACKS) != NULL;
    if (packs && archive && !text_equal(archive, "-"))
        gate_write(call, archive, WRITE_FILE);
    if (packs && snapshot)
        gate_write(call, snapshot, WRITE_FILE);
    if (helper)
        call->scan->judge_script(call, helper);
    if (gate_option(arguments, "--checkpoint-action"))
        gate_runs_unseen(call, "an action at each checkpoint");
    judge_tar_members(*call, arguments);
}

/* A compressor writes its result beside the operand, and removes the operand. */
static void judge_compressor(const struct gate_call *call, const struct gate_arguments *arguments)
{
    for (size_t i = 0; i < arguments->operands.count; i++) {
        if (!text_equal(arguments->operands.items[i], "-"))
            gate_write(call, arguments->operands.items[i], gate_how(arguments));
    }
}

static void judge_zip(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct strings members = words_from(&arguments->operands, 1);
    gate_writes_first(call, arguments);
    if (gate_option(arguments, "-m --move"))
        gate_write_each(call, &members, WRITE_REMOVE | WRITE_TREE);
}

static void judge_ar(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct strings *words = arguments->words;
    if (words->count < 2)
        return;
    if (strchr(words->items[0], 'x'))
        gate_writes_here(call, arguments);
    else if (strpbrk(words->items[0], "dmqrs$"))
        gate_write(call, words->items[1], WRITE_FILE);
}

static void judge_cpio(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *archive = gate_option(arguments, "-F --file");
    if (gate_option(arguments, "-i --extract"))
        gate_writes_here(call, arguments);
    else if (archive)
        gate_write(call, archive, WRITE_FILE);
    else
        gate_write_each(call, &arguments->operands, WRITE_THROUGH);
}

const struct gate_program gate_archives[] = {
    {"tar gtar bsdtar", judge_tar, .outputs = "--index-file",
     .values = "-f -C -g -b -H -K -L -N -T -V -X --file --directory --listed-incremental --exclude "
               "--exclude-from --files-from --transform --strip-components --format --owner "
               "--group --mode --mtime --checkpoint-action " TAR_RUNS,
     .flags = TAR_EXTRACTS " " TAR_PACKS " --list --checkpoint --to-stdout --absolute-names "
                           "--remove-files --one-top-level",
     .abbreviates = true},
    {"unzip", gate_writes_here, .outputs = "-d", .values = "-P",
     .unless = "-d -l -t -p -c -v -z -Z"},
    {"zip", judge_zip, .how = WRITE_FILE, .outputs = "-O --out -b", .values = "-n -P -t -x -i"},
    {"gzip gunzip bzip2 bunzip2 xz unxz lzma unlzma pigz compress uncompress", judge_compressor,
     .how = WRITE_NAME, .values = "-S -T --suffix --threads", .recursive = "-r --recursive",
     .unless = "-c -t -l --stdout --to-stdout --test --list"},
    {"zstd unzstd", judge_compressor, .how = WRITE_NAME, .outputs = "-o", .values = "-D",
     .recursive = "-r", .unless = "-o -c -t -l --stdout --test --list"},
    {"ar", .judge = judge_ar},
    {"cpio", judge_cpio, .directories = "-D --directory", .outputs = "-O",
     .values = "-F -H -I -R --file --format", .unless = "-t --list --to-stdout"},
    {"curl", gate_writes_here, .directories = "--output-dir",
     .outputs = "-o -D -c --output --dump-header --cookie-jar --trace --trace-ascii --stderr "
                "--etag-save --libcurl --hsts --alt-svc",
     .values = "-A -b -C -d -e -E -F -H -K -m -P -Q -r -t -T -u -U -w -x -X -y -Y -z --data "
               "--data-raw --data-binary --header --request --user --write-out",
     .when = "-O --remote-name --remote-name-all"},
    {"wget", gate_writes_here,
     .outputs = "-O -o -a -P --output-document --output-file --append-output --directory-prefix "
                "--save-cookies",
     .values = "-A -B -D -e -i -I -l -n -Q -R -t -T -U -w -X --header --post-data",
     .unless = "-O -P --output-document --directory-prefix --spider"},
    {0},
};
