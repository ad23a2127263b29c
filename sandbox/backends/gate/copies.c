/* Programs that take sources and a destination, which may be a directory to put them in. */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

#define INTO "-t --target-directory"
#define ONTO "-T --no-target-directory"

enum result {
    MAKES_FILE,
    /* Links in the source arrive as links. */
    MAKES_COPY,
    MAKES_LINK,
    MAKES_LINK_FROM_HERE,
};

struct transfer {
    const struct gate_call *call;
    /* The source operands. The list is a view, and is not released. */
    struct strings sources;
    const char *destination;
    unsigned how;
    enum result result;
    /* Options say whether the destination is the directory to fill, or the new name itself. */
    bool is_into;
    bool is_onto;
    bool replaces_link;
    /* A source keeps its whole path below the destination. */
    bool keeps_parents;
    /* A source that ends in a slash stands for what is in it. */
    bool slash_means_content;
};

/* The names that a transfer makes, and at the same index each one's source, or GATE_UNKNOWN. */
struct arrivals {
    struct strings paths;
    struct strings sources;
};

static void arrivals_release(struct arrivals *arrivals)
{
    strings_release(&arrivals->paths);
    strings_release(&arrivals->sources);
}

/* Returns the name that `source` gets in the destination directory. The caller frees it. */
static char *name_in_destination(const struct transfer *transfer, const char *source)
{
    size_t length = strlen(source);
    while (length && source[length - 1] == '/')
        length--;
    AUTO_FREE char *trimmed = xstrndup(source, length);
    if (!*source)
        return xstrdup("*");
    if (transfer->keeps_parents)
        return take_text(&trimmed);
    bool is_content = transfer->slash_means_content && source[length];
    return xstrdup(is_content || text_equal(path_name(trimmed), "..") ? "." : path_name(trimmed));
}

static void add_arrival(struct arrivals *arrivals, char *path, const char *source)
{
    strings_push(&arrivals->paths, path);
    strings_add(&arrivals->sources, source);
}

static void find_arrivals(const struct transfer *transfer, const char *destination,
                          const struct strings *sources, struct arrivals *arrivals)
{
    struct gate_scan *scan = transfer->call->scan;
    AUTO(strings) reals = {0};
    gate_resolve(scan, destination, !transfer->replaces_link, &reals);
    bool is_directory = reals.count == 1 && gate_is_sure_directory(scan, reals.items[0]);
    for (size_t i = 0; i < sources->count && gate_spend(scan, reals.count); i++) {
        AUTO_FREE char *name = name_in_destination(transfer, sources->items[i]);
        if (transfer->is_onto || !(is_directory || transfer->is_into))
            add_arrival(arrivals, xstrdup(destination), sources->items[i]);
        for (size_t j = 0; !transfer->is_onto && j < reals.count; j++) {
            const char *real = reals.items[j];
            mode_t mode = file_mode(real);
            if (!*real)
                add_arrival(arrivals, xstrdup(GATE_UNKNOWN), sources->items[i]);
            else if (S_ISDIR(mode) || transfer->is_into || (!mode && !path_within(real, "/dev")))
                add_arrival(arrivals, path_join(real, name), sources->items[i]);
        }
    }
}

static void note_result(const struct transfer *transfer, const char *real, const char *source)
{
    struct gate_scan *scan = transfer->call->scan;
    AUTO_FREE char *path = *source ? gate_absolute(transfer->call, source) : xstrdup(GATE_UNKNOWN);
    AUTO(strings) origins = {0};
    if (transfer->result == MAKES_COPY)
        gate_resolve(scan, path, false, &origins);
    else if (transfer->result != MAKES_FILE)
        gate_note_link(scan, real, transfer->result == MAKES_LINK ? source : path);
    for (size_t i = 0; i < origins.count; i++)
        gate_note_copy(scan, real, origins.items[i]);
}

