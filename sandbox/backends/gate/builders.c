/* Compilers, build tools and package managers, as far as their words say where they write. */
#include "base/text.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"
#include "sandbox/backends/gate/writes.h"

#define LIKELY_HERE (WRITE_THROUGH | WRITE_LIKELY)

static void judge_compiler(const struct gate_call *call, const struct gate_arguments *arguments)
{
    if (arguments->operands.count)
        gate_writes_here(call, arguments);
}

static void judge_objcopy(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *last = gate_operand(arguments, arguments->operands.count - 1);
    if (last)
        gate_write(call, last, WRITE_FILE);
}

/* Returns the value of `name` among operands such as PREFIX=/usr, or NULL. */
static const char *find_setting(const struct gate_arguments *arguments, const char *name)
{
    for (size_t i = arguments->operands.count; i-- > 0;) {
        const char *rest = text_after(arguments->operands.items[i], name);
        if (rest && rest[0] == '=' && rest[1])
            return rest + 1;
    }
    return NULL;
}

static void judge_make(const struct gate_call *call, const struct gate_arguments *arguments)
{
    static const char *const places[] = {"DESTDIR", "PREFIX", "prefix"};
    gate_write(call, ".", LIKELY_HERE);
    for (size_t i = 0; i < COUNT_OF(places) && strings_contain(&arguments->operands, "install");
         i++) {
        const char *place = find_setting(arguments, places[i]);
        if (place) {
            gate_write(call, place, WRITE_THROUGH);
            return;
        }
    }
}

static void judge_packages(const struct gate_call *call, const struct gate_arguments *arguments)
{
    const char *action = gate_operand(arguments, 0);
    if (gate_option(arguments, "-g --global") && action &&
        word_listed(action, "install i add remove uninstall update link"))
        gate_report(call->scan, GATE_ASK, "%s would write among the global packages",
                    call->program);
    else if (action && word_listed(action, "install i ci add remove uninstall update init build"))
        gate_write(call, ".", LIKELY_HERE);
}

const struct gate_program gate_builders[] = {
    {"cc c++ gcc g++ clang clang++ tcc gfortran as ld", judge_compiler, .how = WRITE_LIKELY,
     .outputs = "-o --output -MF", .values = "-x -I -L -D -U -l -MT -MQ -include -isystem",
     .unless = "-o --output -E -M -MM -fsyntax-only", .has_long_singles = true},
    {"rustc", judge_compiler, .how = WRITE_LIKELY, .outputs = "-o --out-dir",
     .values = "--print --explain", .unless = "-o --out-dir"},
    {"go", .directories = "-C", .outputs = "-o -coverprofile", .has_long_singles = true},
    {"javac", .outputs = "-d", .has_long_singles = true},
    {"strip", gate_writes_targets, .how = WRITE_THROUGH, .outputs = "-o", .values = "-K -N -R",
     .unless = "-o"},
    {"ranlib", gate_writes_targets, .how = WRITE_THROUGH},
    {"objcopy", judge_objcopy, .values = "-B -F -I -O -j -K -N -R"},
    {"make gmake", judge_make, .directories = "-C --directory", .values = "-f -I -o -W --file",
     .attached = "-j -l -O", .unless = "-n -q -v --dry-run --just-print --question"},
    {"ninja", gate_writes_here, .how = WRITE_LIKELY, .directories = "-C",
     .values = "-d -f -j -k -l -t", .unless = "-n -t"},
    {"cmake", gate_writes_here, .how = WRITE_LIKELY, .outputs = "-B --build --prefix",
     .values = "-D -G -S", .unless = "-B --build --install -E -P", .has_long_singles = true},
    {"npm pnpm yarn", judge_packages, .directories = "-C --prefix --cwd --dir"},
    {"cargo", judge_packages, .directories = "-C", .outputs = "--target-dir --root",
     .values = "-p -j"},
    {"pip", .outputs = "-t -d --target --prefix --root --dest", .values = "-r -c -e -i -f"},
    {0},
};
