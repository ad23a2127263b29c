#include "sandbox/backends/gate/scan.h"

#include "sandbox/backends/gate/command.h"
#include "sandbox/backends/gate/flow.h"
#include "sandbox/backends/gate/programs.h"
#include "sandbox/backends/gate/tables.h"
#include "sandbox/backends/gate/words.h"

static const struct gate_program *const tables[] = {
    gate_files, gate_copies, gate_archives, gate_builders,     gate_editors,
    gate_find,  gate_git,    gate_wrappers, gate_interpreters, NULL};

/* A trap may run wherever the line has been, and after all its links are made. */
static void judge_traps(struct gate_scan *scan)
{
    for (size_t i = 0; i < scan->traps.count; i++) {
        AUTO(gate_command) command = {0};
        AUTO(strings) anywhere = {0};
        AUTO(gate_exits) ignored = {0};
        strings_add_each(&command.words, "sh", "-c", "--", scan->traps.items[i], NULL);
        directories_merge(&anywhere, &scan->visited);
        gate_judge_command(scan, &command, &anywhere, &ignored);
    }
}

void gate_scan_argv(const struct gate_fence *fence, char *const *argv, struct gate_finding *finding)
{
    AUTO(gate_scan) scan = {
        .fence = fence, .tables = tables, .judge_script = gate_judge_script, .finding = finding};
    AUTO(strings) words = {0};
    for (; *argv; argv++)
        strings_push(&words, word_from_text(*argv));
    gate_judge_program(&(struct gate_call){&scan, fence->directory, "the command", NULL}, &words);
    judge_traps(&scan);
}
