#include "agent/checkpoints/merge_span.h"

#include "base/random.h"

static void note_gap(struct merge_span *span, const struct error *error)
{
    checkpoint_note_gap(&span->snapshots, &span->author, error->message);
    snapshots_save(&span->snapshots, NULL);
}

void merge_span_open(struct merge_span *span, const struct context *context,
                     const struct changes *changes, const char *title)
{
    const struct recorder *recorder = context->recorder;
    AUTO(coverage) coverage = {0};
    AUTO(error) error = {0};
    if (!recorder || !recorder->launch || !(title || recorder->id) || !recorder_is_on(context))
        return;
    span->author = recorder_author(recorder);
    if (title) {
        span->author.id = span->own_id = random_hex(6);
        span->author.prompt = title;
    }
    /* The gaps are left to the recorder, which could not learn from here that they were saved. */
    span->snapshots.host = context->host;
    span->snapshots.hidden = &context->config->settings.policy.hide;
    /* A span that is open belongs to a hook that runs beside this, and takes in the merge too. */
    if (!snapshots_open(&span->snapshots, NULL) ||
        checkpoint_is_open(&span->snapshots, &span->author))
        return;
    for (size_t i = 0; i < changes->count; i++)
        strings_add(&coverage.paths, changes->items[i].path);
    span->is_open = true;
    if (!checkpoint_switch(&span->snapshots, &span->author, &coverage, &error))
        note_gap(span, &error);
}

void merge_span_release(struct merge_span *span)
{
    AUTO(error) error = {0};
    struct snapshots *snapshots = &span->snapshots;
    if (span->is_open && !(span->own_id ? checkpoint_end(snapshots, &span->author, false, &error)
                                        : checkpoint_switch(snapshots, &span->author,
                                                            &(struct coverage){0}, &error)))
        note_gap(span, &error);
    snapshots_release(snapshots);
    free_pointer(&span->own_id);
}
