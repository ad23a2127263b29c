#include "sandbox/backends/gate/writes.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/backends/gate/paths.h"
#include "sandbox/backends/gate/words.h"

static bool is_stream(const char *path)
{
    const char *number = text_after(path, "/dev/fd/");
    if (number)
        return *number && !number[strspn(number, "0123456789")];
    return word_listed(path, "/dev/null /dev/stdout /dev/stderr /dev/tty");
}

static void ask_about(const struct gate_call *call, const char *word)
{
    AUTO_FREE char *shown = word_excerpt(word);
    bool lacks_directory = !word_is_unseen(word) && *word != '/' && !*call->directory;
    gate_report(call->scan, GATE_ASK, "%s would write %s, %s", call->program, shown,
                lacks_directory ? "in a directory that the scan cannot see"
                                : "and the scan cannot see where that is");
}

static enum gate_reach reach_of(unsigned how)
{
    if (!(how & WRITE_TREE))
        return GATE_PATH_ALONE;
    return (how & WRITE_REMOVE) == WRITE_REMOVE ? GATE_TREE_GONE : GATE_TREE;
}

void gate_write_real(const struct gate_call *call, const char *word, const char *real, unsigned how)
{
    const struct gate_fence *fence = call->scan->fence;
    if (!*real) {
        if (!(how & WRITE_LIKELY))
            ask_about(call, word);
        return;
    }
    if ((how & WRITE_BYTES) && is_stream(real))
        return;
    const char *refusal = fence->refusal(fence->data, real, reach_of(how));
    if (refusal)
        gate_report(call->scan, GATE_DENY, "%s would write %s, which is %s", call->program, real,
                    refusal);
    else if (how & WRITE_DISTURBS)
        gate_note_disturbed(call->scan, real);
}

void gate_write(const struct gate_call *call, const char *word, unsigned how)
{
    AUTO(strings) reals = {0};
    if (*word && call->scan->finding->verdict != GATE_DENY)
        gate_locate(call, word, (how & WRITE_THROUGH) != 0, &reals);
    for (size_t i = 0; i < reals.count; i++)
        gate_write_real(call, word, reals.items[i], how);
}

void gate_write_each(const struct gate_call *call, const struct strings *words, unsigned how)
{
    for (size_t i = 0; i < words->count; i++)
        gate_write(call, words->items[i], how);
}

void gate_runs_unseen(const struct gate_call *call, const char *what)
{
    gate_report(call->scan, GATE_ASK, "%s runs %s, whose writes the scan cannot see", call->program,
                what);
}
