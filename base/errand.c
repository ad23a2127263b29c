#include "base/errand.h"

static void run(void *data, struct buffer *out)
{
    const struct errand *errand = data;
    AUTO(error) error = {0};
    json_t *result = errand->work(errand->data, &error);
    AUTO_JSON json_t *answer = result ? json_pack("{so}", "result", result)
                                      : json_pack("{so}", "failure", json_text(error.message));
    AUTO_FREE char *line = json_to_line(answer);
    buffer_add_text(out, line);
}

static void on_answer(void *data, const struct buffer *out)
{
    const struct errand *errand = data;
    AUTO_JSON json_t *answer = out ? json_loadb(buffer_text(out), out->length, 0, NULL) : NULL;
    errand->done(errand->data, json_object_get(answer, "result"),
                 answer ? json_get_text(answer, "failure") : "it was stopped before it finished");
}

static void on_refused(void *data)
{
    struct errand *errand = data;
    AUTO_FREE char *cause = take_text(&errand->refusal.message);
    errand->done(errand->data, NULL, cause);
}

void errand_start(struct errand *errand, struct loop *loop, errand_work *work, errand_done *done,
                  void *data)
{
    *errand = (struct errand){.work = work, .done = done, .data = data};
    if (!worker_start(&errand->worker, loop, run, on_answer, errand, &errand->refusal))
        watch_timer(&errand->refusing, loop, 0, on_refused, errand);
}

void errand_stop(const struct errand *errand)
{
    worker_stop(&errand->worker);
}

void errand_release(struct errand *errand)
{
    worker_release(&errand->worker);
    watch_stop(&errand->refusing);
    error_release(&errand->refusal);
}