static void judge_arrivals(const struct transfer *transfer, const struct arrivals *arrivals)
{
    const struct gate_call *call = transfer->call;
    /* Every path is resolved before any is recorded, or a link would pass for its own directory. */
    AUTO(arrivals) made = {0};
    for (size_t i = 0; i < arrivals->paths.count; i++) {
        const char *path = arrivals->paths.items[i];
        /* Content that is merged into a directory leaves the rest of it alone. */
        unsigned how = transfer->how & ~(text_ends_with(path, "/.") ? (unsigned)WRITE_TREE : 0);
        AUTO(strings) reals = {0};
        gate_resolve(call->scan, path, (how & WRITE_THROUGH) != 0, &reals);
        for (size_t j = 0; j < reals.count; j++) {
            gate_write_real(call, transfer->destination, reals.items[j], how);
            add_arrival(&made, xstrdup(reals.items[j]), arrivals->sources.items[i]);
        }
    }
    for (size_t i = 0; i < made.paths.count; i++)
        note_result(transfer, made.paths.items[i], made.sources.items[i]);
}

static void judge_transfer(const struct transfer *transfer)
{
    const struct gate_call *call = transfer->call;
    AUTO(strings) sources = {0};
    AUTO(strings) destinations = {0};
    AUTO(arrivals) arrivals = {0};
    if (!transfer->destination)
        return;
    if (word_is_unseen(transfer->destination) || !transfer->sources.count) {
        gate_write(call, transfer->destination, transfer->how);
        return;
    }
    for (size_t i = 0; i < transfer->sources.count; i++) {
        const char *source = transfer->sources.items[i];
        if (!word_is_unseen(source))
            gate_match(call, source, &sources);
        else if (transfer->keeps_parents)
            gate_write(call, source, transfer->how);
        else
            strings_add(&sources, GATE_UNKNOWN);
    }
    gate_match(call, transfer->destination, &destinations);
    for (size_t i = 0; i < destinations.count; i++) {
        AUTO_FREE char *path = gate_absolute(call, destinations.items[i]);
        find_arrivals(transfer, path, &sources, &arrivals);
    }
    judge_arrivals(transfer, &arrivals);
}

static struct transfer describe(const struct gate_call *call,
                                const struct gate_arguments *arguments)
{
    struct transfer transfer = {
        .call = call, .sources = arguments->operands, .how = gate_how(arguments)};
    /* rsync and scp give -t and -T other meanings. */
    if (word_listed("-t", arguments->program->values)) {
        transfer.destination = gate_option(arguments, INTO);
        transfer.is_into = transfer.destination != NULL;
        transfer.is_onto = gate_option(arguments, ONTO) != NULL;
    }
    if (!transfer.destination && transfer.sources.count)
        transfer.destination = transfer.sources.items[--transfer.sources.count];
    return transfer;
}

static void judge_cp(const struct gate_call *call, const struct gate_arguments *arguments)
{
    struct transfer transfer = describe(call, arguments);
    transfer.keeps_parents = gate_option(arguments, "--parents") != NULL;
    if (gate_option(arguments, "-s --symbolic-link"))
        transfer.result = MAKES_LINK;
    else if ((transfer.how & WRITE_TREE) || gate_option(arguments, "-d -P --no-dereference"))
        transfer.result = MAKES_COPY;
    if (gate_option(arguments, "-l --link"))
        gate_write_each(call, &transfer.sources, WRITE_THROUGH);
    judge_transfer(&transfer);
}

static void judge_mv(const struct gate_call *call, const struct gate_arguments *arguments)
{
    struct transfer transfer = describe(call, arguments);
    transfer.result = MAKES_COPY;
    gate_write_each(call, &transfer.sources, transfer.how);
    judge_transfer(&transfer);
}

