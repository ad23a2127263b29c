#include "agent/model/catalog.h"

#include <string.h>

#include "agent/model/wires.h"
#include "base/file.h"
#include "base/text.h"

enum {
    TIMEOUT_S = 20,
    MAX_PAGES = 200,
};

static void ask_for_page(struct catalog *catalog, const char *after);

static bool on_received(void *data, long status, const char *bytes, size_t length)
{
    struct catalog *catalog = data;
    (void)status;
    buffer_add(&catalog->body, bytes, length);
    return catalog->body.length < 32 * MIB;
}

static void read_models(struct catalog *catalog)
{
    AUTO_JSON json_t *answer = json_loads(buffer_text(&catalog->body), 0, NULL);
    const json_t *models = json_is_array(answer) ? answer : json_object_get(answer, "data");
    for (size_t i = 0; i < json_array_size(models); i++) {
        const char *name = json_get_text(json_array_get(models, i), "id");
        if (!text_is_empty(name))
            strings_add(&catalog->models, name);
    }
    const char *last = json_get_text(answer, "last_id");
    if (text_is_empty(last))
        last = json_get_text(json_array_get(models, json_array_size(models) - 1), "id");
    bool has_more = json_is_true(json_object_get(answer, "has_more")) && !text_is_empty(last);
    strings_sort_unique(&catalog->models);
    if (has_more && catalog->pages < MAX_PAGES)
        ask_for_page(catalog, last);
    else if (has_more)
        error_set(&catalog->error, "its list goes on after %d pages", MAX_PAGES);
    else if (!catalog->models.count)
        error_set(&catalog->error, "it lists no model");
}

static void on_finished(void *data, enum http_outcome outcome, long status, const char *cause)
{
    struct catalog *catalog = data;
    catalog->done = true;
    catalog->unreachable = outcome != HTTP_ANSWERED;
    catalog->refused = status == 401 || status == 403;
    if (catalog->unreachable)
        error_set(&catalog->error, "%s", cause);
    else if (status != 200)
        error_set(&catalog->error, "it answered with status %ld", status);
    else
        read_models(catalog);
    /* A part of the list would pass for the whole. */
    if (catalog->error.message)
        strings_release(&catalog->models);
}

/* `after` is the last model of the page before, or NULL. */
static void ask_for_page(struct catalog *catalog, const char *after)
{
    AUTO(buffer) url = {0};
    buffer_add_text(&url, catalog->url);
    if (after) {
        AUTO_FREE char *escaped = http_escape(after);
        buffer_format(&url, "%cafter_id=%s", strchr(catalog->url, '?') ? '&' : '?', escaped);
    }
    const struct http_request request = {url.data,    &catalog->headers, NULL,           TIMEOUT_S,
                                         on_received, on_finished,       .data = catalog};
    buffer_release(&catalog->body);
    catalog->pages++;
    catalog->done = catalog->unreachable = !http_send(catalog->http, &request, &catalog->error);
}

void catalog_request(struct catalog *catalog, struct loop *loop, const struct endpoint *endpoint)
{
    catalog->url = wires_choose(endpoint)->is_at_root ? wires_root_url(endpoint->url, "v1/models")
                                                      : wires_url(endpoint->url, "models");
    wires_choose(endpoint)->add_headers(&catalog->headers, endpoint);
    catalog->http = http_new(loop);
    ask_for_page(catalog, NULL);
}

void catalog_release(struct catalog *catalog)
{
    http_free(catalog->http);
    free_pointer(&catalog->url);
    strings_release(&catalog->headers);
    strings_release(&catalog->models);
    error_release(&catalog->error);
    buffer_release(&catalog->body);
    *catalog = (struct catalog){0};
}
