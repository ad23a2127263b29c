#include "agent/history/spending.h"

void usage_add(struct usage *sum, const struct usage *usage)
{
    sum->prompt += usage->prompt;
    sum->cached += usage->cached;
    sum->completion += usage->completion;
    sum->cost += usage->cost;
    sum->has_cost = sum->has_cost || usage->has_cost;
}

void spending_add(struct spending *spending, const struct usage *usage)
{
    bool has_tokens = usage->prompt || usage->completion;
    usage_add(&spending->usage, usage);
    spending->requests++;
    spending->counted += has_tokens;
    spending->priced += usage->has_cost;
    spending->is_unsaved = spending->counted || spending->priced;
}

json_t *spending_to_json(const struct spending *spending)
{
    const struct usage *usage = &spending->usage;
    return json_pack("{sI sI sI sf sI sI sI}", "prompt", (json_int_t)usage->prompt, "cached",
                     (json_int_t)usage->cached, "completion", (json_int_t)usage->completion, "cost",
                     usage->cost, "requests", (json_int_t)spending->requests, "counted",
                     (json_int_t)spending->counted, "priced", (json_int_t)spending->priced);
}

static size_t count_of(const json_t *totals, const char *key)
{
    json_int_t count = json_get_integer(totals, key);
    return count > 0 ? (size_t)count : 0;
}

struct spending spending_from_json(const json_t *totals)
{
    return (struct spending){
        .usage = {.prompt = count_of(totals, "prompt"),
                  .cached = count_of(totals, "cached"),
                  .completion = count_of(totals, "completion"),
                  .cost = json_number_value(json_object_get(totals, "cost")),
                  .has_cost = count_of(totals, "priced") > 0},
        .requests = count_of(totals, "requests"),
        .counted = count_of(totals, "counted"),
        .priced = count_of(totals, "priced"),
    };
}