static void judge_ln(const struct gate_call *call, const struct gate_arguments *arguments)
{
    struct transfer transfer = describe(call, arguments);
    if (!transfer.is_into && arguments->operands.count == 1 &&
        !word_is_unseen(transfer.destination)) {
        transfer.sources = arguments->operands;
        transfer.destination = ".";
    }
    transfer.replaces_link = !transfer.is_into && gate_option(arguments, "-n -h --no-dereference");
    if (gate_option(arguments, "-s --symbolic")) {
        transfer.result =
            gate_option(arguments, "-r --relative") ? MAKES_LINK_FROM_HERE : MAKES_LINK;
    } else {
        /* A hard link is the file itself, and no later scan could tell. */
        transfer.result = MAKES_COPY;
        gate_write_each(call, &transfer.sources, WRITE_THROUGH);
    }
    judge_transfer(&transfer);
}

static void judge_install(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct transfer transfer = describe(call, arguments);
    if (gate_option(arguments, "-d --directory"))
        gate_write_each(call, &arguments->operands, WRITE_THROUGH);
    else
        judge_transfer(&transfer);
}

static bool is_remote(const char *word)
{
    return word[strcspn(word, ":/")] == ':' && *word != '$';
}

static void judge_scp(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const struct transfer transfer = describe(call, arguments);
    if (transfer.destination && !is_remote(transfer.destination))
        judge_transfer(&transfer);
}

static void judge_rsync(const struct gate_call *call, const struct gate_arguments *arguments)
{
    struct transfer transfer = describe(call, arguments);
    transfer.result = MAKES_COPY;
    transfer.slash_means_content = true;
    transfer.keeps_parents = gate_option(arguments, "-R --relative") != NULL;
    for (size_t i = 0; i < transfer.sources.count; i++) {
        if (gate_option(arguments, "--remove-source-files") &&
            !is_remote(transfer.sources.items[i]))
            gate_write(call, transfer.sources.items[i], WRITE_REMOVE | WRITE_TREE);
    }
    /* With one operand, rsync only lists files. */
    if (!transfer.destination || is_remote(transfer.destination) ||
        (!transfer.sources.count && !word_is_unseen(transfer.destination)))
        return;
    bool deletes = gate_option(arguments, "--del --delete --delete-before --delete-during "
                                          "--delete-delay --delete-after --delete-excluded");
    if (deletes && transfer.sources.count && text_ends_with(transfer.sources.items[0], "/"))
        gate_write(call, transfer.destination, WRITE_THROUGH | WRITE_TREE | WRITE_DISTURBS);
    judge_transfer(&transfer);
}

const struct gate_program gate_copies[] = {
    {"cp", judge_cp, .how = WRITE_FILE, .values = INTO " -S --suffix --no-preserve --sparse",
     .flags = ONTO " --parents --link --symbolic-link --no-dereference",
     .recursive = "-r -R -a --recursive --archive", .flips_links = "--remove-destination",
     .abbreviates = true},
    {"mv", judge_mv, .how = WRITE_REMOVE | WRITE_TREE, .values = INTO " -S --suffix", .flags = ONTO,
     .abbreviates = true},
    {"ln link", judge_ln, .how = WRITE_REMOVE, .values = INTO " -S --suffix",
     .flags = ONTO " --symbolic --relative --no-dereference", .abbreviates = true},
    {"install", judge_install, .how = WRITE_NAME,
     .values = INTO " -m -o -g -S --mode --owner --group --suffix --strip-program",
     .flags = ONTO " --directory --strip", .abbreviates = true},
    {"scp", judge_scp, .how = WRITE_FILE, .values = "-c -D -F -i -J -l -o -P -S -X"},
    {"rsync", judge_rsync, .how = WRITE_NAME, .recursive = "-r -a --recursive --archive",
     .outputs = "-T --temp-dir --log-file --backup-dir --partial-dir --write-batch",
     .values = "-e -f -B -M --rsh --filter --exclude --include --exclude-from --include-from "
               "--files-from --chmod --chown --link-dest --compare-dest --copy-dest --suffix "
               "--rsync-path --bwlimit --timeout --port --max-size --min-size --out-format",
     .unless = "-n --dry-run --list-only"},
    {0},
};
